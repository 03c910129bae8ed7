// Bs -> K_S K+ pi-, to which both flavours decay, each with couplings of its own. The values are invented.
#include <amp/columns.hpp>

using namespace amp;
using namespace amp::particles;

// [program]
int main(int argc, char** argv) {
  constexpr auto Bs = channel(Bs0).to(K_S, K_plus, pi_minus);
  constexpr auto Bs_bar = channel(Bsbar0).to(K_S, K_plus, pi_minus);
  const auto neutral = Kstar0_892(K_plus, pi_minus);
  const auto charged = Kstar_892_minus(K_S, pi_minus);
  const auto A = coupling(1, 0).fixed() * Bs(neutral, K_S).named("neutral") +
                 coupling(0.4, 2.0) * Bs(charged, K_plus).named("charged");
  const auto A_bar = coupling(0.3, 1.0) * Bs_bar(neutral, K_S).named("neutral_bar") +
                     coupling(0.9, 4.5) * Bs_bar(charged, K_plus).named("charged_bar");

  const auto model = time_dependent(
      A, A_bar,
      {.mixing = {.delta_m = 17.765, .delta_gamma = 0.083, .lifetime = 1.52, .phi = 0},
       .resolution = {{.width = 0.04}},
       .mistag = calibrated_mistag{param(0.3).constrained(0.3, 0.005), param(1).constrained(1, 0.05), 0.3},
       .acceptance = {{0.4, 1, 3, 10}, {param(0.4).floating(), param(0.8).floating(), 1, 1}},
       .simulated = {.mistag = shapes::chebyshev({"mistag", 0.1, 0.5})}});
  return run(model, argc, argv);
}
// [program]
