#pragma once

#include <cmath>
#include <utility>

#include <amp/inference/conclusion.hpp>
#include <amp/inference/minimise.hpp>
#include <amp/inference/search.hpp>

namespace amp::detail {

/// Gives the result its parameters, in their standard form. The errors follow each that changes its sign.
inline void take_standard_form(fit_summary& result, const fit_function& function, real_vector x) {
  result.parameters = function.parameters();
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
  if (result.converged && result.starts > 1 && result.minima.front().count == 1)
    result.notes.emplace_back("only one start found this minimum; more starts may find a lower one");
  add_note_on_second_minimum(result);
}

AMP_INLINE fit_summary minimise(fit_function& function, const fit_options& options) {
  const auto plan = plan_for(function, options);
  start_search search(function, *plan, options.monitor);
  search.run(options);
  start_results found = search.results();
  if (const local_result& best = found.best(); best.status == outcome::converged) {
    const real_vector preferred = function.preferred_point(best.x);
    if (preferred != best.x) found.ends[&best - found.ends.data()] = minimum_from(preferred, function, found);
  }

  auto [result, x] = conclude(found, function, options);
  take_standard_form(result, function, x);
  if (result.converged && options.check_errors)
    add_input_shifts(result, function, mapped(result.parameters, &parameter::value));
  const std::vector<std::string> of_data = function.notes();
  result.notes.insert(result.notes.begin(), of_data.begin(), of_data.end());
  add_notes_on_starts(result);
  return result;
}

}  // namespace amp::detail
