// A model as a function of one event. It links no library.
#include <array>
#include <cstddef>
#include <iostream>
#include <vector>

#include "d0_to_kpipi0.hpp"

int main() {
  // [calls]
  const auto amplitude = d0_to_kpipi0().bind();  // all work on the parameters, once
  const std::array<std::array<double, 4>, 3> p{
      {{0.7026, 0.5, 0, 0}, {0.5817, -0.25, 0.5064, 0}, {0.5807, -0.25, -0.5064, 0}}};
  std::cout << amplitude(p) << ' ' << amplitude.intensity(p) << '\n';

  const auto differentiated = amplitude.with_gradient();
  std::vector<double> gradient(differentiated.size());
  differentiated.intensity(p, gradient);
  for (std::size_t i = 0; const amp::parameter& each : amplitude.floating())
    std::cout << each.name << ' ' << gradient[i++] << '\n';
  // [calls]
}
