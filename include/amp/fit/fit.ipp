#pragma once

#include <cmath>

#include <amp/fit/conclusion.hpp>
#include <amp/fit/fit.hpp>
#include <amp/fit/flavour_rates.hpp>
#include <amp/fit/gauge.hpp>
#include <amp/fit/search.hpp>
#include <amp/fit/starts.hpp>

namespace amp {
namespace detail {

AMP_INLINE std::vector<std::string> prepare_for_fit(amplitude_model& model) {
  model.check_masses();
  auto notes = ensure_reference(model);
  keep_held_phases(model);
  keep_held_magnitudes(model);
  move_into_bounds(model);
  return notes;
}

inline void move_to_standard_asymmetries(start_results& found, likelihood& function) {
  const local_result& best = found.best();
  if (best.status != outcome::converged) return;
  amplitude_model model = function.model();
  for (std::size_t i = 0; const parameter& p : function.parameters()) model.set(p.name, best.x[i++]);
  if (to_standard_asymmetries(model))
    found.ends[&best - found.ends.data()] =
        minimum_from(entries_at(model.values(), model.floating_parameters()), function, found);
}

}  // namespace detail

AMP_INLINE fit_result fit(likelihood& function, const fit_options& options) {
  using namespace detail;
  amplitude_starts plan(function, options.seed);
  start_search search(function, plan, options.monitor);
  const std::size_t size = function.start().size();
  run_starts(search, size, options);

  start_results found = search.results();
  move_to_standard_asymmetries(found, function);
  const auto [summary, x] = conclude(found, function, options);

  fit_result result{summary, function.model(), function.samples()};
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isfinite(x[i])) result.model.set(result.floating[i], x[i]);
  }
  if (result.converged && options.monte_carlo_errors && has_both_flavours(result.samples))
    add_rates(result, function, x);
  const real_vector signs = entries_at(to_standard_form(result.model), result.model.floating_parameters());
  result.parameters = result.model.parameters();
  apply_signs(result, signs);
  for (std::size_t i = 0; i < size; ++i) scale_row_and_column(result.rate_covariance, i, signs[i]);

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
