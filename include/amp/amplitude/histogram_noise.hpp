// What a background's histogram leaves unknown: the truth behind each count, and where in its bins a narrow band lies.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/narrow_bands.hpp>

namespace amp::detail {

/// Events that may move among some cells. Each cell has a source of error: that it gains, and all lose in proportion.
struct uncertain_cells {
  std::size_t events_a_cell;  ///< Of the representatives.
  real_vector shares = {};    ///< They sum to 1.
  real_vector relative_errors = {};
  std::string place = {};  ///< Of a band, as "s13 between 0.7 and 1".
};

/// What the count of one bin does to the shape within another, or within its own, through the interpolation.
struct count_spill {
  std::size_t from;     ///< A cell of the first group,
  std::size_t into;     ///< and another.
  real_vector factors;  ///< At each representative of `into`, the shape's relative change over that of the count.
};

/// Whether the noise of its count is a source of error.
inline bool has_a_cell(const histogram_bins& bins, std::size_t bin) {
  return bins.map.values[bin] > 0 && bins.is_reached(bin);
}

struct histogram_noise {
  real_vector counts = {};             ///< Effective ones, of the bins that have counts and Monte Carlo events.
  std::vector<std::size_t> bins = {};  ///< Of each Monte Carlo event, as an index in `counts`, or past its end.
  /// First those bins, and then the slices of each narrow band.
  std::vector<uncertain_cells> groups = {};
  /// Those of each cell of each group in turn. A cell's weights sum to the share of the background that is in it.
  loaded_events representatives = {};
  double identity = 0;  ///< Between 0 and 1, and the same for the same histogram.
  /// Where the noise would bias the fit: the shape that is linear in the counts, and so may be negative; and the fit's
  /// own shape with one count less in the bin.
  event_function of_counts = {};
  event_function left_out = {};
  /// The variance that is of second order in the counts' noise, and that the errors lack, goes as this share of theirs.
  double second_order = 0;
  std::vector<count_spill> spills = {};
};

/// Collects the groups of a histogram_noise, and the accepted events that represent their cells.
class noise_builder {
 public:
  explicit noise_builder(const histogram_bins& bins) : accepted_(bins.accepted) {
    constexpr std::size_t events_a_bin = 16;
    noise_.groups.push_back({events_a_bin});
    noise_.bins.assign(accepted_.size(), SIZE_MAX);
    for (const double count : bins.map.values) noise_.identity += square(count / bins.events);
    if (bins.is_exact()) return;
    std::vector<std::size_t> indices(bins.size(), SIZE_MAX);
    std::vector<even_picks> picks;
    real_vector shares;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (!has_a_cell(bins, bin)) continue;
      indices[bin] = picks.size();
      picks.emplace_back(events_a_bin, bins.weights[bin]);
      shares.push_back(bins.map.values[bin] / bins.events);
      noise_.counts.push_back(square(bins.map.values[bin]) / std::max(bins.map.variances[bin], 1e-12));
    }
    bins.for_each_event([&](const binned_event& each) {
      if (indices[each.bin] != SIZE_MAX) picks[noise_.bins[each.index] = indices[each.bin]].offer(each);
    });
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (std::size_t k = 0; k < picks.size(); ++k)
      add_cell(picks[k], shares[k] / total, total, 1 / std::sqrt(noise_.counts[k]));
  }

  /// If a band is all in a slice with the chance f, that slice's share f has the relative error 1/√f.
  void add(const std::vector<narrow_band>& bands, const histogram_bins& bins) {
    constexpr std::size_t events_a_slice = 128;
    if (bands.empty()) return;
    const auto for_each_slice = [&](const std::invocable<std::size_t, const binned_event&> auto& use) {
      bins.for_each_event([&](const binned_event& each) {
        for (std::size_t b = 0; b < bands.size(); ++b) {
          if (bins.find.index_on(bands[b].axis, each.bin) == bands[b].row)
            use(narrow_band::slices * b + narrow_band::slice_at(each.offsets[bands[b].axis]), each);
        }
      });
    };
    real_vector weights(narrow_band::slices * bands.size());
    for_each_slice([&](std::size_t slice, const binned_event& each) { weights[slice] += each.weight; });
    std::vector<even_picks> picks = mapped(weights, [](double weight) { return even_picks(events_a_slice, weight); });
    for_each_slice([&](std::size_t slice, const binned_event& each) { picks[slice].offer(each); });
    for (std::size_t first = 0; const narrow_band& band : bands) {
      double total = 0;
      for (std::size_t q = first; q < first + narrow_band::slices; ++q) total += std::max(weights[q], 0.0);
      const map_axis& axis = bins.map.axes[band.axis];
      noise_.groups.push_back({.events_a_cell = events_a_slice,
                               .place = fmt::format("{} between {:.4g} and {:.4g}", axis.variable, axis.edges[band.row],
                                                    axis.edges[band.row + 1])});
      for (const std::size_t end = first + narrow_band::slices; first < end; ++first) {
        if (weights[first] > 0)
          add_cell(picks[first], weights[first] / total, band.excess, std::sqrt(total / weights[first]));
      }
    }
  }

  [[nodiscard]] histogram_noise finished() && {
    noise_.representatives = accepted_.chosen(chosen_);
    noise_.representatives.table.weights = std::move(weights_);
    return std::move(noise_);
  }

 private:
  /// To the last group, which has `group_share` of the background.
  void add_cell(const even_picks& picks, double share, double group_share, double relative_error) {
    uncertain_cells& group = noise_.groups.back();
    group.shares.push_back(share);
    group.relative_errors.push_back(relative_error);
    append(chosen_, picks.picked());
    weights_.resize(chosen_.size(), share * group_share / static_cast<double>(group.events_a_cell));
  }

  const loaded_events& accepted_;
  histogram_noise noise_;
  std::vector<std::size_t> chosen_;
  real_vector weights_;
};

}  // namespace amp::detail
