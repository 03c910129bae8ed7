// The triangle loop: a parent of mass M decays into (1) and (2), (1) into (3) and a bachelor of mass m_b, and (2) and
// (3) rescatter into the system of squared mass s. The lineshape is the scalar three-point function, in GeV⁻²:
//
//   C0(s) = ∫ d⁴q/(iπ²) 1/((q1² − μ1)(q2² − μ2)(q3² − μ3)) = −∫ dx1 dx2 dx3 δ(1 − x1 − x2 − x3) / Δ
//   Δ = x1 μ1 + x2 μ2 + x3 μ3 − x1 x2 M² − x1 x3 m_b² − x2 x3 s
//   μ1 = m1² − i m1 Γ1,   μ2 = m2² − i0,   μ3 = m3² − i0
//
// It has no factor 1/16π² and no couplings, and tends to −1/2m² for three heavy particles of mass m. At √s = m2 + m3
// it has a square-root cusp, so a likelihood is not smooth in m2 and m3 where that threshold passes an event.
//
// The closed form is of the kind that 't Hooft and Veltman found. Along a null direction of Δ's quadratic part, 1/Δ is
// a total derivative, which leaves one integral for each side of the triangle of the x:
//
//   C0 = −(1/√λ) Σ ∫₀¹ dt (ln Δ(t) − ln Δ0) / (t − y),   λ = λ(M², m_b², s), of either sign
//
// Δ0 is the stationary value of Δ, and y the position where the null line through that point meets the side.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <string>

#include <amp/core/dilogarithm.hpp>
#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

/// (ln ab − ln a − ln b)/i, which is 0 or ±2π, from the imaginary parts of a, b and ab.
template <plain_number T>
T log_branch_jump(T a, T b, T product) {
  constexpr double turn = 2 * std::numbers::pi;
  return select(a < 0.0 && b < 0.0 && product > 0.0, turn, 0.0) -
         select(a > 0.0 && b > 0.0 && product < 0.0, turn, 0.0);
}

// Out of line, each of these is compiled once for a number type.
template <class T>
[[gnu::noinline]] complex<T> loop_product(const complex<T>& a, const complex<T>& b) {
  return a * b;
}
template <class T>
[[gnu::noinline]] complex<T> loop_quotient(const complex<T>& a, const complex<T>& b) {
  return loop_product(a, 1.0 / b);
}

/// i jump ln z. Most jumps are 0.
template <class T, plain_number Plain>
[[gnu::noinline]] complex<T> branch_term(Plain jump, const complex<T>& z) {
  if (all(abs(jump) <= 0.0)) return 0.0;
  return complex<Plain>(0.0, jump) * log(z);
}

/// ∫₀¹ dt (ln Δ(t) − ln Δ0)/(t − y) for Δ(t) ∝ (t − roots[0])(t − roots[1]), where Im Δ(t) < 0 and Δ(y) = Δ0.
template <class T, plain_number Plain>
complex<T> side_integral(const std::array<complex<T>, 2>& roots, const complex<T>& y, Plain imag_stationary) {
  const auto im = [](const complex<T>& z) -> Plain { return value_of(z.im); };
  const Plain jump = log_branch_jump(-im(roots[0]), -im(roots[1]), Plain(-1.0)) -
                     log_branch_jump(im(y) - im(roots[0]), im(y) - im(roots[1]), imag_stationary);
  complex<T> sum = branch_term(jump, loop_quotient(y - 1.0, y));
  for (const auto& root : roots) {
    for (const double end : {0.0, 1.0}) {
      const complex<T> ratio = loop_quotient(end - root, y - root);
      const complex<T> z = 1.0 - ratio;
      const Plain crossing = log_branch_jump(-im(root), im(root) - im(y), im(ratio));
      sum = sum + (1 - 2 * end) * (dilogarithm(z) + branch_term(crossing, z));
    }
  }
  return sum;
}

/// C0 for the squared masses `inner`, whose imaginary parts are negative. outer[i] > 0 is the squared momentum that
/// enters opposite inner[i], and `kallen` ≠ 0 is λ of these three.
template <class T, real_number Number>
[[gnu::noinline]] complex<T> three_point_function(const std::array<complex<T>, 3>& inner,
                                                  const std::array<Number, 3>& outer, const Number& kallen) {
  const complex<Number> inverse_root = 1.0 / complex_sqrt(kallen);
  complex<T> sum = 0.0;
  std::remove_cvref_t<decltype(value_of(kallen))> imag_stationary = 0.0;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3;
    const std::size_t k = (i + 2) % 3;
    // On this side Δ(t) = outer[i] ((t − middle)² − spread²), from inner[k] at t = 0 to inner[j] at t = 1.
    const Number inverse = 1.0 / outer[i];
    const complex<T> difference = (inner[k] - inner[j]) * inverse;
    const complex<T> middle = 0.5 * (1.0 + difference);
    const complex<T> spread2 = loop_product(middle, middle) - inner[k] * inverse;
    const complex<T> spread = sqrt(spread2);
    const complex<T> offset =  // √λ (y − middle)
        inner[i] + 0.5 * (outer[i] - outer[j] - outer[k] - inner[j] - inner[k] + (outer[j] - outer[k]) * difference);
    // Taken once, so that rounding cannot put ln Δ0 on different branches for different sides.
    if (i == 0)
      imag_stationary = 2.0 * value_of(offset.re) * value_of(offset.im) / value_of(kallen) - value_of(spread2.im);
    sum = sum + side_integral<T>({middle + spread, middle - spread}, middle + offset * inverse_root, imag_stationary);
  }
  return -sum * inverse_root;
}

struct triangle_loop_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool needs_double = true;
  double parent;
  double bachelor;

  /// The closed form is 0/0 where λ vanishes, though C0 is smooth there. s keeps a relative distance from those two
  /// points that balances the error of the shift against that of the cancellation.
  template <real_number T>
  [[nodiscard]] static T away_from(double zero, const T& s) {
    constexpr double distance = 1e-11;
    return select(abs(s - zero) < distance * zero, (1 - distance) * zero, s);
  }

  /// m² − i m Γ − i0. The floor on m keeps the zeros of Δ off the triangle's corners.
  template <real_number T>
  static complex<T> squared_mass(const T& mass, const T& width) {
    const T m = at_least(mass, 1e-6);
    return {m * m, -m * width - 1e-30};
  }

  template <class Parameter>
  [[nodiscard]] auto bind(const auto& /*vertex*/, std::span<const Parameter> values) const {
    const std::array<complex<Parameter>, 3> inner{squared_mass(values[0], values[1]),
                                                  squared_mass<Parameter>(values[2], 0.0),
                                                  squared_mass<Parameter>(values[3], 0.0)};
    return [inner, *this]<real_number T>(const basic_vertex_point<T>& x, any_cache auto /*cache*/) {
      const double limit = square(parent - bachelor);
      const double crossed = square(parent + bachelor);
      const T s = away_from(limit, away_from(crossed, x.s));
      return three_point_function<common_number<Parameter, T>, T>(
          {inner[0], inner[1], inner[2]}, {s, square(bachelor), square(parent)}, (s - limit) * (s - crossed));
    };
  }
};

}  // namespace detail

/// A particle, a mass, or `{mass, width}`, in GeV.
struct loop_particle {
  double mass = 0;
  double width = 0;
  std::optional<int> charge;

  loop_particle() = default;
  loop_particle(double own_mass, double own_width = 0) : mass(own_mass), width(own_width) {}
  template <any_particle P>
  loop_particle(P /*particle*/) : mass(P::properties.mass), width(P::properties.width), charge(P::properties.charge) {}
};

/// parent → unstable partner, unstable → exchanged bachelor, and partner + exchanged → the lineshape's system.
struct triangle_diagram {
  loop_particle parent;
  loop_particle unstable;   ///< (1), the only one whose width counts.
  loop_particle partner;    ///< (2).
  loop_particle exchanged;  ///< (3).
  loop_particle bachelor;
};

namespace detail {

inline void check_loop_vertex(const std::string& decay, const loop_particle& from, const loop_particle& a,
                              const loop_particle& b) {
  for (const auto& p : {from, a, b}) {
    if (!(p.mass > 0 && p.width >= 0 && std::isfinite(p.mass + p.width))) {
      throw input_error("in a triangle loop, each of " + decay + " needs a positive mass, and no negative width");
    }
  }
  if (from.charge && a.charge && b.charge && *from.charge != *a.charge + *b.charge) {
    throw input_error("in a triangle loop, " + decay + " does not conserve charge");
  }
}

}  // namespace detail

/// `triangle_loop({.parent = D_plus, .unstable = K0starbar0_1430, .partner = K_plus, .exchanged = Kbar0,
///                 .bachelor = eta}) * a0_flatte`
///
/// Parameters: loop_mass and loop_width, of the unstable particle; partner_mass, exchanged_mass. The masses of the
/// parent and the bachelor are constants. Throws input_error if a mass is missing or a vertex changes the charge.
inline lineshape_expression<detail::triangle_loop_formula> triangle_loop(const triangle_diagram& loop) {
  detail::check_loop_vertex("parent -> unstable partner", loop.parent, loop.unstable, loop.partner);
  detail::check_loop_vertex("unstable -> exchanged bachelor", loop.unstable, loop.exchanged, loop.bachelor);
  return {
      {{}, loop.parent.mass, loop.bachelor.mass},
      {detail::positive("loop_mass", loop.unstable.mass), detail::positive("loop_width", loop.unstable.width),
       detail::positive("partner_mass", loop.partner.mass), detail::positive("exchanged_mass", loop.exchanged.mass)},
      "triangle loop"};
}

}  // namespace amp
