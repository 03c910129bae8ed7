// Gives every term, coupling and parameter of a declaration its full name, and every vertex all its conventions.
#pragma once

#include <string>

#include <amp/language/declaration.hpp>
#include <amp/model/width_choice.hpp>
#include <amp/physics/expression.hpp>

namespace amp::detail {

/// The resonances below a state, depth first, and the waves that were a choice: "_a1_1260_plus_rho0_770_S".
inline std::string decay_label(const decay_node& state) {
  std::string resonances;
  std::string waves;
  state.for_each([&](const decay_node& node) {
    if (&node != &state && !node.is_final()) resonances += "_" + node.name;
    waves += node.wave_label;
  });
  return resonances + waves;
}

/// A term of several paths is called after the resonances that they start with.
inline std::string default_name(const declared_term& term) {
  const decay_node& root = term.paths.front().root;
  if (term.paths.size() == 1) return decay_label(root).substr(1);
  std::string name;
  for (const auto& daughter : root.daughters) name += daughter.is_final() ? "" : "_" + daughter.name;
  return (name + root.wave_label).substr(1);
}

inline void name_couplings(coupling_product& weight, const std::string& owner) {
  for (auto& c : weight.couplings) {
    if (c.name().empty() || c.name().starts_with('_')) c = c.named(owner + c.name());
  }
}

inline void name_parameters(declared_factor& factor, const decay_node& node, const std::string& owner) {
  for (auto& p : factor.parameters) {
    if (p.name.empty()) throw input_error("a parameter of " + owner + " has no name; write param(\"name\", value)");
    if (p.value == from_catalogue && node.particle.mass == 0) {
      throw input_error(owner + " is not in the catalogue, so its lineshape needs a value for '" + p.name + "'");
    }
    if (p.value == from_catalogue) p.value = p.name.ends_with("mass") ? node.particle.mass : node.particle.width;
    add_prefix(p, owner + ".");
  }
}

/// `term` owns what stands on the parent's vertex; a resonance owns what stands on its own.
inline void resolve_tree(decay_node& node, const conventions& defaults, const std::string& term, bool parent = true) {
  if (node.is_final()) return;
  const std::string& owner = parent ? term : node.name;
  if (node.shape) name_parameters(*node.shape, node, owner);
  for (auto& factor : node.factors) name_parameters(factor, node, owner);
  name_couplings(node.weight, owner);
  if (node.table.empty() && node.conventions.couplings.index() != 0)
    throw input_error(node.name + " names couplings of the helicity formalism; end the channel with .by_helicities()");

  choose_width(node, defaults);
  auto& chosen = node.conventions;
  chosen.form = chosen.form.value_or(parent ? defaults.parent_barrier : defaults.resonance_barrier);
  chosen.outside = chosen.outside.value_or(parent ? defaults.parent_pole : resonance_pole_of(defaults));
  chosen.daughters = chosen.daughters.value_or(daughters_on_pole_of(defaults));
  if (chosen.spin && !parent) throw input_error("the spin formalism belongs on the parent, not on " + node.name);
  chosen.spin = chosen.spin.value_or(defaults.spin);
  if (chosen.frame && !parent) throw input_error("the barrier's frame belongs on the parent, not on " + node.name);
  const bool has_bachelor = node.daughters[0].is_final() != node.daughters[1].is_final();
  chosen.frame = parent && has_bachelor ? chosen.frame.value_or(defaults.parent_frame) : barrier_frame::parent;
  if (chosen.size) {
    chosen.size = in_place_of(positive(owner + ".radius"), *chosen.size);
    add_prefix(*chosen.size, owner + ".");
  } else {
    chosen.size = parent ? positive("parent.radius", defaults.parent_radius)
                         : positive("resonance.radius", defaults.resonance_radius);
  }
  for (auto& daughter : node.daughters) resolve_tree(daughter, defaults, term, false);
}

}  // namespace amp::detail
