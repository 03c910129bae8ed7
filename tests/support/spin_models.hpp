// Small models with spin.
#pragma once

#include <amp/language.hpp>

#include "support/models.hpp"

namespace support {

inline constexpr auto Lc = channel(Lambda_c_plus).to(proton, K_minus, pi_plus);

/// A resonance in each pair, with every coupling that it may have.
inline auto three_chains(const auto& parent) {
  return parent[helicities{{0.5, 0, coupling(1, 0).fixed()}, {-0.5, 0, coupling(1.6, 0.7)}}](
             Delta_1232_plus_plus(proton, pi_plus).named("D"), K_minus) +
         parent[helicities{{0.5, 0, coupling(0.9, 2)}, {-0.5, 0, coupling(0.5, 4)}}](
             Lambda_1600(proton, K_minus).named("L"), pi_plus) +
         parent[helicities{{0.5, 1, coupling(0.4, 1)},
                           {0.5, 0, coupling(0.7, 3)},
                           {-0.5, 0, coupling(0.3, 5)},
                           {-0.5, -1, coupling(0.8, 0.3)}}](proton, Kstarbar0_892(K_minus, pi_plus).named("K"));
}

inline auto polarised_chains() {
  return three_chains(Lc.polarised(param(0.3).floating(), param(-0.4).floating(), param(0.5).floating()));
}

/// With nothing named.
inline auto radiative_decay() {
  constexpr auto psi = channel(J_psi).to(photon, pi0, pi0).from_beams();
  return psi(f0_1710(pi0, pi0), photon) + psi(f2_1270(pi0, pi0), photon) + psi(b1_1235_0(photon, pi0), pi0);
}

inline auto hyperon_pair() {
  return channel(J_psi)
      .to(proton, pi_minus, antiproton, pi_plus)
      .from_beams()[baryon_pair(param(0.47).floating(), param(0.75).floating())](Lambda(proton, pi_minus),
                                                                                 Lambdabar(antiproton, pi_plus));
}

}  // namespace support
