// e+ e- -> J/psi -> gamma pi0 pi0, with a photon in two kinds of chain. The couplings are invented.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr conventions barriers{
      .parent_barrier = barrier::unnormalised, .resonance_barrier = barrier::unnormalised, .parent_radius = 3};
  constexpr auto psi = channel(J_psi).to(photon, pi0, pi0).with(barriers).from_beams();
  const auto radiative = psi[barrier::none];

  const auto f0 = f0_1710[fixed_width(1.73, 0.15)](pi0, pi0);
  const auto f2 = f2_1270[fixed_width(1.275, 0.187)](pi0, pi0);
  const auto omega = omega_782[fixed_width(0.783, 0.0087)][helicities{{1, 0, 1}}][barrier::none](photon, pi0);
  const auto b1 = b1_1235_0[fixed_width(1.23, 0.142)][helicities{{0, 1, 1}}][barrier::none](pi0, photon);

  // Parity gives each helicity coupling its mirror image.
  const helicities of_f2{{0, 1, coupling(0.9 + 0.5_i)}, {1, 1, coupling(0.8 - 0.3_i)}, {2, 1, coupling(-0.2 + 0.4_i)}};
  const waves of_b1{{0, 1, coupling(-0.7 + 0.9_i)}, {2, 1, coupling(0.5 + 0.2_i)}};
  const auto model = radiative[helicities{{0, 1, coupling(1, 0).fixed()}}](f0, photon) + radiative[of_f2](f2, photon) +
                     coupling(0.3 - 0.4_i) * psi(omega.named("omega"), pi0) + psi[of_b1](b1.named("b1_1235"), pi0);
  return run(model, argc, argv);
}
