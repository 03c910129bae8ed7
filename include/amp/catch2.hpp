// Micro-benchmarks of a model in Catch2, version 2 or 3. CMake's amp_add_benchmark builds them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#elif defined(CATCH_CONFIG_ENABLE_BENCHMARKING)
#include <catch2/catch.hpp>
#else
#error "Catch2 2 needs CATCH_CONFIG_ENABLE_BENCHMARKING in every file of the program; amp_add_benchmark defines it"
#endif

#include <amp/fit.hpp>

namespace amp::detail {

/// `momenta` are those of event_table.
void benchmark_events(const auto& amplitude, const std::vector<double>& momenta) {
  const std::size_t particles = amplitude.process().size();
  std::vector<std::array<double, 4>> rows(momenta.size() / 4);
  for (std::size_t k = 0; k < momenta.size(); ++k) rows[k / 4][k % 4] = momenta[k];
  std::vector<double> results(rows.size() / particles);
  const auto event = [&](std::size_t k) {
    return std::span(rows).subspan(particles * (k % results.size()), particles);
  };
  const auto differentiated = amplitude.with_gradient();
  std::vector<double> gradient(differentiated.size());

  BENCHMARK("one event", k) { return amplitude.intensity(event(k)); };
  BENCHMARK("one event, with the gradient", k) { return differentiated.intensity(event(k), gradient); };
  BENCHMARK("a span of " + std::to_string(results.size()) + " events") {
    amplitude.intensity(momenta, results);
    return results.back();
  };
}

inline void benchmark_likelihood(const amplitude_model& model, const event_table& data) {
  const event_table mc = generate(model, 10 * data.size(), {.flat = true});
  likelihood function(model, {sample{.data = data, .mc = mc}}, {.threads = 1});
  const real_vector centre = function.start();
  std::size_t calls = 0;
  const auto call = [&](derivative_order order) { return function.evaluate(wobbled(centre, calls++), order).value; };

  BENCHMARK("the NLL of " + std::to_string(data.size()) + " events") { return call(derivative_order::value); };
  BENCHMARK("with the gradient") { return call(derivative_order::gradient); };
  BENCHMARK("with the Hessian") { return call(derivative_order::hessian); };
}

void benchmark_model(const auto& model) {
  const event_table data = generate(model, 10'000);
  benchmark_events(model.bind(), data.momenta);
  benchmark_likelihood(model, data);
}

}  // namespace amp::detail

/// A test case that times a model on simulated events, on one thread: one event, a span, and the likelihood with its
/// derivatives. The model is a sum of terms, or an amplitude_model.
#define AMP_BENCHMARK(name, ...) \
  TEST_CASE(name, "[amp]") { ::amp::detail::benchmark_model(__VA_ARGS__); }
