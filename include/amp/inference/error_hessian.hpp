// The Hessian that a minimum's errors come from, where it is on a wall, or on any edge of a fit of yields.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <amp/core/complex.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/local_result.hpp>

namespace amp::detail {

/// Takes these parameters out of a quadratic form, and leaves it regular.
inline void fix_rows(real_matrix& form, const std::vector<std::size_t>& indices) {
  for (const std::size_t i : indices) {
    scale_row_and_column(form, i, 0);
    form(i, i) = 1;
  }
}

/// Where a bound or a wall holds the minimum, the NLL rises along a slope g, perhaps with no curvature at all. Adding
/// g² keeps the error to the distance over which it rises by 1.
inline local_result with_hessian_for_errors(local_result end, fit_function& function) {
  if (end.status != outcome::converged) return end;
  const bool is_walled = function.is_on_a_wall(end.x);
  const bool is_on_an_edge = !end.on_bound.empty() || !end.flat.empty() || end.on_kink;
  if (!is_walled && (!is_on_an_edge || function.traits(end.x).empty())) return end;
  for (const bool has_walls : {false, true}) {
    evaluation at = has_walls ? function.evaluate(end.x, derivative_order::hessian) : function.without_walls(end.x);
    real_matrix& hessian = end.at.hessian = end.on_kink ? at.information : at.hessian;
    for (const std::size_t i : end.on_bound)
      hessian(i, i) += square(std::exchange(at.gradient[i], 0)) / function.unit();
    for (std::size_t i = 0; is_walled && i < end.x.size(); ++i)
      add_scaled(hessian.col(i), at.gradient[i] / function.unit(), at.gradient);
    fix_rows(hessian, end.flat);
    if (scaled_eigensystem(hessian).exceeds(1e-6)) break;
  }
  return end;
}

}  // namespace amp::detail
