#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include <boost/math/tools/toms748_solve.hpp>

#include <amp/analysis/refits.hpp>
#include <amp/fit/profile.hpp>

namespace amp::detail {

/// How far a parameter can go from its value, downwards (−1) or upwards (+1).
inline double room_of(const parameter& p, double side) {
  const double to_bound = side < 0 ? p.value - p.low : p.high - p.value;
  if (p.role == parameter_role::phase) return std::min(to_bound, std::numbers::pi);
  return p.role == parameter_role::magnitude && side * p.value < 0 ? std::min(to_bound, std::abs(p.value)) : to_bound;
}

/// A length to start from, also for a parameter that a bound holds with an error of 0.
inline double typical_error(const fit_summary& best, const std::string& name) {
  const double error = best.error(name);
  return error > 0 ? error : 0.01 * std::max(std::abs(best.value(name)), 0.1);
}

/// One side's length, whether it is a limit, and whether every fit converged.
inline task_record interval_side(const fit_function& function, const fit_summary& best, const std::string& name,
                                 double side) {
  const profile curve(function, best, {name});
  const std::vector<parameter> floating = function.parameters();
  const parameter& p = entry_named(name, "floating parameter", {&floating});
  const double scale = best.nll_scale({name});
  const double error = typical_error(best, name);
  profile_point last{best.nll, true, function.start()};
  bool converged = true;
  // √(2 ΔNLL) − 1 is nearly linear in the distance.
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
  const double room = std::min(room_of(p, side), 100 * error);
  std::pair inside{0.0, -1.0};
  for (double distance = std::min(1.1 * error, room); inside.first < room; distance = std::min(1.6 * distance, room)) {
    const double there = excess(distance);
    if (there > 0) {
      std::uintmax_t most_steps = 30;
      const auto narrow = [&](double a, double b) { return b - a < 1e-3 * b; };
      const auto [a, b] =
          boost::math::tools::toms748_solve(excess, inside.first, distance, inside.second, there, narrow, most_steps);
      return {(a + b) / 2, 0, converged ? 1.0 : 0.0};
    }
    inside = {distance, there};
  }
  return {room, 1, converged ? 1.0 : 0.0};
}

}  // namespace amp::detail
