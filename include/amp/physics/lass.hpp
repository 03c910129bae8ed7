// The Kπ S wave of LASS (Nucl. Phys. B 296, 493), in the three forms that analyses use. In GeV and radians, with
//
//   δ_B = acot(1/aq + rq/2),   δ_0 = atan(m0 Γ(s)/(m0² − s)),   δ_F = δ_B + φ_F,   T(δ) = sin δ e^{iδ}
//
// and the width of running_width.hpp:
//
//   lass         F T(δ_F) + R T(δ_0 + φ_R) e^{2iδ_F}
//   lass_babar   (√s/q) [F T(δ_F) + R e^{iφ_R} T(δ_0) e^{2iδ_F}]
//   lass_laura   (√s/q) [θ(cutoff − √s) T(δ_B) + T(δ_0) e^{2iδ_B}]
//
// The numbers of one form do not suit another. Each phase is stored as a complex number z with that argument, so an
// event needs no trigonometric function and no choice of branch.
#pragma once

#include <numbers>

#include <amp/physics/breit_wigner.hpp>

namespace amp {
namespace detail {

/// e^{2i arg z}.
auto twice_the_phase(const number auto& z) { return square(z) / norm(z); }

template <class Parameter, class Width>
struct lass_phases {
  Parameter pole;
  Width width;
  Parameter a;
  Parameter half_ar;

  /// Its argument is δ_B.
  [[nodiscard]] auto background(const any_vertex_point auto& x) const { return complex(1.0 + half_ar * x.q2, a * x.q); }

  /// Its argument is δ_0.
  [[nodiscard]] auto resonance(const any_vertex_point auto& x, any_cache auto cache) const {
    return complex((pole - x.s) * width.damping(x.q2), width.strength * cache[breit_wigner_formula::threshold]);
  }

  /// (√s/q) [F T(δ_B + φ) + R T(δ_0) e^{2iδ_B}], with turn = e^{iφ}. As T(arg z) = Im z/conj(z), q cancels but for the
  /// part with sin φ. That has a pole on the threshold, where it takes a q of 0.1 MeV.
  [[nodiscard]] auto over_phase_space(const any_vertex_point auto& x, any_cache auto cache, const real_number auto& F,
                                      const number auto& turn, const number auto& R) const {
    const auto z = background(x);
    const auto smooth = F * x.m * (turn.re * a + turn.im * z.re / at_least(x.q, 1e-4)) * turn;
    const auto resonant = width.strength * integer_power(x.q2, x.L) / conj(resonance(x, cache));
    return (smooth + R * resonant * z) / conj(z);
  }
};

/// The mass and the width are the first two values.
template <class Parameter>
auto lass_phases_at(const auto& vertex, auto values, const Parameter& a, const Parameter& r) {
  const auto width = running_width_at(vertex, values[0], values[1]);
  return lass_phases<Parameter, std::remove_const_t<decltype(width)>>{square(values[0]), width, a, 0.5 * a * r};
}

struct lass_formula : breit_wigner_formula {
  /// By T(δ) = (e^{2iδ} − 1)/2i.
  static auto bind(const auto& vertex, auto values) {
    return [phases = lass_phases_at(vertex, values, values[6], values[7]), F = values[2],
            turn_F = polar(1.0, 2.0 * values[3]), R = values[4],
            turn_R = polar(1.0, 2.0 * values[5])](const any_vertex_point auto& x, any_cache auto cache) {
      const auto background = turn_F * twice_the_phase(phases.background(x));
      const auto resonance = turn_R * twice_the_phase(phases.resonance(x, cache));
      const auto sum = background * (F + R * (resonance - 1.0)) - F;
      return complex(0.5 * sum.im, -0.5 * sum.re);
    };
  }
};

struct lass_babar_formula : breit_wigner_formula {
  static auto bind(const auto& vertex, auto values) {
    return [phases = lass_phases_at(vertex, values, values[6], values[7]), F = values[2], turn = polar(1.0, values[3]),
            R = polar(values[4], values[5] + 2.0 * values[3])](const any_vertex_point auto& x, any_cache auto cache) {
      return phases.over_phase_space(x, cache, F, turn, R);
    };
  }
};

struct lass_laura_formula : breit_wigner_formula {
  static auto bind(const auto& vertex, auto values) {
    return [phases = lass_phases_at(vertex, values, values[2], values[3]), cutoff = value_of(values[4])](
               const any_vertex_point auto& x, any_cache auto cache) {
      return phases.over_phase_space(x, cache, select(x.m > cutoff, 0.0, 1.0), complex(1.0, 0.0), 1.0);
    };
  }
};

}  // namespace detail

/// Parameters: mass, width, F, phi_F, R, phi_R, a, r. It is the form of BESIII's four-body models, and has the numbers
/// of the collaboration's generator model of D⁰ → K⁻π⁺π⁺π⁻ (Phys. Rev. D 95, 072010).
inline const lineshape_expression<detail::lass_formula> lass{
    {},
    {detail::positive("mass", 1.463), detail::positive("width", 0.233), param("F", 0.8), param("phi_F", 2.33),
     param("R", 1), param("phi_R", -5.31), param("a", 1.07), param("r", -1.8)},
    "LASS"};

/// Parameters: those of `lass`. It is the form of BaBar and Belle (Phys. Rev. D 98, 112012), and has their numbers, as
/// rounded in Table 4 of BESIII, JHEP 08 (2022) 196.
inline const lineshape_expression<detail::lass_babar_formula> lass_babar{
    {},
    {detail::positive("mass", 1.441), detail::positive("width", 0.193), param("F", 0.96),
     param("phi_F", 0.1 * std::numbers::pi / 180), param("R", 1), param("phi_R", -109.7 * std::numbers::pi / 180),
     param("a", 0.113), param("r", -33.8)},
    "LASS of BaBar and Belle"};

/// Parameters: mass, width, a, r, cutoff. The form and the numbers are those of Laura++ 3.7. The cut-off is a step, so
/// no fit can move it.
inline const lineshape_expression<detail::lass_laura_formula> lass_laura{
    {},
    {detail::positive("mass", 1.425), detail::positive("width", 0.27), param("a", 2.07), param("r", 3.32),
     detail::positive("cutoff", 1.8)},
    "LASS of Laura++"};

}  // namespace amp
