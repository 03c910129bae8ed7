// e+ e- -> J/psi -> Lambda Lambdabar -> p pi- pbar pi+, whose four parameters float.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  constexpr auto psi = channel(J_psi).to(proton, pi_minus, antiproton, pi_plus).from_beams();
  const auto hyperon = Lambda[decay_asymmetry(param(0.7519).floating())](proton, pi_minus);
  const auto antihyperon = Lambdabar[decay_asymmetry(param(-0.7559).floating())](antiproton, pi_plus);
  const auto model = psi[baryon_pair(param(0.4748).floating(), param(0.7521).floating())](hyperon, antihyperon);
  // [model]
  return run(model, argc, argv);
}
