// D0 -> K- mu+ nu, event by event, with the series in z.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  // [model]
  constexpr auto D = channel(D0).to(K_minus, mu_plus, nu_mu);
  const form_factors::scalar to_K{.f_plus = z_series(D0, K_minus, 2.1122, {param(-2.40).floating()}),
                                  .f_zero = z_series(D0, K_minus, 2.3178)};
  return run(coupling(1, 0).fixed() * D[to_K](K_minus, mu_plus, nu_mu), argc, argv);
  // [model]
}
