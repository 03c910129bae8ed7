// A background's shape from a histogram: each count over its bin's share of the accepted Monte Carlo.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/map_order.hpp>

namespace amp::detail {

/// What a fit needs to allow for a histogram's finite counts.
struct histogram_noise {
  static constexpr std::size_t events_a_bin = 16;

  std::vector<double> counts;     ///< Effective ones, of the bins that have counts and Monte Carlo events.
  loaded_events representatives;  ///< events_a_bin for each of those, in turn. Their weights sum to 1.
  std::vector<std::size_t> bins;  ///< Of each Monte Carlo event, as an index in `counts`, or past its end.
  /// Where the noise would bias the fit: the shape of the counts alone, and the shape with one count less in the bin.
  event_function of_counts = {};
  event_function left_out = {};
  /// The variance that is of second order in the counts' noise, and that the errors lack, goes as this share of theirs.
  double second_order = 0;
};

class histogram_shape {
 public:
  histogram_shape(const binned_map& map, const reaction& process, const loaded_events& accepted)
      : process_(process),
        accepted_(accepted),
        find_(finder_for(map, map_content::counts, process, &accepted)),
        counts_(map.values),
        variances_(map.variances),
        weights_(counts_.size()),
        events_(std::accumulate(counts_.begin(), counts_.end(), 0.0)) {
    for_each_cell([&](std::size_t /*event*/, std::size_t bin, double weight) { weights_[bin] += weight; });
    mean_ = events_ / std::accumulate(weights_.begin(), weights_.end(), 0.0);
    if (!(mean_ > 0)) throw input_error("the background's histogram is empty");
  }

  /// With the counts taken as exact.
  [[nodiscard]] event_function exact() const {
    return with_counts([&](std::size_t bin) { return counts_[bin]; });
  }

  /// The map is from `as_counts`. `sensitivity` is the data's background events over the root of all their events. The
  /// bias from the counts' noise, in standard deviations, is below that over the mean count.
  [[nodiscard]] background_estimate with_noise(double sensitivity) const {
    histogram_noise noise = representatives();
    event_function shape = exact();
    const auto filled = static_cast<double>(noise.counts.size());
    noise.second_order = square(sensitivity) * filled / (events_ * (events_ + square(sensitivity)));
    if (sensitivity * filled / events_ > 0.1) {
      // A quarter of a count in a typical bin keeps the shape positive.
      const auto with_prior = [&](std::size_t bin) {
        return counts_[bin] + 0.25 * filled * mean_ * weights_[bin] / events_;
      };
      noise.of_counts = std::exchange(shape, with_counts(with_prior));
      noise.left_out = shape + -1 * own_part();
    }
    thread_team alone(1);
    noise.representatives.table.background = values_of(shape, "background", noise.representatives, process_, alone);
    return {shape, {}, std::make_shared<const histogram_noise>(std::move(noise))};
  }

 private:
  [[nodiscard]] bool is_filled(std::size_t bin) const { return counts_[bin] > 0 && weights_[bin] > 0; }

  /// Calls use(event, bin, weight) for each image of each accepted event.
  void for_each_cell(const std::invocable<std::size_t, std::size_t, double> auto& use) const {
    thread_team alone(1);
    accepted_.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
      find_(block, [&](std::size_t lane, std::size_t bin, double share) {
        use(first + lane, bin, share * block.weight.lanes[lane]);
      });
    });
  }

  [[nodiscard]] event_function with_counts(const std::invocable<std::size_t> auto& count) const {
    std::vector<double> values(counts_.size());
    // A sliver of a bin on the boundary may hold a data event and no Monte Carlo event.
    for (std::size_t bin = 0; bin < values.size(); ++bin)
      values[bin] = weights_[bin] > 0 ? count(bin) / (mean_ * weights_[bin]) : 1;
    return event_function::of_blocks([shape = find_.mean_of(values)](const reaction& /*process*/) { return shape; });
  }

  /// What one count adds to the shape at its own event.
  [[nodiscard]] event_function own_part() const {
    std::vector<double> values(counts_.size());
    for (std::size_t bin = 0; bin < values.size(); ++bin)
      values[bin] =
          is_filled(bin) ? std::min(counts_[bin], variances_[bin] / counts_[bin]) / (mean_ * weights_[bin]) : 0;
    auto part = [find = find_, values](const event_block& block) {
      column found{};
      find(block,
           [&](std::size_t lane, std::size_t bin, double share) { found.lanes[lane] += share * share * values[bin]; });
      return found;
    };
    return event_function::of_blocks([part](const reaction& /*process*/) -> event_function::bound { return part; });
  }

  /// Each bin's are spaced evenly through its weight.
  [[nodiscard]] histogram_noise representatives() const {
    constexpr std::size_t each = histogram_noise::events_a_bin;
    histogram_noise noise{{}, {}, std::vector<std::size_t>(accepted_.size(), SIZE_MAX)};
    std::vector<double> shares;
    std::vector<std::size_t> indices(counts_.size(), SIZE_MAX);
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
      if (!is_filled(bin)) continue;
      indices[bin] = noise.counts.size();
      noise.counts.push_back(square(counts_[bin]) / std::max(variances_[bin], 1e-12));
      shares.insert(shares.end(), each, counts_[bin] / (each * events_));
    }
    std::vector<std::size_t> chosen(each * noise.counts.size());
    std::vector<std::size_t> taken(counts_.size());
    std::vector<double> passed(counts_.size());
    for_each_cell([&](std::size_t event, std::size_t bin, double weight) {
      if (indices[bin] == SIZE_MAX) return;
      noise.bins[event] = indices[bin];
      passed[bin] += weight * each / weights_[bin];
      while (taken[bin] < each && static_cast<double>(taken[bin]) + 0.5 < passed[bin])
        chosen[each * indices[bin] + taken[bin]++] = event;
    });
    noise.representatives = accepted_.chosen(chosen);
    noise.representatives.table.weights = std::move(shares);
    return noise;
  }

  const reaction& process_;
  const loaded_events& accepted_;
  bin_finder find_;
  std::vector<double> counts_;
  std::vector<double> variances_;
  std::vector<double> weights_;
  double events_;
  double mean_ = 0;
};

}  // namespace amp::detail
