#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/events/loaded_events.hpp>
#include <amp/model/block_evaluator.hpp>

namespace amp {
namespace detail {

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of five or more calls work(k), which go on for about `seconds`.
inline double median_ns(double seconds, const process_group& processes, const std::function<void(std::size_t)>& work) {
  std::vector<double> times;
  for (const auto begun = std::chrono::steady_clock::now();
       times.size() < 5 || processes.any(seconds_since(begun) < seconds);) {
    const auto before = std::chrono::steady_clock::now();
    work(times.size());
    times.push_back(seconds_since(before));
  }
  std::ranges::sort(times);
  return 1e9 * times[times.size() / 2];
}

inline term_cost cost_of_term(const amplitude_model& model, std::size_t term, const event_block& events) {
  const std::vector<double> values = model.values();
  const amplitude_basis basis(model.structure(), {term}, values, floating_set(model.floating_parameters()));
  const bound_factors shapes = basis.shapes().bind(values, derivative_order::gradient);
  std::vector<complex_column> stored(basis.stored_columns());
  std::vector<column> kinematics(basis.kinematic_columns());
  const stored_block kept{stored.data(), kinematics.data()};
  amplitude_basis::workspace scratch(basis);
  const auto per_event = [](const auto& work) {
    constexpr std::size_t repeats = 16;  // so that reading the clock does not count
    return median_ns(0.003, {},
                     [&](std::size_t /*k*/) {
                       for (std::size_t r = 0; r < repeats; ++r) work();
                     }) /
           (repeats * block_size);
  };
  return {model.structure().terms[term].name, per_event([&] { basis.store(events, kept, scratch); }),
          basis.has_floating_shapes() ? per_event([&] { basis.functions(shapes, kept, scratch); }) : 0};
}

inline std::vector<term_cost> costs_of_terms(const amplitude_model& model) {
  thread_team alone(1);
  const event_table flat = generate(model, block_size, {.flat = true, .threads = 1});
  std::vector<term_cost> costs;
  loaded_events::of(flat, model.process(), {}, alone)
      ->for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t /*first*/) {
        for (const std::size_t term : model.active_terms()) costs.push_back(cost_of_term(model, term, block));
      });
  return costs;
}

}  // namespace detail

AMP_INLINE benchmark_result benchmark(const amplitude_model& model, const std::vector<sample>& samples,
                                      const likelihood_options& options) {
  const auto before_setup = std::chrono::steady_clock::now();
  likelihood function(model, samples, options);
  const double setup_seconds = detail::seconds_since(before_setup);

  const real_vector centre = function.start();
  const auto ns_per_event = [&](derivative_order order) {
    const auto call = [&](std::size_t k) { function.evaluate(detail::wobbled(centre, k), order); };
    return detail::median_ns(0.3, options.processes, call) / static_cast<double>(function.data_events());
  };
  return {.setup_seconds = setup_seconds,
          .value_ns_per_event = ns_per_event(derivative_order::value),
          .gradient_ns_per_event = ns_per_event(derivative_order::gradient),
          .hessian_ns_per_event = ns_per_event(derivative_order::hessian),
          .data_events = function.data_events(),
          .floating_parameters = centre.size(),
          .threads = function.threads(),
          .terms = detail::costs_of_terms(model),
          .normalisations = function.normalisations()};
}

}  // namespace amp
