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
  std::cout << "mass " << result.value("Kstar.mass") << " ± " << result.total_error("Kstar.mass") << '\n'
            << "fraction " << share.value << " ± " << share.total_error << '\n';
  // [calls]

  // [background]
  const event_function efficiency = [](auto p) { return 1 - 0.1 * mass2(p[1] + p[2]); };
  const event_function no_K_S = veto("m23", 0.47, 0.53);
  const event_function peaking = 0.8 + 0.2 * intensity(D(Kstarbar0_892(K_minus, pi_plus), pi0));

  const event_table candidates =
      generate(model, 3'000, {.efficiency = efficiency, .purity = 0.9, .background = peaking});
  const event_table sideband = generate(model, 6'000, {.flat = true, .efficiency = efficiency * peaking});
  const sample real_life{.data = candidates,
                         .purity = param(0.9).constrained(0.9, 0.01),
                         .background = kernel_estimate{sideband},
                         .efficiency = efficiency,
                         .selection = no_K_S};
  // [background]

  // [studies]
  const std::vector<sample> samples = load(model, {real_life});
  const fit_result nominal = fit(model, samples);
  const std::vector<variation_group> variations{{"background", {vary::smoothing({0.5, 2})}}};
  const result_parts parts{.fit = nominal,
                           .fractions = fractions(nominal),
                           .goodness_of_fit = goodness_of_fit(nominal, samples),
                           .projections = project(nominal.model, samples),
                           .significance = significance(nominal, samples),
                           .toys = toys(nominal.model, samples, 20),
                           .systematics = systematics(nominal, samples, variations)};
  const report_files report = make_report(nominal.model, parts);
  // [studies]
  std::cout << "a report of " << report.page.size() << " bytes\n";
}
