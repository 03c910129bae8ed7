// The model of docs/tutorial.md: three resonances, one of them the user's own.
// [start]
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;
// [start]

// [particle]
AMP_PARTICLE(X_1200, .mass = 1.2, .width = 0.05, .spin = 0, .parity = +1);
// [particle]

int main(int argc, char** argv) {
  // [channel]
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto rho = rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho");
  const auto Kstar = Kstar0_892(K_plus, pi_minus).named("Kstar");
  // [channel]

  // [lineshape]
  const auto my_flatte = lineshape(
      [](auto x, auto m0, auto g_pi, auto g_K) {
        auto width = g_pi * phase_space(x.s, pi_plus, pi_minus) + g_K * phase_space(x.s, K_plus, K_minus);
        return 1 / (m0 * m0 - x.s - 1_i * width);
      },
      param("mass", 0.965).floating(0.9, 1.0), param("g_pi", 0.165), param("g_K", 0.695));
  const auto f0 = f0_980[my_flatte](pi_plus, pi_minus);
  // [lineshape]

  // [factor]
  const auto slope = factor([](auto p, auto a) { return exp(-a * mass2(p[0] + p[2])); }, param("slope", 0.5));
  const auto candidate = coupling(0.1, 0.0) * slope * Ds(X_1200(pi_plus, pi_minus), K_plus).off();
  // [factor]

  // [model]
  const auto model = coupling(1.0, 0.0).fixed() * Ds(rho, K_plus)  //
                     + coupling(0.9, 3.0) * Ds(Kstar, pi_plus)     //
                     + coupling(0.8, 5.0) * Ds(f0, K_plus)         //
                     + candidate;
  return run(model, argc, argv);
  // [model]
}
