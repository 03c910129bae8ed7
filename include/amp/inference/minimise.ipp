#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include <amp/inference/close_minima.hpp>
#include <amp/inference/conclusion.hpp>
#include <amp/inference/minimise.hpp>
#include <amp/inference/mirror_minima.hpp>
#include <amp/inference/search.hpp>
#include <amp/inference/twin_minima.hpp>

namespace amp::detail {

/// Gives the result's parameters their values, in their standard form. The errors follow each that changes its sign.
inline void take_standard_form(fit_summary& result, const fit_function& function, real_vector x) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::isfinite(x[i]) ? x[i] : result.parameters[i].value;
  const real_vector standard = function.standard_form(x);
  for (std::size_t i = 0; i < x.size(); ++i) {
    parameter& p = result.parameters[i];
    p.value = standard[i];
    const bool flips = p.role != parameter_role::phase && standard[i] * x[i] < 0;
    for (auto* each : result.covariances()) scale_row_and_column(*each, i, flips ? -1 : 1);
    for (interval& found : result.intervals) {
      if (found.parameter != p.name) continue;
      found.value = p.value;
      if (flips) std::swap(found.lower, found.upper);
      if (flips) std::swap(found.lower_is_limit, found.upper_is_limit);
    }
  }
}

inline void add_notes_on_starts(fit_summary& result) {
  if (!result.converged && !result.minima.empty() && result.minima.front().nll > result.nll) {
    result.notes.emplace_back(
        "some starts converged, but only to minima above this point; if it is unphysical, bound or fix the parameters "
        "that ran away");
  }
  if (!result.rough.empty()) return;  // there is a minimum between each two kinks
  if (result.converged && result.starts > 1 && result.minima.front().count == 1)
    result.notes.emplace_back("only one start found this minimum; more starts may find a lower one");
  add_note_on_second_minimum(result);
}

/// False if it has stopped for yields that ran away, which are then bounded.
inline bool search_for_minimum(start_search& search, fit_function& function, start_plan& plan, added_bounds& bounds,
                               const fit_options& options) {
  constexpr int most_rounds = 8;
  const start_results& found = search.results();
  if (plan.judges_first_start()) {
    search.run_more(1, "first start");
    if (bounds.add_for_runaways(found.ends[0], plan)) return false;
    if (options.starts == 1) return true;
  }
  if (found.ends.empty() || options.starts > 0 || !plan.is_beyond_doubt(found.ends[0])) search.run(options);
  for (const local_result& end : found.ends) {
    const bool matters = end.handicap == HUGE_VAL ? end.at.value < found.best().rank() : &end == &found.best();
    if (matters && bounds.add_for_runaways(end, plan)) return false;
  }
  double before = HUGE_VAL;
  for (int round = 0; round < most_rounds && found.best().status == outcome::converged && found.best().rank() < before;
       ++round) {
    before = found.best().rank();
    if (const auto starts = starts_across_kinks(function, found.best()); !starts.empty()) search.run_from(starts);
  }
  return true;
}

/// The ends of the last search, with the function and the plan that it had.
struct searched_function {
  fit_function* function;
  std::unique_ptr<start_plan> plan = {};
  start_results found = {};
};

inline searched_function search_within_bounds(fit_function& given, added_bounds& bounds, const yield_bounding& bounding,
                                              const fit_options& options) {
  searched_function last{&given};
  bool has_new_bounds = bounds.add_for_yields_without_events(given);
  bool has_bounded_a_spike = false;
  do {
    last.plan.reset();
    if (has_new_bounds) last.function = &bounding.rebuild(bounds.floating());
    last.plan = plan_for(*last.function, options);
    start_search search(*last.function, *last.plan, options);
    has_new_bounds = !search_for_minimum(search, *last.function, *last.plan, bounds, options);
    const std::size_t earlier = std::exchange(last.found, search.results()).evaluations;
    last.found.evaluations += earlier;
    if (has_new_bounds || has_bounded_a_spike || !bounding.rebuild) continue;
    if (const std::optional<added_bound> width = last.plan->bound_against_spike(last.found)) {
      bounds.add(*width);
      has_new_bounds = has_bounded_a_spike = true;
    }
  } while (has_new_bounds);
  return last;
}

AMP_INLINE fit_summary minimise(fit_function& given, const fit_options& options, const yield_bounding& bounding) {
  given.require_device_of(options);
  added_bounds bounds(given.parameters(), bounding.yields);
  auto [last, plan, found] = search_within_bounds(given, bounds, bounding, options);
  fit_function& function = *last;
  take_conventional_sides(found, function, *plan);
  const std::vector<std::string> of_twins = twin_minima::choose(found, function);
  if (const local_result& best = found.best(); best.status == outcome::converged) {
    const real_vector preferred = function.preferred_point(best.x);
    if (preferred != best.x) found.ends[&best - found.ends.data()] = minimum_from(preferred, function, found);
  }

  auto [result, x, hessian, sides] = concluder(found, function, *plan, bounds, options).run();
  take_standard_form(result, function, x);
  if (result.converged && options.check_errors) {
    close_minima(result, function, bounds.yields(), options).cover(found);
    if (options.truth.empty()) add_far_sides(result, sides, function);
    add_input_shifts(result, function, mapped(result.parameters, &parameter::value));
  }
  const std::vector<std::string> of_data = function.notes();
  result.notes.insert(result.notes.begin(), of_data.begin(), of_data.end());
  add_notes_on_starts(result);
  if (result.converged) append(result.notes, of_twins);
  for (parameter& p : result.parameters) {
    if (p.blind && result.converged) p.blind->known.reset();  // even where it has not moved, as on a bound
  }
  return result;
}

}  // namespace amp::detail
