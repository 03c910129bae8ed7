// A peak whose position or width floats could have taken up a fluctuation anywhere in their ranges. So the tail of its
// χ² is multiplied by the number of positions that the fit tells apart, Π range/(√2π σ).
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <amp/core/statistics.hpp>
#include <amp/inference/problem.hpp>

namespace amp::detail {

inline double log_trials(const fit_summary& result, const std::vector<searched_parameter>& searched) {
  double sum = 0;
  for (const auto& [name, open_range] : searched) {
    const parameter& p = result.parameter_named(name);
    const double range = p.high - p.low < unbounded ? p.high - p.low : open_range.value_or(2 * std::abs(p.value));
    if (const double error = result.total_error(name); error > 0)
      sum += std::log(std::max(range / (std::sqrt(2 * std::numbers::pi) * error), 1.0));
  }
  return sum;
}

/// In standard deviations, of a peak that gains `chi2` with `degrees` parameters, the searched ones among them.
inline double estimated_global_significance(const fit_summary& with_peak,
                                            const std::vector<searched_parameter>& searched, double chi2,
                                            double degrees) {
  const double local = standard_deviations(chi2, degrees);
  if (searched.empty() || !with_peak.converged) return local;
  const double of_strength = std::max(degrees - static_cast<double>(searched.size()), 1.0);
  return std::min(local, standard_deviations(chi2 - 2 * log_trials(with_peak, searched), of_strength));
}

}  // namespace amp::detail
