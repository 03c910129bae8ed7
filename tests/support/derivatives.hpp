#pragma once

#include <cmath>
#include <cstddef>

#include <amp/amplitude/likelihood.hpp>

#include "support/catch.hpp"

namespace support {

/// Compares the gradient and the Hessian with central differences of fourth order, in units that the information sets.
inline void check_derivatives(amp::fit_function& function, double tolerance = 1e-6) {
  using enum amp::derivative_order;
  const amp::real_vector x = function.start();
  const amp::evaluation exact = function.evaluate(x, hessian);
  const amp::evaluation first = function.evaluate(x, gradient);
  REQUIRE(std::isfinite(exact.value));
  CHECK_THAT(function(x), WithinAbs(exact.value, 1e-9));
  const auto unit = [&](std::size_t i) {
    return std::sqrt(std::abs(exact.information(i, i)) + std::abs(exact.hessian(i, i)));
  };
  for (std::size_t i = 0; i < x.size(); ++i) {
    INFO(function.parameters()[i].name);
    REQUIRE(unit(i) > 0);
    const double step = 1e-3 / std::max(unit(i), 1.0);
    double slope = 0;
    amp::real_vector curvatures(x.size());
    for (const auto& [offset, weight] : {std::pair{-2, 1.0}, {-1, -8.0}, {1, 8.0}, {2, -1.0}}) {
      amp::real_vector moved = x;
      moved[i] += offset * step;
      const amp::evaluation at = function.evaluate(moved, gradient);
      slope += weight * at.value / (12 * step);
      for (std::size_t j = 0; j < x.size(); ++j) curvatures[j] += weight * at.gradient[j] / (12 * step);
    }
    CHECK_THAT(first.gradient[i], WithinAbs(slope, tolerance * unit(i)));
    CHECK_THAT(exact.gradient[i], WithinAbs(slope, tolerance * unit(i)));
    for (std::size_t j = 0; j < x.size(); ++j) {
      CHECK_THAT(exact.hessian(i, j), WithinAbs(curvatures[j], tolerance * unit(i) * unit(j)));
    }
  }
}

inline amp::amplitude_model with_all_shapes_floating(amp::amplitude_model model) {
  for (const auto& p : model.parameters()) {
    if (p.role == amp::parameter_role::shape) model.release(p.name);
  }
  return model;
}

}  // namespace support
