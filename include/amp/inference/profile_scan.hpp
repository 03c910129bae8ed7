// Profile likelihoods, and the intervals in which they stay below ½. They are divided by
// fit_summary::total_nll_scale, so that they agree with the total errors near the minimum.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// One direction of a scan.
struct scan_axis {
  std::string parameter;  ///< Or a derived quantity. The fraction of a term or a group has its name.
  std::optional<std::pair<double, double>> range = {};  ///< By default 3.5 errors to each side.
  std::size_t points = 0;                               ///< By default 41 alone, and 25 in a plane.
};

/// The profile likelihood on a line or a grid of points.
struct profile_scan {
  std::vector<interval> intervals = {};  ///< One for each axis,
  std::vector<real_vector> values = {};  ///< and its points.
  real_vector delta_nll = {};            ///< Above the fit's minimum. The last axis runs fastest.
  std::vector<std::size_t> failed = {};  ///< The indices in it whose fits did not converge.
  std::vector<std::string> notes = {};

  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// Of one or two floating parameters or derived quantities.
AMP_INLINE profile_scan scan(const solution& best, const std::vector<scan_axis>& axes, const fit_options& options = {});

/// Of every derived quantity, and of every floating parameter that the data determine and in which the likelihood has
/// no kinks.
AMP_INLINE std::vector<interval> asymmetric_errors(const solution& best, const fit_options& options = {});

namespace detail {

/// As asymmetric_errors, without the derived quantities.
AMP_INLINE std::vector<interval> parameter_intervals(const solution& best, const fit_options& options);

/// Lets each of these float that is a parameter, and switches on each that is a term. Returns notes for the user.
AMP_INLINE std::vector<std::string> free_for_profile(problem& model, const std::vector<std::string>& names);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/profile_scan.ipp>
#endif
