#pragma once

#include <cmath>

#include <amp/fit/fit.hpp>
#include <amp/fit/gauge.hpp>
#include <amp/fit/search.hpp>
#include <amp/fit/starts.hpp>

namespace amp {
namespace detail {

AMP_INLINE std::vector<std::string> prepare_for_fit(amplitude_model& model) {
  model.check_masses();
  auto notes = ensure_reference(model);
  keep_held_phases(model);
  move_into_bounds(model);
  return notes;
}

}  // namespace detail

AMP_INLINE fit_result fit(likelihood& function, const fit_options& options) {
  using namespace detail;
  amplitude_starts plan(function, options.seed);
  start_search search(function, plan, options.monitor);
  const std::size_t size = function.start().size();
  run_starts(search, size, options);

  const start_results& found = search.results();
  const local_result& best = found.best();
  fit_result result{found.summary(best, function), function.model(), function.samples()};
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isfinite(best.x[i])) result.model.set(result.floating[i], best.x[i]);
  }
  if (options.monte_carlo_errors) add_monte_carlo_covariance(result, function, best.x);
  const std::vector<double> signs = to_standard_form(result.model);
  apply_signs(result, entries_at(signs, result.model.floating_parameters()));
  result.parameters = result.model.parameters();
  result.notes.insert(result.notes.begin(), function.notes().begin(), function.notes().end());
  add_notes_on_starts(result);
  return result;
}

AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options) {
  const auto notes = detail::prepare_for_fit(model);
  likelihood function(model, samples, {.threads = options.threads, .processes = options.processes});
  fit_result result = fit(function, options);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace amp
