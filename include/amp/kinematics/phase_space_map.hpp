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
};

/// A peak's distribution between two squared masses.
class mass_distribution {
 public:
  mass_distribution(const mass_peak& peak, double low, pack high)
      : centre_(peak.mass * peak.mass), scale_(peak.mass * peak.width), start_(low), span_(high - low) {
    if (scale_ == 0) return;
    const double a = (low - centre_) / scale_;
    const pack b = (high - centre_) / scale_;
    start_ = a;
    span_ = 0.5 * std::numbers::pi - atan((1.0 + a * b) / (b - a));  // atan b − atan a
  }

  [[nodiscard]] pack draw(pack uniform) const {
    if (scale_ == 0) return start_ + uniform * span_;
    const pack t = tan(uniform * span_);
    return centre_ + scale_ * (start_ + t) / (1.0 - start_ * t);  // tan(atan a + u span)
  }

  [[nodiscard]] pack inverse_density(pack s) const {
    return scale_ == 0 ? span_ : span_ * (scale_ + square(s - centre_) * (1 / scale_));
  }

 private:
  double centre_;
  double scale_;
  double start_;
  pack span_;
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
  phase_space_map(reaction process, const std::vector<phase_space_split>& splits)
      : process_(std::move(process)),
        outermost_(splits[0].first_peak, square(process_.threshold(splits[0].first)),
                   square(process_.limit(splits[0].first))) {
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
  [[gnu::flatten]] void add_density(const event_block& block, double share, column& sum) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      // The square of the density is gathered as a fraction, to save roots and divisions.
      pack above = 1.0;
      pack below = 1.0;
      for (std::size_t v = 0; v < vertices_.size(); ++v) {
        const auto& [split, first_threshold, second_threshold] = vertices_[v];
        const auto squared_mass = [&](particle_set state, double threshold) {
          return std::has_single_bit(state) ? square(threshold) : mass2(block.total(state, i));
        };
        const pack s = v == 0 ? square(process_.parent.mass) : squared_mass(split.first | split.second, 0);
        const pack first = squared_mass(split.first, first_threshold);
        const pack second = squared_mass(split.second, second_threshold);
        above *= square(s);  // (m/q)² = 4s²/λ(s, s_a, s_b)
        below *= at_least(square(s - first - second) - 4.0 * first * second, 1e-30);
        if (!std::has_single_bit(split.first)) {
          below *= square((v == 0 ? outermost_ : first_mass(v, sqrt(s))).inverse_density(first));
        }
        if (!std::has_single_bit(split.second))
          below *= square(second_mass(v, sqrt(s), sqrt(first)).inverse_density(second));
      }
      sum.store(i, sum.load(i) + share * sqrt(above / below));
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

  [[nodiscard]] mass_distribution first_mass(std::size_t v, pack parent) const {
    const auto& [split, first_threshold, second_threshold] = vertices_[v];
    return {split.first_peak, square(first_threshold), square(parent - second_threshold)};
  }

  [[nodiscard]] mass_distribution second_mass(std::size_t v, pack parent, pack first) const {
    return {vertices_[v].split.second_peak, square(vertices_[v].second_threshold), square(parent - first)};
  }

  /// Leaves the momenta of these particles in their common rest frame.
  void split_state(particle_set particles, pack mass, cursor& at) const {
    if (std::has_single_bit(particles)) {
      return store(at.block->momenta[std::countr_zero(particles)], at.i, {mass, 0.0, 0.0, 0.0});
    }
    const std::size_t index = at.vertex++;
    const auto& [split, first_threshold, second_threshold] = vertices_[index];
    const auto draw = [&](const mass_distribution& masses) {
      return sqrt(masses.draw(at.uniform(at.mass_coordinate++)));
    };
    pack first = first_threshold;
    pack second = second_threshold;
    if (!std::has_single_bit(split.first)) first = draw(index == 0 ? outermost_ : first_mass(index, mass));
    if (!std::has_single_bit(split.second)) second = draw(second_mass(index, mass, first));
    split_state(split.first, first, at);
    split_state(split.second, second, at);

    const std::size_t inner = vertices_.size() - 1;
    const pack cos_theta = 2.0 * at.uniform(index == 0 ? 3 * inner : inner + index - 1) - 1.0;
    const pack phi = 2 * std::numbers::pi * at.uniform(index == 0 ? 3 * inner + 1 : 3 * inner - index);
    const complex<pack> polar_turn(cos_theta, sqrt(1.0 - square(cos_theta)));
    const complex<pack> azimuth = polar(1.0, phi);
    const pack q = sqrt(at_least(breakup_momentum2(square(mass), square(first), square(second)), 0.0));
    launch(split.first, first, q, polar_turn, azimuth, at);
    launch(split.second, second, -q, polar_turn, azimuth, at);
  }

  /// Gives a state at rest the momentum q along z, then turns z to the direction (θ, φ).
  static void launch(particle_set particles, pack mass, pack q, const complex<pack>& polar_turn,
                     const complex<pack>& azimuth, const cursor& at) {
    const pack energy = sqrt(square(mass) + square(q));
    const pack inverse_mass = std::has_single_bit(particles) ? 0.0 : 1.0 / mass;
    const pack gamma = energy * inverse_mass;
    const pack beta_gamma = q * inverse_mass;
    for (particle_set left = particles; left != 0; left &= left - 1) {
      auto& stored = at.block->momenta[std::countr_zero(left)];
      four_vector<pack> p{energy, 0.0, 0.0, q};  // a single particle may be massless
      if (!std::has_single_bit(particles)) {
        p = load(stored, at.i);
        p = {gamma * p.E + beta_gamma * p.pz, p.px, p.py, gamma * p.pz + beta_gamma * p.E};
      }
      const auto z_x = complex(p.pz, p.px) * polar_turn;
      const auto x_y = complex(z_x.im, p.py) * azimuth;
      store(stored, at.i, {p.E, x_y.re, x_y.im, z_x.re});
    }
  }

  reaction process_;
  mass_distribution outermost_;  // of the parent's first daughter, whose range is the same in every event
  std::vector<vertex> vertices_;
};

}  // namespace amp::detail
