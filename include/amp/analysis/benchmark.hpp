#pragma once

#include <cstddef>
#include <vector>

#include <amp/amplitude/likelihood.hpp>

namespace amp {

/// Wall-clock times of whole calls, normalisation included, over the number of data events. Each is a median.
struct benchmark_result {
  double setup_seconds = 0;
  double value_ns_per_event = 0;
  double gradient_ns_per_event = 0;  ///< The value and the gradient.
  double hessian_ns_per_event = 0;   ///< The value, the gradient and the Hessian.
  std::size_t data_events = 0;
  std::size_t floating_parameters = 0;
  std::size_t threads = 0;
};

/// Every floating parameter changes between calls.
AMP_INLINE benchmark_result benchmark(const amplitude_model& model, const std::vector<sample>& samples,
                                      const likelihood_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/benchmark.ipp>
#endif
