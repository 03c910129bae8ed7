// Ensembles of simulated samples, each fitted as the data are.
//
// A toy's events are drawn from its sample's Monte Carlo events, each with the probability that the model and the
// background give it, so a toy has the sample's acceptance. Each toy draws from another random half of those events,
// and is fitted with all of them. A half differs from the whole as much as the whole does from nature, so the toys
// scatter as experiments with fresh Monte Carlo would. A kernel estimate's background sample is drawn anew too.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/analysis/pulls.hpp>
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

struct toy_study : pull_study {
  amplitude_model truth;
};

/// The truth is the model at its current parameters. Toy k depends on the seed and on k alone. The mean of each
/// constraint is drawn anew for each toy, as a measurement of the truth would be.
AMP_INLINE toy_study toys(amplitude_model truth, std::vector<sample> samples, std::size_t count,
                          const toy_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/toys.ipp>
#endif
