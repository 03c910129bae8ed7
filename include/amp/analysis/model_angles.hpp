// The vertices of a helicity model whose angles a report shows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include <amp/events/helicity_angles.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

struct shown_vertex {
  std::vector<helicity_angles> combinations;  ///< Of identical particles.
  double spin = 0;                            ///< The highest of the states that decay there.
};

/// Each split of a state into two, in the frames of the first term that has it. None without helicities.
inline std::vector<shown_vertex> shown_vertices(const amplitude_model& model) {
  std::vector<shown_vertex> all;
  if (!model.structure().by_helicities()) return all;
  const auto add = [&](const std::vector<std::array<particle_set, 2>>& chain, double spin) {
    const auto has_the_split = [&](const shown_vertex& known) {
      return std::ranges::any_of(known.combinations, [&](const helicity_angles& each) {
        return std::ranges::is_permutation(each.daughters(), chain.back());
      });
    };
    if (const auto known = std::ranges::find_if(all, has_the_split); known != all.end()) {
      known->spin = std::max(known->spin, spin);
      return;
    }
    all.push_back({{}, spin});
    for (const exchange& indices : exchanges_of(model.process())) {
      const auto moved = mapped(chain, [&](const auto& pair) {
        return std::array{after_exchange(pair[0], indices), after_exchange(pair[1], indices)};
      });
      find_or_add(all.back().combinations, {model.process(), moved});
    }
  };
  for (const model_component* component : components_of(model.structure(), model.active_terms())) {
    std::vector<std::array<particle_set, 2>> chain;
    for_each_vertex(component->tree, component->orderings.front(),
                    [&](const decay_node& node, particle_set a, particle_set b) {
                      while (!chain.empty() && std::ranges::count(chain.back(), a | b) == 0) chain.pop_back();
                      chain.push_back({a, b});
                      add(chain, node.particle.spin);
                    });
  }
  std::erase_if(all, [&](const shown_vertex& each) {
    return each.spin == 0 && each.combinations[0].mother() == model.process().all();
  });
  return all;
}

}  // namespace amp::detail
