// Where one start ended.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/inference/objective.hpp>

namespace amp::detail {

enum class outcome { converged, not_finite, stalled, flat_direction };

/// Minima closer than this in the NLL are the same.
inline constexpr double same_minimum = 2e-3;

struct local_result {
  outcome status = outcome::stalled;
  real_vector x = {};
  evaluation at = {};  ///< With its Hessian, by the parameters themselves.
  double edm = HUGE_VAL;
  std::size_t evaluations = 0;
  std::vector<std::size_t> on_bound = {};
  std::vector<std::size_t> flat = {};  ///< The parameters that take part in a flat direction.
  double handicap = 0;                 ///< By how much it must be lower than a plausible minimum to be preferred.
  bool on_kink = false;                ///< The gradient jumps there, so the Hessian says nothing of the errors.

  [[nodiscard]] double rank() const { return at.value + handicap; }

  /// As numbers, for a checkpoint. Of `at` they hold the value and the Hessian.
  [[nodiscard]] real_vector record() const {
    real_vector numbers{static_cast<double>(status), edm, static_cast<double>(evaluations), at.value,
                        static_cast<double>(x.size())};
    for (std::size_t i = 0; i < x.size(); ++i) {
      numbers.insert(numbers.end(), {x[i], static_cast<double>(std::ranges::count(on_bound, i)),
                                     static_cast<double>(std::ranges::count(flat, i))});
      numbers.insert(numbers.end(), at.hessian.col(i).begin(), at.hessian.col(i).end());
    }
    return numbers;
  }

  static local_result of(const real_vector& record) {
    const auto size = static_cast<std::size_t>(record.at(4));
    local_result result{static_cast<outcome>(record[0]),
                        real_vector(size),
                        {record[3], {}, real_matrix(size, size)},
                        record[1],
                        static_cast<std::size_t>(record[2])};
    for (std::size_t i = 0, next = 5; i < size; ++i) {
      result.x[i] = record.at(next++);
      if (record.at(next++) != 0) result.on_bound.push_back(i);
      if (record.at(next++) != 0) result.flat.push_back(i);
      for (double& entry : result.at.hessian.col(i)) entry = record.at(next++);
    }
    return result;
  }
};

}  // namespace amp::detail
