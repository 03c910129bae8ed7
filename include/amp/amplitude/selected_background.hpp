// A background's own events or counts, after the vetoes that its sample has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/histogram_counts.hpp>
#include <amp/amplitude/map_order.hpp>
#include <amp/amplitude/simulated_acceptance.hpp>

namespace amp::detail {

/// Without the events at which `selection` is 0, which a note counts. `what` is the function's role.
inline event_source selected(const event_source& source, const event_function& selection, const char* what,
                             optional_columns wanted, const reaction& process, thread_team& team) {
  const auto all = loaded_events::of(source, process, wanted, team);
  if (!selection) return source_of(all);
  const auto factors = values_of(selection, what, *all, process, team);
  const std::size_t left_out = all->processes.sum(std::ranges::count(factors, 0));
  if (left_out == 0) return source_of(all);
  loaded_events kept = where_positive(*all, factors);
  kept.notes.push_back(fmt::format("{} of the {} events of {} are left out, since the {} is 0 there", left_out,
                                   all->processes.sum(all->size()), all->name, what));
  return source_of(std::move(kept));
}

/// Each count times the share of its bin's phase space that is left. If the bins that are vetoed whole are all empty,
/// the histogram was filled after the vetoes, and stays as it is.
inline binned_map selected_counts(binned_map counts, const event_function& selection, const amplitude_model& model,
                                  thread_team& team) {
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

/// A histogram comes back as `counts_or_shape` gives it.
inline background_shape selected_background(background_shape shape, const event_function& selection,
                                            const amplitude_model& model, thread_team& team) {
  if (auto* estimate = std::get_if<kernel_estimate>(&shape))
    estimate->events = selected(estimate->events, selection, "selection", {.weight = true}, model.process(), team);
  if (auto* histogram = std::get_if<background_histogram>(&shape)) {
    histogram->counts = counts_or_shape(histogram->counts, model.process());
    if (selection) histogram->counts = selected_counts(histogram->counts, selection, model, team);
  }
  return shape;
}

}  // namespace amp::detail
