#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <amp/amplitude/likelihood.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp {

/// The fit of an amplitude model.
struct fit_result : fit_summary {
  amplitude_model model;  ///< At the minimum, with phases in [0, 2π).
  std::vector<sample_summary> samples = {};
  /// For cp_asymmetries, if it has samples of both flavours: see flavour_rates.hpp. The covariance is the total one,
  /// of the floating parameters followed by these.
  std::vector<evaluation> rates = {};
  real_matrix rate_covariance = {};
  /// Both of those, at each of the close minima.
  std::vector<std::pair<std::vector<evaluation>, real_matrix>> close_rates = {};
  /// After the fit of a problem, the upper errors of those fractions that the covariance understates, by name.
  std::map<std::string, double> fraction_rises = {};
};

/// If no term is fixed as the reference, the first becomes it, and a note says so.
AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options = {});

/// The same on a likelihood that is already set up, with its own threads and its parameters as they are.
AMP_INLINE fit_result fit(likelihood& function, const fit_options& options = {});

namespace detail {

/// With the values and the total covariance of a close minimum, for what is derived from those.
AMP_INLINE fit_result result_around(const close_minimum& other, const fit_result& lowest);

/// `model` is that of the function, with its parameters in any state.
AMP_INLINE fit_result result_at(const fit_summary& minimum, const amplitude_model& model, likelihood& function,
                                const fit_options& options);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/fit.ipp>
#endif
