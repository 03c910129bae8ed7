// What a yield fit adds to the search of every fit: its first start, when that is enough, and the bound that saves a
// peak from being lost as a spike.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <amp/core/statistics.hpp>
#include <amp/inference/search.hpp>
#include <amp/yields/yield_starts.hpp>

namespace amp::detail {

/// A projection with a smaller p-value is reason to say so.
inline constexpr double bad_p_value = 1e-4;

inline double p_value_of(const yield_projection& view) {
  return chi2_probability(view.chi2, static_cast<double>(view.pulls.size()));
}

/// Puts values inside their bounds, and scales a spectrum's free yields where they are far from its number of events.
inline yield_model with_sensible_start(const yield_likelihood& function) {
  yield_model model = function.model();
  for (const parameter& p : function.parameters()) model.set(p.name, std::clamp(p.value, p.low, p.high));
  for (std::size_t k = 0; k < model.parts().size(); ++k) {
    if (!std::holds_alternative<spectrum>(model.parts()[k])) continue;
    std::vector<parameter> free;
    double room = function.summaries()[k].weight;
    double taken = 0;
    for (const auto& [name, yield] : expected_of(model.parts()[k])) {
      const auto& p = yield.node().variable;
      const bool is_free = p && model[p->name].is_floating && !model[p->name].constraint;
      if (is_free) taken += free.emplace_back(model[p->name]).value;
      if (!is_free) room -= model.value_of(yield);
    }
    if (!(room > 0) || (taken > room / 2 && taken < 2 * room)) continue;
    for (const parameter& p : free)
      model.set(p.name, std::clamp(taken > 0 ? p.value * room / taken : room / static_cast<double>(free.size()), p.low,
                                   p.high));
  }
  return model;
}

/// Whether a minimum leaves no room for a lower one: it describes the data, and each parameter of a peak rests on
/// events that are no fluctuation. A toy has started at its truth, so only a very poor description casts doubt on it.
inline bool leaves_no_doubt(const local_result& end, yield_likelihood& function, const minimum_judge& judge,
                            bool is_toy) {
  constexpr double least_errors = 6;
  if (end.status != outcome::converged || !end.flat.empty() || !judge.is_plausible(end)) return false;
  const real_matrix covariance = inverse_hessian_at(with_hessian_for_errors(end, function));
  quantity_values values = function.model().at(end.x, derivative_order::gradient);
  std::set<std::size_t> of_peaks;
  std::set<std::size_t> established;
  for (const moving_shape& each : judge.shapes()) {
    const jet& yield = values(each.of->yield);
    const double variance = inner(yield.gradient, times(submatrix(covariance, yield.indices), yield.gradient));
    if (each.sampled_at(function.model(), {}).is_peak()) of_peaks.insert(each.indices.begin(), each.indices.end());
    if (yield.value > least_errors * std::sqrt(function.unit() * std::max(variance, yield.value)))
      established.insert(each.indices.begin(), each.indices.end());
  }
  if (!std::ranges::includes(established, of_peaks)) return false;
  const double doubtful = judge.shapes().empty() || is_toy ? bad_p_value : 0.01;
  return std::ranges::none_of(project(judge.at(end), false),
                              [&](const yield_projection& view) { return p_value_of(view) < doubtful; });
}

/// A real peak may have no minimum at its own width, and slide on to a spike that is then passed over. This is a
/// bound on that width, if the peak is better at the bound than the minimum that was chosen.
inline std::optional<added_bound> bound_on_width(yield_likelihood& function, const start_results& found,
                                                 const minimum_judge& judge) {
  const local_result& best = found.best();
  if (best.status != outcome::converged) return {};
  const auto is_lower = [&](const local_result& end) {
    return end.at.value < best.at.value - found.unit && all_finite(end.x);
  };
  if (std::ranges::none_of(found.ends, is_lower)) return {};
  std::set<long> tried;
  for (const local_result& end : found.ends) {
    const auto width = is_lower(end) && tried.insert(std::lround(end.at.value / found.unit)).second
                           ? judge.narrowest_free_width(end)
                           : std::nullopt;
    if (!width) continue;
    const auto [i, limit] = *width;
    real_vector x = end.x;
    x[i] = limit;
    local_result at_limit = minimum_with_pinned(function, x, {i});
    judge.review(at_limit);
    if (!(at_limit.rank() < best.rank() - found.unit / 2)) continue;
    const parameter p = function.parameters()[i];
    return added_bound{
        limit < p.value ? narrowed(p, limit, unbounded) : narrowed(p, -unbounded, limit),
        p.name +
            " is kept from making its peak under half as wide as it started, since it would shrink onto a few events"};
  }
  return {};
}

}  // namespace amp::detail
