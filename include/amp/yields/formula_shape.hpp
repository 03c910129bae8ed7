// Makes a kernel of a shape's formula.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/yields/shape_kernel.hpp>

namespace amp::detail {

/// `density(arguments)` gives a function of the observables' packs, and `integral(arguments)`, if there is one, a
/// function of the two ends of an interval. The arguments are a span of doubles or of duals, which outlives them.
template <class Formula>
concept shape_formula = requires(const Formula& formula, std::span<const double> arguments) {
  formula.density(arguments);
  { Formula::hazards } -> std::convertible_to<shape_hazards>;
};

/// With the integrals from a quadrature.
AMP_INLINE bound_shape integrated_numerically(std::function<void(const axis_values&, column*)> density,
                                              const observables& axes, std::size_t entries);

template <shape_formula Formula, std::size_t Dimensions = 1>
class formula_shape final : public shape_kernel {
 public:
  formula_shape(observables of, Formula formula) : shape_kernel(std::move(of)), formula_(std::move(formula)) {}

  [[nodiscard]] bound_shape bind(const jet_request& request) const override {
    const auto at_points = passes<Dimensions>(request, [&](auto arguments) { return formula_.density(arguments); });
    const auto density = [at_points](const axis_values& x, column* out) {
      for (const pass& each : at_points) each(x, packs_per_block, out);
    };
    if constexpr (requires { formula_.integral(std::span<const double>{}); }) {
      const auto over_boxes = passes<2>(request, [&](auto arguments) { return formula_.integral(arguments); });
      return {density, [over_boxes](const axis_values& low, const axis_values& high, std::size_t count, column* out) {
                for (const pass& each : over_boxes) each({low[0], high[0]}, (count + pack::size - 1) / pack::size, out);
              }};
    } else {
      return integrated_numerically(density, axes(), request.size());
    }
  }

  [[nodiscard]] shape_hazards hazards() const override { return Formula::hazards; }

 private:
  using pass = std::function<void(const axis_values& inputs, std::size_t packs, column* out)>;

  template <std::size_t Inputs>
  static std::vector<pass> passes(const jet_request& request, const auto& bind_to) {
    std::vector<pass> all;
    for_each_pass(request, [&]<class Number>(std::vector<Number> arguments, const pass_indices& indices) {
      const auto kept = std::make_shared<const std::vector<Number>>(std::move(arguments));
      all.push_back([kept, indices, bound = bind_to(std::span(*kept))](const axis_values& inputs, std::size_t packs,
                                                                       column* out) {
        run<common_number<Number, pack>>(bound, inputs, indices, packs, out, std::make_index_sequence<Inputs>{});
      });
    });
    return all;
  }

  // The copies tell the compiler that no store to a column can change them.
  template <class Result, std::size_t... Input>
  [[gnu::flatten]] static void run(const auto bound, const axis_values inputs, const pass_indices indices,
                                   std::size_t packs, column* out, std::index_sequence<Input...> /*inputs*/) {
    for (std::size_t i = 0; i < packs; ++i) {
      const Result result = bound(inputs[Input]->load(i)...);
      scatter(result, indices, [&](std::size_t index, pack x) { out[index].store(i, x); });
    }
  }

  Formula formula_;
};

}  // namespace amp::detail
