// Prints what each vectorised part of amp gives. compare.sh runs it for several vector widths.
#include <iomanip>
#include <iostream>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/language.hpp>

using namespace amp;
using namespace amp::particles;

int main() {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto f0_shape = flatte(0.965, param("g_pipi", 0.165) * phase_space(pi_plus, pi_minus),
                               param("g_KK", 0.7) * phase_space(K_plus, K_minus));
  amplitude_model model = coupling(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus), K_plus) +
                          coupling(2.3, 1) * Ds(f0_500[bugg](pi_plus, pi_minus), K_plus) +
                          coupling(0.8, 5) * Ds(f0_980[f0_shape](pi_plus, pi_minus), K_plus) +
                          coupling(1, 2) * Ds(f2_1270(pi_plus, pi_minus), K_plus) +
                          coupling(0.9, 3) * Ds(Kstar0_892(K_plus, pi_minus), pi_plus) +
                          coupling(0.5, 0) * Ds(K0star0_1430[lass](K_plus, pi_minus), pi_plus);
  model.release("rho0_770.mass").release("Kstar0_892.width");
  const event_table data = generate(model, 3001);
  const fit_result result = fit(model, {{data, generate(model, 30'003, {.flat = true}), 0.95, 1}}, {.starts = 1});
  if (!result.converged) return 1;

  std::cout << std::setprecision(17);
  const auto print = [](double tolerance, std::initializer_list<double> values) {
    for (const double value : values) std::cout << value << ' ' << tolerance << '\n';
  };
  for (const double component : data.momenta) print(1e-10 * (1 + std::abs(component)), {component});
  for (const auto& amplitude : evaluate(model, data).amplitudes)
    print(1e-10 * (1 + std::abs(amplitude)), {amplitude.real(), amplitude.imag()});
  print(1e-8, {result.nll});
  for (const auto& name : result.floating)
    print(1e-8, {result.value(name), result.error(name), result.monte_carlo_error(name)});
  for (const fraction& f : fractions(result).terms) print(1e-8, {f.value, f.error});
}
