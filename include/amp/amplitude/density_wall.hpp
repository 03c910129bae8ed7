// Keeps a floating spin state physical. Each pivot d of its density matrix adds w (ε − d)³ to the NLL once it is below
// ε, which for spin ½ is at a polarisation of about 0.999.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <amp/inference/objective.hpp>
#include <amp/model/floating_density.hpp>

namespace amp::detail {

/// No slope of the NLL of these many `events` can climb the wall.
inline void add_density_wall(evaluation& total, const model_structure& structure, std::span<const double> values,
                             const floating_set& floating, double events) {
  constexpr double edge = 1e-3;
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
