// The dilogarithm Li₂(z) = −∫₀ᶻ ln(1 − t)/t dt = Σ zⁿ/n², on its principal branch. The cut runs along the real axis
// from 1, and takes the value from below, as the principal ln(1 − z) does: Li₂(2) = π²/4 − iπ ln 2.
#pragma once

#include <array>
#include <concepts>
#include <numbers>

#include <amp/core/complex.hpp>

namespace amp {
namespace detail {

/// Below this |z|², ln(1 − z) has lost relative precision, and power series take over.
inline constexpr double dilogarithm_series_norm = 1e-3;

/// Σ coefficient(n) zⁿ from n = 0, to full precision where |z|² < dilogarithm_series_norm.
template <std::invocable<double> Coefficient, class T>
complex<T> short_power_series(const complex<T>& z, Coefficient coefficient) {
  complex<T> sum = 0.0;
  for (int n = 10; n >= 0; --n) sum = sum * z + coefficient(n);
  return sum;
}

/// ln(x − z), with +iπ on the cut whichever sign a vanishing Im z has.
template <class T>
complex<T> log_of_difference(double x, const complex<T>& z) {
  return log(complex<T>(x - z.re, 0.0 - z.im));
}

/// Li₂(1 − e^{−w}) = Σ Bₙ wⁿ⁺¹/(n + 1)!, with Bernoulli's numbers, to full precision for |w| ≤ π/3.
template <class T>
complex<T> bernoulli_dilogarithm(const complex<T>& w) {
  // Bₙ/(n + 1)! for n = 20, 18, …, 2.
  static constexpr std::array even_terms{-1.0356517612181247e-17, 4.518980029619918e-16,   -1.9939295860721074e-14,
                                         8.921691020456452e-13,   -4.0647616451442256e-11, 1.8978869988971e-09,
                                         -9.185773074661964e-08,  4.72411186696901e-06,    -0.0002777777777777778,
                                         0.027777777777777776};
  const complex<T> w2 = w * w;
  complex<T> sum = 0.0;
  for (const double term : even_terms) sum = (sum + term) * w2;
  return w * (1.0 + sum) - 0.25 * w2;
}

}  // namespace detail

/// Li₂(z), on the principal branch.
template <plain_number T>
[[gnu::noinline]] complex<T> dilogarithm(const complex<T>& z) {
  constexpr double at_one = std::numbers::pi * std::numbers::pi / 6;
  // z → 1/z leads into the unit disc, and x → 1 − x from there to Re x ≤ 1/2.
  const auto inverted = norm(z) > 1.0;
  const complex<T> x = select(inverted, 1.0 / z, z);
  const auto reflected = x.re > 0.5;
  const complex<T> log_x = log(x);
  const complex<T> log_rest = detail::log_of_difference(1, x);
  const complex<T> series = detail::bernoulli_dilogarithm(-select(reflected, log_x, log_rest));
  const complex<T> logs = select(norm(1.0 - x) > 0.0, log_x * log_rest, 0.0);
  const complex<T> near_zero = x * detail::short_power_series(x, [](double n) { return 1 / square(n + 1); });
  const complex<T> in_disc =
      select(norm(x) < detail::dilogarithm_series_norm, near_zero, select(reflected, at_one - logs - series, series));
  // ln(−z) = −ln x ± iπ, with the sign that puts it on the principal branch.
  const complex<T> log_negated(-log_x.re, select(z.im > 0.0, -1.0, 1.0) * (std::numbers::pi - abs(log_x.im)));
  return select(inverted, -in_disc - at_one - 0.5 * square(log_negated), in_disc);
}

/// The derivatives follow from Li₂′ = −ln(1 − z)/z. They are infinite at z = 1.
template <class T, int Order>
[[gnu::noinline]] complex<dual<T, Order>> dilogarithm(const complex<dual<T, Order>>& z) {
  const complex<T> at(z.re.value, z.im.value);
  const auto near_zero = norm(at) < detail::dilogarithm_series_norm;
  const complex<T> slope = select(near_zero, detail::short_power_series(at, [](double n) { return 1 / (n + 1); }),
                                  -detail::log_of_difference(1, at) / at);
  const auto step = z - at;
  if constexpr (Order == 1) {
    return dilogarithm(at) + step * slope;
  } else {
    const complex<T> curvature =
        select(near_zero, detail::short_power_series(at, [](double n) { return (n + 1) / (n + 2); }),
               (1.0 / (1.0 - at) - slope) / at);
    return dilogarithm(at) + step * (slope + step * (0.5 * curvature));
  }
}

}  // namespace amp
