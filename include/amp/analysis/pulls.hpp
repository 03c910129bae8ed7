// What the toys of any model give.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/matrix.hpp>

namespace amp {

/// One quantity, over the toys that converged.
struct pull_summary {
  std::string name;
  double truth = 0;
  real_vector values = {};  ///< A phase is within π of the truth.
  real_vector errors = {};  ///< The total ones; of an asymmetric interval, its side towards the truth.
  double mean = 0;          ///< Of the pulls, (value − truth)/error.
  double mean_error = 0;
  double width = 0;  ///< Their standard deviation.
  double width_error = 0;
  double bias = 0;    ///< The mean of value − truth,
  double spread = 0;  ///< and its standard deviation.
  /// The share of the toys whose quoted interval holds the truth. It should be 68.3 %.
  double coverage = NAN;

  /// Without those whose error is 0, as on a bound.
  [[nodiscard]] AMP_INLINE real_vector pulls() const;
};

struct pull_study {
  std::size_t count = 0;
  std::size_t events = 0;                ///< Of one toy, without any sideband.
  std::vector<std::size_t> failed = {};  ///< The toys, from 0, whose fits did not converge.
  std::vector<pull_summary> parameters = {};
  std::vector<pull_summary> fractions = {};
  std::vector<pull_summary> derived = {};
  std::vector<std::string> notes = {};

  /// Otherwise the pulls say little.
  [[nodiscard]] bool mostly_converged() const { return 2 * failed.size() < count; }
  /// A parameter, the fraction of a term, or a derived quantity.
  [[nodiscard]] AMP_INLINE const pull_summary& operator[](const std::string& name) const;

  /// A toy's record starts with a value and an error for each entry of the three lists. It is empty for a failed fit.
  AMP_INLINE void collect(const std::vector<real_vector>& records);
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/pulls.ipp>
#endif
