#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// The shape parameters in which the NLL around x is not what its gradient says, on the scale of their errors. Those
/// whose traits are known are passed over.
inline std::vector<std::string> rough_parameters(fit_function& function, const real_vector& x,
                                                 const std::vector<parameter_traits>& traits = {}) {
  constexpr int steps = 6;           // to each side, of a third of an error each
  constexpr double bumpiest = 0.02;  // in the NLL; a smooth function stays a hundred times below
  const evaluation at = function.evaluate(x, derivative_order::hessian);
  std::vector<std::string> names;
  if (!std::isfinite(at.value)) return names;
  const std::vector<parameter> floating = function.parameters();
  const real_matrix covariance = scaled_eigensystem(at.information).pseudo_inverse();
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (floating[i].role != parameter_role::shape || is_cp_parameter(floating[i]) || !(at.information(i, i) > 0))
      continue;
    if ((!traits.empty() && traits[i].is_known) || is_spin_state(floating[i])) continue;
    // Those of mixing are smooth, but where little mixes they bend within their errors.
    if (floating[i].name.starts_with("mixing.")) continue;
    // Along the valley, where the error may be many times that with the other parameters fixed.
    const double error = std::sqrt(function.unit() * covariance(i, i));
    const double step = std::min({error / 3, std::sqrt(function.unit() / at.information(i, i)), at.scales[i] / 30});
    double worst = 0;
    evaluation last;
    double last_defect = NAN;
    for (int k = -steps; k <= steps; ++k) {
      real_vector moved = x;
      moved[i] += k * step;
      if (!(moved[i] > floating[i].low && moved[i] < floating[i].high)) continue;
      if (traits.empty() && function.is_on_a_wall(moved)) continue;
      const evaluation here = function.evaluate(moved, derivative_order::gradient);
      // The trapezoid rule misses a smooth step by its third derivative, which is much the same from one to the next.
      const double defect =
          last.gradient.empty() ? NAN : here.value - last.value - 0.5 * step * (here.gradient[i] + last.gradient[i]);
      worst = std::fmax(worst, std::abs(defect - std::exchange(last_defect, defect)));
      last = here;
    }
    if (worst > bumpiest * function.unit()) names.push_back(floating[i].name);
  }
  return names;
}

}  // namespace amp::detail
