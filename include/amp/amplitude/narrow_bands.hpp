// The bands of a background that are too narrow for its histogram's bins, as of a K*(892) in wide ones.
//
// A row is all the bins at one index of an axis. A band shows as the excess of a row over what its neighbours
// interpolate. Where in the row those events lie is unknown, and no interpolation can tell. So they are taken to lie in
// any one of its slices, and the scatter that this gives a fit is part of its error. If it is a large part, the fit is
// refused.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/amplitude/histogram_bins.hpp>

namespace amp::detail {

struct narrow_band {
  static constexpr std::size_t slices = 8;

  std::size_t axis;
  std::size_t row;
  double excess;  ///< As a share of the background.

  static std::size_t slice_at(double offset) {
    return std::min(static_cast<std::size_t>((offset + 0.5) * slices), slices - 1);
  }
};

struct histogram_row {
  double count = 0;
  double flat_count = 0;
  double variance = 0;  ///< Of the count, with the noise that the Monte Carlo gives the flat one.
};

inline std::vector<histogram_row> rows_along(std::size_t axis, const histogram_bins& bins) {
  std::vector<histogram_row> rows(bins.map.axes[axis].edges.size() - 1);
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (!bins.is_reached(bin)) continue;
    histogram_row& row = rows[bins.find.index_on(axis, bin)];
    row.count += bins.map.values[bin];
    row.flat_count += bins.flat_count(bin);
    row.variance += (bins.is_exact() ? 0 : bins.map.variances[bin]) +
                    square(bins.map.values[bin] / bins.weights[bin]) * bins.squared_weights[bin];
  }
  return rows;
}

/// The steps to some rows, each with the factor of its density.
using row_difference = std::vector<std::pair<int, double>>;

/// Each gives a row's excess over a curve through its neighbours: a cubic, where there are two to each side. Nearer the
/// end of an axis no one curve can be trusted, and a band must stand out over two.
inline std::vector<row_difference> differences_for(const std::vector<histogram_row>& rows, std::size_t row) {
  const auto has = [&](int steps) { return row + steps < rows.size() && rows[row + steps].flat_count > 0; };
  if (has(-2) && has(-1) && has(1) && has(2))
    return {{{-2, 1.0 / 6}, {-1, -4.0 / 6}, {0, 1}, {1, -4.0 / 6}, {2, 1.0 / 6}}};
  std::vector<row_difference> all;
  const bool is_inner = has(-1) && has(1);
  if (is_inner) all.push_back({{-1, -0.5}, {0, 1}, {1, -0.5}});
  for (const int side : {-1, 1}) {
    if (!has(side) || !has(2 * side)) continue;
    if (is_inner) all.push_back({{-side, -1.0 / 3}, {0, 1}, {side, -1}, {2 * side, 1.0 / 3}});
    if (!is_inner) append(all, {{{0, 1}, {side, -1}}, {{0, 1}, {side, -2}, {2 * side, 1}}});
  }
  return all;
}

/// Of the density, less what noise explains.
inline double excess_in(const row_difference& difference, const std::vector<histogram_row>& rows, std::size_t row) {
  constexpr double least_deviations = 2;
  double excess = 0;
  double variance = 0;
  for (const auto& [steps, factor] : difference) {
    const histogram_row& other = rows[row + steps];
    excess += factor * other.count / other.flat_count;
    variance += square(factor / other.flat_count) * other.variance;
  }
  return std::sqrt(std::max(square(std::max(excess, 0.0)) - square(least_deviations) * variance, 0.0));
}

/// `copies` is the number of axes that identical particles make the same as this one. Each has its part of a band.
inline std::vector<narrow_band> narrow_bands_along(std::size_t axis, const histogram_bins& bins, double copies) {
  const std::vector<histogram_row> rows = rows_along(axis, bins);
  std::vector<narrow_band> bands;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<row_difference> differences = differences_for(rows, row);
    if (!(rows[row].flat_count > 0) || differences.empty()) continue;
    const double excess =
        std::ranges::min(mapped(differences, [&](const row_difference& each) { return excess_in(each, rows, row); }));
    if (excess > 0) bands.push_back({axis, row, copies * excess * rows[row].flat_count / bins.events});
  }
  return bands;
}

}  // namespace amp::detail
