// What a fit of both flavours keeps for its CP asymmetries: each sample's signal events over its ⟨|M|²⟩,
//
//   R = ω Σw / ⟨|M|²⟩,
//
// and their covariance with the parameters. A Monte Carlo event moves ⟨|M|²⟩ both directly and through the parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

template <class Sample>
  requires std::same_as<Sample, sample> || std::same_as<Sample, sample_summary>
bool has_both_flavours(const std::vector<Sample>& samples) {
  const auto has = [&](bool conjugate) {
    return std::ranges::any_of(samples, [&](const Sample& s) { return s.tag.empty() && s.conjugate == conjugate; });
  };
  return has(false) && has(true);
}

/// R of each sample, with its gradient; 0 for one with a tag.
inline std::vector<evaluation> rates_at(likelihood& function, const real_vector& x) {
  std::vector<evaluation> rates = function.mean_intensities(x);
  const std::vector<evaluation> signal = function.signal_events(x);
  for (std::size_t k = 0; const sample_summary& each : function.samples()) {
    const evaluation mean = std::exchange(rates[k], {0, real_vector(x.size())});
    const evaluation& events = signal[k];
    evaluation& rate = rates[k++];
    if (!each.tag.empty()) continue;
    rate.value = events.value / mean.value;
    add_scaled(rate.gradient, -rate.value / mean.value, mean.gradient);
    add_scaled(rate.gradient, 1 / mean.value, events.gradient);
  }
  return rates;
}

/// The Poisson error of a sample's sum of weights, over that sum. Yields that are parameters hold it already.
inline double relative_count_error(const sample_summary& sample) {
  return sample.is_extended ? 1e-6 : std::sqrt(sample.squared_weight) / sample.weight;
}

/// The fit has converged at x, and its covariances are by x.
inline void add_rates(fit_result& result, likelihood& function, const real_vector& x, bool with_monte_carlo) {
  result.rates = rates_at(function, x);
  const std::size_t size = x.size() + result.samples.size();

  // First that of the parameters and of each ln(Σw/⟨|M|²⟩) at fixed parameters. Both fall as the Monte Carlo's sums
  // rise.
  real_matrix response(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    if (i < x.size()) std::ranges::copy(result.inverse_hessian.col(i), response.col(i).begin());
    if (i >= x.size()) response(i, i) = 1;
  }
  real_matrix covariance =
      with_monte_carlo ? congruence(function.covariance_with_intensities(x), response) : real_matrix(size, size);
  real_matrix slopes(size, size);
  const real_matrix of_parameters = result.total_covariance();  // in a joint fit it has the other modes' samples too
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::ranges::copy(of_parameters.col(i), covariance.col(i).begin());
    slopes(i, i) = 1;
  }
  for (std::size_t k = 0; k < result.samples.size(); ++k) {
    const std::size_t own = x.size() + k;
    covariance(own, own) += square(relative_count_error(result.samples[k]));
    std::ranges::copy(result.rates[k].gradient, slopes.col(own).begin());
    slopes(own, own) = result.rates[k].value;
  }
  result.rate_covariance = congruence(covariance, slopes);
}

}  // namespace amp::detail
