// The kinematic functions of physics/, written out in σ.
#pragma once

#include <cmath>

#include <amp/core/cubic_spline.hpp>
#include <amp/exchange/formula_text.hpp>
#include <amp/physics/barrier.hpp>
#include <amp/physics/flatte.hpp>

namespace amp::detail {

/// q² of a state of squared mass s.
inline formula_text momentum2_text(const formula_text& s, double m_a, double m_b) {
  if (m_a == m_b) return s / 4 - square(m_a);
  return (s - square(m_a + m_b)) * (s - square(m_a - m_b)) / (4 * s);
}

/// n_L(z).
inline formula_text barrier_polynomial_text(int wave, const formula_text& z) {
  formula_text n = 0.0;
  for (int power = 0; power <= wave; ++power) n = n + barrier_coefficients[wave][power] * z.to_the(power);
  return n;
}

/// |σ − (m_a − m_b)²|, for masses from `lowest` on.
inline formula_text from_pseudothreshold(double m_a, double m_b, double lowest) {
  const formula_text distance = formula_text::s() - square(m_a - m_b);
  return lowest >= std::abs(m_a - m_b) ? distance : abs(distance);
}

/// That of two_body.hpp.
inline formula_text phase_space_text(double m_a, double m_b, double lowest) {
  const formula_text s = formula_text::s();
  if (m_a == m_b) return complex_sqrt(1 - square(m_a + m_b) / s);
  return complex_sqrt((s - square(m_a + m_b)) * from_pseudothreshold(m_a, m_b, lowest)) / s;
}

inline formula_text phase_space_text(const channel_density& density, double lowest) {
  formula_text sum = 0.0;
  for (const auto& state : density.states) sum = sum + state.weight * phase_space_text(state.m_a, state.m_b, lowest);
  return sum;
}

/// A spline that is level beyond its ends: the sum of what each piece has risen by, with x stopped at the piece's ends.
inline formula_text level_spline_text(const cubic_spline& spline, const formula_text& x) {
  const auto& pieces = spline.pieces();
  formula_text sum = pieces[0][1];
  for (std::size_t k = 0; k + 1 < pieces.size(); ++k) {
    const double from = pieces[k][0];
    const double to = pieces[k + 1][0];
    const formula_text t = (to - from + abs(x - from) - abs(x - to)) / 2;
    sum = sum + t * (pieces[k][2] + t * (pieces[k][3] + t * pieces[k][4]));
  }
  return sum;
}

}  // namespace amp::detail
