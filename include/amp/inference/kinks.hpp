// An edge that floats, as an ARGUS end point or the shift of a histogram does, leaves a minimum between each two events
// that it passes. These are the starts that lead from one of them to a lower one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <tuple>
#include <vector>

#include <amp/inference/error_hessian.hpp>
#include <amp/inference/profile.hpp>
#include <amp/inference/start_results.hpp>

namespace amp::detail {

/// A point, and the NLL there.
struct rated_point {
  double nll;
  real_vector x;
};

/// Adds those points of a line that are lower than their neighbours.
inline void add_hollows(std::vector<rated_point>& hollows, const std::vector<rated_point>& line) {
  for (std::size_t k = 0; k < line.size(); ++k) {
    const bool falls = k == 0 || !(line[k - 1].nll <= line[k].nll);
    const bool rises = k + 1 == line.size() || !(line[k + 1].nll < line[k].nll);
    if (falls && rises && std::isfinite(line[k].nll)) hollows.push_back(line[k]);
  }
}

inline std::vector<real_vector> lowest_of(std::vector<rated_point> points, std::size_t count) {
  std::ranges::sort(points, {}, [](const rated_point& point) { return std::tie(point.nll, point.x); });
  std::vector<real_vector> lowest(std::min(count, points.size()));
  for (std::size_t k = 0; k < lowest.size(); ++k) lowest[k] = points[k].x;
  return lowest;
}

/// The indices of the parameters that may put kinks in the likelihood near x.
inline std::vector<std::size_t> kinked_parameters(const fit_function& function, const real_vector& x) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; const parameter_traits& each : function.traits(x)) {
    if (each.may_have_kinks) indices.push_back(i);
    ++i;
  }
  return indices;
}

/// A minimum on a kink stalls the minimiser. It is one if the others converge there, and the NLL rises to both sides.
inline void accept_kink(local_result& end, fit_function& function) {
  for (const std::size_t i : kinked_parameters(function, end.x)) {
    const local_result rest = minimum_with_pinned(function, end.x, {i});
    if (rest.status != outcome::converged) continue;
    const double information = function.evaluate(rest.x, derivative_order::hessian).information(i, i);
    const auto rises = [&](double errors) {
      real_vector x = rest.x;
      x[i] += errors * std::sqrt(function.unit() / information);
      return function(x) > rest.at.value;
    };
    if (!rises(-0.02) || !rises(0.02)) continue;
    end = rest;
    end.on_kink = true;
    return;
  }
}

/// The NLL on the line through a minimum along which one parameter moves and the others follow as the covariance says.
class valley_line {
 public:
  valley_line(fit_function& function, const local_result& minimum, const real_matrix& covariance, std::size_t i)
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
  fit_function* function_;
  const local_result* minimum_;
  std::vector<parameter> parameters_;
  real_vector direction_;
};

/// None where the likelihood is smooth.
inline std::vector<real_vector> starts_across_kinks(fit_function& function, const local_result& minimum) {
  constexpr int points_a_side = 48;
  constexpr std::size_t most_starts = 10;
  constexpr double near_enough = 2;
  const std::vector<std::size_t> indices = kinked_parameters(function, minimum.x);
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
