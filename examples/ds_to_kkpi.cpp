// Ds+ -> K- K+ pi+: the model of BESIII, Phys. Rev. D 104, 012016.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr double m_K = 0.49368;
  constexpr double m_pi = 0.13957;
  constexpr auto Ds = channel(Ds_plus)
                          .to(K_minus, K_plus, pi_plus)
                          .with_masses(1.96835, {m_K, m_K, m_pi})
                          .with({.parent_radius = 3.0, .resonance_radius = 1.5, .spin = spin_formalism::zemach});

  // The sum of f0(980) and a0(980) is the modulus of a propagator: it has no phase motion.
  const auto modulus = lineshape(
      [](auto x, auto m0, auto width) { return 1 / sqrt(square(m0 * m0 - x.s) + square(m0 * width * 2 * x.q / x.m)); },
      param("mass", 0.919), param("width", 0.272));
  const auto K0_shape = flatte(1.4712, param("g_Kpi", 0.2990) * phase_space(m_K, m_pi),
                               param("g_Ketap", 0.0529) * phase_space(0.95778, m_K));

  const auto Kstar = Kstarbar0_892[breit_wigner(0.89581, 0.0474)](K_minus, pi_plus).named("Kst892");
  const auto phi = phi_1020[breit_wigner(1.019461, 0.004266)](K_plus, K_minus).named("phi1020");

  // clang-format off
  const auto model =
      coupling(1, 0).fixed()     * Ds(Kstar, K_plus)
    + coupling(1.0963, 6.1944)   * Ds(phi, pi_plus)
    + coupling(2.7818, 4.7398)   * Ds(f0_980[modulus](K_minus, K_plus).named("S980"), pi_plus)
    + coupling(1.257, 2.9047)    * Ds(K0starbar0_1430[K0_shape](K_minus, pi_plus).named("K0st1430"), K_plus)
    + coupling(0.77351, 1.0068)  * Ds(f0_1710[breit_wigner(1.722, 0.135)](K_minus, K_plus), pi_plus)
    + coupling(0.56277, 0.58035) * Ds(f0_1370[breit_wigner(1.35, 0.265)](K_minus, K_plus), pi_plus);
  // clang-format on

  return run(model, argc, argv);
}
