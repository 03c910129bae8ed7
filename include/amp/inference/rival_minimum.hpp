#pragma once

#include <algorithm>
#include <cmath>

#include <amp/core/matrix.hpp>

namespace amp::detail {

/// How well a minimum far above the lowest is located: to the greater of these. With neither it is like any other.
struct far_precision {
  double least = 0;
  double share = 0;  ///< Of the gap.

  /// For a search or a profile that gives only the lowest.
  static constexpr far_precision unlisted() { return {0.1, 0.03}; }
};

/// The lowest minimum that is known. One far above it is never quoted, and so needs no precision.
struct rival_minimum {
  static constexpr double far = 50;

  double value = HUGE_VAL;
  far_precision precision = {};
  real_vector x = {};
  real_matrix hessian = {};  ///< If it is known.

  /// Whether a minimum that is about `edm` below `here` is far above it.
  [[nodiscard]] bool is_far_below(double here, double edm, double unit) const {
    return here - 3 * edm - value > far * unit;
  }

  /// The error that such a minimum may have. It is 0 for a contender.
  [[nodiscard]] double allowance(double here, double edm, double unit) const {
    return is_far_below(here, edm, unit) ? std::max(precision.share * (here - 3 * edm - value), precision.least * unit)
                                         : 0;
  }
};

}  // namespace amp::detail
