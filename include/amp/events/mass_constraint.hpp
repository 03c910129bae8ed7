// Puts reconstructed events onto the parent's mass. In an event's rest frame the particles get their own masses, and
// all three-momenta are scaled by one factor. The event keeps its velocity. Without the tracks' covariances this is the
// nearest thing to a kinematic fit.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/events/event_checks.hpp>

namespace amp::detail {

/// With it, an event's total mass may be off by this share: as far as sidebands go.
inline constexpr double constrained_tolerance = 0.15;

/// From the frame in which `velocity`, a unit four-vector, is at rest.
inline four_vector<pack> boosted(const four_vector<pack>& p, const four_vector<pack>& velocity) {
  const pack along = velocity.px * p.px + velocity.py * p.py + velocity.pz * p.pz;
  const pack shift = along / (1.0 + velocity.E) + p.E;
  return {velocity.E * p.E + along, p.px + shift * velocity.px, p.py + shift * velocity.py, p.pz + shift * velocity.pz};
}

/// An event that is too far off stays as it is, for the checks to refuse.
inline void constrain_mass(const reaction& process, event_block& block) {
  constexpr int newton_steps = 8;
  std::vector<four_vector<pack>> at_rest(process.size());
  for (std::size_t i = 0; i < packs_per_block; ++i) {
    const four_vector<pack> total = block.total(process.all(), i);
    const four_vector<pack> velocity = total / sqrt(mass2(total));
    const auto size2 = [&](std::size_t k) {
      return square(at_rest[k].px) + square(at_rest[k].py) + square(at_rest[k].pz);
    };
    const auto energy = [&](std::size_t k, pack scale) {
      return sqrt(square(scale) * size2(k) + square(process.final_state[k].mass));
    };
    for (std::size_t k = 0; k < process.size(); ++k)
      at_rest[k] = boosted(load(block.momenta[k], i), {velocity.E, -velocity.px, -velocity.py, -velocity.pz});
    pack scale = 1.0;
    for (int step = 0; step < newton_steps; ++step) {
      pack excess = -process.parent.mass;
      pack slope = 0.0;
      for (std::size_t k = 0; k < process.size(); ++k) {
        excess += energy(k, scale);
        slope += scale * size2(k) / energy(k, scale);
      }
      scale -= excess / slope;
    }
    const pack::mask near = has_masses(process, block, i, constrained_tolerance) && scale > 0.0;
    for (std::size_t k = 0; k < process.size(); ++k) {
      four_vector<pack> moved = scale * at_rest[k];
      moved.E = energy(k, scale);
      moved = boosted(moved, velocity);
      for (std::size_t mu = 0; mu < 4; ++mu)
        block.momenta[k][mu].store(i, select(near, moved[mu], block.momenta[k][mu].load(i)));
    }
  }
}

}  // namespace amp::detail
