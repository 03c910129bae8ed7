// The longitudinal part of a decay to two states with spin is the part in which both have helicity 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// A model with more terms: a longitudinal twin, with the same parameters, of each term whose group has such a part.
struct polarised_model {
  amplitude_model model;
  std::map<std::size_t, std::size_t> twins;  ///< By term.

  explicit polarised_model(const amplitude_model& plain) : model(plain) {
    model_structure structure = plain.structure();
    structure.spin_state.clear();  // over all orientations no share depends on it, and so the angles drop out
    const auto has_part = [&](std::size_t term) {
      return std::ranges::all_of(plain.structure().components,
                                 [&](const auto& c) { return c.term != term || c.longitudinal_spin; });
    };
    for (const auto& group : plain.active_groups()) {
      if (!std::ranges::all_of(group.terms, has_part)) continue;
      for (const std::size_t term : group.terms) {
        if (twins.emplace(term, structure.terms.size()).second) add_twin(structure, plain.structure(), term);
      }
    }
    model = plain.extended_to(std::move(structure));
  }

 private:
  static void add_twin(model_structure& structure, const model_structure& plain, std::size_t term) {
    for (model_component component : plain.components) {
      if (component.term != term) continue;
      component.term = structure.terms.size();
      for (auto& product : component.event_factors) {
        model_factor spin = plain.factors[product.front()];
        spin.kernel = component.longitudinal_spin;
        product.front() = find_or_add(structure.factors, spin);
      }
      structure.components.push_back(component);
    }
    structure.terms.push_back(plain.terms[term]);
  }
};

}  // namespace amp::detail
