#pragma once

#include <cstddef>

#include <amp/model/block_evaluator.hpp>
#include <amp/model/expansion.hpp>

namespace amp::detail {

/// A model at its current parameters, without derivatives. Threads share it, and each takes its own evaluator.
struct fixed_model {
  model_expansion expansion;
  complex_vector coefficients;
  bound_factors no_shapes;

  explicit fixed_model(const amplitude_model& model)
      : expansion(model, {}), coefficients(expansion.coefficients.evaluate(model.values(), derivative_order::value)) {}

  [[nodiscard]] block_evaluator evaluator() const { return {expansion.basis, no_shapes}; }

  [[nodiscard]] column intensities(function_columns functions) const {
    column values{};
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, intensity_of(expansion.basis, coefficients, functions, i));
    return values;
  }

  /// |M_t|² of the t-th of the terms that are on.
  [[nodiscard]] column term_intensities(std::size_t t, function_columns functions) const {
    const auto [first, last] = std::ranges::equal_range(expansion.term_of_component, t);
    const std::size_t skipped = first - expansion.term_of_component.begin();
    const auto up_to_its_end = std::span(coefficients).first(skipped + (last - first));
    column values{};
    for (std::size_t i = 0; i < packs_per_block; ++i)
      values.store(i, intensity_of(expansion.basis, up_to_its_end, functions, i, skipped));
    return values;
  }
};

}  // namespace amp::detail
