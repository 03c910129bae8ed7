// The side of a bound model that its parameters decide, with derivatives along two of them or without.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <amp/language/terms.hpp>
#include <amp/model/inlined_factors.hpp>
#include <amp/model/model_state.hpp>
#include <amp/model/standard_kinds.hpp>

namespace amp::detail {

/// Two floating parameters, by their indices among those, or −1 for none.
using direction_pair = std::array<int, 2>;

/// A model's numbers as Parameter, which is double or a dual along some directions.
template <real_number Parameter>
class parameter_values {
 public:
  /// The state outlives it.
  explicit parameter_values(const model_state& state)
      : state_(&state), values_(mapped(state.parameters, &parameter::value)) {}

  direction_pair along{-1, -1};

  [[gnu::cold]] factor_values<Parameter> of(const model_factor& factor) {
    factor_values<Parameter> result;
    for (const factor_argument& argument : factor.arguments)
      result.arguments.push_back(argument.parameter ? (*this)[*argument.parameter] : Parameter(argument.constant));
    if (factor.width) result.rate = rate_of(factor);
    return result;
  }

  /// Of a component, without its term's own weight.
  [[gnu::cold]] complex<Parameter> bare_coefficient(const model_component& component) {
    complex<Parameter> result = of(component.weight);
    for (const std::size_t f : component.constant_factors)
      result = result * constant_factor(state_->structure->factors[f]);
    return result;
  }

  /// That of its term.
  [[nodiscard, gnu::cold]] complex<Parameter> weight_of(const model_component& component) const {
    return of(state_->structure->terms[component.term].weight);
  }

 private:
  Parameter operator[](std::size_t p) const {
    Parameter value = values_[p];
    if constexpr (is_dual<Parameter>) {
      for (std::size_t k = 0; k < along.size(); ++k)
        value.d[k] = along[k] >= 0 && state_->floating[along[k]] == p ? 1 : 0;
    }
    return value;
  }

  [[nodiscard]] complex<Parameter> of(const resolved_weight& weight) const {
    complex<Parameter> result = weight.constant;
    for (const auto* list : {&weight.couplings, &weight.asymmetries}) {
      for (const coupling_slots& c : *list) result = result * c.value([&](std::size_t p) { return (*this)[p]; });
    }
    return result;
  }

  /// A barrier's value on the pole, or the ratio of two form factors.
  Parameter constant_factor(const model_factor& factor) {
    const std::vector<Parameter> arguments = of(factor).arguments;
    if (factor.masses.size() == 1) return scale_formula::of(std::span(arguments).subspan(1));
    const basic_vertex_point<double> x(factor.setting.wave, 1, factor.masses[1].constant, factor.masses[2].constant);
    return cascade_frame::bind(barrier_norm_formula{}, factor.setting, std::span(arguments))(x, value_cache<double>{});
  }

  std::shared_ptr<const decay_rate> rate_of(const model_factor& factor) {
    const std::size_t w = find_or_add(widths_, factor.width.get());
    if (w == rates_.size())
      rates_.push_back(factor.width->at(values_, floating_set(state_->floating),
                                        is_dual<Parameter> ? derivative_order::gradient : derivative_order::value));
    return std::make_shared<const decay_rate>(rates_[w].along(along[0], along[1]));
  }

  const model_state* state_;
  std::vector<double> values_;
  std::vector<const implied_width*> widths_;
  std::vector<rate_jet> rates_;  // of each of those
};

}  // namespace amp::detail
