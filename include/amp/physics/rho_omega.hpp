// The ρ0 → π+π− with ρ-ω mixing, in GeV. GS is gounaris_sakurai, and δ a complex coupling.
//
//   rho_omega          GS(s) (1 + δ s / (m_ω² − s − i m_ω Γ_ω))
//   rho_omega_besiii   GS(s) (1 + δ m_ω² / (m_ω² − s − i m_ω Γ_ω(s)))
//
// The first vanishes at s = 0, and |δ| is about 0.002 in e+e− → π+π−. The second is that of BESIII's generator model of
// D+ → K_S π+π+π− (Phys. Rev. D 100, 072008), where |δ| = 0.00294 and the ω's width runs as that of a P wave to ππ.
#pragma once

#include <amp/physics/catalogue.hpp>
#include <amp/physics/gounaris_sakurai.hpp>
#include <amp/physics/lineshape_sum.hpp>

namespace amp {
namespace detail {

struct omega_mixing_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [pole = complex(square(values[0]), -values[0] * values[1])](
               const any_vertex_point auto& x, any_cache auto /*cache*/) { return x.s / (pole - x.s); };
  }
};

struct running_omega_mixing_formula : breit_wigner_formula {
  static auto bind(const auto& vertex, auto values) {
    return [pole = square(values[0]), propagator = breit_wigner_formula::bind(vertex, values)](
               const any_vertex_point auto& x, any_cache auto cache) { return pole * propagator(x, cache); };
  }
};

/// The ω's mass and width, where they are not the catalogue's.
struct omega_pole {
  parameter mass = particles::omega_782.properties.mass;
  parameter width = particles::omega_782.properties.width;
};

template <formula Omega, formula Rho>
auto mixed_with_omega(const lineshape_expression<Rho>& rho, const coupling& mixing, const omega_pole& omega,
                      const char* description) {
  const lineshape_expression<Omega> peak{{}, {positive("omega_782.mass"), positive("omega_782.width")}, description};
  return rho + mixing.named_by_default("_mixing") * (rho * peak(omega.mass, omega.width));
}

}  // namespace detail

/// δ is called RESONANCE_mixing unless it has a name. The ω has the parameters omega_782.mass and omega_782.width.
template <class Formula = detail::gounaris_sakurai_formula>
auto rho_omega(const coupling& mixing, const lineshape_expression<Formula>& rho = gounaris_sakurai,
               const detail::omega_pole& omega = {}) {
  return detail::mixed_with_omega<detail::omega_mixing_formula>(rho, mixing, omega, "omega mixing");
}

/// `rho_omega_besiii(coupling(0.00294, -0.02), gounaris_sakurai(0.77549, 0.1491), {0.783, 0.008})` is the published
/// one.
template <class Formula = detail::gounaris_sakurai_formula>
auto rho_omega_besiii(const coupling& mixing, const lineshape_expression<Formula>& rho = gounaris_sakurai,
                      const detail::omega_pole& omega = {}) {
  return detail::mixed_with_omega<detail::running_omega_mixing_formula>(rho, mixing, omega, "omega mixing of BESIII");
}

}  // namespace amp
