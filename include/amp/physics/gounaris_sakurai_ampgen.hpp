// The propagator of gounaris_sakurai.hpp in AmpGen's form, 1 / (m0² − s + f(s) − i m0 Γ(s)). It has no constant in the
// numerator, and f is that of two pions of one mass, whatever the daughters are. With u = √(s − 4m_π²), in GeV:
//
//   l = ln((√s + u)/2m_π)
//   π f/Γ0 = 2 m0² u³ l/(√s u0³) + l0 [u² (s − 3m0²) + s (m0² − s)]/(m0 u0²) + (m0² − s)/u0
//
// Below the threshold of the two pions u is 0, but u² stays negative.
#pragma once

#include <numbers>

#include <amp/physics/breit_wigner.hpp>

namespace amp {
namespace detail {

template <bool HasBarrierInWidth>
struct gounaris_sakurai_ampgen_formula : breit_wigner_formula {
  static auto bind(auto vertex, auto values) {
    if (!HasBarrierInWidth) vertex.radius = 0.0;
    const auto& m0 = values[0];
    const auto threshold_mass = 2.0 * values[2];
    const auto u0 = sqrt(square(m0) - square(threshold_mass));
    const auto scale = values[1] / (std::numbers::pi * u0);
    return [threshold_mass, pole = square(m0), linear = 1.0 + scale, per_l = 2.0 * scale * square(m0 / u0),
            per_l0 = scale * log((m0 + u0) / threshold_mass) / (m0 * u0),
            width = running_width_at(vertex, m0, values[1])](const any_vertex_point auto& x, any_cache auto cache) {
      const auto u2 = x.s - square(threshold_mass);
      const auto u = sqrt(at_least(u2, 1e-30));
      const auto real_part = linear * (pole - x.s) + per_l * u2 * u * log((x.m + u) / threshold_mass) / x.m +
                             per_l0 * (u2 * (x.s - 3.0 * pole) + x.s * (pole - x.s));
      return width.propagator(real_part, x.q2, cache[threshold]);
    };
  }
};

}  // namespace detail

/// Parameters: mass, width, m_pi. Its width has no barrier.
inline const lineshape_expression<detail::gounaris_sakurai_ampgen_formula<false>> gounaris_sakurai_ampgen{
    {},
    {detail::positive("mass"), detail::positive("width"), detail::positive("m_pi", 0.13957018)},
    "Gounaris-Sakurai of AmpGen"};

/// The same with the vertex's barrier in its width.
inline const lineshape_expression<detail::gounaris_sakurai_ampgen_formula<true>> gounaris_sakurai_ampgen_damped{
    {}, gounaris_sakurai_ampgen.parameters, "Gounaris-Sakurai of AmpGen, with a barrier in its width"};

}  // namespace amp
