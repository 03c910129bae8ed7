// D0 -> K_S pi+ pi-: the model of BaBar and Belle, Phys. Rev. D 98, 112012.
#pragma once

#include <amp/amp.hpp>

inline auto d0_to_kspipi() {
  using namespace amp;
  using namespace amp::particles;

  constexpr auto D = channel(D0)
                         .to(K_S, pi_plus, pi_minus)
                         .with_masses(1.86484, {0.497614, 0.13957, 0.13957})
                         .with({.resonance_radius = 1.5, .spin = spin_formalism::zemach});

  // clang-format off
  const auto s_wave = pipi_s_wave()({
      .poles    = {coupling(8.521485696, 1.195641256).named("beta1"),      coupling(12.18952067, 0.4180257048).named("beta2"),
                   coupling(29.14615163, -0.001838623935).named("beta3"),  coupling(10.74573514, -0.9057014563).named("beta4")},
      .channels = {coupling(8.044271645, -2.198468115).named("f_prod1"),   coupling(26.29855267, -2.658526173).named("f_prod2"),
                   coupling(33.03492928, -1.627139615).named("f_prod3"),   coupling(26.17407945, -2.118910495).named("f_prod4")}});

  // Both charges of a K* have one name, and so one mass and width.
  const auto Kst892   = breit_wigner(0.8937092982, 0.04719328709).named("Kst892");
  const auto K2st1430 = breit_wigner(1.4256, 0.0985).named("K2st1430");
  const auto Kst1410  = breit_wigner(1.414, 0.232).named("Kst1410");
  const auto Kst1680  = breit_wigner(1.717, 0.322).named("Kst1680");
  const auto Kpi_S    = lass_babar(1.440549946, 0.1926115129, 0.9553196832, 0.001737032481, 1, -1.914503837, 0.112673863,
                                   -33.79900212).named("LASS");

  // The third particle stands first: that gives their sign of the Zemach factor.
  const auto model =
      coupling(1, 0).fixed()                * D(K_S, rho0_770[breit_wigner(0.77155, 0.13469)](pi_plus, pi_minus).named("rho770"))
    + coupling(0.03879131834, 2.107370204)  * D(K_S, omega_782[breit_wigner(0.78265, 0.00849)](pi_plus, pi_minus).named("omega"))
    + coupling(1.428870354, -0.6332964697)  * D(K_S, f2_1270[breit_wigner(1.2751, 0.1842)](pi_plus, pi_minus))
    + coupling(2.851309899, 1.782080114)    * D(K_S, rho0_1450(pi_plus, pi_minus).named("rho1450"))
    + coupling(1.720436206, 2.388358773)    * D(pi_plus, Kstar_892_minus[Kst892](K_S, pi_minus)).named("Kst892_m")
    + coupling(1.272677893, -0.7690953874)  * D(pi_plus, K2star_1430_minus[K2st1430](K_S, pi_minus)).named("K2st1430_m")
    + coupling(0.2869270148, 1.734618647)   * D(pi_plus, Kstar_1410_minus[Kst1410](K_S, pi_minus)).named("Kst1410_m")
    + coupling(3.307642177, -2.062227484)   * D(pi_plus, Kstar_1680_minus[Kst1680](K_S, pi_minus)).named("Kst1680_m")
    + coupling(2.362144657, 1.735144928)    * D(pi_plus, K0star_1430_minus[Kpi_S](K_S, pi_minus)).named("Kpi_S_m")
    + coupling(0.1641791941, -0.7359026837) * D(pi_minus, Kstar_892_plus[Kst892](K_S, pi_plus)).named("Kst892_p")
    + coupling(0.1025735749, -1.563974814)  * D(pi_minus, K2star_1430_plus[K2st1430](K_S, pi_plus)).named("K2st1430_p")
    + coupling(0.2090326359, 2.620898617)   * D(pi_minus, Kstar_1410_plus[Kst1410](K_S, pi_plus)).named("Kst1410_p")
    + coupling(0.1065217012, 2.832844933)   * D(pi_minus, K0star_1430_plus[Kpi_S](K_S, pi_plus)).named("Kpi_S_p")
    + coupling(1, 0).fixed()                * D(K_S, nonresonant<0>[s_wave](pi_plus, pi_minus).named("pipi_S"));
  // clang-format on
  return model;
}
