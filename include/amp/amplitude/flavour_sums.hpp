// The sums of the products of A and Ā over a Monte Carlo sample.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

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

/// The sums of own · A + other · Ā, from those of A and of Ā with all their overlaps. The point is the mixture's.
inline event_sums mixed_sums(std::span<const event_sums> pure, std::complex<double> own, std::complex<double> other,
                             const model_point& point) {
  event_sums mixed{0, 0, complex_vector(pure[0].overlaps.size()), pure[0].hermitian};
  add_scaled(mixed.overlaps, std::conj(own), pure[0].overlaps);
  add_scaled(mixed.overlaps, std::conj(other), pure[1].overlaps);
  mixed.take_value_from_overlaps(point.plain_coefficients());
  return mixed;
}

/// The point is one of a model of both flavours.
inline flavour_sums flavour_sums_of(normalisation& norm, const model_point& both, parallel_summer& summer) {
  flavour_sums sums;
  std::vector<event_sums> known;
  for (std::size_t k = 0; const auto& [own, other] : flavour_mixtures()) {
    const model_point point = both.with_flavours_scaled(own, other);
    sum_request request = request_at(point);
    request.first_overlap = 0;
    const bool follows = k >= 2 && both.shapes.order != derivative_order::value;
    known.push_back(follows ? mixed_sums(known, own, other, point) : norm.sums(request, point.values, summer));
    sums[k++] = quadratic_form(point, known.back());
  }
  for (std::size_t k = 2; k < 4; ++k) {
    sums[k].add_scaled(-0.5, sums[0]);
    sums[k].add_scaled(-0.5, sums[1]);
  }
  return sums;
}

}  // namespace amp::detail
