// Between two kinks the NLL curves far more than it does on the whole, so neither the Hessian nor the nearest rise by ½
// gives an error. A parabola that is fitted through the kinks does. The lowest point lies off its vertex by chance, and
// that distance adds to the error.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <amp/inference/kinks.hpp>

namespace amp::detail {

/// Along a valley_line, and in its units.
struct fitted_parabola {
  double vertex;
  double error;
  std::size_t hollows;  ///< Of the points that it was fitted to.
};

/// By least squares. None if it does not open upwards.
inline std::optional<fitted_parabola> parabola_through(const valley_line& line, double middle, double reach) {
  constexpr int points_a_side = 32;
  constexpr double mean_square = (points_a_side + 1.0) / (3 * points_a_side);
  std::vector<rated_point> points;
  double slope = 0;
  double bend = 0;
  double norm = 0;
  for (int k = -points_a_side; k <= points_a_side; ++k) {
    const double u = k / double{points_a_side};
    const double nll = points.emplace_back(line(middle + u * reach)).nll;
    slope += nll * u / (mean_square * (2 * points_a_side + 1));
    bend += nll * (u * u - mean_square);
    norm += square(u * u - mean_square);
  }
  const double curvature = 2 * bend / norm;
  if (!(curvature > 0 && std::isfinite(curvature))) return {};
  std::vector<rated_point> hollows;
  add_hollows(hollows, points);
  return fitted_parabola{middle - reach * std::clamp(slope / curvature, -1.0, 1.0), reach / std::sqrt(curvature),
                         hollows.size()};
}

/// Replaces row i of a minimum's Hessian, if the likelihood is rough in that parameter. False if it is not.
inline bool see_through_kinks(local_result& minimum, fit_function& function, std::size_t i) {
  real_matrix covariance = inverse_hessian_at(minimum);
  if (!(covariance(i, i) > 0) || std::ranges::count(minimum.flat, i) + std::ranges::count(minimum.on_bound, i) != 0)
    return false;
  const double unit = std::sqrt(function.unit() * covariance(i, i));
  const valley_line first(function, minimum, covariance, i);
  if (first.is_smooth()) return false;
  const auto rough = parabola_through(first, 0, std::max(-first.reach(-1), first.reach(1)));
  if (!rough) return false;

  // How the others follow it, from their slopes at an error to each side.
  const parameter p = function.parameters()[i];
  real_vector below = minimum.x;
  real_vector above = minimum.x;
  below[i] = std::max(below[i] - unit * rough->error, p.low);
  above[i] = std::min(above[i] + unit * rough->error, p.high);
  real_vector row(below.size());
  add_scaled(row, 1 / (above[i] - below[i]), function.evaluate(above, derivative_order::gradient).gradient);
  add_scaled(row, -1 / (above[i] - below[i]), function.evaluate(below, derivative_order::gradient).gradient);
  if (!all_finite(row)) return false;
  local_result smooth = minimum;
  real_matrix& hessian = smooth.at.hessian;
  fix_rows(hessian, {i});
  row[i] = 0;
  for (const std::size_t idle : minimum.flat) row[idle] = 0;
  const double taken_by_others = inner(row, times(inverse_hessian_at(smooth), row));
  for (std::size_t k = 0; k < row.size(); ++k) hessian(i, k) = hessian(k, i) = row[k];
  const auto set_error = [&](double error) { hessian(i, i) = taken_by_others + function.unit() / square(error); };
  set_error(unit);

  const valley_line line(function, minimum, inverse_hessian_at(smooth), i);
  // A single edge soon bends the line away from a parabola. A template's steps make wells that only a wide one sees
  // past.
  const double errors_a_side = function.traits(minimum.x)[i].moves_steps ? 5 : 3;
  std::optional<fitted_parabola> found = rough;
  std::size_t hollows = rough->hollows;
  for (int round = 0; round < 3 && found; ++round) {
    found = parabola_through(line, found->vertex, errors_a_side * found->error);
    hollows = std::max(hollows, found ? found->hollows : 0);
  }
  if (!found || (hollows < 2 && !minimum.on_kink)) return false;
  set_error(unit * std::hypot(found->error, found->vertex));
  minimum = smooth;
  return true;
}

}  // namespace amp::detail
