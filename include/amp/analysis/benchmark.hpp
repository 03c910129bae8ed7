#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/amplitude/likelihood.hpp>

namespace amp {

/// What one term costs on one thread, were it alone. In a model, terms share their factors.
struct term_cost {
  std::string name;
  double once_ns_per_event = 0;  ///< Its factors, when the samples are read.
  double step_ns_per_event = 0;  ///< Its floating shapes with their gradient, at each step; 0 if it has none.
};

/// Wall-clock times of whole calls, normalisation included, over the number of data events. Each is a median.
struct benchmark_result {
  double setup_seconds = 0;
  double value_ns_per_event = 0;
  double gradient_ns_per_event = 0;  ///< The value and the gradient.
  double hessian_ns_per_event = 0;   ///< The value, the gradient and the Hessian.
  std::size_t data_events = 0;
  std::size_t floating_parameters = 0;
  std::size_t threads = 0;
  std::vector<term_cost> terms = {};             ///< Those that are on.
  std::vector<std::string> normalisations = {};  ///< The method of each sample, in words.
};

namespace detail {

/// The k-th of some points near x, so that no call finds the work of the last one done.
inline real_vector wobbled(real_vector x, std::size_t k) {
  const double wobble = 1e-4 * std::sin(static_cast<double>(k + 1));
  for (double& value : x) value += wobble * (std::abs(value) + 1e-3);
  return x;
}

}  // namespace detail

/// Every floating parameter changes between calls.
AMP_INLINE benchmark_result benchmark(const amplitude_model& model, const std::vector<sample>& samples,
                                      const likelihood_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/benchmark.ipp>
#endif
