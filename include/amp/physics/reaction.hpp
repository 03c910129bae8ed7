#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/physics/particle.hpp>

namespace amp {

/// Some particles of a final state: bit i stands for particle i.
using particle_set = std::uint32_t;

/// The set of just particle i.
constexpr particle_set only_particle(std::size_t i) { return particle_set{1} << i; }

/// Final particles that come from a state of fixed mass, such as a Λ.
struct long_lived_state {
  particle_set particles;
  double mass;
  std::string_view name;

  /// Hypotheses about one state may give it several names.
  bool operator==(const long_lived_state& other) const { return particles == other.particles && mass == other.mass; }
};

/// A parent and its final state, in the order of the momenta in an event.
struct reaction {
  particle_properties parent;
  std::vector<particle_properties> final_state;
  /// If the events have no fixed total mass, its least and greatest value. `parent.mass` is then a nominal one.
  std::optional<std::pair<double, double>> mass_range = {};
  std::vector<long_lived_state> long_lived = {};  ///< One that decays into another comes before it.
  bool mixes = false;  ///< The parent oscillates, so the column `flavour` is a tag, and conjugates no event.

  [[nodiscard]] std::size_t size() const { return final_state.size(); }
  [[nodiscard]] particle_set all() const { return only_particle(size()) - 1; }

  /// Whether an event is a point of a plane, whose orientation does not matter.
  [[nodiscard]] bool is_dalitz_plot() const { return size() == 3 && parent.spin == 0 && long_lived.empty(); }

  /// Whether they are one final particle, or one long-lived state.
  [[nodiscard]] bool has_fixed_mass(particle_set particles) const {
    return std::has_single_bit(particles) ||
           std::ranges::count(long_lived, particles, &long_lived_state::particles) != 0;
  }

  /// The least invariant mass of these particles.
  [[nodiscard]] double threshold(particle_set particles) const {
    double sum = 0;
    for (const long_lived_state& state : long_lived) {
      if ((state.particles & ~particles) != 0) continue;
      sum += state.mass;
      particles &= ~state.particles;
    }
    for (std::size_t i = 0; i < size(); ++i) sum += (particles & only_particle(i)) != 0 ? final_state[i].mass : 0;
    return sum;
  }

  /// The greatest invariant mass of these particles.
  [[nodiscard]] double limit(particle_set particles) const { return parent.mass - threshold(all() & ~particles); }

  /// The same for the heaviest events.
  [[nodiscard]] double widest_limit(particle_set particles) const {
    return limit(particles) + (mass_range ? mass_range->second - parent.mass : 0);
  }

  /// "Ds_plus -> K_plus pi_plus pi_minus".
  [[nodiscard]] std::string text() const {
    std::string result = std::string(parent.name) + " ->";
    for (const auto& particle : final_state) result.append(" ").append(particle.name);
    return result;
  }
};

}  // namespace amp
