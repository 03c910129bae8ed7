#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <amp/fit/fit.hpp>
#include <amp/fit/gauge.hpp>
#include <amp/fit/search.hpp>

namespace amp {
namespace detail {

inline constexpr std::size_t wanted_hits = 3;

inline std::vector<std::string> names_at(const std::vector<std::size_t>& places,
                                         const std::vector<std::string>& names) {
  std::vector<std::string> chosen(places.size());
  std::ranges::transform(places, chosen.begin(), [&](std::size_t i) { return names[i]; });
  return chosen;
}

inline std::string verdict_on(const local_result& best, const std::vector<std::string>& names) {
  switch (best.status) {
    case outcome::converged:
      return "converged";
    case outcome::not_finite:
      return "the likelihood is not finite: the model vanishes, or is undefined, at some event";
    case outcome::flat_direction:
      return fmt::format("the data do not determine {}{}", best.flat.size() > 1 ? "a combination of " : "",
                         joined(names_at(best.flat, names), ", "));
    default:
      return fmt::format("no minimum was reached; the estimated distance to one is {:.2g}", best.edm);
  }
}

/// A parameter on a bound keeps its place in the Hessian, so that the errors of the others allow for it. Only where
/// that is not positive definite is it held, with an error of 0.
inline real_matrix inverse_hessian_at(const local_result& best) {
  real_matrix hessian = best.at.hessian;
  scaled_spectrum spectrum(hessian);
  const bool hold = !best.on_bound.empty() && !spectrum.exceeds(1e-10);
  if (hold) {
    for (const std::size_t i : best.on_bound) {
      scale_row_and_column(hessian, i, 0);
      hessian(i, i) = 1;
    }
    spectrum = scaled_spectrum(hessian);
  }
  real_matrix inverse = spectrum.inverse();
  for (const std::size_t i : best.on_bound) {
    if (hold) inverse(i, i) = 0;
  }
  return inverse;
}

inline void add_covariances(fit_result& result, const local_result& best, likelihood& function, bool of_monte_carlo) {
  const std::size_t size = best.x.size();
  const real_matrix inverse = result.converged ? inverse_hessian_at(best) : real_matrix(size, size, NAN);
  result.covariance = result.inverse_hessian = inverse;
  if (of_monte_carlo) result.monte_carlo_covariance = inverse;
  if (!result.converged || size == 0) return;
  if (function.has_weighted_data()) result.covariance = congruence(function.gradient_covariance(best.x), inverse);
  if (of_monte_carlo) result.monte_carlo_covariance = congruence(function.monte_carlo_covariance(best.x), inverse);
}

inline double error_in(const real_matrix& covariance, const fit_result& result, const std::string& name) {
  const std::size_t i = std::ranges::find(result.floating, result.model[name].name) - result.floating.begin();
  return i < covariance.rows() ? std::sqrt(std::abs(covariance(i, i))) : 0;
}

AMP_INLINE std::vector<std::string> prepare_for_fit(amplitude_model& model) {
  model.check_masses();
  auto notes = ensure_reference(model);
  keep_held_phases(model);
  move_into_bounds(model);
  return notes;
}

inline void add_notes(fit_result& result) {
  for (const auto& name : result.on_bound)
    result.notes.push_back(name + " is on a bound, where its error is no interval");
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

AMP_INLINE double fit_result::error(const std::string& name) const { return detail::error_in(covariance, *this, name); }

AMP_INLINE double fit_result::monte_carlo_error(const std::string& name) const {
  return detail::error_in(monte_carlo_covariance, *this, name);
}

// The mean eigenvalue of (H⁻¹)⁻¹ C, both restricted to these parameters.
AMP_INLINE double fit_result::nll_scale(const std::vector<std::string>& names) const {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < floating.size(); ++i) {
    if (std::ranges::count(names, floating[i]) != 0 && covariance(i, i) > 0) places.push_back(i);
  }
  if (!converged || covariance == inverse_hessian) return 1;
  if (places.empty()) return names == floating ? 1 : nll_scale(floating);
  const real_matrix naive = detail::submatrix(inverse_hessian, places);
  const real_matrix sandwich = detail::submatrix(covariance, places);
  return detail::inner(detail::scaled_spectrum(naive).inverse().entries(), sandwich.entries()) /
         static_cast<double>(places.size());
}

AMP_INLINE fit_result fit(likelihood& function, const fit_options& options) {
  using namespace detail;
  start_search search(function, options.seed, options.monitor);
  const std::size_t starts_at_a_time = std::max<std::size_t>(options.least_starts, 1);
  const std::size_t size = function.start().size();
  const std::size_t first_starts = options.starts == 0 ? starts_at_a_time : options.starts;
  search.run_more(size == 0 ? 1 : first_starts);
  while (size > 0 && options.starts == 0 && search.results().size() < 5 * starts_at_a_time) {
    const double lowest = search.best().at.value;
    const auto is_hit = [&](const local_result& r) {
      return std::abs(r.at.value - lowest) < same_minimum * function.unit();
    };
    if (std::cmp_greater_equal(std::ranges::count_if(search.results(), is_hit), wanted_hits)) break;
    search.run_more(starts_at_a_time);
  }

  const local_result& best = search.best();
  fit_result result{.model = function.model(),
                    .converged = best.status == outcome::converged,
                    .nll = best.at.value,
                    .edm = best.edm,
                    .evaluations = search.evaluations(),
                    .starts = search.results().size()};
  for (const auto& group : search.minima())
    result.minima.push_back({group.first->at.value, group.count, group.first->x});
  for (std::size_t i = 0; const auto& p : function.parameters()) {
    result.floating.push_back(p.name);
    if (std::isfinite(best.x[i])) result.model.set(p.name, best.x[i]);
    ++i;
  }
  result.verdict = verdict_on(best, result.floating);
  result.on_bound = names_at(best.on_bound, result.floating);
  add_covariances(result, best, function, options.monte_carlo_errors);
  const std::vector<double> signs = to_standard_form(result.model);
  for (std::size_t i = 0; const std::size_t p : result.model.floating_parameters()) {
    for (auto* each : {&result.covariance, &result.inverse_hessian, &result.monte_carlo_covariance})
      scale_row_and_column(*each, i, signs[p]);
    ++i;
  }
  result.samples = function.samples();
  result.notes = function.notes();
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
