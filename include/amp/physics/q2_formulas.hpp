// How a form factor depends on q². Each is 1 at q² = 0, and is a lineshape whose x.s is q².
// Source: Eqs. 5–8 of BESIII's review of charm physics.
#pragma once

#include <cmath>
#include <cstddef>

#include <amp/physics/lineshape_formula.hpp>
#include <amp/physics/vertex.hpp>

namespace amp::detail {

struct single_pole_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [slope = 1.0 / square(values[0])](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      return 1.0 / (1.0 - slope * x.s);
    };
  }
};

struct modified_pole_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return
        [slope = 1.0 / square(values[0]), alpha = values[1]](const any_vertex_point auto& x, any_cache auto /*cache*/) {
          return 1.0 / ((1.0 - slope * x.s) * (1.0 - alpha * slope * x.s));
        };
  }
};

/// (1 + Σ r_k z^k) / (P Φ), over its value at 0. With u = √(t₊ − q²), and w(t) = √(t₊ − t),
///
///   z(q², t) = (u − w(t))/(u + w(t)),   z = z(q², t₀),   P = z(q², pole²),
///   Φ = u² (u + w(t₀)) (u + w(t₋))^(3/2) / (u + w(0))⁵.
struct series_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  double t_plus;
  double t_minus;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    const double w_zero = std::sqrt(t_plus);
    const double w_minus = std::sqrt(t_plus - t_minus);
    const double w_middle = std::sqrt(w_zero * w_minus);  // t₀ = t₊ (1 − √(1 − t₋/t₊))
    // A pole above the threshold needs no factor P, and w = 0 gives it none.
    const auto at = [=, w_pole = sqrt(at_least(t_plus - square(values[0]), 0.0))](const auto& u) {
      const auto z = (u - w_middle) / (u + w_middle);
      auto series = 0.0 * z * values[0];
      for (std::size_t k = values.size() - 1; k > 0; --k) series = (series + values[k]) * z;
      const auto outer = u * u * (u + w_middle) * (u + w_minus) * sqrt(u + w_minus) / integer_power(u + w_zero, 5);
      return (1.0 + series) * (u + w_pole) / ((u - w_pole) * outer);
    };
    return [at, threshold = t_plus, scale = 1.0 / at(w_zero)](
               const any_vertex_point auto& x, any_cache auto /*cache*/) { return scale * at(sqrt(threshold - x.s)); };
  }
};

}  // namespace amp::detail
