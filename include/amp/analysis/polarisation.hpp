// Parts of a term by the helicities of the parent's daughters. The longitudinal one has both at 0. The forward one, in
// a weak decay of spin ½, has the spin along the flight of the daughter that is a fermion. The tables of a conjugate
// model are those of its mirror image.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>

#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// A model with more terms: twins, with the same parameters, that have only such a part.
struct polarised_model {
  amplitude_model model;
  std::map<std::size_t, std::size_t> longitudinal;  ///< The twin of each term whose group has that part.
  std::map<std::size_t, std::size_t> forward;       ///< Likewise, of each term that has it.

  polarised_model(const amplitude_model& plain, bool with_forward) : model(plain) {
    model_structure structure = plain.structure();
    structure.spin_state.clear();  // over all orientations no share depends on it, and so the angles drop out
    const auto all_have = [&](const std::vector<std::size_t>& terms, bool (*part)(const model_component&)) {
      return std::ranges::all_of(components_of(plain.structure(), terms),
                                 [&](const model_component* each) { return part(*each); });
    };
    for (const auto& group : plain.active_groups()) {
      if (!all_have(group.terms, has_longitudinal_part)) continue;
      for (const std::size_t term : group.terms) {
        if (longitudinal.emplace(term, structure.terms.size()).second)
          add_twin(structure, plain.structure(), term,
                   [](const decay_node& /*root*/, double a, double b) { return a == 0 && b == 0; });
      }
    }
    for (const std::size_t term : plain.active_terms()) {
      if (!with_forward || !all_have({term}, has_forward_part)) continue;
      forward.emplace(term, structure.terms.size());
      add_twin(structure, plain.structure(), term, [&](const decay_node& root, double a, double b) {
        return ((a > b) == is_whole(root.daughters[1].particle.spin)) != structure.declaration.channel.conjugated;
      });
    }
    model = plain.extended_to(std::move(structure));
  }

 private:
  static bool has_longitudinal_part(const model_component& component) {
    const auto has_helicity_0 = [](const decay_node& node) {
      return node.particle.spin > 0 && is_whole(node.particle.spin) && !(node.is_final() && node.particle.mass == 0);
    };
    return component.longitudinal_spin ||
           (!component.tree.table.empty() && std::ranges::all_of(component.tree.daughters, has_helicity_0));
  }

  /// With several orderings no one particle is the fermion's partner.
  static bool has_forward_part(const model_component& component) {
    return component.tree.particle.spin == 0.5 && component.tree.particle.weak && component.orderings.size() == 1;
  }

  static void add_twin(model_structure& structure, const model_structure& plain, std::size_t term,
                       const std::predicate<decay_node, double, double> auto& is_kept) {
    for (const model_component* own : components_of(plain, {term})) {
      model_component component = *own;
      component.term = structure.terms.size();
      std::erase_if(component.tree.table,
                    [&](const auto& entry) { return !is_kept(own->tree, entry.first.first, entry.first.second); });
      for (auto& product : component.event_factors) {
        if (plain.by_helicities()) break;
        model_factor spin = plain.factors[product.front()];
        spin.kernel = component.longitudinal_spin;
        product.front() = find_or_add(structure.factors, spin);
      }
      const bool is_first = structure.components.back().term != component.term;
      if (is_first || !plain.by_helicities() || !component.tree.table.empty())
        structure.components.push_back(component);
    }
    structure.terms.push_back(plain.terms[term]);
  }
};

}  // namespace amp::detail
