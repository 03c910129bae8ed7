#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_counts.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/amplitude/sample.hpp>

namespace amp::detail {

// Each count times the share of its bin's phase space that is left. If the bins that are vetoed whole are all empty,
// the histogram was filled after the vetoes, and stays as it is.
AMP_INLINE binned_map selected_counts(const binned_map& given, const event_function& selection,
                                      const amplitude_model& model, thread_team& team) {
  binned_map counts = counts_or_shape(given, model.process());
  if (!selection) return counts;
  const loaded_events flat = simulated_acceptance(model, 1, 0, team);
  const auto passed = values_of(selection, "selection", flat, model.process(), team);
  const loaded_events left_over = where_positive(flat, passed);
  const bin_finder find = finder_for(counts, map_content::counts, model.process(), &left_over);
  std::vector<std::pair<double, double>> whole_and_left(counts.values.size());
  thread_team alone(1);
  flat.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
    find(block, [&](std::size_t lane, std::size_t bin, double share) {
      whole_and_left[bin].first += share * block.weight.lanes[lane];
      whole_and_left[bin].second += passed[first + lane] > 0 ? share * block.weight.lanes[lane] : 0;
    });
  });
  binned_map scaled = counts;
  std::vector<double> in_vetoed_bins;
  for (std::size_t bin = 0; const auto& [whole, left] : whole_and_left) {
    if (whole > 0 && left == 0) in_vetoed_bins.push_back(counts.values[bin]);
    const double share = whole > 0 ? left / whole : 1;
    if (!scaled.variances.empty()) scaled.variances[bin] *= square(share);
    scaled.values[bin++] *= share;
  }
  return !in_vetoed_bins.empty() && std::ranges::max(in_vetoed_bins) == 0 ? counts : scaled;
}

}  // namespace amp::detail
