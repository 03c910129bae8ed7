// A decay tree as the splits of a phase-space map, with a peak for each resonance.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/structure.hpp>
#include <amp/physics/phase_space_vertex.hpp>

namespace amp::detail {

/// One for each parameter "X.mass" of the lineshape, with "X.width" or the catalogue's width; else the catalogue's
/// peak.
std::vector<mass_peak> peaks_in_lineshape(const decay_node& node, const std::invocable<parameter> auto& value_of) {
  if (!node.shape) return {mass_peak{}};
  const auto& all = node.shape->parameters;
  std::vector<mass_peak> peaks;
  for (const parameter& p : all) {
    if (!p.name.ends_with(".mass")) continue;
    const auto width = std::ranges::find(all, p.name.substr(0, p.name.rfind('.')) + ".width", &parameter::name);
    peaks.push_back({value_of(p), width != all.end() ? value_of(*width) : node.particle.width});
  }
  if (peaks.empty()) peaks.push_back({node.particle.mass, node.particle.width});
  return peaks;
}

/// A state with one choice of peaks for it and all below it.
struct sampled_state {
  particle_set particles = 0;
  mass_peak peak = {};
  bool peaked = false;
  std::vector<phase_space_split> splits = {};
};

/// Every choice. peaks_of(node, particles) gives a state's own.
std::vector<sampled_state> sampled_states(const decay_node& node, const auto& peaks_of, const ordering& indices,
                                          std::size_t& next_leaf) {
  if (node.is_final()) return {{.particles = only_particle(indices[next_leaf++])}};
  const auto firsts = sampled_states(node.daughters[0], peaks_of, indices, next_leaf);
  const auto seconds = sampled_states(node.daughters[1], peaks_of, indices, next_leaf);
  const particle_set particles = firsts[0].particles | seconds[0].particles;
  std::vector<sampled_state> states;
  for (const mass_peak& peak : peaks_of(node, particles)) {
    for (const auto& first : firsts) {
      for (const auto& second : seconds) {
        // The daughter with a peak goes first, where its mass has its whole range; then equal trees look equal.
        const bool swap = std::pair(first.peaked, first.particles) < std::pair(second.peaked, second.particles);
        const auto& a = swap ? second : first;
        const auto& b = swap ? first : second;
        sampled_state state{particles, peak, peak.width > 0 || a.peaked, {{a.particles, b.particles, a.peak, b.peak}}};
        state.splits.insert(state.splits.end(), a.splits.begin(), a.splits.end());
        state.splits.insert(state.splits.end(), b.splits.begin(), b.splits.end());
        states.push_back(state);
      }
    }
  }
  return states;
}

}  // namespace amp::detail
