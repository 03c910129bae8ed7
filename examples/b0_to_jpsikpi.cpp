// B0 -> J/psi K+ pi-, with J/psi -> mu+ mu- and an exotic state in J/psi pi-. The couplings are invented.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

AMP_PARTICLE(Z4200, .mass = 4.2, .width = 0.37, .charge = -1, .spin = 1, .parity = +1, .antiparticle = "Z4200_plus");

int main(int argc, char** argv) {
  constexpr conventions barriers{
      .parent_barrier = barrier::unnormalised, .resonance_barrier = barrier::unnormalised, .parent_radius = 3};
  constexpr auto plain = channel(Bd0).to(mu_plus, mu_minus, K_plus, pi_minus).with(barriers);
  constexpr auto B = plain.with_masses(5.27966, {0.1056584, 0.1056584, 0.493677, 0.13957039});

  // The J/psi has a fixed mass. With no option its couplings are those of QED, which these round.
  const auto psi = J_psi[helicities{{0.5, -0.5, 1}, {0.5, 0.5, 0.04825}}](mu_plus, mu_minus);
  const auto Kst = Kstar0_892[fixed_width(0.8955, 0.0473)](K_plus, pi_minus);
  const auto K0st = K0star0_1430[fixed_width(1.425, 0.27)](K_plus, pi_minus);
  const auto K2st = K2star0_1430[fixed_width(1.432, 0.109)](K_plus, pi_minus);
  const auto Z = Z4200[fixed_width][waves{{0, 1, 1}, {2, 1, coupling(-0.4 + 0.6_i)}}](psi, pi_minus);

  const helicities of_Kst{
      {0, 0, coupling(1, 0).fixed()}, {1, 1, coupling(-0.7 + 0.3_i)}, {-1, -1, coupling(-0.1 - 0.2_i)}};
  const waves of_K2st{{1, 1, coupling(0.5 - 0.3_i)}, {2, 2, coupling(0.2 + 0.4_i)}, {3, 3, coupling(-0.3 + 0.1_i)}};
  const auto model = B[of_Kst][barrier::none](psi, Kst).named("Kst892").group("vector") +
                     coupling(0.6 + 1.1_i) * B(psi, K0st).named("K0st1430") + B[of_K2st](psi, K2st).named("K2st1430") +
                     coupling(1.5 - 2_i) * B(Z, K_plus).named("Z4200");
  return run(model, argc, argv);
}
