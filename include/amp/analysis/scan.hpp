// Profile likelihoods of an amplitude model.
#pragma once

#include <vector>

#include <amp/analysis/profile_scan.hpp>
#include <amp/fit/fit.hpp>

namespace amp {

struct scan_result : profile_scan {
  fit_result fit;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it adds the fit to the verdict
  [[nodiscard]] bool converged() const { return fit.converged && profile_scan::converged(); }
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
