// A count of a background's histogram also tilts and bends the shape within its own bin and those nearby. Where a
// fit's score varies within the bins, that may move the fit as much as the count's own step does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/bin_interpolation.hpp>
#include <amp/amplitude/histogram_noise.hpp>

namespace amp::detail {

/// Fills the noise's `spills`. `sources(bin)` gives the bins whose mean count a bin of the interpolation has.
void add_spills(histogram_noise& noise, const histogram_bins& bins, const bin_interpolation& interpolation,
                bool keeps_positive, const std::invocable<std::size_t> auto& sources) {
  if (noise.counts.empty()) return;
  std::vector<std::size_t> bin_of;
  std::vector<std::size_t> cell_of(bins.size(), SIZE_MAX);
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (!has_a_cell(bins, bin)) continue;
    cell_of[bin] = bin_of.size();
    bin_of.push_back(bin);
  }
  const std::size_t each = noise.groups.front().events_a_cell;
  std::map<std::pair<std::size_t, std::size_t>, real_vector> factors;
  const auto add = [&](std::size_t event, std::size_t moved, double slope) {
    const std::size_t cell = event / each;
    if (cell >= bin_of.size()) return;
    const auto& from = sources(moved);
    for (const std::size_t bin : from) {
      if (cell_of[bin] == SIZE_MAX) continue;
      factors.try_emplace({cell_of[bin], cell}, each).first->second[event % each] +=
          slope * bins.map.values[bin] / static_cast<double>(from.size()) / bins.density(bin_of[cell]);
    }
  };
  interpolation.for_each_slope(noise.representatives, keeps_positive, add);
  for (auto& [cells, own] : factors) {
    // Every bin keeps its count.
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(each);
    for (double& factor : own) factor -= mean;
    noise.spills.push_back({cells.first, cells.second, std::move(own)});
  }
}

}  // namespace amp::detail
