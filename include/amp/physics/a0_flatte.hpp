// The a0(980) of BESIII's charm analyses: 1 / (m0² − s − i (g_ηπ ρ_ηπ(s) + g_KK ρ_KK(s))), with ρ as in flatte.hpp and
//
//   m0 = 0.990 GeV,   g_ηπ = 0.341 GeV²,   g_KK = 0.892 g_ηπ.
//
// The constants are those of BESIII's generator model of D0 → π+π−η (EvtD0TopipiEta in Belle II's basf2), which has no
// η′π channel. The thresholds follow from the catalogue's masses.
#pragma once

#include <amp/physics/catalogue.hpp>
#include <amp/physics/flatte.hpp>

namespace amp {
namespace detail {

inline lineshape_expression<flatte_formula> a0_flatte_with(const channel_density& eta_pi,
                                                           const channel_density& kaons) {
  return flatte(0.990, param("g_eta_pi", 0.341) * eta_pi, param("g_KK", 0.892 * 0.341) * kaons);
}

}  // namespace detail

/// The charged a0(980), with the channels η π± and K± K0. Parameters: mass, g_eta_pi, g_KK.
inline const auto a0_flatte = detail::a0_flatte_with(phase_space(particles::eta, particles::pi_plus),
                                                     phase_space(particles::K_plus, particles::K0));

/// The neutral a0(980), with the same parameters and the channels η π0 and, by isospin, half each of K+ K− and K0 K̄0.
inline const auto a0_flatte_neutral = detail::a0_flatte_with(
    phase_space(particles::eta, particles::pi0),
    0.5 * phase_space(particles::K_plus, particles::K_minus) + 0.5 * phase_space(particles::K0, particles::Kbar0));

}  // namespace amp
