#pragma once

#include <optional>
#include <vector>

#include <amp/model/angular_functions.hpp>

namespace amp::detail {

AMP_INLINE double exchange_sign(const reaction& process, const ordering& first, const ordering& other) {
  double sign = 1;
  for (std::size_t j = 0; j < first.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const particle_properties& particle = process.final_state[first[i]];
      const bool are_alike = !is_whole(particle.spin) && particle.name == process.final_state[first[j]].name;
      if (are_alike && (first[i] < first[j]) != (other[i] < other[j])) sign = -sign;
    }
  }
  return sign;
}

AMP_INLINE angular_functions::angular_functions(const reaction& process,
                                                const std::vector<const model_component*>& components,
                                                const std::optional<spin_density<double>>& density)
    : algebra_(process, density) {
  std::vector<std::vector<scaled_slot>> distinct;
  for (const model_component* component : components) {
    std::vector<signed_function>& own = of_components_.emplace_back();
    for (const ordering& indices : component->orderings)
      own.push_back({find_or_add(distinct, by_state(*component, indices)),
                     exchange_sign(process, component->orderings.front(), indices)});
  }
  states_ = distinct.front().size();
  for (const auto& each : distinct) append(values_, each);
  algebra_.program.keep_only(values_);
}

AMP_INLINE std::vector<scaled_slot> angular_functions::by_state(const model_component& component,
                                                                const ordering& indices) {
  const chain_algebra::chain own = algebra_.chain_of(component.tree, indices, true);
  const std::size_t finals = algebra_.final_states();
  const auto factors_of = [&](double difference) {
    return algebra_.parent_factors(own.rotation, difference, component.projection);
  };
  std::vector<product_program::product_list> products(finals * factors_of(component.tree.particle.spin).size());
  for (const auto& [difference, values] : own.by_difference) {
    for (std::size_t first = 0; const scaled_slot& factor : factors_of(difference)) {
      for (const auto& [state, value] : values) products[first + state].emplace_back(factor, value);
      first += finals;
    }
  }
  return mapped(products, [&](const auto& each) { return algebra_.program.sum(each); });
}

}  // namespace amp::detail
