// D0 -> K- pi+ pi0, for the programs of this folder. The couplings are made up.
#pragma once

#include <amp/language.hpp>

inline auto d0_to_kpipi0() {
  using namespace amp;
  using namespace amp::particles;
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi0);
  const auto Kstar = Kstar_892_minus[breit_wigner(param(0.8917).floating())](K_minus, pi0);
  return coupling(1, 0).fixed() * D(rho_770_plus[gounaris_sakurai](pi_plus, pi0).named("rho"), K_minus) +
         coupling(0.4, 2.8) * D(Kstar.named("Kstar"), pi_plus) +
         coupling(0.35, 0.2) * D(Kstarbar0_892(K_minus, pi_plus).named("Kstar0"), pi0);
}
