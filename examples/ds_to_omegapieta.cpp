// Ds+ -> omega pi+ eta with omega -> pi+ pi- pi0, through a0(980) and b1(1235). BESIII has observed this decay, and has
// too few events for an amplitude analysis: the couplings here are made up.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto Ds = channel(Ds_plus).to(pi_plus, pi_plus, pi_minus, pi0, eta);

  // [omega]
  // The three rho pi modes have one strength, and this cyclic order gives them one sign.
  const auto omega = omega_782(rho0_770(pi_plus, pi_minus), pi0) + omega_782(rho_770_minus(pi_minus, pi0), pi_plus) +
                     omega_782(rho_770_plus(pi0, pi_plus), pi_minus);
  const auto b1 = b1_1235_plus[S_wave](omega, pi_plus) + coupling(0.8, 0.5) * b1_1235_plus[D_wave](omega, pi_plus);
  // [omega]

  const auto a0 = a0_980_plus[a0_flatte](eta, pi_plus).named("a0_980");
  const auto model = coupling(1, 0).fixed() * Ds(a0, omega).named("a0_omega") +
                     coupling(0.3, 2.0) * Ds(b1.named("b1_1235"), eta).named("b1_eta");
  return run(model, argc, argv);
}
