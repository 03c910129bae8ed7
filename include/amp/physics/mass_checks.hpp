// How well an event's masses must agree with its channel's.
#pragma once

#include <utility>

#include <amp/core/complex.hpp>
#include <amp/physics/four_vector.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

/// A mass for messages, negative where its square is.
inline double signed_root(double squared) { return std::copysign(std::sqrt(std::abs(squared)), squared); }

/// How far a final particle's m² may be off: 30 MeV in the mass, or the rounding of a large energy to five digits.
template <plain_number T>
auto has_mass(const T& found_mass2, const T& energy, double mass) {
  constexpr double slack = 0.03;
  return abs(found_mass2 - mass * mass) < slack * (2 * mass + slack) + 2e-5 * energy * energy;
}

template <plain_number T>
auto has_mass(const four_vector<T>& p, double mass) {
  return has_mass(mass2(p), p.E, mass);
}

inline constexpr double fast_energy = 2;  ///< GeV

template <plain_number T>
T on_shell_energy2(const four_vector<T>& p, double mass) {
  return mass * mass + square(p.px) + square(p.py) + square(p.pz);
}

/// That of its momentum, for a fast particle whose own differs just by rounding. That rounding would spoil every
/// invariant mass, and the momentum's does not.
template <plain_number T>
T unrounded_energy(const four_vector<T>& p, double mass) {
  if (all(p.E <= fast_energy)) return p.E;
  const T on_shell = on_shell_energy2(p, mass);
  return select(p.E > fast_energy && abs(on_shell - p.E * p.E) < 2e-5 * on_shell, T(sqrt(on_shell)), p.E);
}

/// The share by which the total mass may be off: more than a detector's resolution, less than from D to Ds.
inline constexpr double parent_tolerance = 0.03;

/// The least and the greatest squared total mass.
inline std::pair<double, double> total_mass_limits(const reaction& process, double tolerance = parent_tolerance) {
  const auto [low, high] = process.mass_range.value_or(std::pair{process.parent.mass, process.parent.mass});
  return {square((1 - tolerance) * low), square((1 + tolerance) * high)};
}

template <plain_number T>
auto has_parent_mass(const four_vector<T>& total, const reaction& process, double tolerance = parent_tolerance) {
  const auto [low, high] = total_mass_limits(process, tolerance);
  return mass2(total) > low && mass2(total) < high;
}

}  // namespace amp::detail
