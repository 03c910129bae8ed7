// A background's histogram beside the accepted Monte Carlo, whose weight in a bin is its phase space times efficiency.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/bin_finder.hpp>
#include <amp/core/functions.hpp>
#include <amp/core/matrix.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// An image of an accepted event.
struct binned_event {
  std::size_t index;
  std::size_t bin;
  double weight;
  std::span<const double> offsets;  ///< As in bin_finder.
};

struct histogram_bins {
  binned_map map;  ///< Without variances, the values are exact.
  bin_finder find;
  const loaded_events& accepted;
  real_vector weights;
  real_vector squared_weights;
  double events;
  double events_a_weight;

  histogram_bins(binned_map counts, bin_finder finder, const loaded_events& monte_carlo)
      : map(std::move(counts)),
        find(std::move(finder)),
        accepted(monte_carlo),
        weights(map.values.size()),
        squared_weights(map.values.size()),
        events(std::accumulate(map.values.begin(), map.values.end(), 0.0)) {
    for_each_event([&](const binned_event& each) {
      weights[each.bin] += each.weight;
      squared_weights[each.bin] += square(each.weight);
    });
    events_a_weight = events / std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!(events_a_weight > 0)) throw input_error("the background's histogram is empty");
  }

  [[nodiscard]] std::size_t size() const { return weights.size(); }
  [[nodiscard]] bool is_exact() const { return map.variances.empty(); }
  [[nodiscard]] bool is_reached(std::size_t bin) const { return weights[bin] > 0; }
  /// What a flat background would have in the bin.
  [[nodiscard]] double flat_count(std::size_t bin) const { return events_a_weight * weights[bin]; }
  /// The mean of the shape B in a bin that is reached.
  [[nodiscard]] double density(std::size_t bin) const { return map.values[bin] / flat_count(bin); }

  void for_each_event(const std::invocable<const binned_event&> auto& use) const {
    thread_team alone(1);
    accepted.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
      find.locate(block, [&](std::size_t lane, std::size_t bin, double share, std::span<const double> offsets) {
        use(binned_event{first + lane, bin, share * block.weight.lanes[lane], offsets});
      });
    });
  }
};

/// Picks events of a group that come in turn, evenly spaced through the group's weight.
class even_picks {
 public:
  even_picks(std::size_t count, double total_weight)
      : count_(count), weight_a_pick_(total_weight / static_cast<double>(count)) {}

  void offer(const binned_event& event) {
    passed_ += event.weight / weight_a_pick_;
    while (picked_.size() < count_ && static_cast<double>(picked_.size()) + 0.5 < passed_)
      picked_.push_back(event.index);
  }

  /// Their indices among the accepted events. None for a group of no weight.
  [[nodiscard]] const std::vector<std::size_t>& picked() const { return picked_; }

 private:
  std::size_t count_;
  double weight_a_pick_;
  double passed_ = 0;
  std::vector<std::size_t> picked_;
};

}  // namespace amp::detail
