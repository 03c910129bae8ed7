// The lineshapes that amp has from AmpGen, written out in σ. Each header in physics/ has the formula.
#pragma once

#include <cmath>
#include <numbers>
#include <span>

#include <amp/exchange/kinematics_text.hpp>
#include <amp/physics/bugg_ampgen.hpp>
#include <amp/physics/even_spline.hpp>
#include <amp/physics/flatte_ampgen.hpp>
#include <amp/physics/focus.hpp>

namespace amp::detail::ampgen_text {

using values = std::span<const double>;

/// x where it is positive, and otherwise 0.
inline formula_text positive_part(const formula_text& x) { return x * step(x); }

/// The f(s) of gounaris_sakurai_ampgen.hpp.
inline formula_text dispersive_term(values v) {
  const formula_text s = formula_text::s();
  const double pole = square(v[0]);
  const double threshold = 2 * v[2];
  const double u0 = std::sqrt(pole - square(threshold));
  const formula_text u2 = s - square(threshold);
  const formula_text u = sqrt(positive_part(u2));
  return v[1] / (std::numbers::pi * u0) *
         (pole - s + 2 * square(v[0] / u0) * u2 * u * log((sqrt(s) + u) / threshold) / sqrt(s) +
          std::log((v[0] + u0) / threshold) / (v[0] * u0) * (u2 * (s - 3 * pole) + s * (pole - s)));
}

inline formula_text of(const flatte_ampgen_formula& f, values v, double lowest) {
  const formula_text s = formula_text::s();
  formula_text second = 0.0;
  for (const auto& state : f.channels[1].states) {
    const formula_text is_open = f.cuts_second ? step(s - square(state.m_a + state.m_b)) : 1.0;
    second = second + state.weight * is_open * phase_space_text(state.m_a, state.m_b, lowest);
  }
  const formula_text width = v[1] * (phase_space_text(f.channels[0], lowest) + v[2] * second);
  const formula_text gamma = v[0] * sqrt(square(v[0]) + width.to_the(2));
  const formula_text k = 2 * std::numbers::sqrt2 / std::numbers::pi * v[0] * width * gamma / sqrt(square(v[0]) + gamma);
  return (f.is_normalised ? sqrt(k) : 1.0) / (square(v[0]) - s - complex(0.0, v[0]) * width);
}

inline formula_text of(const bugg_ampgen_formula& f, values v, double lowest) {
  const formula_text s = formula_text::s();
  const double s0 = square(v[0]);
  const double zero = v[8] * square(f.pion);
  const auto heavy = [&](double m) { return exp(-v[7] * abs(s - 4 * m * m)) * phase_space_text(m, m, lowest); };
  const formula_text g = v[0] * (v[1] + v[2] * s) * exp((s0 - s) / v[3]);
  const formula_text elastic = g * (s - zero) / (s0 - zero);
  const formula_text four_pions = v[0] * v[4] * (1 + std::exp(v[10] * (v[9] - s0))) / (1 + exp(v[10] * (v[9] - s)));
  const formula_text width = elastic * phase_space_text(f.pion, f.pion, lowest) +
                             g * s / s0 * (v[5] * heavy(f.kaon) + v[6] * heavy(f.eta)) +
                             step(s - square(4 * f.pion)) * four_pions;
  const formula_text rho = sqrt(positive_part(1 - square(2 * f.pion) / s));
  const formula_text j = rho * log((1 - rho) / (1 + rho)) / std::numbers::pi;
  return 1 / (s0 - s - elastic * (j - f.dispersive(s0)) - 1_i * width);
}

inline formula_text text_of(const even_spline& spline) {
  const formula_text s = formula_text::s();
  const auto& first = spline.inside().pieces()[0];
  return level_spline_text(spline.inside(), s) + (spline.outside() - first[1]) * (1 - step(s - first[0]));
}

inline formula_text of(const even_knot_formula& f, values /*v*/, double /*lowest*/) { return text_of(f.spline); }

inline formula_text of(const spline_width_formula& f, values v, double /*lowest*/) {
  const double s0 = square(v[0]);
  const formula_text shift = f.shift ? text_of(*f.shift) - (*f.shift)(s0) : 0.0;
  return 1 / (s0 + shift - formula_text::s() - complex(0.0, v[0] * v[1] / f.width(s0)) * text_of(f.width));
}

template <focus_part Part>
formula_text of(const focus_formula<Part>& f, values v, double lowest) {
  return f.of(formula_text::s(), square(v[0]) + square(v[1]), 1_i * phase_space_text(v[0], v[1], lowest),
              [&] { return 1_i * phase_space_text(v[0], v[2], lowest); });
}

template <class Formula>
inline constexpr bool is_normalised = false;
template <formula Shape>
inline constexpr bool is_normalised<normalised_formula<Shape>> = true;

template <class Formula>
concept written_there = !is_normalised<Formula> && requires(const Formula& f, values v) { ampgen_text::of(f, v, 0.0); };

}  // namespace amp::detail::ampgen_text
