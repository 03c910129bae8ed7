#pragma once

#include <algorithm>
#include <cmath>

#include <amp/fit/fit.hpp>
#include <amp/fit/gauge.hpp>
#include <amp/fit/search.hpp>

namespace amp {
namespace detail {

inline constexpr std::size_t wanted_hits = 3;

AMP_INLINE std::vector<std::string> prepare_for_fit(amplitude_model& model) {
  model.check_masses();
  auto notes = ensure_reference(model);
  keep_held_phases(model);
  move_into_bounds(model);
  return notes;
}

inline void add_notes(fit_result& result) {
  if (!result.converged && !result.minima.empty()) {
    result.notes.emplace_back(
        "some starts converged, but only to minima above this point; if it is unphysical, bound or fix the parameters "
        "that ran away");
  }
  if (result.converged && result.starts > 1 && result.minima.front().count == 1) {
    result.notes.emplace_back("only one start found this minimum; more starts may find a lower one");
  }
}

}  // namespace detail

AMP_INLINE fit_result fit(likelihood& function, const fit_options& options) {
  using namespace detail;
  start_search search(function, options.seed, options.monitor);
  const std::size_t starts_at_a_time = std::max<std::size_t>(options.least_starts, 1);
  const std::size_t size = function.start().size();
  const std::size_t first_starts = options.starts == 0 ? starts_at_a_time : options.starts;
  search.run_more(size == 0 ? 1 : first_starts);
  const start_results& found = search.results();
  while (size > 0 && options.starts == 0 && found.ends.size() < 5 * starts_at_a_time) {
    const auto is_hit = [&, lowest = found.best().at.value](const local_result& r) {
      return found.same(r.at.value, lowest);
    };
    if (std::cmp_greater_equal(std::ranges::count_if(found.ends, is_hit), wanted_hits)) break;
    search.run_more(starts_at_a_time);
  }

  const local_result& best = found.best();
  fit_result result{found.summary(best, function), function.model(), function.samples()};
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isfinite(best.x[i])) result.model.set(result.floating[i], best.x[i]);
  }
  if (options.monte_carlo_errors) {
    result.monte_carlo_covariance = result.converged && size > 0
                                        ? congruence(function.monte_carlo_covariance(best.x), result.inverse_hessian)
                                        : result.inverse_hessian;
  }
  const std::vector<double> signs = to_standard_form(result.model);
  for (std::size_t i = 0; const std::size_t p : result.model.floating_parameters()) {
    for (auto* each : {&result.covariance, &result.inverse_hessian, &result.monte_carlo_covariance})
      scale_row_and_column(*each, i, signs[p]);
    ++i;
  }
  result.parameters = result.model.parameters();
  result.notes.insert(result.notes.begin(), function.notes().begin(), function.notes().end());
  add_notes(result);
  return result;
}

AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options) {
  const auto notes = detail::prepare_for_fit(model);
  likelihood function(model, samples, {.threads = options.threads});
  fit_result result = fit(function, options);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace amp
