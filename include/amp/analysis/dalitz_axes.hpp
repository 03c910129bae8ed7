// The axes and the outline of a model's Dalitz plot.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <vector>

#include <amp/events/invariant.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// The two squared masses that most factors of the terms depend on.
inline std::array<invariant, 2> dalitz_axes(const amplitude_model& model) {
  const model_structure& structure = model.structure();
  std::map<particle_set, int> uses;
  for (const auto& component : structure.components) {
    for (const auto& product : component.event_factors) {
      std::vector<particle_set> sets;
      for (const std::size_t f : product) {
        for (const auto& mass : structure.factors[f].masses) find_or_add(sets, mass.particles);
      }
      for (const particle_set set : sets) uses[set] += model.is_on(structure.terms[component.term].name) ? 1 : 0;
    }
  }
  auto all = invariant::all_of(model.process(), true);
  const auto take_most_used = [&] {
    const invariant chosen = *std::ranges::max_element(all, {}, [&](const invariant& v) { return uses[v.particles]; });
    std::erase(all, chosen);
    return chosen;
  };
  const invariant x = take_most_used();
  // Beyond three bodies the plane of a mass and its own twin shows less than that of two different ones.
  const auto twins = x.equivalents(model.process());
  const auto is_twin = [&](const invariant& v) { return std::ranges::count(twins, v) != 0; };
  if (model.process().size() > 3 && !std::ranges::all_of(all, is_twin)) std::erase_if(all, is_twin);
  return {x, take_most_used()};
}

/// For three bodies: the points at which the momenta are collinear.
inline std::vector<std::array<double, 2>> dalitz_boundary(const reaction& process,
                                                          const std::array<invariant, 2>& axes) {
  constexpr int steps = 120;
  const auto& [x, y] = axes;
  const double shared = square(process.threshold(x.particles & y.particles));
  const double partner = square(process.threshold(x.particles & ~y.particles));
  const double bachelor = square(process.threshold(y.particles & ~x.particles));
  std::vector<std::array<double, 2>> outline;
  for (int k = 0; k < steps; ++k) {
    const double angle = 2 * std::numbers::pi * (k + 0.5) / steps;
    const double s = std::lerp(x.low(process), x.high(process), (1 - std::cos(angle)) / 2);
    // The energies of y's two particles in the rest frame of x.
    const double first = (s + shared - partner) / (2 * std::sqrt(s));
    const double second = (square(process.parent.mass) - s - bachelor) / (2 * std::sqrt(s));
    const double momenta = std::sqrt(std::abs((first * first - shared) * (second * second - bachelor)));
    outline.push_back({s, shared + bachelor + 2 * first * second + std::copysign(2 * momenta, std::sin(angle))});
  }
  return outline;
}

}  // namespace amp::detail
