#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <amp/yields/count_parts.hpp>
#include <amp/yields/spectrum_density.hpp>
#include <amp/yields/template_noise.hpp>
#include <amp/yields/yield_projections.hpp>

namespace amp {
namespace detail {

/// Merges bins until their variance is `least`; what is left over joins the last.
inline void add_pulls(yield_projection& view, const real_vector& variances, double least) {
  double left = std::accumulate(variances.begin(), variances.end(), 0.0);
  double excess = 0;
  double variance = 0;
  for (std::size_t bin = 0, first = 0; bin < variances.size(); ++bin) {
    excess += view.data[bin] - view.fit[bin];
    variance += variances[bin];
    left -= variances[bin];
    if (bin + 1 < variances.size() && least > 0 && (variance < least || left < least)) continue;
    const double pull = variance > 0 ? excess / std::sqrt(variance) : 0;
    view.pulls.push_back({{view.edges[first], view.edges[bin + 1]}, {}, pull});
    view.chi2 += pull * pull;
    excess = variance = 0;
    first = bin + 1;
  }
}

inline constexpr double least_expected = 5;

inline std::size_t plotted_bins(double events) {
  return std::ranges::min({20, 25, 40, 50, 80, 100}, {},
                          [&](double bins) { return std::abs(bins - std::sqrt(2 * events)); });
}

inline yield_projection spectrum_projection(const yield_likelihood& function, std::size_t k, std::size_t a,
                                            bool with_curves) {
  const auto& part = std::get<spectrum>(function.model().parts()[k]);
  const data_table& table = function.tables()[k];
  const spectrum_density density(part, function.model().at({}, derivative_order::value));
  regular_cells slices{part.axes(), std::vector<std::size_t>(part.axes().size(), 1)};
  const std::size_t bins = slices.counts[a] =
      part.bins().empty() ? plotted_bins(function.summaries()[k].events) : part.bins()[a];
  yield_projection view{part.name(),
                        part.axes()[a],
                        {},
                        {part.axes()[a].low},
                        real_vector(bins),
                        real_vector(bins),
                        density.total(density.shares(slices))};
  for (std::size_t bin = 0; bin < bins; ++bin) view.edges.push_back(slices.position(a, bin, 1));
  const spectrum_rows rows(part, table);
  for (std::size_t r = 0; r < table.size(); ++r) {
    if (!rows.is_inside(r)) continue;
    const std::size_t bin = slices.bin_along(a, rows.x(a, r));
    view.data[bin] += rows.weight(r);
    view.data_variance[bin] += rows.variance(r);
  }
  const bool is_weighted = view.data != view.data_variance;
  real_vector variances = is_weighted ? view.data_variance : view.fit;
  if (!samples_in(part, function.model()).empty())
    add_scaled(variances, 1, spectrum_noise(part, function.model(), slices, derivative_order::value).variances());
  add_pulls(view, variances, least_expected * (is_weighted ? 4 * square(function.unit()) : 1));
  if (!with_curves) return view;
  slices.counts[a] = 400;
  for (const real_vector& shares : density.shares(slices)) {
    const std::size_t c = view.curves.size();
    add_scaled(view.curves.emplace_back(data_column{part.parts()[c].name, real_vector(shares.size())}).values,
               density.yields()[c] * static_cast<double>(shares.size()) / static_cast<double>(bins), shares);
  }
  return view;
}

inline yield_projection row_projection(const yield_likelihood& function, std::size_t k) {
  const fitted_part& part = function.model().parts()[k];
  const data_table& table = function.tables()[k];
  const auto expected = expected_of(part);
  yield_projection view{name_of(part),
                        {name_of(part), 0, static_cast<double>(expected.size()), "", ""},
                        names_in(expected),
                        real_vector(expected.size() + 1)};
  std::iota(view.edges.begin(), view.edges.end(), 0);
  quantity_values values = function.model().at({}, derivative_order::value);
  for (const named_quantity& each : expected) view.fit.push_back(values(each.value).value);
  if (const auto* cells = std::get_if<counts>(&part)) {
    view.data = view.data_variance = table["count"];
    real_vector variances = view.fit;
    for (std::size_t r = 0; cells->sideband > 0 && r < table.size(); ++r) {
      const double background = table["sideband"][r] / cells->sideband;
      view.data[r] -= background;
      view.data_variance[r] += background / cells->sideband;
      variances[r] += background * (1 + 1 / cells->sideband);
    }
    add_pulls(view, variances, least_expected);
    return view;
  }
  const real_matrix covariance = covariance_of(std::get<gaussian_values>(part), table);
  view.data = table["value"];
  for (std::size_t r = 0; r < table.size(); ++r) view.data_variance.push_back(covariance(r, r));
  add_pulls(view, view.data_variance, 0);
  real_vector residuals = view.data;
  add_scaled(residuals, -1, view.fit);
  view.chi2 = inner(residuals, times(scaled_eigensystem(covariance).inverse(), residuals));
  return view;
}

AMP_INLINE double negative_events(const yield_likelihood& function) {
  double missing = 0;
  for (const fitted_part& part : function.model().parts()) {
    if (const auto* cells = std::get_if<counts>(&part); cells != nullptr && !cells->may_cross_zero) {
      quantity_values values = function.model().at({}, derivative_order::value);
      for (const named_quantity& each : cells->expected) missing -= std::min(values(each.value).value, 0.0);
    }
    const auto* events = std::get_if<spectrum>(&part);
    if (events == nullptr) continue;
    const spectrum_density density(*events, function.model().at({}, derivative_order::value));
    const regular_cells cells = fine_cells(events->axes());
    const double volume = cells.volume_of_one();
    for (std::size_t first = 0; first < cells.size(); first += block_size) {
      for (const double f : density.total(density.densities(cells.block(first, 0.5))).lanes)
        missing -= volume * std::min(f, 0.0);
    }
  }
  return missing;
}

inline void require_possible_events(const spectrum& part, const data_table& table, const yield_model& model) {
  const spectrum_density density(part, model.at({}, derivative_order::value));
  const spectrum_rows rows(part, table);
  for (std::size_t first = 0; first < table.size(); first += block_size) {
    const column f = density.total(density.densities(rows.block(first)));
    for (std::size_t r = first; r < std::min(first + block_size, table.size()); ++r) {
      if (!rows.is_inside(r) || rows.weight(r) == 0 || f.lanes[r - first] > 0) continue;
      throw table.error_at(r, fmt::format("the density of '{}' is {:.3g} at {} = {}; it needs a component that reaches "
                                          "there, or other starting values",
                                          part.name(), f.lanes[r - first], part.axes()[0].name, rows.x(0, r)));
    }
  }
}

AMP_INLINE void require_possible_data(const yield_likelihood& function) {
  for (std::size_t k = 0; const fitted_part& part : function.model().parts()) {
    const data_table& table = function.tables()[k++];
    if (const auto* events = std::get_if<spectrum>(&part)) require_possible_events(*events, table, function.model());
    const auto* cells = std::get_if<counts>(&part);
    for (std::size_t r = 0; cells != nullptr && cells->sideband == 0 && r < table.size(); ++r) {
      const double expected = function.model().value_of(cells->expected[r].value);
      if (table["count"][r] > 0 && !(expected > 0))
        throw table.error_at(r, fmt::format("the model starts with an expected count of {}", expected));
    }
  }
}

}  // namespace detail

AMP_INLINE std::vector<yield_projection> project(const yield_likelihood& function, bool with_curves) {
  std::vector<yield_projection> all;
  for (std::size_t k = 0; k < function.tables().size(); ++k) {
    const auto* events = std::get_if<spectrum>(&function.model().parts()[k]);
    if (events == nullptr) all.push_back(detail::row_projection(function, k));
    for (std::size_t a = 0; events != nullptr && a < events->axes().size(); ++a)
      all.push_back(detail::spectrum_projection(function, k, a, with_curves));
  }
  return all;
}

}  // namespace amp
