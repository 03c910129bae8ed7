#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <amp/amplitude/likelihood.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp {

/// The fit of an amplitude model.
struct fit_result : fit_summary {
  amplitude_model model;  ///< At the minimum, with phases in [0, 2π).
  std::vector<sample_summary> samples = {};
  /// For cp_asymmetries, if it has samples of both flavours: see flavour_rates.hpp. The covariance is the total one,
  /// of the floating parameters followed by these.
  std::vector<evaluation> rates = {};
  real_matrix rate_covariance = {};
  /// Both of those, at each of the close points.
  std::vector<std::pair<std::vector<evaluation>, real_matrix>> close_rates = {};
  /// The upper errors of those fractions that the covariance understates, by name.
  std::map<std::string, double> fraction_rises = {};
};

namespace detail {

/// With the values and the total covariance of a close point, for what is derived from those.
inline fit_result result_around(const close_point& other, const fit_result& lowest) {
  fit_result there = lowest;
  for (std::size_t i = 0; const std::string& name : lowest.floating)
    there.model.set(name, lowest.model[name].value + other.offsets[i++]);
  there.parameters = there.model.parameters();
  there.covariance = other.is_minimum ? other.covariance : lowest.total_covariance();
  there.inverse_hessian = other.inverse_hessian;
  there.monte_carlo_covariance = {};
  there.close_points.clear();
  there.close_rates.clear();
  return there;
}

}  // namespace detail
}  // namespace amp
