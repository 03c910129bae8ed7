// What a fit of both flavours keeps for its CP asymmetries: each sample's signal events over its ⟨|M|²⟩,
//
//   R = ω Σw / ⟨|M|²⟩,
//
// and their covariance with the parameters. A Monte Carlo event moves ⟨|M|²⟩ both directly and through the parameters.
#pragma once

#include <algorithm>
#include <cstddef>

#include <amp/amplitude/fit.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

inline bool has_both_flavours(const std::vector<sample_summary>& samples) {
  const auto has = [&](bool conjugate) {
    return std::ranges::any_of(samples,
                               [&](const sample_summary& s) { return s.tag.empty() && s.conjugate == conjugate; });
  };
  return has(false) && has(true);
}

/// The fit has converged at x, and its covariances are by x.
inline void add_rates(fit_result& result, likelihood& function, const real_vector& x) {
  const monte_carlo_effects effects = function.effects_at(x);
  const std::size_t size = x.size() + result.samples.size();

  // First that of the parameters and of each ln(Σw/⟨|M|²⟩) at fixed parameters. Both fall as the Monte Carlo's sums
  // rise.
  real_matrix response(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    if (i < x.size()) std::ranges::copy(result.inverse_hessian.col(i), response.col(i).begin());
    if (i >= x.size()) response(i, i) = 1;
  }
  real_matrix covariance = congruence(effects.covariance, response);
  real_matrix slopes(size, size);
  const real_matrix of_parameters = result.total_covariance();  // in a joint fit it has the other modes' samples too
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::ranges::copy(of_parameters.col(i), covariance.col(i).begin());
    slopes(i, i) = 1;
  }

  for (std::size_t k = 0; const sample_summary& each : result.samples) {
    const std::size_t own = x.size() + k;
    const std::size_t by_purity = std::ranges::find(result.floating, each.purity.name) - result.floating.begin();
    const bool floats = each.purity.is_floating && by_purity < x.size();
    const double purity = floats ? x[by_purity] : each.purity.value;
    const double rate = each.tag.empty() ? purity * each.weight / effects.mean_intensities[k] : 0;
    result.rates.push_back(rate);
    covariance(own, own) += each.squared_weight / square(each.weight);
    add_scaled(slopes.col(own), -rate, effects.log_slopes.col(k++));
    slopes(own, own) = rate;
    if (floats) slopes(by_purity, own) += rate / purity;
  }
  result.rate_covariance = congruence(covariance, slopes);
}

}  // namespace amp::detail
