#pragma once

#include <algorithm>
#include <string>

#include <amp/core/error.hpp>
#include <amp/model/conjugation.hpp>
#include <amp/model/lowering.hpp>

namespace amp::detail {

inline void conjugate(particle_properties& p) {
  if (p.antiparticle.empty() && (p.charge != 0 || p.baryon != 0 || (p.strangeness != 0 && !p.mixed_strangeness)))
    throw input_error(std::string(p.name) + " needs the field .antiparticle to be conjugated");
  p = antiparticle_of(p);
}

/// Resonances keep their names, and so their parameters.
inline void conjugate(decay_node& node, bool parent) {
  conjugate(node.particle);
  if (parent || node.is_final()) node.name = node.particle.name;
  for (auto& daughter : node.daughters) conjugate(daughter, false);
}

AMP_INLINE model_declaration conjugated(model_declaration model) {
  reaction& process = model.channel.process;
  auto final_state = process.final_state;
  for (auto& particle : final_state) conjugate(particle);
  const auto name = &particle_properties::name;
  if (!std::ranges::is_permutation(final_state, process.final_state, {}, name, name)) process.final_state = final_state;
  conjugate(process.parent);
  process.long_lived.clear();
  model.channel.conjugated = !model.channel.conjugated;
  for (auto& term : model.terms) {
    for (auto& path : term.paths) conjugate(path.root, true);
  }
  return model;
}

AMP_INLINE model_structure conjugated(const model_structure& model) {
  model_structure other = lowering::of(conjugated(model.declaration), mapped(model.tags, &resolved_tag::declared));
  use_widths(other, model.widths);
  return other;
}

}  // namespace amp::detail
