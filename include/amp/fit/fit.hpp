#pragma once

#include <string>
#include <vector>

#include <amp/fit/fit_summary.hpp>
#include <amp/likelihood/likelihood.hpp>

namespace amp {

struct fit_result : fit_summary {
  amplitude_model model;  ///< At the minimum, with phases in [0, 2π).
  std::vector<sample_summary> samples = {};
  /// For cp_asymmetries, if it has samples of both flavours: see flavour_rates.hpp. The covariance is the total one,
  /// of the floating parameters followed by these.
  real_vector rates = {};
  real_matrix rate_covariance = {};
};

/// If no term is fixed as the reference, the first becomes it, and a note says so.
AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options = {});

/// The same on a likelihood that is already set up, with its own threads and its parameters as they are.
AMP_INLINE fit_result fit(likelihood& function, const fit_options& options = {});

namespace detail {

/// Chooses a reference if there is none, and moves phases into their ranges. Returns notes for the user.
AMP_INLINE std::vector<std::string> prepare_for_fit(amplitude_model& model);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/fit/fit.ipp>
#endif
