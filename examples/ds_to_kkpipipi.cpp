// Ds+ -> K+ K- pi+ pi+ pi-: a1(1260) phi and a non-resonant term, the two components that BESIII finds. The couplings
// are made up, and give about its fractions of 78 % and 22 %.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, K_minus, pi_plus, pi_plus, pi_minus);

  // [a1]
  const auto rho = rho0_770[gounaris_sakurai](pi_plus, pi_minus);
  const auto a1 = a1_1260_plus[S_wave](rho, pi_plus).named("a1");
  const auto phi = phi_1020(K_plus, K_minus).named("phi");

  const auto a1_phi = coupling(1, 0).fixed() * Ds[S_wave](a1, phi).named("a1_phi_S") +
                      coupling(0.5, 1.5) * Ds[P_wave](a1, phi).named("a1_phi_P");
  const auto model = a1_phi.group("a1_phi") + coupling(6.6, 2.0) * Ds.phase_space_term();
  // [a1]

  return run(model, argc, argv);
}
