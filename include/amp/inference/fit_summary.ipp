#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/complex.hpp>
#include <amp/core/error.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp {
namespace detail {

inline double error_in(const real_matrix& covariance, const fit_summary& result, const std::string& name) {
  const std::size_t i = std::ranges::find(result.floating, result.parameter_named(name).name) - result.floating.begin();
  return i < covariance.rows() ? std::sqrt(std::abs(covariance(i, i))) : 0;
}

/// The mean eigenvalue of (H⁻¹)⁻¹ C, both restricted to these parameters.
inline double nll_scale_for(const real_matrix& covariance, const fit_summary& result,
                            const std::vector<std::string>& names) {
  if (!result.converged || covariance == result.inverse_hessian) return 1;
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < result.floating.size(); ++i) {
    if (std::ranges::count(names, result.floating[i]) != 0 && covariance(i, i) > 0) indices.push_back(i);
  }
  // No event bears on a parameter without a variance, so no other sample does either.
  if (indices.empty())
    return names.empty() && !result.floating.empty() ? nll_scale_for(covariance, result, result.floating) : result.unit;
  const real_matrix curvature = scaled_eigensystem(submatrix(result.inverse_hessian, indices)).inverse();
  return inner(curvature.entries(), submatrix(covariance, indices).entries()) / static_cast<double>(indices.size());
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

AMP_INLINE double fit_summary::total_error(const std::string& name) const {
  return std::hypot(error(name), monte_carlo_error(name));
}

AMP_INLINE real_matrix fit_summary::total_covariance() const {
  real_matrix total = covariance;
  return total += monte_carlo_covariance;
}

AMP_INLINE const interval* fit_summary::interval_of(const std::string& name) const {
  const auto found = std::ranges::find(intervals, name, &interval::parameter);
  return found == intervals.end() ? nullptr : &*found;
}

AMP_INLINE double fit_summary::error_on_bound(const std::string& name) const {
  const interval* found = detail::contains(on_bound, name) && error(name) == 0 ? interval_of(name) : nullptr;
  return found != nullptr ? found->lower + found->upper : 0;
}

AMP_INLINE double fit_summary::variance_on_bounds(const real_vector& gradient) const {
  double sum = 0;
  for (const std::string& name : on_bound)
    sum += square(gradient[detail::index_in(floating, name)] * error_on_bound(name));
  return sum;
}

AMP_INLINE std::vector<measurement> fit_summary::floating_values() const {
  if (!converged) throw input_error("the fit did not converge, so it has no errors: " + verdict);
  std::vector<measurement> all =
      measured(detail::mapped(floating, [&](const std::string& name) { return value(name); }), total_covariance());
  for (const auto& [source, shifts] : input_shifts) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (shifts[i] != 0) all[i].shifts[source] = shifts[i];
    }
  }
  return all;
}

AMP_INLINE double fit_summary::nll_scale(const std::vector<std::string>& names) const {
  return detail::nll_scale_for(covariance, *this, names);
}

AMP_INLINE double fit_summary::total_nll_scale(const std::vector<std::string>& names) const {
  return detail::nll_scale_for(total_covariance(), *this, names);
}

}  // namespace amp
