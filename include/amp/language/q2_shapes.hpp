// How a form factor depends on q². Each is 1 at q² = 0, and is a lineshape whose x.s is q².
// Source: Eqs. 5–8 of BESIII's review of charm physics.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <amp/language/lineshape_choice.hpp>

namespace amp {
namespace detail {

struct single_pole_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [slope = 1.0 / square(values[0])](const vertex_point& x, cache_reader /*cache*/) {
      return 1.0 / (1.0 - slope * x.s);
    };
  }
};

struct modified_pole_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [slope = 1.0 / square(values[0]), alpha = values[1]](const vertex_point& x, cache_reader /*cache*/) {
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
    return [at, threshold = t_plus, scale = 1.0 / at(w_zero)](const vertex_point& x, cache_reader /*cache*/) {
      return scale * at(sqrt(threshold - x.s));
    };
  }
};

}  // namespace detail

/// 1/(1 − q²/pole²).
inline auto single_pole(const parameter& pole) {
  return lineshape_expression<detail::single_pole_formula>{{}, {detail::positive("pole")}, "a single pole"}(pole);
}

/// 1/((1 − q²/pole²)(1 − α q²/pole²)) (Becirevic and Kaidalov, Phys. Lett. B 478 (2000) 417).
inline auto modified_pole(const parameter& pole, const parameter& alpha) {
  return lineshape_expression<detail::modified_pole_formula>{
      {}, {detail::positive("pole"), param("alpha", 0)}, "a modified pole"}(pole, alpha);
}

/// The series in z (Becher and Hill, Phys. Lett. B 633 (2006) 61), with the coefficients r_1, r_2 and so on.
template <any_particle Parent, any_particle Hadron>
auto z_series(Parent /*parent*/, Hadron /*hadron*/, const parameter& pole,
              const std::vector<parameter>& coefficients = {}) {
  const detail::series_formula formula{{},
                                       square(Parent::properties.mass + Hadron::properties.mass),
                                       square(Parent::properties.mass - Hadron::properties.mass)};
  lineshape_expression<detail::series_formula> shape{
      formula, {detail::in_place_of(detail::positive("pole"), pole)}, "a series in z"};
  for (const parameter& r : coefficients)
    shape.parameters.push_back(detail::in_place_of(param("r_" + std::to_string(shape.parameters.size()), 0), r));
  return shape;
}

/// One of the above, or any lineshape of your own.
class q2_shape {
 public:
  template <class Formula>
  q2_shape(const lineshape_expression<Formula>& shape) : declared_(detail::declare_shape<false>(shape)) {}

  /// With its parameters called "PREFIXpole" and so on, unless they have an owner already.
  [[nodiscard]] detail::declared_factor with_prefix(const std::string& prefix) const {
    detail::declared_factor named = declared_;
    for (parameter& p : named.parameters) detail::add_prefix(p, prefix);
    return named;
  }

 private:
  detail::declared_factor declared_;
};

}  // namespace amp
