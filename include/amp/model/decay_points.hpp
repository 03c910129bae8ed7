// Rules of integration on the unit cube of a phase-space map, for functions that do not depend on the orientation.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/random.hpp>
#include <amp/core/sobol.hpp>

namespace amp::detail {

/// In whole blocks. Masses are crowded at their ends, where the momenta have square roots and a peak has its tails.
class decay_points {
 public:
  std::vector<std::vector<column>> coordinates;
  std::vector<column> weights;

  /// The midpoint rule for a pair's mass, times Fejér's first rule for its helicity angle.
  static decay_points for_three_bodies(int masses, int angles) {
    decay_points rule(static_cast<std::size_t>(masses) * angles, 3);
    std::size_t point = 0;
    for (int j = 0; j < angles; ++j) {
      const double theta = pi * (j + 0.5) / angles;
      double weight = 1;
      for (int k = 1; k <= angles / 2; ++k) weight -= 2 * std::cos(2 * k * theta) / (4 * k * k - 1);
      for (int i = 0; i < masses; ++i, ++point) {
        const double turn = 2 * pi * (i + 0.5) / masses;
        rule.set(point, 0, (turn - std::sin(turn)) / (2 * pi), 1 - std::cos(turn));
        rule.set(point, 1, 0.5 * (1 + std::cos(theta)), weight);
      }
    }
    return rule;
  }

  /// Sobol points, with a fixed digital shift.
  static decay_points for_more_bodies(std::size_t count, std::size_t particles) {
    decay_points rule(count, particles);
    random_stream random(0, random_purpose::integration, 0);
    std::vector<std::uint64_t> words(count);
    for (std::size_t d = 0; d < 3 * particles - 7; ++d) {
      sobol_coordinate(d).fill(0, words);
      const std::uint64_t shift = random.bits();
      const bool is_mass = d < particles - 2;
      for (std::size_t point = 0; point < count; ++point) {
        const double u = random_stream::to_unit_interval(words[point] ^ shift);
        rule.set(point, d, is_mass ? 0.5 * (1 - std::cos(pi * u)) : u, is_mass ? pi / 2 * std::sin(pi * u) : 1);
      }
    }
    return rule;
  }

 private:
  static constexpr double pi = std::numbers::pi;

  decay_points(std::size_t count, std::size_t particles)
      : coordinates(count / block_size, std::vector<column>(3 * particles - 4)), weights(count / block_size) {
    for (column& weight : weights) weight.lanes.fill(1 / static_cast<double>(count));
  }

  void set(std::size_t point, std::size_t dimension, double x, double weight) {
    coordinates[point / block_size][dimension].lanes[point % block_size] = x;
    weights[point / block_size].lanes[point % block_size] *= weight;
  }
};

}  // namespace amp::detail
