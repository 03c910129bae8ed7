#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/evaluation_plan.hpp>

namespace amp::detail {

AMP_INLINE evaluation_plan::evaluation_plan(const model_structure& structure, const std::vector<bool>& on,
                                            kernel_form (*form_of)(const model_factor&),
                                            std::shared_ptr<const angular_functions> with_spin)
    : angular(std::move(with_spin)) {
  if (angular) factor_slots[1] = static_cast<slot_index>(angular->slots());
  const std::vector<std::string> labels = spin_state_labels(structure);
  std::vector<std::size_t> sum_keys;
  std::vector<std::size_t> active;
  for (const model_component& component : structure.components) {
    if (!on[component.term]) continue;
    active.push_back(&component - structure.components.data());
    find_or_add(sum_keys, sum_key(structure, component));
    for (const std::vector<std::size_t>& ordered : component.event_factors) {
      for (const std::size_t f : ordered) add_factor(f, structure.factors[f], form_of(structure.factors[f]));
    }
    for (const std::string& label : labels) find_or_add(names, amplitude_name(structure, component) + label);
  }
  for (; sums < sum_keys.size() * labels.size(); ++sums) {
    const std::size_t state = sums % labels.size();
    const std::size_t before = pieces.size();
    for (std::size_t k = 0; k < active.size(); ++k) {
      const model_component& component = structure.components[active[k]];
      if (sum_key(structure, component) != sum_keys[sums / labels.size()]) continue;
      const auto name = static_cast<slot_index>(index_in(names, amplitude_name(structure, component) + labels[state]));
      for (std::size_t nth = 0; const std::vector<std::size_t>& ordered : component.event_factors) {
        piece own{product_of(ordered, true), product_of(ordered, false), static_cast<slot_index>(active[k]),
                  static_cast<slot_index>(sums), name};
        if (angular) multiply_by_angular(own, angular->of_component(k)[nth++], state);
        if (own.scale != 0 || pieces.size() == before) pieces.push_back(own);
      }
    }
  }
}

AMP_INLINE void evaluation_plan::multiply_by_angular(piece& own, const angular_functions::signed_function& function,
                                                     std::size_t state) {
  const scaled_slot value = angular->values(function.index)[state];
  own.scale = function.sign * value.factor;
  if (value.slot != 0)
    own.complex = own.complex == 0
                      ? value.slot
                      : factor_slots[1] + static_cast<slot_index>(find_or_add(products[1], {own.complex, value.slot}));
}

AMP_INLINE std::size_t evaluation_plan::sum_key(const model_structure& structure, const model_component& component) {
  return structure.terms[component.term].sum + structure.terms.size() * component.helicity;
}

AMP_INLINE void evaluation_plan::add_factor(std::size_t index, const model_factor& declared, const kernel_form& form) {
  if (form.is_one || contains(factors, index, &factor::index)) return;
  factor_place place{
      .result = factor_slots[form.is_real ? 0 : 1]++, .wave = declared.setting.wave, .is_real = form.is_real};
  for (const std::size_t particle : declared.momenta)
    place.order.at(place.leaves++) = static_cast<std::uint8_t>(particle);
  if (!declared.masses.empty()) {
    const bool has_daughters = declared.masses.size() == 3;
    const std::array<slot_index, 3> own{
        slot_of(declared.masses[0]),
        slot_of(has_daughters ? declared.masses[1] : mass_input{.constant = square(declared.setting.first.low)}),
        slot_of(has_daughters ? declared.masses[2] : mass_input{.constant = square(declared.setting.second.low)})};
    place.vertex = static_cast<slot_index>(index_in(vertices, own, &vertex::masses));
    if (place.vertex == vertices.size())
      vertices.push_back({own, false, declared.masses[0].particles, 1 / declared.masses[0].constant});
    vertices[place.vertex].has_roots |= form.uses_roots;
  }
  factors.push_back({index, form.kind, place, form.is_damping});
}

AMP_INLINE slot_index evaluation_plan::slot_of(const mass_input& mass) {
  return static_cast<slot_index>(find_or_add(masses, mass));
}

AMP_INLINE slot_index evaluation_plan::product_of(const std::vector<std::size_t>& indices, bool of_reals) {
  const std::size_t type = of_reals ? 0 : 1;
  const auto times = [&](slot_index a, slot_index b, bool takes_root) {
    if (a == 0 && !takes_root) return b;
    return factor_slots[type] + static_cast<slot_index>(find_or_add(products[type], {a, b, takes_root}));
  };
  slot_index result = 0;
  std::array<slot_index, 2> dampings{};  // the product of all but the last, and the last
  for (const std::size_t index : indices) {
    const std::size_t f = index_in(factors, index, &factor::index);
    if (f == factors.size() || factors[f].place.is_real != of_reals) continue;
    if (factors[f].is_damping) {
      dampings = {times(dampings[0], dampings[1], false), factors[f].place.result};
    } else {
      result = times(result, factors[f].place.result, false);
    }
  }
  if (dampings[1] != 0) result = times(result, times(dampings[0], dampings[1], true), false);
  return result;
}

}  // namespace amp::detail
