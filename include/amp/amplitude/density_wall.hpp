// Keeps a floating spin state physical, where its bounds do not. Each pivot d of its density matrix adds w (ε − d)³ to
// the NLL once it is below ε, which for spin ½ is at a polarisation of about 0.9999.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include <amp/inference/fit_summary.hpp>
#include <amp/inference/objective.hpp>
#include <amp/model/chain_algebra.hpp>
#include <amp/model/floating_density.hpp>

namespace amp::detail {

inline constexpr double density_edge = 1e-4;  ///< ε

/// Whether the spin state is physical everywhere within the bounds of its floating parameters. It is convex, so the
/// corners tell.
inline bool is_physical_within_bounds(const amplitude_model& model) {
  std::vector<std::size_t> floating = model.structure().spin_state;
  std::erase_if(floating, [&](std::size_t p) { return !model.parameters()[p].is_floating; });
  std::vector<double> values = model.values();
  for (unsigned corner = 0; corner < 1U << std::min<std::size_t>(floating.size(), 8); ++corner) {
    for (std::size_t k = 0; k < floating.size(); ++k)
      values[floating[k]] =
          k < 8 && (corner >> k & 1U) != 0 ? model.parameters()[floating[k]].low : model.parameters()[floating[k]].high;
    if (density_of(model.structure(), values).margin() < -1e-9) return false;
  }
  return true;
}

/// Where the wall holds a fit, each interval that ends on it is taken on to the edge itself, as a limit.
inline void mark_limits_at_wall(fit_summary& result, const amplitude_model& model) {
  const model_structure& structure = model.structure();
  if (structure.spin_state.empty() || is_physical_within_bounds(model)) return;
  bool is_held = false;
  for (interval& found : result.intervals) {
    if (!model.has_parameter(found.parameter) || !contains(structure.spin_state, model.index_of(found.parameter)))
      continue;
    const auto is_physical_at = [&](double step) {
      std::vector<double> values = model.values();
      values[model.index_of(found.parameter)] += step;
      return density_of(structure, values).margin() >= 0;
    };
    for (const auto& [side, distance, is_limit] :
         {std::tuple(-1.0, &found.lower, &found.lower_is_limit), {1.0, &found.upper, &found.upper_is_limit}}) {
      if (is_physical_at(side * 4 * density_edge)) continue;
      while (is_physical_at(side * *distance)) *distance += density_edge / 100;
      is_held = *is_limit = true;
    }
  }
  if (is_held)
    result.notes.emplace_back(
        "the spin state is on the edge of the physical region, and is held about 0.0001 inside it");
}

/// No slope of the NLL of these many `events` can climb the wall.
inline void add_density_wall(evaluation& total, const model_structure& structure, std::span<const double> values,
                             const floating_set& floating, double events) {
  constexpr double edge = density_edge;
  using jet = dual<double, 2>;
  std::vector<int> indices;
  for (const std::size_t p : structure.spin_state) add_dependency(indices, floating.index_of(p));
  const auto pivots_along = [&](int a, int b) {
    const std::vector<jet> own = mapped(structure.spin_state, [&](std::size_t p) {
      jet value = values[p];
      value.d[0] = floating.index_of(p) == a ? 1 : 0;
      value.d[1] = floating.index_of(p) == b ? 1 : 0;
      return value;
    });
    return spin_density<jet>(structure.process().parent.spin, own).cholesky().pivots;
  };
  // A pivot that no parameter moves, such as the 0 of e⁺e⁻ beams, has no wall.
  std::vector<bool> is_walled(multiplicity(structure.process().parent.spin));
  for (const int a : indices) {
    for (std::size_t r = 0; const jet& pivot : pivots_along(a, a)) {
      if (pivot.value < edge && (pivot.d[0] != 0 || pivot.d[2] != 0)) is_walled[r] = true;
      ++r;
    }
  }
  for (std::size_t k = 0; contains(is_walled, true) && k < square(indices.size()); ++k) {
    const int a = indices[k / indices.size()];
    const int b = indices[k % indices.size()];
    jet wall = 0.0;
    for (std::size_t r = 0; const jet& pivot : pivots_along(a, b)) {
      if (is_walled[r++]) wall += events / square(edge) * integer_power(edge - pivot, 3);
    }
    if (k == 0) total.value += wall.value;
    if (a == b && !total.gradient.empty()) total.gradient[a] += wall.d[0];
    if (total.hessian.rows() > 0) total.hessian(a, b) += wall.d[3];
  }
}

}  // namespace amp::detail
