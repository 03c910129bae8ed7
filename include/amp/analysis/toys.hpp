// Ensembles of simulated samples, each fitted as the data are.
//
// A toy's events are drawn from its sample's Monte Carlo events, each with the probability that the model and the
// background give it. So a toy has the sample's acceptance, and the normalisation is exact for it: the error of the
// Monte Carlo sample, which all toys would share, cannot shift the pulls.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/fit/fit.hpp>

namespace amp {

struct toy_options {
  /// Of all samples together; by default as many as their data have. With it a sample needs no data, and no acceptance
  /// for a flat one.
  std::size_t events = 0;
  /// If positive, the background is subtracted instead of fitted: a sideband has this many times the background
  /// under the signal, and its events have the weight −1/sideband.
  double sideband = 0;
  /// Each fit starts at the truth. By default that is its only start, unless it does not converge from there.
  fit_options fit = {};
};

/// One parameter or fraction, over the toys that converged.
struct pull_summary {
  std::string name;
  double truth = 0;
  real_vector values = {};  ///< A phase is within π of the truth.
  real_vector errors = {};
  double mean = 0;  ///< Of the pulls, (value − truth)/error.
  double mean_error = 0;
  double width = 0;  ///< Their standard deviation.
  double width_error = 0;
  double bias = 0;    ///< The mean of value − truth,
  double spread = 0;  ///< and its standard deviation.

  /// Without those whose error is 0, as on a bound.
  [[nodiscard]] AMP_INLINE real_vector pulls() const;
};

struct toy_study {
  amplitude_model truth;
  std::size_t count = 0;
  std::size_t events = 0;                ///< Of one toy, without any sideband.
  std::vector<std::size_t> failed = {};  ///< The toys, from 0, whose fits did not converge.
  std::vector<pull_summary> parameters = {};
  std::vector<pull_summary> fractions = {};
  std::vector<std::string> notes = {};

  /// A parameter, or the fraction of a term.
  [[nodiscard]] AMP_INLINE const pull_summary& operator[](const std::string& name) const;
};

/// The truth is the model at its current parameters. Toy k depends on the seed and on k alone. The mean of each
/// constraint is drawn anew for each toy, as a measurement of the truth would be.
AMP_INLINE toy_study toys(amplitude_model truth, std::vector<sample> samples, std::size_t count,
                          const toy_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/toys.ipp>
#endif
