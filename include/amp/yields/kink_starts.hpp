// An edge that floats, as an ARGUS end point or the shift of a histogram does, leaves a minimum between each two events
// that it passes. These are the starts that lead from one of them to a lower one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/inference/start_results.hpp>
#include <amp/yields/yield_starts.hpp>

namespace amp::detail {

/// The NLL on the line through a minimum along which one parameter moves and the others follow as the covariance says.
class valley_line {
 public:
  valley_line(yield_likelihood& function, const local_result& minimum, const real_matrix& covariance, std::size_t i)
      : function_(&function), minimum_(&minimum), parameters_(function.parameters()), direction_(minimum.x.size()) {
    add_scaled(direction_, std::sqrt(function.unit() / covariance(i, i)), covariance.col(i));
    for (const std::size_t bounded : minimum.on_bound) direction_[bounded] *= bounded == i ? 1 : 0;
  }

  /// At this many errors from the minimum. The NLL is above the minimum's, and as if unweighted.
  [[nodiscard]] rated_point operator()(double errors) const {
    real_vector x = minimum_->x;
    for (std::size_t k = 0; k < x.size(); ++k)
      x[k] = std::clamp(x[k] + errors * direction_[k], parameters_[k].low, parameters_[k].high);
    return {((*function_)(x)-minimum_->at.value) / function_->unit(), x};
  }

  /// Whether it is a parabola, perhaps with some skew.
  [[nodiscard]] bool is_smooth() const {
    return !minimum_->on_kink && std::ranges::all_of(std::array{1.0, 3.0, 9.0}, [&](double errors) {
      const double left = (*this)(-errors).nll / square(errors);
      const double right = (*this)(errors).nll / square(errors);
      return std::abs(left + right - 1) < 0.02 * errors && std::abs(left - right) < 0.05 * errors;
    });
  }

  /// How far to one side it takes for the NLL to stay clearly higher.
  [[nodiscard]] double reach(double side) const {
    constexpr double clearly = 10;
    double errors = 2;
    while (errors < 1e3 && std::min((*this)(side * errors).nll, (*this)(2 * side * errors).nll) < clearly) errors *= 2;
    return side * errors;
  }

 private:
  yield_likelihood* function_;
  const local_result* minimum_;
  std::vector<parameter> parameters_;
  real_vector direction_;
};

/// None where the likelihood is smooth in these parameters.
inline std::vector<real_vector> starts_across_kinks(yield_likelihood& function, const local_result& minimum,
                                                    const std::vector<std::size_t>& indices) {
  constexpr int points_a_side = 48;
  constexpr std::size_t most_starts = 10;
  constexpr double near_enough = 2;
  if (indices.empty()) return {};
  const real_matrix covariance = inverse_hessian_at(with_hessian_for_errors(minimum, function));
  std::vector<rated_point> hollows;
  for (const std::size_t i : indices) {
    if (!(covariance(i, i) > 0) || std::ranges::count(minimum.flat, i) != 0) continue;
    const valley_line line(function, minimum, covariance, i);
    if (line.is_smooth()) continue;
    const double left = line.reach(-1);
    const double right = line.reach(1);
    std::vector<rated_point> points;
    // They crowd near the minimum, where a lower one is likeliest.
    for (int k = -points_a_side; k <= points_a_side; ++k)
      points.push_back(line((k < 0 ? left : right) * std::pow(std::abs(k) / double{points_a_side}, 1.5)));
    add_hollows(hollows, points);
  }
  std::erase_if(hollows, [&](const rated_point& each) { return each.x == minimum.x || each.nll > near_enough; });
  return lowest_of(hollows, most_starts);
}

}  // namespace amp::detail
