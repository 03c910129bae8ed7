// A parent's spin state that floats. With ρ = L L† the intensity is Σ_r |Σ_m L_mr A(m)|², so each column r of L is a
// coherent sum, and each L_mr one more factor of a coefficient. The functions of the events stay fixed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/language/block_code.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/model/jets.hpp>
#include <amp/physics/spin_density.hpp>

namespace amp::detail {

/// Its parameters are the spin, the place of an entry of L, and the values of the density_elements.
struct density_root_formula : basic_formula {
  template <class Parameter>
  static auto bind(const auto& /*vertex*/, std::span<const Parameter> values) {
    const auto root = spin_density<Parameter>(value_of(values[0]), values.subspan(2)).cholesky(1e-9);
    return [entry = root.entries[static_cast<std::size_t>(value_of(values[1]))]](
               const auto& /*x*/, any_cache auto /*cache*/) { return entry; };
  }
};

inline bool has_floating_density(const model_structure& structure, const floating_set& floating) {
  return std::ranges::any_of(structure.spin_state, [&](std::size_t p) { return floating.index_of(p) >= 0; });
}

/// With a component for each entry of L that is not 0 whatever the floating parameters are.
inline amplitude_model with_density_in_coefficients(const amplitude_model& model, const floating_set& floating) {
  if (!has_floating_density(model.structure(), floating)) return model;
  model_structure structure = model.structure();
  const double spin = structure.process().parent.spin;
  const std::size_t size = multiplicity(spin);
  std::vector<double> generic;
  for (const std::size_t p : structure.spin_state)
    generic.push_back(floating.index_of(p) >= 0 ? 0.02 / static_cast<double>(size * size + generic.size())
                                                : model.parameters()[p].value);
  // At small values that have nothing special, no other entry vanishes.
  const auto root = spin_density<double>(spin, generic).cholesky();
  const bool is_generic = std::ranges::min(root.pivots) > -1e-12;
  for (const model_component& plain : std::exchange(structure.components, {})) {
    for (std::size_t place = 0; place < size * size; ++place) {
      if (place / size < place % size || (is_generic && norm(root.entries[place]) == 0)) continue;
      model_factor entry{make_block_kernel<pair_frame>(density_root_formula{}),
                         {},
                         {{}, {.constant = spin}, {.constant = static_cast<double>(place)}},
                         {{.constant = 1}}};
      for (const std::size_t p : structure.spin_state) entry.arguments.push_back({.parameter = p});
      model_component& component = structure.components.emplace_back(plain);
      component.projection = place / size;
      component.helicity = plain.helicity * size + place % size;
      component.constant_factors.push_back(find_or_add(structure.factors, entry));
    }
  }
  return model.extended_to(std::move(structure));
}

}  // namespace amp::detail
