// D+ -> K- pi+ e+ nu: the K*(892) and the S wave of BESIII, Phys. Rev. D 94 (2016) 032001.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  constexpr auto D = channel(D_plus).to(K_minus, pi_plus, e_plus, nu_e).with({.resonance_radius = 3.07});
  const auto axial_pole = single_pole(2.61).named("A");
  const form_factors::vector to_Kstar{.r_V = param(1.411).floating(),
                                      .r_2 = param(0.788).floating(),
                                      .A = axial_pole,
                                      .V = single_pole(1.81).named("V")};
  const auto Kstar = Kstarbar0_892[breit_wigner(0.8946, 0.04642)](K_minus, pi_plus).named("Kst892");

  // A slowly rising size, and the phase of an effective range.
  const auto s_wave = lineshape(
      [](auto x, auto slope, auto a, auto b) {
        const auto above_threshold = sqrt(abs(x.s / square(sqrt(x.s_a) + sqrt(x.s_b)) - 1));
        return polar(1 + slope * above_threshold, atan2(a * x.q, 1 + a * b * x.q2 / 2));
      },
      param("r_S1", 0.08), param("a", 1.94), param("b", -0.81));
  const auto Kpi = nonresonant<0>[s_wave](K_minus, pi_plus).named("Kpi_S");

  // The two constants give the paper's normalisations, so that its r_S = −11.57 is the second coupling.
  const double k0 = std::sqrt(breakup_momentum2(square(0.8946), square(0.493677), square(0.13957039)));
  const double alpha = std::sqrt(2 * std::numbers::pi / (k0 * 0.04642));
  const auto model = coupling(1, 0).fixed() * (std::numbers::sqrt2 * alpha * 0.8946 * 0.04642 / k0) *
                         D[to_Kstar](Kstar, e_plus, nu_e) +
                     coupling(param(11.57).floating(), param(std::numbers::pi)) * 0.5 *
                         D[form_factors::scalar{axial_pole}](Kpi, e_plus, nu_e);
  // [model]
  return run(model, argc, argv);
}
