#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

#include <amp/analysis/benchmark.hpp>

namespace amp {

AMP_INLINE benchmark_result benchmark(const amplitude_model& model, const std::vector<sample>& samples,
                                      const likelihood_options& options) {
  using clock = std::chrono::steady_clock;
  const auto seconds_since = [](clock::time_point start) {
    return std::chrono::duration<double>(clock::now() - start).count();
  };
  const auto before_setup = clock::now();
  likelihood function(model, samples, options);
  const double setup_seconds = seconds_since(before_setup);

  const real_vector centre = function.start();
  const auto ns_per_event = [&](derivative_order order) {
    std::vector<double> times;
    for (const auto begun = clock::now(); times.size() < 5 || options.processes.any(seconds_since(begun) < 0.3);) {
      const double wobble = 1e-4 * std::sin(static_cast<double>(times.size() + 1));
      real_vector x = centre;
      for (double& value : x) value += wobble * (std::abs(value) + 1e-3);
      const auto before = clock::now();
      function.evaluate(x, order);
      times.push_back(seconds_since(before));
    }
    std::ranges::sort(times);
    return 1e9 * times[times.size() / 2] / static_cast<double>(function.data_events());
  };
  return {.setup_seconds = setup_seconds,
          .value_ns_per_event = ns_per_event(derivative_order::value),
          .gradient_ns_per_event = ns_per_event(derivative_order::gradient),
          .hessian_ns_per_event = ns_per_event(derivative_order::hessian),
          .data_events = function.data_events(),
          .floating_parameters = centre.size(),
          .threads = function.threads()};
}

}  // namespace amp
