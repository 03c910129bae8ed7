// A joint fit of D0 -> pi+ pi- pi+ pi- and D0 -> pi+ pi- pi0 pi0, with a few of the terms that both have. The couplings
// are made up. The two modes share the a1's mass and width, and its ratio of D wave to S wave.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  constexpr auto charged = channel(D0).to(pi_plus, pi_minus, pi_plus, pi_minus);
  constexpr auto neutral = channel(D0).to(pi_plus, pi_minus, pi0, pi0);
  const auto rho0 = rho0_770(pi_plus, pi_minus);
  const auto rho_plus = rho_770_plus(pi_plus, pi0);
  const auto rho_minus = rho_770_minus(pi_minus, pi0);

  const auto a1 = a1_1260_plus[fixed_width(param(1.23).floating(), param(0.42).floating()).named("a1")];
  const auto D_over_S = coupling(0.5, -2).named("a1_D");
  const auto terms_of = [&](const auto& D, const auto& a1_rho, auto a1_pi, const auto& rho, const auto& other_rho) {
    const auto a1_decays = a1[S_wave](a1_rho, a1_pi) + D_over_S * a1[D_wave](a1_rho, a1_pi);
    return coupling(1, 0).fixed() * D(a1_decays, pi_minus).named("a1_pi") +
           (coupling(0.2, 1) * D[S_wave](rho, other_rho).named("rho_rho_S") +
            coupling(0.3, 3) * D[D_wave](rho, other_rho).named("rho_rho_D"))
               .group("rho_rho");
  };
  const auto modes = mode("charged", terms_of(charged, rho0, pi_plus, rho0, rho0)) +
                     mode("neutral", terms_of(neutral, rho_plus, pi0, rho_plus, rho_minus));
  return run(modes, {{"radii", {vary::parameter("resonance.radius", 1)}}}, argc, argv);
  // [model]
}
