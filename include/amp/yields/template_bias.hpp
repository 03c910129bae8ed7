// Takes out of a yield fit the bias that its templates' noise gives it (template_noise.hpp), by a term in the NLL that
// has the opposite slope at the minimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <amp/inference/start_results.hpp>
#include <amp/yields/template_noise.hpp>
#include <amp/yields/yield_minima.hpp>

namespace amp::detail {

inline real_matrix covariance_from(const template_noise& noise, const real_matrix& inverse_hessian) {
  real_matrix covariance;
  for (const auto& [identity, gradients] : noise.shifts) {
    const real_matrix shifts = product(inverse_hessian, gradients);
    covariance += product(shifts, transposed(shifts));
  }
  return covariance;
}

/// A shape's parameter less its value at the minimum. It levels off after some errors, and vanishes with the shape's
/// events, so that no profile can run away along it.
inline quantity fading_offset(const parameter& p, double error, const quantity& relative_yield) {
  const auto offset = [centre = p.value, reach = 5 * error](auto value, auto share) {
    const auto step = value - centre;
    return share * step / sqrt(1 + step * step / (reach * reach));
  };
  return function_of(offset, p, relative_yield);
}

/// The term for the yields, and for the smooth shapes of established components. None if the bias is negligible.
inline std::optional<quantity> tilt_against(const template_noise& noise, const local_result& minimum,
                                            yield_likelihood& function) {
  constexpr double least_errors = 2;
  const real_matrix covariance = inverse_hessian_at(with_hessian_for_errors(minimum, function));
  real_matrix total = covariance_from(noise, covariance);
  total += covariance;
  const yield_model model = moved_to(function.model(), minimum.x);
  const std::vector<std::string> yields = model.yield_parameters();
  const std::vector<moving_shape> shapes = unsampled_moving_shapes(model);
  const std::vector<std::size_t> kinked = kinked_parameters(function, minimum.x);
  quantity_values values = model.at({}, derivative_order::gradient);
  const auto is_established = [&](const moving_shape& each) {
    const jet& yield = values(each.of->yield);
    return yield.value >
           least_errors * std::sqrt(inner(yield.gradient, times(submatrix(total, yield.indices), yield.gradient)));
  };

  std::vector<std::size_t> indices;
  std::vector<quantity> offsets;
  for (std::size_t i = 0; i < minimum.x.size(); ++i) {
    if (std::ranges::count(minimum.on_bound, i) + std::ranges::count(minimum.flat, i) != 0) continue;
    const parameter& p = model.parameters()[model.floating_parameters()[i]];
    const auto shape =
        std::ranges::find_if(shapes, [&](const moving_shape& each) { return each.has(i) && is_established(each); });
    if (std::ranges::count(yields, p.name) != 0) {
      offsets.push_back(quantity(p) - p.value);
    } else if (shape != shapes.end() && !contains(kinked, i)) {
      offsets.push_back(fading_offset(p, std::sqrt(total(i, i)), shape->of->yield / values(shape->of->yield).value));
    }
    indices.resize(offsets.size(), i);
  }
  const real_vector shifts = entries_at(times(covariance, noise.bias), indices);
  const real_vector slopes = times(scaled_eigensystem(submatrix(covariance, indices)).inverse(), shifts);
  if (!(inner(shifts, slopes) > 1e-4 * function.unit())) return {};
  for (std::size_t k = 0; k < offsets.size(); ++k) offsets[k] = -slopes[k] * offsets[k];
  return sum_of(offsets);
}

/// Moves the minimum to where the true shapes would have it on average. The bias depends on that position, so a long
/// move is followed by another. Returns the noise there.
inline template_noise allow_for_templates(local_result& best, yield_likelihood& function) {
  constexpr int most_moves = 4;
  constexpr double short_move = 0.05;  // in the NLL: a third of an error
  template_noise noise = noise_of(moved_to(function.model(), best.x));
  for (int move = 0; move < most_moves && !noise.shifts.empty(); ++move) {
    const auto tilt = tilt_against(noise, best, function);
    if (!tilt) break;
    yield_likelihood corrected = function.tilted(tilt);
    local_result moved = minimiser(corrected, corrected.parameters()).from(best.x);
    minimum_judge(corrected).review(moved);
    if (moved.status != outcome::converged || moved.handicap == HUGE_VAL) break;
    const double fall = corrected(best.x) - moved.at.value;
    best = moved;
    function = corrected;
    noise = noise_of(moved_to(function.model(), best.x));
    if (fall < short_move * function.unit()) break;
  }
  return noise;
}

}  // namespace amp::detail
