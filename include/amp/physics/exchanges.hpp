// The exchanges of identical particles in an event.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <string_view>
#include <vector>

#include <amp/physics/reaction.hpp>

namespace amp::detail {

/// For each position in an event, the position of the particle that goes there.
using exchange = std::vector<std::size_t>;

/// Every way to find particles of these names in an event, in lexicographic order.
inline std::vector<exchange> indices_of(const std::vector<std::string_view>& names, const reaction& process) {
  std::vector<exchange> all;
  exchange indices(process.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto name_at = [&](std::size_t index) { return process.final_state[index].name; };
  do {
    if (std::ranges::equal(indices, names, {}, name_at)) all.push_back(indices);
  } while (std::ranges::next_permutation(indices).found);
  return all;
}

inline particle_set after_exchange(particle_set particles, const exchange& indices) {
  particle_set moved = 0;
  for (; particles != 0; particles &= particles - 1) moved |= only_particle(indices[std::countr_zero(particles)]);
  return moved;
}

/// Every way to exchange identical particles; the first leaves them as they are. None takes one out of its long-lived
/// state.
inline std::vector<exchange> exchanges_of(const reaction& process) {
  std::vector<std::string_view> names(process.size());
  std::ranges::transform(process.final_state, names.begin(), &particle_properties::name);
  std::vector<exchange> all = indices_of(names, process);
  for (const long_lived_state& state : process.long_lived)
    std::erase_if(all, [&](const exchange& indices) {
      return !process.has_fixed_mass(after_exchange(state.particles, indices));
    });
  return all;
}

}  // namespace amp::detail
