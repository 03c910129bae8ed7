// Profile likelihoods, and the intervals in which they stay below ½. They are divided by
// fit_summary::total_nll_scale, so that they agree with the total errors near the minimum.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/fit/fit_summary.hpp>
#include <amp/likelihood/objective.hpp>

namespace amp {

struct scan_axis {
  std::string parameter;
  std::optional<std::pair<double, double>> range = {};  ///< By default 3.5 errors to each side.
  std::size_t points = 0;                               ///< By default 41 alone, and 25 in a plane.
};

struct profile_scan {
  std::vector<interval> intervals = {};  ///< One for each axis,
  std::vector<real_vector> values = {};  ///< and its points.
  real_vector delta_nll = {};            ///< Above the fit's minimum. The last axis runs fastest.
  std::vector<std::size_t> failed = {};  ///< The places in it whose fits did not converge.
  std::vector<std::string> notes = {};

  [[nodiscard]] AMP_INLINE bool converged() const;
};

namespace detail {

// In all of these `function` starts at the minimum of `best`.

AMP_INLINE std::vector<interval> intervals_of(const fit_function& function, const fit_summary& best,
                                              const std::vector<std::string>& names, const fit_options& options);

/// Throws unless these are one or two of the floating parameters, with ranges inside their bounds.
AMP_INLINE void check_axes(const std::vector<parameter>& floating, const std::vector<scan_axis>& axes);

/// `random_start`, if there is one, gives a point to start from for each number from 1.
AMP_INLINE profile_scan scan_of(const fit_function& function, const fit_summary& best,
                                const std::vector<scan_axis>& axes, const fit_options& options,
                                const std::function<real_vector(std::size_t)>& random_start = {});

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/profile_scan.ipp>
#endif
