// A program on amp::language, which links no library.
#include <amp/language.hpp>

int main() {
  using namespace amp;
  using namespace amp::particles;
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto model = coupling(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus), K_plus) +
                     coupling(0.9, 3) * Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  return model.declaration.terms.size() == 2 ? 0 : 1;
}
