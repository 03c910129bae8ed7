// Profile likelihoods, and the intervals in which they stay below ½. For weighted data they are divided by
// fit_result::nll_scale, so that they agree with the sandwich errors near the minimum.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/fit/fit.hpp>

namespace amp {

/// value − lower to value + upper.
struct interval {
  std::string parameter;
  double value = 0;
  double lower = 0;
  double upper = 0;
  /// Whether that side ends before the profile has risen by ½: on a bound, at a magnitude of 0, after half a turn of a
  /// phase, or after 100 parabolic errors.
  bool lower_is_limit = false;
  bool upper_is_limit = false;
  bool converged = true;
};

struct scan_axis {
  std::string parameter;
  std::optional<std::pair<double, double>> range = {};  ///< By default 3.5 errors to each side.
  std::size_t points = 0;                               ///< By default 41 alone, and 25 in a plane.
};

struct scan_result {
  fit_result fit;
  std::vector<interval> intervals = {};  ///< One for each axis,
  std::vector<real_vector> values = {};  ///< and its points.
  real_vector delta_nll = {};            ///< Above the fit's minimum. The last axis runs fastest.
  std::vector<std::size_t> failed = {};  ///< The places in it whose fits did not converge.
  std::vector<std::string> notes = {};

  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// Lets one or two parameters float, fits, and scans them. If that fit does not converge, nothing is scanned.
AMP_INLINE scan_result scan(amplitude_model model, const std::vector<sample>& samples,
                            const std::vector<scan_axis>& axes, const fit_options& options = {});

/// Of every floating parameter.
AMP_INLINE std::vector<interval> asymmetric_errors(const fit_result& result, const std::vector<sample>& samples,
                                                   const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/scan.ipp>
#endif
