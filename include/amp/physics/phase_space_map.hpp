// Maps the unit cube of 3n − 4 dimensions onto n-body phase space, through a tree of two-body decays.
//
// Phase space factorises as dΦ ∝ Π_vertices (q/m) dΩ · Π_inner states ds. Each s is drawn within what its parent
// leaves, uniformly or from a Breit-Wigner peak, so the density with respect to dΦ is Π p(s) / Π (q/m). The constant
// that is left out is the same for every tree. A long-lived state is a part of every tree, and leaves a coordinate
// unused.
#pragma once

#include <bit>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <amp/physics/phase_space_vertex.hpp>

namespace amp::detail {

class phase_space_map {
 public:
  /// The splits are in depth-first order, from the parent's.
  phase_space_map(reaction process, const std::vector<phase_space_split>& splits) : process_(std::move(process)) {
    for (const auto& split : splits) vertices_.emplace_back(process_, split);
  }

  /// The map's density is the product of theirs.
  [[nodiscard]] const std::vector<phase_space_vertex>& vertices() const { return vertices_; }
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

 private:
  struct cursor {
    std::span<const column> uniforms;
    event_block* block;
    std::size_t i;
    std::size_t vertex;
    std::size_t mass_coordinate;

    [[nodiscard]] pack uniform(std::size_t coordinate) const { return uniforms[coordinate].load(i); }
  };

  /// Leaves the momenta of these particles in their common rest frame.
  void split_state(particle_set particles, pack mass, cursor& at) const {
    if (std::has_single_bit(particles)) {
      return store(at.block->momenta[std::countr_zero(particles)], at.i, {mass, 0.0, 0.0, 0.0});
    }
    const std::size_t index = at.vertex++;
    const phase_space_vertex& vertex = vertices_[index];
    const phase_space_split& split = vertex.split();
    const auto draw = [&](const mass_distribution& masses) {
      return sqrt(masses.draw(at.uniform(at.mass_coordinate++)));
    };
    const pack first = process_.has_fixed_mass(split.first)
                           ? vertex.first_threshold()
                           : vertex.draw_first_mass(mass, at.uniform(at.mass_coordinate++));
    const pack second =
        process_.has_fixed_mass(split.second) ? vertex.second_threshold() : draw(vertex.second_mass(mass, first));
    split_state(split.first, first, at);
    split_state(split.second, second, at);

    const std::size_t inner = vertices_.size() - 1;
    const pack cos_theta = vertex.draw_cosine(at.uniform(index == 0 ? 3 * inner : inner + index - 1));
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
  std::vector<phase_space_vertex> vertices_;
};

}  // namespace amp::detail
