#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <optional>

#include <amp/physics/four_vector.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

/// Three momenta in the parent's rest frame, from the squared masses of two different pairs. A point just outside the
/// boundary, by rounding or resolution, becomes a collinear event whose total mass is off by at most 1 %. None beyond.
inline std::optional<std::array<four_vector<double>, 3>> dalitz_momenta(const reaction& process,
                                                                        std::array<particle_set, 2> pairs,
                                                                        std::array<double, 2> s) {
  constexpr double tolerance = 0.01;
  const double parent = process.parent.mass;
  const auto mass = [&](std::size_t k) { return process.final_state[k].mass; };
  const std::size_t a = std::countr_zero(process.all() & ~pairs[0]);
  const std::size_t b = std::countr_zero(process.all() & ~pairs[1]);
  const std::size_t c = 3 - a - b;
  std::array<double, 3> energies{};
  energies[a] = (parent * parent + mass(a) * mass(a) - s[0]) / (2 * parent);
  energies[b] = (parent * parent + mass(b) * mass(b) - s[1]) / (2 * parent);
  energies[c] = parent - energies[a] - energies[b];
  std::array<double, 3> sizes{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (!(energies[k] > mass(k) - tolerance * parent)) return {};
    energies[k] = std::max(energies[k], 0.0);
    sizes[k] = std::sqrt(std::max(energies[k] - mass(k), 0.0) * (energies[k] + mass(k)));
  }
  const double product = 2 * sizes[a] * sizes[b];
  const double cosine =
      product > 0 ? std::clamp((sizes[c] * sizes[c] - sizes[a] * sizes[a] - sizes[b] * sizes[b]) / product, -1.0, 1.0)
                  : 1;
  const auto on_shell = [&](std::size_t k, double x, double z) {
    return four_vector<double>{std::hypot(mass(k), x, z), x, 0, z};
  };
  std::array<four_vector<double>, 3> p{};
  p[a] = on_shell(a, 0, sizes[a]);
  p[b] = on_shell(b, sizes[b] * std::sqrt(1 - cosine * cosine), sizes[b] * cosine);
  p[c] = on_shell(c, -p[b].px, -p[a].pz - p[b].pz);
  if (!(std::abs(p[0].E + p[1].E + p[2].E - parent) < tolerance * parent)) return {};
  return p;
}

}  // namespace amp::detail
