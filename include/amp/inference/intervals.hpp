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

#include <amp/inference/profile.hpp>

namespace amp::detail {

inline bool is_angle(const parameter& p) { return p.role == parameter_role::phase || p.name == "mixing.phi"; }

/// How far a parameter can go from its value, downwards (−1) or upwards (+1).
inline double room_of(const parameter& p, double side) {
  const double to_bound = side < 0 ? p.value - p.low : p.high - p.value;
  if (p.name.ends_with(".cp_phase")) return std::min(to_bound, std::numbers::pi / 2);
  if (p.name.ends_with(".cp_magnitude") && std::abs(p.value) < 1) return std::min(to_bound, 1 - side * p.value);
  if (is_angle(p)) return std::min(to_bound, std::numbers::pi);
  return p.role == parameter_role::magnitude && side * p.value < 0 ? std::min(to_bound, std::abs(p.value)) : to_bound;
}

/// From its value to another, the short way round for an angle.
inline double offset_to(const parameter& p, double value) {
  return is_angle(p) && p.high - p.low >= full_turn ? std::remainder(value - p.value, full_turn) : value - p.value;
}

/// A length to start from, also for a parameter that a bound holds with an error of 0.
inline double typical_error(double error, double value) {
  return error > 0 ? error : 0.01 * std::max(std::abs(value), 0.1);
}

struct interval_end {
  double distance;
  bool is_limit;
};

/// Where √(2 ΔNLL) = t + b t², with t in errors, reaches 1 if it has this excess over 1 at this distance. NaN if that
/// bends too much to be believed.
inline double foreseen_crossing(double error, double distance, double excess) {
  const double t = distance / error;
  const double bend = (excess + 1 - t) / square(t);
  return bend > -0.2 && bend < 1 ? 2 * error / (1 + std::sqrt(1 + 4 * bend)) : NAN;
}

/// The first distance at which `excess`, √(2 ΔNLL) − 1, is 0, to this relative tolerance. It is nearly linear, and
/// crosses near `guess` or, if that is NaN, near `error`.
inline interval_end where_it_crosses(const std::invocable<double> auto& excess, double error, double room,
                                     double tolerance, double guess = NAN) {
  const auto snapped = [&](double distance) {
    const double there = excess(distance);
    return std::abs(there) < tolerance / 2 ? 0 : there;
  };
  const double far = 100 * error;
  const auto next = [&](double distance) { return std::min({1.6 * distance, distance < far ? far : room, room}); };
  std::pair inside{0.0, -1.0};
  for (double distance = std::min(std::isnan(guess) ? 1.1 * error : guess, room); inside.first < room;
       distance = next(distance)) {
    const double there = snapped(distance);
    const double foreseen = foreseen_crossing(error, distance, there);
    if (std::abs(foreseen - distance) < 3 * tolerance * distance && foreseen < room) return {foreseen, false};
    if (there >= 0) {
      std::uintmax_t most_steps = 30;
      const auto narrow = [&](double a, double b) { return b - a < tolerance * b; };
      const auto [a, b] =
          boost::math::tools::toms748_solve(snapped, inside.first, distance, inside.second, there, narrow, most_steps);
      return {(a + b) / 2, false};
    }
    if (distance > far && there + 1 <= 1.1 * (inside.second + 1)) return {far, true};  // it has levelled off
    inside = {distance, there};
  }
  return {room, true};
}

}  // namespace amp::detail
