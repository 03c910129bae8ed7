// Which running width a state with a composite daughter gets: the one that its decays imply, unless the model names a
// convention of the two-body formula, or is of the helicity formalism.
#pragma once

#include <algorithm>
#include <string>

#include <amp/language/declaration.hpp>

namespace amp::detail {

/// Before the vertex's conventions are filled in.
inline void choose_width(decay_node& node, const conventions& defaults) {
  const bool names_two_body = !node.table.empty() || node.conventions.outside || node.conventions.daughters ||
                              defaults.resonance_pole || defaults.daughters_on_pole;
  if (!node.shape || !node.shape->cascade || names_two_body) return;
  declared_factor& shape = *node.shape;
  if (!shape.tabulated) {
    throw input_error("the lineshape of " + node.name + ", " + shape.description +
                      ", is defined for a decay to two final particles; use breit_wigner, which takes the width that "
                      "the decays imply, or keep the two-body formula with [pole_daughters::nominal]");
  }
  if (!shape.tabulated->reads_decay_rate(*shape.tabulated->kernel, shape.parameters, node.wave)) return;
  shape.kernel = shape.tabulated->kernel;
  shape.cascade = shape.tabulated->cascade;
  node.has_implied_width = true;
}

/// States whose mass and width have one owner, as after `breit_wigner.named("a1")`, are one resonance.
inline std::string resonance_name(const decay_node& node) {
  const auto owner_of = [&](const std::string& suffix) {
    const auto& all = node.shape.value().parameters;
    const auto found = std::ranges::find_if(all, [&](const parameter& p) { return p.name.ends_with(suffix); });
    return found != all.end() ? found->name.substr(0, found->name.size() - suffix.size()) : node.name;
  };
  return owner_of(".mass") == owner_of(".width") ? owner_of(".mass") : node.name;
}

}  // namespace amp::detail
