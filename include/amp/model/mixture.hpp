// The mixture of phase-space maps for a model, with a peak for each of its resonances.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include <amp/model/amplitude_model.hpp>
#include <amp/model/hidden_peaks.hpp>
#include <amp/model/map_mixture.hpp>
#include <amp/model/sampled_states.hpp>
#include <amp/physics/user_formula.hpp>

namespace amp::detail {

class phase_space_mixture : public map_mixture {
 public:
  /// One map, without peaks.
  explicit phase_space_mixture(const reaction& process) {
    std::vector<phase_space_split> splits;
    add_flat_splits(splits, process, process.all());
    add_map({process, splits});
  }

  /// That map, and one for each tree and choice of peaks among the terms that are on.
  explicit phase_space_mixture(const amplitude_model& model) : phase_space_mixture(model.process()) {
    const auto peaks = [&](const decay_node& node, particle_set particles) { return peaks_of(node, model, particles); };
    std::set<std::vector<phase_space_split>> distinct;
    for (const auto& component : model.structure().components) {
      if (!model.is_on(model.structure().terms[component.term].name)) continue;
      for (const auto& indices : component.orderings) {
        std::size_t next_leaf = 0;
        for (const auto& state : sampled_states(component.tree, peaks, indices, next_leaf)) {
          if (state.peaked) distinct.insert(state.splits);
        }
      }
    }
    for (const auto& splits : distinct) add_map({model.process(), splits});
  }

  /// Of another model with the same final state.
  [[nodiscard]] phase_space_mixture with_maps_of(const phase_space_mixture& other) const {
    phase_space_mixture all = *this;
    for (const phase_space_map& map : other.maps()) {
      const auto is_same = [&](const phase_space_map& known) { return known.vertices() == map.vertices(); };
      if (std::ranges::none_of(maps(), is_same)) all.add_map(map);
    }
    return all;
  }

 private:
  /// The last particle leaves first, or else the long-lived state that it comes from.
  static void add_flat_splits(std::vector<phase_space_split>& splits, const reaction& process, particle_set particles) {
    if (std::has_single_bit(particles)) return;
    particle_set last = std::bit_floor(particles);
    for (const long_lived_state& state : process.long_lived) {
      if ((state.particles & last) == last && (state.particles & ~particles) == 0 && state.particles != particles)
        last = state.particles;
    }
    splits.push_back({.first = particles & ~last, .second = last});
    add_flat_splits(splits, process, particles & ~last);
    add_flat_splits(splits, process, last);
  }

  /// Adds the narrow peaks of a lineshape that the known ones do not account for.
  static void add_hidden(std::vector<mass_peak>& known, const declared_factor& shape, const amplitude_model& model,
                         particle_set particles) {
    const std::vector<model_factor>& factors = model.structure().factors;
    const auto found = std::ranges::find_if(factors, [&](const model_factor& each) {
      return each.kernel == shape.kernel && each.masses == std::vector<mass_input>{{particles}} &&
             (shape.parameters.empty() ||
              each.arguments.back().parameter == model.index_of(shape.parameters.back().name));
    });
    if (found == factors.end()) return;
    const reaction& process = model.process();
    for (const mass_peak& peak :
         hidden_peaks::of(*found, model.values(), process.threshold(particles), process.limit(particles))) {
      const auto covers = [&](const mass_peak& other) {
        return std::abs(other.mass - peak.mass) < other.width && other.width < 10 * peak.width;
      };
      if (std::ranges::none_of(known, covers)) known.push_back(peak);
    }
  }

  /// A peak that is about as wide as its range, or far outside it, becomes a uniform draw.
  static std::set<mass_peak> peaks_of(const decay_node& node, const amplitude_model& model, particle_set particles) {
    const double low = model.process().threshold(particles);
    const double high = model.process().limit(particles);
    std::set<mass_peak> peaks;
    std::vector<mass_peak> all = peaks_in_lineshape(node, [&](const parameter& p) { return model[p.name].value; });
    if (node.shape && node.shape->description.find(users_lineshape) != std::string::npos)
      add_hidden(all, *node.shape, model, particles);
    for (const auto& peak : all) {
      const double outside = std::max({low - peak.mass, peak.mass - high, 0.0});
      const bool sharp = peak.width > 0 && peak.mass > 0 && peak.width + 2 * outside < 0.3 * (high - low);
      peaks.insert(sharp ? peak : mass_peak{});
    }
    return peaks;
  }
};

}  // namespace amp::detail
