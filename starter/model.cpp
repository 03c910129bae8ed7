// Ds+ -> K+ pi+ pi- through two resonances. Put your own channel and terms in their place.
// [model]
#include <amp/amp.hpp>
using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto rho = rho0_770[gounaris_sakurai](pi_plus, pi_minus);
  const auto Kstar = Kstar0_892(K_plus, pi_minus);
  const auto model = coupling(1.0, 0.0).fixed() * Ds(rho, K_plus) + coupling(0.9, 3.0) * Ds(Kstar, pi_plus);
  return run(model, argc, argv);  // generate, fit, significance, toys, ...
}
// [model]
