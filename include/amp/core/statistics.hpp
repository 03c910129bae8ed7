#pragma once

#include <cmath>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace amp::detail {

using in_doubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// The chance that a χ² of these degrees of freedom exceeds `chi2`. NaN without any.
inline double chi2_probability(double chi2, double degrees) {
  if (!(degrees > 0) || std::isnan(chi2)) return NAN;
  return chi2 > 0 ? boost::math::gamma_q(degrees / 2, chi2 / 2, in_doubles()) : 1;
}

/// The same chance as the standard deviations of a two-sided Gaussian test.
inline double standard_deviations(double chi2, double degrees) {
  const double p = chi2_probability(chi2, degrees);
  if (!(p < 1e-280)) return p < 1 ? std::numbers::sqrt2 * boost::math::erfc_inv(p, in_doubles()) : 0 * p;
  // Where p underflows: Q(a, x) → x^(a−1) e^(−x) / (Γ(a) (1 − (a − 1)/x)), and p → e^(−Z²/2) √(2/π) / Z.
  const double a = degrees / 2;
  const double x = chi2 / 2;
  const double log_p = (a - 1) * std::log(x) - x - boost::math::lgamma(a, in_doubles()) - std::log1p((1 - a) / x);
  return std::sqrt(-2 * log_p - std::log(-std::numbers::pi * log_p));
}

}  // namespace amp::detail
