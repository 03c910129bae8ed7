// Every kind of program in one file, so that the tests of the Python package compile it once. Its argument chooses.
#include <cstdlib>
#include <string>

#include <amp/amp.hpp>
#include <amp/yields.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  const std::string kind = argc > 1 ? argv[1] : "";

  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto decay = coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
                     coupling(0.8, 2) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
                     coupling(1.5, 4) * Ds(f0_1370[breit_wigner(1.35, 0.265)](pi_plus, pi_minus).named("f0"), K_plus);

  const observable m{"m", 1.9, 2.04};
  const auto peak = shapes::gaussian(m, param("mean", 1.97).floating(), param("sigma", 0.008).floating());
  const auto spectrum_of = [&](const std::string& name, double signal) {
    return spectrum(name, param(name + "_signal", signal).floating() * peak +
                              param(name + "_flat", 500).floating() * shapes::chebyshev(m, {param(0)}));
  };

  if (kind == "decay") return run(decay, 1, argv);
  if (kind == "asymmetric") {
    return run(coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
                   coupling(0.8, 2).cp_violating() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus),
               1, argv);
  }
  if (kind == "template") {
    const auto simulated = shapes::histogram(m, table_file("template.csv"), {20});
    return run(spectrum("left", param("signal", 1000).floating() * simulated), 1, argv);
  }
  if (kind == "spectrum") return run(spectrum_of("left", 1000), 1, argv);
  if (kind == "spectra") return run(spectrum_of("left", 1000) + spectrum_of("right", 300), 1, argv);
  if (kind == "joint") return run(mode("dalitz", decay) + mode("mass", spectrum_of("left", 1000)), 1, argv);
  if (kind == "fault") throw input_error("this model's own complaint");
  if (kind == "exit") std::exit(3);  // NOLINT(concurrency-mt-unsafe)
  return 0;
}
