// The ρ0 → π+π− with ρ-ω mixing, in GeV: GS(s) (1 + δ s / (m_ω² − s − i m_ω Γ_ω)), where GS is gounaris_sakurai and δ a
// complex coupling. The factor s makes the mixing vanish at s = 0, and |δ| is then about 0.002 in e+e− → π+π−.
#pragma once

#include <amp/lineshape/gounaris_sakurai.hpp>
#include <amp/lineshape/sum.hpp>
#include <amp/particle/catalogue.hpp>

namespace amp {
namespace detail {

struct omega_mixing_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [pole = complex(square(values[0]), -values[0] * values[1])](const vertex_point& x, cache_reader /*cache*/) {
      return x.s / (pole - x.s);
    };
  }
};

}  // namespace detail

/// δ is called RESONANCE_mixing unless it has a name. The ω has the parameters omega_782.mass and omega_782.width.
template <class Formula = detail::gounaris_sakurai_formula>
auto rho_omega(const coupling& mixing, const lineshape_expression<Formula>& rho = gounaris_sakurai) {
  constexpr particle_properties omega = particles::omega_782.properties;
  const lineshape_expression<detail::omega_mixing_formula> peak{
      {},
      {detail::positive("omega_782.mass", omega.mass), detail::positive("omega_782.width", omega.width)},
      "omega mixing"};
  return rho + mixing.named_by_default("_mixing") * (rho * peak);
}

}  // namespace amp
