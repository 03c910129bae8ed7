// Simulated samples and plain statistics for the tests of whole analyses.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace support {

inline sample simulated(const amplitude_model& model, std::size_t events, std::size_t mc_events,
                        std::uint64_t seed = 1) {
  return {generate(model, events, {.seed = seed}), generate(model, mc_events, {.flat = true, .seed = seed})};
}

inline double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline double spread_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

/// The fits are of one data sample, each with other samples beside it.
inline void check_spread_is_monte_carlo_error(const std::vector<fit_result>& results, double tolerance) {
  for (const auto& name : results[0].floating) {
    std::vector<double> values;
    std::vector<double> errors;
    for (const auto& result : results) {
      values.push_back(result.value(name));
      errors.push_back(result.monte_carlo_error(name));
    }
    INFO(name);
    CHECK_THAT(spread_of(values) / mean_of(errors), WithinAbs(1, tolerance));
  }
}

/// Falls by half across the Dalitz plot of Ds → K π π.
inline event_function sloping_efficiency() {
  return [](auto p) { return 1 - 0.25 * mass2(p[1] + p[2]); };
}

/// Flat, with bands at the K*(892) and the ρ.
inline double two_bumps(double m_Kpi, double m_pipi) {
  return 1 + 4 * std::exp(-0.5 * std::pow((m_Kpi - 0.896) / 0.03, 2)) +
         2 * std::exp(-0.5 * std::pow((m_pipi - 0.775) / 0.07, 2));
}

inline event_function bumpy_background() {
  return [](auto p) { return two_bumps(std::sqrt(mass2(p[0] + p[2])), std::sqrt(mass2(p[1] + p[2]))); };
}

}  // namespace support
