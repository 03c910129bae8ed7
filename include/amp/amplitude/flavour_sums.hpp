// The sums of the products of A and Ā over a Monte Carlo sample.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>

#include <amp/amplitude/normalisation.hpp>
#include <amp/amplitude/quadratic_form.hpp>

namespace amp::detail {

/// N = Σw|A|², N̄ = Σw|Ā|², and the real and imaginary parts of X = Σw conj(A) Ā.
using flavour_sums = std::array<quadratic_form, 4>;

/// Four amplitudes own · A + other · Ā, as {own, other}. Their squares are N, N̄, (N + N̄)/2 + Re X and (N + N̄)/2 + Im X.
inline std::array<std::array<std::complex<double>, 2>, 4> flavour_mixtures() {
  const double half = std::sqrt(0.5);
  return {{{1, 0}, {0, 1}, {half, half}, {half, {0, -half}}}};
}

/// The point is one of a model of both flavours.
inline flavour_sums flavour_sums_of(normalisation& norm, const model_point& both, parallel_summer& summer) {
  flavour_sums sums;
  for (std::size_t k = 0; const auto& [own, other] : flavour_mixtures()) {
    const model_point point = both.with_flavours_scaled(own, other);
    sums[k++] = quadratic_form(point, norm.sums(request_at(point), point.values, summer));
  }
  for (std::size_t k = 2; k < 4; ++k) {
    sums[k].add_scaled(-0.5, sums[0]);
    sums[k].add_scaled(-0.5, sums[1]);
  }
  return sums;
}

}  // namespace amp::detail
