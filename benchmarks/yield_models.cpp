// The models of yield_studies.py: `yield_models MODEL COMMAND …`. Templates are read from the current folder.
#include <iostream>
#include <map>
#include <string>

#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  const observable m{"m", 0, 1};
  const auto free = [](const char* name, double value) { return param(name, value).floating(); };
  const auto of = [&](const shape& peak, const shape& rest) {
    return spectrum("mass", free("signal", 300) * peak + free("background", 3000) * rest);
  };
  const auto with_purity = [&](const spectrum& fitted) {
    return fitted + derived{"background_in_window", fitted.yield_in("background", m.between(0.4, 0.6))};
  };
  const shape fixed_peak = shapes::gaussian(m, 0.5, 0.05);
  const shape free_peak = shapes::gaussian(m, free("mean", 0.48), free("sigma", 0.04));
  const shape flat = shapes::chebyshev(m);
  const shape line = shapes::chebyshev(m, {free("c1", 0.1)});
  const table_source signal_mc = table_file("signal_mc.csv");
  const table_source background_mc = table_file("background_mc.csv");
  const std::map<std::string, yield_terms> models{
      {"histogram", with_purity(of(fixed_peak, shapes::histogram(m, background_mc, {40})))},
      {"binned", of(free_peak, shapes::histogram(m, background_mc, {50})).binned({50})},
      {"kernels", with_purity(of(shapes::histogram(m, signal_mc, {50}), shapes::kernel_estimate(m, background_mc)))},
      {"convolved", of(shapes::histogram(m, signal_mc, {100}).convolved(free("shift", 0), free("width", 0.02)), line)},
      {"search", of(fixed_peak, flat)},
      {"search_on_line", of(fixed_peak, line)},
      {"peak", of(free_peak, line)},
      {"peak_on_parabola", of(free_peak, shapes::chebyshev(m, {free("c1", 0.1), free("c2", 0)}))},
      {"end_point", of(shapes::argus(m, free("end", 0.75), -2), flat)},
      {"shift", of(shapes::histogram(m, signal_mc, {50}).convolved(free("shift", 0), 0), flat)}};
  if (argc < 2 || !models.contains(argv[1])) {
    std::cerr << "the first argument names one of the models\n";
    return 2;
  }
  return run(models.at(argv[1]), argc - 1, argv + 1);
}
