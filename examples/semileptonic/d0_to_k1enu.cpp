// D0 -> K1(1270)- e+ nu with K1 -> K- pi+ pi-. The form factors' ratios, and the K1's mass and width, are those that
// BESIII's review of charm physics quotes. The pole masses and the coupling between the K1's two decays are made up.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi_minus, e_plus, nu_e);
  const auto K1 = K1_1270_minus[fixed_width(1.271, 0.168)][S_wave];
  const auto decays = K1(rho0_770(pi_plus, pi_minus), K_minus) +
                      coupling(0.2, 0.5).named("Kstar_pi") * K1(Kstarbar0_892(K_minus, pi_plus), pi_minus);
  const form_factors::axial to_K1{.r_A = param(-0.112).floating(),
                                  .r_V = param(-0.043).floating(),
                                  .V = single_pole(1.81),
                                  .A = single_pole(2.61),
                                  .mass = 1.271};
  const auto model = coupling(1, 0).fixed() * D[to_K1](decays.named("K1"), e_plus, nu_e);
  // [model]
  return run(model, argc, argv);
}
