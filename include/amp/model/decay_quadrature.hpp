// The points at which a state's decays are integrated: masses of the state, and events in its rest frame at each.
//
// The events come from a mixture of maps with a peak for each daughter resonance. Neighbouring masses have the same
// points of the unit cube, so what error there is changes smoothly with the mass. The points do not follow small
// changes of a parameter, so the derivatives of the sum are exact.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include <amp/model/decay_points.hpp>
#include <amp/model/map_mixture.hpp>
#include <amp/model/sampled_states.hpp>

namespace amp::detail {

/// For the structure of lowering::of_decays.
class decay_quadrature {
 public:
  decay_quadrature(const model_structure& decays, std::span<const double> values)
      : decays_(&decays), values_(values), symmetries_(decays.components.front().orderings) {
    const auto peaks = [&](const decay_node& node, particle_set particles) {
      return particles == decays.process().all() ? std::set{mass_peak{}} : peaks_of(node);
    };
    for (const model_component& component : decays.components) {
      std::size_t next_leaf = 0;
      for (const sampled_state& state : sampled_states(component.tree, peaks, component.orderings.front(), next_leaf))
        add_with_images(state.splits);
      openings_.merge(openings_of(component.tree));
    }
    choose_points();
  }

  [[nodiscard]] double threshold() const { return decays_->process().threshold(decays_->process().all()); }

  /// The masses at which a decay to resonances opens, each with the sum of their widths. The rate turns there.
  [[nodiscard]] const std::set<mass_peak>& openings() const { return openings_; }

  /// For rate_knots: a spline is then as accurate as these points are.
  [[nodiscard]] double stride() const { return decays_->process().size() == 3 ? 0.3 : 0.4; }

  /// Calls visit(block) with events whose weights sum a symmetric function to its integral over phase space.
  void for_each_block(double mass, const std::invocable<const event_block&> auto& visit) const {
    if (mass <= threshold() + 1e-6) return;
    reaction process = decays_->process();
    process.parent.mass = mass;
    map_mixture mixture;
    for (const auto& splits : splits_) mixture.add_map({process, splits});
    const decay_points& points = mass < threshold() + 1.3 ? points_.front() : points_.back();
    std::vector<column> densities;
    event_block block;
    // The images of a map would give what it does. Leaving them out divides by the orderings, as phase space does.
    for (std::size_t m = 0; m < splits_.size(); m += symmetries_.size()) {
      for (std::size_t b = 0; b < points.weights.size(); ++b) {
        mixture.maps()[m].fill(points.coordinates[b], block);
        mixture.weigh(block, densities);
        for (std::size_t i = 0; i < packs_per_block; ++i)
          block.weight.store(i, mixture.shares[m] * points.weights[b].load(i) * block.weight.load(i));
        visit(block);
      }
    }
  }

 private:
  /// In a large Dalitz plot the bands of other pairs are narrow in the angle. A lineshape with more to it than a mass
  /// and a width may have cusps.
  void choose_points() {
    if (const std::size_t particles = decays_->process().size(); particles > 3) {
      points_.push_back(decay_points::for_more_bodies(splits_.size() > symmetries_.size() ? 4096 : 8192, particles));
      return;
    }
    int masses = 32;
    for (const model_component& component : decays_->components) {
      for (const decay_node& daughter : component.tree.daughters) {
        if (daughter.shape && daughter.shape->parameters.size() != 2) masses = 192;
      }
    }
    for (const int angles : {24, 64}) points_.push_back(decay_points::for_three_bodies(masses, angles));
  }

  /// The declared peaks. One that has moved by half its width, or whose width has doubled or halved, follows in steps.
  [[nodiscard]] std::set<mass_peak> peaks_of(const decay_node& node) const {
    const auto& all = decays_->parameters;
    const auto declared = peaks_in_lineshape(node, [](const parameter& p) { return p.value; });
    const auto current = peaks_in_lineshape(node, [&](const parameter& p) {
      return values_[std::ranges::find(all, p.name, &parameter::name) - all.begin()];
    });
    std::set<mass_peak> peaks;
    for (std::size_t k = 0; k < declared.size(); ++k) {
      const double steps = std::round(std::log2(std::max(current[k].width, 1e-7) / declared[k].width) / 2);
      const double width = declared[k].width * std::exp2(2 * steps);
      const double mass = declared[k].mass + width * std::round((current[k].mass - declared[k].mass) / width);
      peaks.insert(width > 0 && mass > 0 && std::isfinite(mass * width) ? mass_peak{mass, width} : mass_peak{});
    }
    return peaks;
  }

  /// Each sum of a mass that the first daughter likes, a pole or an opening of its own, and one of the second's.
  [[nodiscard]] std::set<mass_peak> openings_of(const decay_node& node) const {
    if (node.is_final()) return {{final_particle_in(decays_->process(), node).mass, 0}};
    std::array<std::set<mass_peak>, 2> masses;
    for (std::size_t d = 0; d < 2; ++d) {
      masses[d] = openings_of(node.daughters[d]);
      masses[d].merge(peaks_of(node.daughters[d]));
      masses[d].erase(mass_peak{});
    }
    std::set<mass_peak> sums;
    for (const mass_peak& a : masses[0]) {
      for (const mass_peak& b : masses[1]) sums.insert({a.mass + b.mass, a.width + b.width});
    }
    return sums;
  }

  /// A map, and what each exchange of identical particles makes of it.
  void add_with_images(const std::vector<phase_space_split>& splits) {
    if (std::ranges::count(splits_, splits) != 0) return;
    for (const ordering& indices : symmetries_) {
      const auto image = [&](particle_set particles) {
        particle_set moved = 0;
        for (std::size_t k = 0; k < indices.size(); ++k)
          moved |= (particles & only_particle(k)) != 0 ? only_particle(indices[k]) : 0;
        return moved;
      };
      for (phase_space_split& split : splits_.emplace_back(splits))
        split = {image(split.first), image(split.second), split.first_peak, split.second_peak};
    }
  }

  const model_structure* decays_;
  std::span<const double> values_;
  std::vector<ordering> symmetries_;
  std::vector<std::vector<phase_space_split>> splits_;
  std::set<mass_peak> openings_;
  std::vector<decay_points> points_;  // the first for light states, the last for heavy ones
};

/// The masses of a table of the rate, up to `top`. Each step is the share `stride` of the distance to the nearest
/// opening, and shorter near the threshold.
inline std::vector<double> rate_knots(double threshold, const std::set<mass_peak>& openings, double top,
                                      double stride) {
  std::vector<double> masses{threshold + 1e-3};
  while (masses.size() < 2 || masses.back() < top) {
    const double mass = masses.back();
    double distance = std::min(2 * (mass - threshold), mass / 5);
    for (const mass_peak& opening : openings) {
      // A peak follows its parameters in steps, so the true opening may be half a width away.
      const double beyond = std::max(std::abs(mass - opening.mass) - opening.width / 2, 0.0);
      if (opening.width > 0) distance = std::min(distance, std::hypot(beyond, opening.width / 2));
    }
    masses.push_back(mass + stride * distance);
  }
  return masses;
}

}  // namespace amp::detail
