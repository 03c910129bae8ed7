// Ds+ -> K+ pi+ pi-: the model of BESIII, JHEP 08 (2022) 196.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // The final state has the order of the momenta in the files. The paper's Ds barrier factor is 1.
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus).with({.parent_barrier = barrier::none});

  const auto pipi = 2. / 3 * phase_space(pi_plus, pi_minus) + 1. / 3 * phase_space(pi0, pi0);
  const auto KK = 0.5 * phase_space(K_plus, K_minus) + 0.5 * phase_space(K0, Kbar0);
  const auto f0_shape = flatte(0.965, param("g_pipi", 0.165) * pipi, param("g_KK", 4.21 * 0.165) * KK);
  const auto K0_shape = flatte(1.4712, param("g_Kpi", 0.5468 * 0.5468) * phase_space(K_plus, pi_minus),
                               param("g_Ketap", 0.230 * 0.230) * phase_space(K_plus, eta_prime));
  // Eq. 25 with Table 4, as they are printed. BaBar and Belle fitted those numbers with the form of `lass_babar`.
  const auto Kpi_shape =
      lass(1.441, 0.193, 0.96, 0.1 * std::numbers::pi / 180, 1, -109.7 * std::numbers::pi / 180, 0.113, -33.8);
  const auto rho = rho0_770[gounaris_sakurai(0.77526, 0.1478)](pi_plus, pi_minus).named("rho770");
  const auto f2p = f2_prime_1525[breit_wigner(1.5174, 0.086)](pi_plus, pi_minus).named("f2p_1525");

  // clang-format off
  const auto model =
      coupling(1, 0).fixed() * Ds(rho, K_plus)
    + coupling(2.6179, 2.74) * Ds(rho0_1450[gounaris_sakurai](pi_plus, pi_minus).named("rho1450"), K_plus)
    + coupling(2.2825, 1.01) * Ds(f0_500[bugg](pi_plus, pi_minus), K_plus)
    + coupling(0.7550, 5.05) * Ds(f0_980[f0_shape](pi_plus, pi_minus), K_plus)
    + coupling(2.0429, 6.04) * Ds(f0_1370[breit_wigner(1.35, 0.265)](pi_plus, pi_minus), K_plus)
    + coupling(0.9323, 3.03) * Ds(Kstar0_892(K_plus, pi_minus).named("Kst892"), pi_plus)
    + coupling(1.0657, 5.60) * Ds(Kstar0_1410(K_plus, pi_minus).named("Kst1410"), pi_plus)
    + coupling(1.5380, 1.90) * Ds(K0star0_1430[K0_shape](K_plus, pi_minus).named("K0st1430"), pi_plus)
    // The candidates of Table 7. Try one with --with f2_1270.
    + coupling(0.1, 0) * Ds(f2_1270[breit_wigner(1.2755, 0.1867)](pi_plus, pi_minus), K_plus).off()
    + coupling(0.1, 0) * Ds(f0_1500[breit_wigner(1.506, 0.112)](pi_plus, pi_minus), K_plus).off()
    + coupling(0.1, 0) * Ds(f2p, K_plus).off()
    + coupling(0.1, 0) * Ds(Kstar0_1680[breit_wigner(1.718, 0.322)](K_plus, pi_minus).named("Kst1680"), pi_plus).off()
    + coupling(0.1, 0) * Ds(K0star0_1430[Kpi_shape](K_plus, pi_minus).named("Kpi_S"), pi_plus).off();
  // clang-format on

  // Section 4.4. The paper cites the errors of the fixed parameters, and prints only those of the f0(980) couplings.
  // The others here are of the usual size.
  // [systematics]
  const auto with = [&](const auto& resonance, const char* name) {
    return Ds(resonance(pi_plus, pi_minus).named(name), K_plus);
  };
  const std::vector<variation_group> systematics{
      {"fixed parameters",
       {vary::parameter("Kst892.mass", 0.0002), vary::parameter("Kst892.width", 0.0005),
        vary::parameter("Kst1410.mass", 0.015), vary::parameter("Kst1410.width", 0.021),
        vary::parameter("f0_1370.mass", 0.05), vary::parameter("f0_1370.width", 0.04),
        vary::parameter("f0_980.mass", 0.01), vary::parameter("f0_980.g_pipi", 0.018),
        vary::parameter("f0_980.g_KK", 0.054), vary::parameter("K0st1430.mass", 0.0008),
        vary::parameter("K0st1430.g_Kpi", 0.0046), vary::parameter("K0st1430.g_Ketap", 0.015),
        vary::replacing("rho as Breit-Wigner", with(rho0_770[breit_wigner(0.77526, 0.1478)], "rho770"),
                        with(rho0_1450, "rho1450")),
        vary::replacing("f0(500) as Breit-Wigner", with(f0_500[breit_wigner(0.526, 0.534)], "f0_500"))}},
      {"radii", {vary::parameter("resonance.radius", 1)}},
      {"fit bias", {vary::toy_bias(600)}},
      {"background",
       {vary::purities({0.007, 0.010, 0.022}), vary::kernel_variables({"s13", "s12"}), vary::smoothing({0.5, 2})}},
      // The paper does not print its tracking corrections. This stands in for them: 2 % for a kaon at rest.
      {"efficiency",
       {vary::monte_carlo_weights("tracking", [](auto p) { return 0.02 * std::pow(0.4937 / p[0].E, 4); })}},
      {"other terms", {vary::adding({"f2_1270", "f0_1500", "f2p_1525", "Kst1680", "Kpi_S"})}}};
  return run(model, {.systematics = systematics}, argc, argv);
  // [systematics]
}
