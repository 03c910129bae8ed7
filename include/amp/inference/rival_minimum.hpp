#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/matrix.hpp>

namespace amp::detail {

/// The lowest minimum that is known. One far above it is never quoted, and so needs no precision.
struct rival_minimum {
  static constexpr double far = 50;

  double value = HUGE_VAL;
  double share = 0;  ///< Of the gap: how well such a minimum is to be located, if not to 0.1.
  real_vector x = {};
  real_matrix hessian = {};  ///< If it is known.

  /// The error that a minimum may have, if it is about `edm` below `here`. It is 0 for a contender.
  [[nodiscard]] double allowance(double here, double edm, double unit) const {
    const double gap = here - 3 * edm - value;
    return gap > far * unit ? std::max(share * gap, 0.1 * unit) : 0;
  }
};

}  // namespace amp::detail
