// The Kπ S wave of LASS (Nucl. Phys. B 296, 493), as in BESIII, JHEP 08 (2022) 196, Eqs. 25–26. In GeV and radians:
//
//   F sin δ_F e^{iδ_F} + R sin δ_R e^{iδ_R} e^{2iδ_F}
//   δ_F = φ_F + acot(1/aq + rq/2),   δ_R = φ_R + atan(m0 Γ(s)/(m0² − s))
//
// The width runs as in running_width.hpp, and there is no factor √s/q. Since sin δ e^{iδ} = (e^{2iδ} − 1)/2i, an event
// needs no trigonometric function and no choice of branch.
#pragma once

#include <numbers>

#include <amp/lineshape/breit_wigner.hpp>

namespace amp {
namespace detail {

struct lass_formula : breit_wigner_formula {
  /// e^{2i arg z}.
  static auto twice_the_phase(const number auto& z) { return square(z) / norm(z); }

  static auto bind(const auto& vertex, auto values) {
    return [pole = square(values[0]), width = running_width_at(vertex, values[0], values[1]), F = values[2],
            turn_F = polar(1.0, 2.0 * values[3]), R = values[4], turn_R = polar(1.0, 2.0 * values[5]), a = values[6],
            half_ar = 0.5 * values[6] * values[7]](const vertex_point& x, cache_reader cache) {
      const auto background = turn_F * twice_the_phase(complex(1.0 + half_ar * x.q2, a * x.q));
      const auto resonance =
          turn_R * twice_the_phase(complex((pole - x.s) * width.damping(x.q2), width.strength * cache[threshold]));
      const auto sum = background * (F + R * (resonance - 1.0)) - F;
      return complex(0.5 * sum.im, -0.5 * sum.re);
    };
  }
};

}  // namespace detail

/// Parameters: mass, width, F, phi_F, R, phi_R, a, r. The defaults are BaBar and Belle's, Phys. Rev. D 98, 112012, as
/// rounded in Table 4 of the paper above.
inline const lineshape_expression<detail::lass_formula> lass{
    {},
    {detail::positive("mass", 1.441), detail::positive("width", 0.193), param("F", 0.96),
     param("phi_F", 0.1 * std::numbers::pi / 180), param("R", 1), param("phi_R", -109.7 * std::numbers::pi / 180),
     param("a", 0.113), param("r", -33.8)},
    "LASS"};

}  // namespace amp
