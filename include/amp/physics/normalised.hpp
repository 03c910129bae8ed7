// A resonance's lineshape times √k, with which a narrow Breit-Wigner has ∫|f|² d√s = 1. In GeV:
//
//   k = 2√2 m0 Γ0 γ / (π √(m0² + γ)),   γ = m0 √(m0² + Γ0²)
//
// AmpGen's Breit-Wigners carry this factor.
#pragma once

#include <numbers>

#include <amp/physics/tabulated_width.hpp>

namespace amp {
namespace detail {

/// √k. The width may be complex.
auto root_of_k(const real_number auto& m0, const number auto& width) {
  const auto gamma = m0 * sqrt(square(m0) + square(width));
  return sqrt((2 * std::numbers::sqrt2 / std::numbers::pi) * m0 * width * gamma / sqrt(square(m0) + gamma));
}

/// The mass and the width are the first two values.
template <formula Shape>
struct normalised_formula : Shape {
  [[nodiscard]] auto bind(const auto& vertex, auto values) const {
    return [size = root_of_k(values[0], values[1]), bound = Shape::bind(vertex, values)](
               const any_vertex_point auto& x, any_cache auto cache) { return size * bound(x, cache); };
  }
};

template <class Shape>
  requires Shape::uses_daughters && requires(const Shape& shape) { with_tabulated_width(shape); }
auto with_tabulated_width(const normalised_formula<Shape>& f) {
  const Shape& shape = f;
  return normalised_formula<decltype(with_tabulated_width(shape))>{with_tabulated_width(shape)};
}

}  // namespace detail

/// `normalised(breit_wigner(0.775, 0.149))`. The lineshape's first two parameters are its mass and its width.
template <detail::formula Shape>
lineshape_expression<detail::normalised_formula<Shape>> normalised(const lineshape_expression<Shape>& shape) {
  const auto& all = shape.parameters;
  if (all.size() < 2 || !all[0].name.ends_with("mass") || !all[1].name.ends_with("width"))
    throw input_error("normalised() needs a lineshape that starts with a mass and a width, not " + shape.description);
  return {{shape.formula}, all, "normalised " + shape.description};
}

}  // namespace amp
