#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/error.hpp>
#include <amp/core/scaled_spectrum.hpp>
#include <amp/fit/fit_summary.hpp>

namespace amp {
namespace detail {

inline double error_in(const real_matrix& covariance, const fit_summary& result, const std::string& name) {
  const std::size_t i = std::ranges::find(result.floating, result.parameter_named(name).name) - result.floating.begin();
  return i < covariance.rows() ? std::sqrt(std::abs(covariance(i, i))) : 0;
}

}  // namespace detail

AMP_INLINE const parameter& fit_summary::parameter_named(const std::string& name) const {
  return detail::entry_named(name, "parameter", {&parameters});
}

AMP_INLINE double fit_summary::error(const std::string& name) const {
  return detail::error_in(covariance, *this, name);
}

AMP_INLINE double fit_summary::monte_carlo_error(const std::string& name) const {
  return detail::error_in(monte_carlo_covariance, *this, name);
}

AMP_INLINE std::vector<measurement> fit_summary::floating_values() const {
  if (!converged) throw input_error("the fit did not converge, so it has no errors: " + verdict);
  real_vector values(floating.size());
  std::ranges::transform(floating, values.begin(), [&](const std::string& name) { return value(name); });
  return measured(values, covariance);
}

// The mean eigenvalue of (H⁻¹)⁻¹ C, both restricted to these parameters.
AMP_INLINE double fit_summary::nll_scale(const std::vector<std::string>& names) const {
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

}  // namespace amp
