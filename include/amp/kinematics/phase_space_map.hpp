// Maps the unit cube of 3n − 4 dimensions onto n-body phase space, through a tree of two-body decays.
//
// Phase space factorises as dΦ ∝ Π_vertices (q/m) dΩ · Π_inner states ds. Each s is drawn within what its parent
// leaves, uniformly or from a Breit-Wigner peak, so the density with respect to dΦ is Π p(s) / Π (q/m). The constant
// that is left out is the same for every tree.
#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <amp/kinematics/event_block.hpp>
#include <amp/kinematics/two_body.hpp>

namespace amp::detail {

/// Where a state's squared mass is drawn. A width of 0 stands for a uniform draw.
struct mass_peak {
  double mass = 0;
  double width = 0;

  auto operator<=>(const mass_peak&) const = default;

  [[nodiscard]] pack draw(pack uniform, pack low, pack high) const {
    if (width == 0) return low + uniform * (high - low);
    return mass * mass + mass * width * tan(atan(reduced(low)) + uniform * span(low, high));
  }

  [[nodiscard]] pack density(pack s, pack low, pack high) const {
    if (width == 0) return 1.0 / (high - low);
    return 1.0 / (mass * width * span(low, high) * (1.0 + square(reduced(s))));
  }

 private:
  [[nodiscard]] pack reduced(pack s) const { return (s - mass * mass) * (1 / (mass * width)); }

  /// atan b − atan a, by one arctangent.
  [[nodiscard]] pack span(pack low, pack high) const {
    const pack a = reduced(low);
    const pack b = reduced(high);
    return 0.5 * std::numbers::pi - atan((1.0 + a * b) / (b - a));
  }
};

/// One vertex of the tree: `first | second` decays into these two, whose masses have these peaks.
struct phase_space_split {
  particle_set first = 0;
  particle_set second = 0;
  mass_peak first_peak = {};
  mass_peak second_peak = {};

  auto operator<=>(const phase_space_split&) const = default;
};

class phase_space_map {
 public:
  /// The splits are in depth-first order, from the parent's.
  phase_space_map(reaction process, const std::vector<phase_space_split>& splits) : process_(std::move(process)) {
    for (const auto& split : splits) {
      vertices_.push_back({.split = split,
                           .first_threshold = process_.threshold(split.first),
                           .second_threshold = process_.threshold(split.second)});
    }
  }

  [[nodiscard]] std::size_t dimensions() const { return 3 * process_.size() - 4; }

  /// Fills the momenta, in the parent's rest frame. The coordinates that matter most to an amplitude come first, as
  /// quasi-random points want: the masses, then the angles, and last the parent's, which only orient the event.
  void fill(std::span<const column> uniforms, event_block& block) const {
    block.momenta.resize(process_.size());
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      cursor at{.uniforms = uniforms, .block = &block, .i = i, .vertex = 0, .mass_coordinate = 0};
      split_state(process_.all(), process_.parent.mass, at);
    }
  }

  /// Adds `share` times this map's density at the events to `sum`.
  void add_density(const event_block& block, double share, column& sum) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      std::size_t next = 0;
      sum.store(i, sum.load(i) + share * density_below(process_.parent.mass, block, i, next));
    }
  }

 private:
  struct vertex {
    phase_space_split split;
    double first_threshold;
    double second_threshold;
  };

  struct cursor {
    std::span<const column> uniforms;
    event_block* block;
    std::size_t i;
    std::size_t vertex;
    std::size_t mass_coordinate;

    [[nodiscard]] pack uniform(std::size_t coordinate) const { return uniforms[coordinate].load(i); }
  };

  static pack momentum(pack mass, pack first, pack second) {
    return sqrt(at_least(breakup_momentum2(square(mass), square(first), square(second)), 1e-30));
  }

  /// Leaves the momenta of these particles in their common rest frame.
  void split_state(particle_set particles, pack mass, cursor& at) const {
    if (std::has_single_bit(particles)) {
      return store(at.block->momenta[std::countr_zero(particles)], at.i, {mass, 0.0, 0.0, 0.0});
    }
    const std::size_t index = at.vertex++;
    const auto& [split, first_threshold, second_threshold] = vertices_[index];
    const auto draw = [&](particle_set state, const mass_peak& peak, double lowest, pack highest) {
      if (std::has_single_bit(state)) return pack(lowest);
      return sqrt(peak.draw(at.uniform(at.mass_coordinate++), lowest * lowest, square(highest)));
    };
    const pack first = draw(split.first, split.first_peak, first_threshold, mass - second_threshold);
    const pack second = draw(split.second, split.second_peak, second_threshold, mass - first);
    split_state(split.first, first, at);
    split_state(split.second, second, at);

    const std::size_t inner = vertices_.size() - 1;
    const pack cos_theta = 2.0 * at.uniform(index == 0 ? 3 * inner : inner + index - 1) - 1.0;
    const pack phi = 2 * std::numbers::pi * at.uniform(index == 0 ? 3 * inner + 1 : 3 * inner - index);
    const complex<pack> polar_turn(cos_theta, sqrt(1.0 - square(cos_theta)));
    const complex<pack> azimuth = polar(1.0, phi);
    const pack q = momentum(mass, first, second);
    launch(split.first, first, q, polar_turn, azimuth, at);
    launch(split.second, second, -q, polar_turn, azimuth, at);
  }

  /// Gives a state at rest the momentum q along z, then turns z to the direction (θ, φ).
  static void launch(particle_set particles, pack mass, pack q, const complex<pack>& polar_turn,
                     const complex<pack>& azimuth, const cursor& at) {
    const pack energy = sqrt(square(mass) + square(q));
    for (particle_set left = particles; left != 0; left &= left - 1) {
      auto& stored = at.block->momenta[std::countr_zero(left)];
      four_vector<pack> p{energy, 0.0, 0.0, q};  // a single particle may be massless
      if (!std::has_single_bit(particles)) {
        p = load(stored, at.i);
        p = {(energy * p.E + q * p.pz) / mass, p.px, p.py, (energy * p.pz + q * p.E) / mass};
      }
      const auto z_x = complex(p.pz, p.px) * polar_turn;
      const auto x_y = complex(z_x.im, p.py) * azimuth;
      store(stored, at.i, {p.E, x_y.re, x_y.im, z_x.re});
    }
  }

  pack density_below(pack mass, const event_block& block, std::size_t i, std::size_t& next) const {
    const auto& [split, first_threshold, second_threshold] = vertices_[next++];
    pack density = mass;
    const auto descend = [&](particle_set state, const mass_peak& peak, double lowest, pack highest) {
      if (std::has_single_bit(state)) return pack(lowest);
      const pack s = mass2(block.total(state, i));
      const pack state_mass = sqrt(s);
      density *= peak.density(s, lowest * lowest, square(highest)) * density_below(state_mass, block, i, next);
      return state_mass;
    };
    const pack first = descend(split.first, split.first_peak, first_threshold, mass - second_threshold);
    const pack second = descend(split.second, split.second_peak, second_threshold, mass - first);
    return density / momentum(mass, first, second);
  }

  reaction process_;
  std::vector<vertex> vertices_;
};

}  // namespace amp::detail
