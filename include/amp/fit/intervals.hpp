// Where a profile likelihood has risen by ½.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include <boost/math/tools/toms748_solve.hpp>

#include <amp/core/monitor.hpp>
#include <amp/fit/profile.hpp>

namespace amp::detail {

inline bool is_cp_parameter(const parameter& p) {
  return p.name.ends_with(".cp_magnitude") || p.name.ends_with(".cp_phase");
}

/// How far a parameter can go from its value, downwards (−1) or upwards (+1).
inline double room_of(const parameter& p, double side) {
  const double to_bound = side < 0 ? p.value - p.low : p.high - p.value;
  if (p.name.ends_with(".cp_phase")) return std::min(to_bound, std::numbers::pi / 2);
  if (p.name.ends_with(".cp_magnitude") && std::abs(p.value) < 1) return std::min(to_bound, 1 - side * p.value);
  if (p.role == parameter_role::phase) return std::min(to_bound, std::numbers::pi);
  return p.role == parameter_role::magnitude && side * p.value < 0 ? std::min(to_bound, std::abs(p.value)) : to_bound;
}

/// A length to start from, also for a parameter that a bound holds with an error of 0.
inline double typical_error(double error, double value) {
  return error > 0 ? error : 0.01 * std::max(std::abs(value), 0.1);
}

inline double typical_error(const fit_summary& best, const std::string& name) {
  return typical_error(best.total_error(name), best.value(name));
}

struct interval_end {
  double distance;
  bool is_limit;
};

/// The first distance at which `excess`, √(2 ΔNLL) − 1, is 0, to this relative tolerance. It is nearly linear, and
/// crosses near `error`.
inline interval_end where_it_crosses(const std::invocable<double> auto& excess, double error, double room,
                                     double tolerance) {
  const auto snapped = [&](double distance) {
    const double there = excess(distance);
    return std::abs(there) < tolerance / 2 ? 0 : there;
  };
  room = std::min(room, 100 * error);
  std::pair inside{0.0, -1.0};
  for (double distance = std::min(1.1 * error, room); inside.first < room; distance = std::min(1.6 * distance, room)) {
    const double there = snapped(distance);
    if (there >= 0) {
      std::uintmax_t most_steps = 30;
      const auto narrow = [&](double a, double b) { return b - a < tolerance * b; };
      const auto [a, b] =
          boost::math::tools::toms748_solve(snapped, inside.first, distance, inside.second, there, narrow, most_steps);
      return {(a + b) / 2, false};
    }
    inside = {distance, there};
  }
  return {room, true};
}

/// One side's length, whether it is a limit, and whether every fit converged.
inline task_record interval_side(const fit_function& function, const fit_summary& best, const std::string& name,
                                 double side) {
  const profile curve(function, best, {name});
  const std::vector<parameter> floating = function.parameters();
  const parameter& p = entry_named(name, "floating parameter", {&floating});
  const double scale = best.total_nll_scale({name});
  profile_point last{best.nll, true, function.start()};
  bool converged = true;
  const auto excess = [&](double distance) {
    const real_vector value{p.value + side * distance};
    auto starts = curve.first_starts(value);
    starts[1] = last.x;
    const profile_point found = curve.at(value, starts);
    if (!std::isfinite(found.nll)) return 10.0;  // as at a width of 0
    last = found;
    const double result = std::sqrt(2 * std::max(last.nll - best.nll, 0.0) / scale) - 1;
    converged = converged && (last.converged || result > 0.5);
    return result;
  };
  const interval_end end = where_it_crosses(excess, typical_error(best, name), room_of(p, side), 1e-3);
  return {end.distance, end.is_limit ? 1.0 : 0.0, converged ? 1.0 : 0.0};
}

}  // namespace amp::detail
