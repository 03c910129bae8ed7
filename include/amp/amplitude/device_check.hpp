// Whether a device's evaluation is the CPU's. Rounding leaves them about 1e-14 apart.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include <amp/inference/objective.hpp>

namespace amp::detail {

/// What differs, or nothing. `expected` has the Hessian, and `weight` is the data's.
///
/// A derivative is a sum that cancels, so it is compared with the size of its terms: the weight, times what a unit of
/// each parameter does to one event's ln p.
inline std::string disagreement(const evaluation& found, const evaluation& expected, double weight) {
  constexpr double of_values = 1e-11;
  constexpr double of_derivatives = 1e-8;
  std::string fault;
  const auto compare = [&](const char* what, double own, double right, double tolerance) {
    const bool agrees =
        std::isfinite(right) ? !(std::abs(own - right) > tolerance) && std::isfinite(own) : !std::isfinite(own);
    if (!agrees && fault.empty()) fault = fmt::format("{} is {} there and {} on the CPU", what, own, right);
  };
  const auto size = [&](std::size_t i) {
    const double curvature = std::max(std::abs(expected.information(i, i)), std::abs(expected.hessian(i, i)));
    return std::max({std::sqrt(curvature / weight), 1 / expected.scales[i], 1e-3});
  };
  compare("the NLL", found.value, expected.value, of_values * (std::abs(expected.value) + weight));
  for (std::size_t i = 0; std::isfinite(expected.value) && i < found.gradient.size(); ++i) {
    compare("a derivative", found.gradient[i], expected.gradient[i], of_derivatives * weight * size(i));
    for (std::size_t j = 0; j < found.hessian.cols(); ++j) {
      const double tolerance = of_derivatives * weight * size(i) * size(j);
      compare("a second derivative", found.hessian(i, j), expected.hessian(i, j), tolerance);
      compare("an entry of the information", found.information(i, j), expected.information(i, j), tolerance);
    }
  }
  return fault;
}

}  // namespace amp::detail
