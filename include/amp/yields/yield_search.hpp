// Finds a yield fit's minimum, with the search of every fit. What is its own is when to search, and which yields to
// keep from going negative.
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
#include <amp/yields/kink_starts.hpp>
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

/// With these yields bounded at 0.
inline yield_likelihood with_yields_bounded(const yield_likelihood& function, const std::vector<std::string>& yields) {
  yield_model model = function.model();
  for (const std::string& name : yields)
    model.set(name, std::abs(model[name].value)).release(name, 0, model[name].high);
  return function.with(model, function.threads());
}

/// Where no event bears on a yield at all, the NLL falls along a straight line, which no minimiser can follow back.
inline std::vector<std::string> yields_without_events(yield_likelihood& function) {
  std::vector<std::string> names = function.model().yield_parameters();
  std::erase_if(names, [&](const std::string& name) {
    return function.model()[name].low >= 0 || function.model()[name].high <= 0;
  });
  const std::vector<parameter> floating = function.parameters();
  const auto keep_straight = [&](yield_likelihood& each) {
    if (names.empty()) return;
    const evaluation at = each.evaluate(each.start(), derivative_order::hessian);
    std::erase_if(names, [&](const std::string& name) {
      const std::size_t i = std::ranges::find(floating, name, &parameter::name) - floating.begin();
      return !(at.gradient[i] > 0 && std::abs(at.hessian(i, i)) < 1e-20 * square(at.gradient[i]));
    });
  };
  if (auto subsample = function.subsampled()) keep_straight(*subsample);
  keep_straight(function);
  return names;
}

/// Whether a minimum leaves no room for a lower one: it describes the data, and each parameter of a peak rests on
/// events that are no fluctuation.
inline bool is_beyond_doubt(const local_result& end, const yield_likelihood& function, const minimum_judge& judge) {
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
  const double doubtful = judge.shapes().empty() ? bad_p_value : 0.01;
  return std::ranges::none_of(project(judge.at(end), false),
                              [&](const yield_projection& view) { return p_value_of(view) < doubtful; });
}

/// Where the starts ended. They stop at once if `runaways` gets the names of yields that must be bounded.
inline start_results search_yields(yield_likelihood& function, const fit_options& options,
                                   std::vector<std::string>& runaways) {
  constexpr int most_rounds = 8;
  yield_starts plan(function, options.seed);
  const minimum_judge& judge = plan.judge();
  start_search search(function, plan, options.monitor);
  const start_results& found = search.results();
  search.run_more(1, "first start");
  runaways = judge.runaway_yields(found.ends[0]);
  if (!runaways.empty() || options.starts == 1) return found;
  if (options.starts > 0 || !is_beyond_doubt(found.ends[0], function, judge)) search.run(options);
  for (const local_result& end : found.ends) {
    if (runaways.empty() && end.handicap == HUGE_VAL && end.at.value < found.best().rank())
      runaways = judge.runaway_yields(end);
  }
  double before = HUGE_VAL;
  for (int round = 0; runaways.empty() && round < most_rounds && found.best().status == outcome::converged; ++round) {
    if (!(found.best().rank() < before)) break;
    before = found.best().rank();
    search.run_from(starts_across_kinks(function, found.best(), kinked_indices(judge.shapes())));
  }
  return found;
}

/// A real peak may have no minimum at its own width, and slide on to a spike that is then passed over. This is the
/// function with that width bounded, if the peak is better at the bound than the minimum that was chosen.
inline std::optional<yield_likelihood> with_spike_bounded(yield_likelihood& function, const start_results& found) {
  const local_result& best = found.best();
  if (best.status != outcome::converged) return {};
  const auto is_lower = [&](const local_result& end) {
    return end.at.value < best.at.value - found.unit && all_finite(end.x);
  };
  if (std::ranges::none_of(found.ends, is_lower)) return {};
  const minimum_judge judge(function);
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
    yield_model model = function.model();
    const parameter p = function.parameters()[i];
    model.release(p.name, limit < p.value ? limit : p.low, limit < p.value ? p.high : limit);
    if (p.constraint) model.constrain(p.name, p.constraint->mean, p.constraint->sigma);
    return function.with(model, function.threads());
  }
  return {};
}

struct yield_minimum {
  yield_likelihood function;  ///< At the first start, with the bounds that it has in the end.
  start_results found;
  std::vector<std::string> bounded_yields;
};

/// Where no event lies under a peak, the likelihood gains without end from a negative yield. Such a yield is bounded at
/// 0, and the search begins again. So is the width of a peak that would be lost as a spike.
inline yield_minimum find_minimum(const yield_likelihood& given, const fit_options& options) {
  yield_minimum result{given.tilted({}).with(with_sensible_start(given), options.threads), {}, {}};
  std::vector<std::string> runaways = yields_without_events(result.function);
  std::size_t evaluations = 0;
  std::optional<yield_likelihood> bounded;
  bool has_bounded = false;
  do {
    result.bounded_yields.insert(result.bounded_yields.end(), runaways.begin(), runaways.end());
    result.function = with_yields_bounded(result.function, runaways);
    result.found = search_yields(result.function, options, runaways);
    evaluations = result.found.evaluations += evaluations;
    bounded = runaways.empty() && !has_bounded ? with_spike_bounded(result.function, result.found) : std::nullopt;
    if (bounded) result.function = *bounded;
    has_bounded = has_bounded || bounded;
  } while (!runaways.empty() || bounded);
  return result;
}

}  // namespace amp::detail
