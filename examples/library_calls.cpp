// amp inside another program: no command line, no files, and the events in the program's own arrays.
#include <iostream>
#include <vector>

#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main() {
  // [calls]
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi0);
  amplitude_model model = coupling(1, 0).fixed() * D(rho_770_plus(pi_plus, pi0).named("rho"), K_minus) +
                          coupling(0.4, 2.8) * D(Kstar_892_minus(K_minus, pi0).named("Kstar"), pi_plus);

  // Simulated events stand in for the program's own: E, px, py, pz of each particle of each event.
  const std::vector<double> data = generate(model, 5'000).momenta;
  const std::vector<double> mc = generate(model, 100'000, {.flat = true}).momenta;

  model.release("Kstar.mass", 0.85, 0.95);
  const sample group{.data = event_arrays(data), .mc = event_arrays(mc)};
  const fit_result result = fit(model, {group});
  if (!result.converged) return 1;

  const fraction share = fractions(result)["Kstar"];
  std::cout << "mass " << result.value("Kstar.mass") << " ± " << result.error("Kstar.mass") << '\n'
            << "fraction " << share.value << " ± " << share.error << '\n';
  // [calls]
}
