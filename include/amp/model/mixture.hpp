// Multi-channel importance sampling: a mixture of phase-space maps with a peak for each of a model's resonances.
// An event from any of them has the weight 1 / Σ_c share_c density_c.
#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include <amp/kinematics/phase_space_map.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

class phase_space_mixture {
 public:
  /// One map, without peaks.
  explicit phase_space_mixture(const reaction& process) {
    std::vector<phase_space_split> splits;
    for (std::size_t last = process.size() - 1; last > 0; --last) {
      splits.push_back({.first = only_particle(last) - 1, .second = only_particle(last)});
    }
    add_map({process, splits});
  }

  /// That map, and one for each tree and choice of peaks among the terms that are on.
  explicit phase_space_mixture(const amplitude_model& model) : phase_space_mixture(model, model.process()) {}

  /// For the model's own reaction, or for the decay of the first daughter of each tree if `process` is shorter.
  phase_space_mixture(const amplitude_model& model, const reaction& process) : phase_space_mixture(process) {
    std::set<std::vector<phase_space_split>> distinct;
    for (const auto& component : model.structure().components) {
      if (!model.is_on(model.structure().terms[component.term].name)) continue;
      const decay_node& tree = process.size() == model.process().size() ? component.tree : component.tree.daughters[0];
      for (const auto& places : component.orderings) {
        std::size_t next_leaf = 0;
        for (const auto& state : states_of(tree, model, process, places, next_leaf)) {
          if (state.peaked) distinct.insert(state.splits);
        }
      }
    }
    for (const auto& splits : distinct) add_map({process, splits});
  }

  std::vector<double> shares;  ///< They sum to 1.

  [[nodiscard]] const std::vector<phase_space_map>& maps() const { return maps_; }

  /// Of another model with the same final state.
  [[nodiscard]] phase_space_mixture with_maps_of(const phase_space_mixture& other) const {
    phase_space_mixture all = *this;
    for (const phase_space_map& map : other.maps_) {
      const auto is_same = [&](const phase_space_map& known) { return known.vertices() == map.vertices(); };
      if (std::ranges::none_of(maps_, is_same)) all.add_map(map);
    }
    return all;
  }

  /// Sets the events' weights, by which they represent flat phase space. `densities` is left with that of each map
  /// first.
  void weigh(event_block& block, std::vector<column>& densities) const {
    densities.resize(maps_.size() + vertices_.size());
    column* factors = &densities[maps_.size()];
    for (std::size_t v = 0; v < vertices_.size(); ++v) vertices_[v].density(block, factors[v]);
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      pack sum = 0.0;
      for (std::size_t c = 0; c < maps_.size(); ++c) {
        pack product = 1.0;
        for (const std::size_t v : vertices_of_map_[c]) product *= factors[v].load(i);
        densities[c].store(i, product);
        sum += shares[c] * product;
      }
      block.weight.store(i, select(sum > 0.0, 1.0 / sum, 0.0));  // NaN only on the very edge, where the weight is 0
    }
  }

 private:
  void add_map(const phase_space_map& map) {
    maps_.push_back(map);
    vertices_of_map_.emplace_back();
    for (const auto& vertex : map.vertices()) vertices_of_map_.back().push_back(place_in(vertices_, vertex));
    shares.assign(maps_.size(), 1.0 / static_cast<double>(maps_.size()));
  }

  /// A state with one choice of peaks for it and all below it.
  struct sampled_state {
    particle_set particles = 0;
    mass_peak peak = {};
    bool peaked = false;
    std::vector<phase_space_split> splits = {};
  };

  static std::vector<sampled_state> states_of(const decay_node& node, const amplitude_model& model,
                                              const reaction& process, const ordering& places, std::size_t& next_leaf) {
    if (node.is_final()) return {{.particles = only_particle(places[next_leaf++])}};
    const auto firsts = states_of(node.daughters[0], model, process, places, next_leaf);
    const auto seconds = states_of(node.daughters[1], model, process, places, next_leaf);
    const particle_set particles = firsts[0].particles | seconds[0].particles;
    std::vector<sampled_state> states;
    for (const mass_peak& peak : peaks_of(node, model, process, particles)) {
      for (const auto& first : firsts) {
        for (const auto& second : seconds) {
          // The daughter with a peak goes first, where its mass has its whole range; then equal trees look equal.
          const bool swap = std::pair(first.peaked, first.particles) < std::pair(second.peaked, second.particles);
          const auto& a = swap ? second : first;
          const auto& b = swap ? first : second;
          sampled_state state{
              particles, peak, peak.width > 0 || a.peaked, {{a.particles, b.particles, a.peak, b.peak}}};
          state.splits.insert(state.splits.end(), a.splits.begin(), a.splits.end());
          state.splits.insert(state.splits.end(), b.splits.begin(), b.splits.end());
          states.push_back(state);
        }
      }
    }
    return states;
  }

  /// One for each parameter "X.mass" of the lineshape, with "X.width" or the catalogue's width; else the catalogue's
  /// peak. A peak that is about as wide as its range, or far outside it, becomes a uniform draw.
  static std::set<mass_peak> peaks_of(const decay_node& node, const amplitude_model& model, const reaction& process,
                                      particle_set particles) {
    if (!node.shape || particles == process.all()) return {mass_peak{}};
    std::vector<mass_peak> declared;
    for (const auto& p : node.shape->parameters) {
      if (!p.name.ends_with(".mass")) continue;
      const std::string width = p.name.substr(0, p.name.rfind('.')) + ".width";
      const bool has_width = std::ranges::count(node.shape->parameters, width, &parameter::name) != 0;
      declared.push_back({model[p.name].value, has_width ? model[width].value : node.particle.width});
    }
    if (declared.empty()) declared.push_back({node.particle.mass, node.particle.width});

    const double low = process.threshold(particles);
    const double high = process.limit(particles);
    std::set<mass_peak> peaks;
    for (const auto& peak : declared) {
      const double outside = std::max({low - peak.mass, peak.mass - high, 0.0});
      const bool sharp = peak.width > 0 && peak.mass > 0 && peak.width + 2 * outside < 0.3 * (high - low);
      peaks.insert(sharp ? peak : mass_peak{});
    }
    return peaks;
  }

  std::vector<phase_space_map> maps_;
  std::vector<phase_space_vertex> vertices_;  // maps share many
  std::vector<std::vector<std::size_t>> vertices_of_map_;
};

}  // namespace amp::detail
