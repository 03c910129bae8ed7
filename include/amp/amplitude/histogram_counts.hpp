// Whether a background's histogram is a sample, whose noise is part of a fit's error, or an exact shape.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include <amp/amplitude/map_symmetries.hpp>
#include <amp/core/functions.hpp>

namespace amp::detail {

/// The largest number of which all values are whole multiples, if there are enough different ones to rule out chance.
inline std::optional<double> common_unit(std::vector<double> values, std::size_t fewest_values) {
  constexpr int most_units_in_a_step = 200;
  values.push_back(0);
  std::ranges::sort(values);
  const double rounding = 1e-6 * values.back();
  values.erase(std::unique(values.begin(), values.end(), [&](double a, double b) { return b - a <= rounding; }),
               values.end());
  if (values.size() <= fewest_values) return {};
  double step = HUGE_VAL;
  for (std::size_t k = 1; k < values.size(); ++k) step = std::min(step, values[k] - values[k - 1]);
  for (int units = 1; units <= most_units_in_a_step; ++units) {
    const double unit = values.back() / std::round(values.back() * units / step);
    if (std::ranges::all_of(values, [&](double value) { return std::abs(std::remainder(value / unit, 1)) < 0.02; }))
      return unit;
  }
  return {};
}

/// Whether neighbours scatter at least as counts of this unit would. A shape that was rounded does not.
inline bool scatters_as_counts(const std::vector<double>& values, double unit) {
  double sum = 0;
  double triples = 0;
  for (std::size_t k = 2; k < values.size(); ++k) {
    const double a = values[k - 2];
    const double b = values[k - 1];
    const double c = values[k];
    if (!(a > 0 && b > 0 && c > 0)) continue;
    sum += std::min(square(a - 2 * b + c) / (unit * (a + 4 * b + c)), 2.0);
    ++triples;
  }
  return sum > 0.3 * triples;  // counts give 0.74
}

/// How often each event was filled in: the exchanges of identical particles that turn the histogram into itself.
inline std::size_t entries_an_event(const binned_map& map, const reaction& process) {
  const bin_finder find(map, process, {});
  std::set<axis_images> symmetries;
  for (const axis_images& images : symmetries_of_axes(map, process)) {
    bool holds = true;
    for (std::size_t bin = 0; holds && bin < map.values.size(); ++bin)
      holds = std::abs(map.values[find.image_of(bin, images)] - map.values[bin]) <= 1e-9 * map.values[bin];
    if (holds) symmetries.insert(images);
  }
  return symmetries.size();
}

/// The histogram with its variances, in the scale in which both sum to its effective events. None if it is a shape: a
/// few small whole numbers, or numbers that are no multiples of one count.
inline std::optional<binned_map> as_counts(binned_map map, std::size_t copies = 1) {
  constexpr double fewest_counts = 50;
  const double total = std::accumulate(map.values.begin(), map.values.end(), 0.0);
  if (!(total > 0 && total < HUGE_VAL)) return {};
  if (map.variances.empty()) {
    const bool is_whole = std::ranges::all_of(map.values, [](double value) { return value == std::round(value); });
    std::optional<double> unit = common_unit(map.values, is_whole ? 20 : 6);
    if (!unit || !scatters_as_counts(map.values, *unit)) unit = is_whole ? std::optional(1.0) : std::nullopt;
    if (!unit || total < fewest_counts * *unit) return {};
    for (double& value : map.values) value = std::round(value / *unit);
    map.variances = map.values;
  }
  for (double& variance : map.variances) variance *= static_cast<double>(copies);
  const double scale = std::accumulate(map.values.begin(), map.values.end(), 0.0) /
                       std::accumulate(map.variances.begin(), map.variances.end(), 0.0);
  if (!std::isfinite(scale)) return {};
  for (double& value : map.values) value *= scale;
  for (double& variance : map.variances) variance *= square(scale);
  return map;
}

/// As `as_counts` gives it, with each event once; or else without variances.
inline binned_map counts_or_shape(binned_map map, const reaction& process) {
  if (std::optional<binned_map> counts = as_counts(map, entries_an_event(map, process))) return *std::move(counts);
  map.variances.clear();
  return map;
}

}  // namespace amp::detail
