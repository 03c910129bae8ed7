#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <amp/core/blinding.hpp>
#include <amp/core/error.hpp>

namespace amp {

/// The bound of a parameter that has none.
inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// Adds ½ ((value − mean) / sigma)² to the negative log-likelihood.
struct gaussian_constraint {
  double mean = 0;
  double sigma = 1;

  bool operator==(const gaussian_constraint&) const = default;
};

/// What a parameter is to a fit, which decides its random starts and how it is quoted. A coordinate is the x or y of a
/// Cartesian coupling, and a shift its Δx or Δy.
enum class parameter_role { shape, magnitude, phase, yield, coordinate, shift };

/// A named number of a model. The modifiers return a changed copy, so that they chain.
struct parameter {
  std::string name;
  double value = 0;
  bool is_floating = false;
  double low = -unbounded;
  double high = unbounded;
  std::optional<gaussian_constraint> constraint;
  parameter_role role = parameter_role::shape;
  bool is_chosen_reference = false;  ///< A fit fixed it for want of a reference. It floats again once there is another.
  std::optional<blinding> blind;

  parameter() = default;
  /// A plain number stands for a fixed parameter wherever its position gives it a name.
  parameter(double initial) : value(initial) {}
  parameter(std::string called, double initial) : name(std::move(called)), value(initial) {}

  [[nodiscard]] parameter floating() const {
    parameter copy = *this;
    copy.is_floating = true;
    copy.is_chosen_reference = false;
    return copy;
  }

  [[nodiscard]] parameter floating(double lowest, double highest) const { return floating().bounded(lowest, highest); }

  /// Limits that hold whenever the parameter floats.
  [[nodiscard]] parameter bounded(double lowest, double highest) const {
    parameter copy = *this;
    copy.low = lowest;
    copy.high = highest;
    return copy;
  }

  /// Floats under a Gaussian constraint.
  [[nodiscard]] parameter constrained(double mean, double sigma) const {
    parameter copy = floating();
    copy.constraint = gaussian_constraint{.mean = mean, .sigma = sigma};
    return copy;
  }

  /// It counts events, and is 0 without a signal.
  [[nodiscard]] parameter as_yield() const {
    parameter copy = *this;
    copy.role = parameter_role::yield;
    return copy;
  }

  /// Every output shows its fitted value moved by an offset of ¼ to 2 times `scale`, which the phrase decides.
  [[nodiscard]] parameter blinded(std::string_view phrase, double scale) const {
    if (phrase.empty() || !(scale > 0 && scale < unbounded))
      throw input_error("blinding needs a phrase and a positive scale");
    parameter copy = *this;
    copy.blind = blind.value_or(blinding{.known = value});
    copy.blind->key = detail::scrambled(0, phrase);
    copy.blind->scale = scale;
    return copy;
  }

  bool operator==(const parameter&) const = default;
};

/// A fixed parameter. In a lineshape, "mass" becomes "RESONANCE.mass"; a name that holds a dot is used as it stands.
inline parameter param(std::string name, double value) { return {std::move(name), value}; }

/// A parameter that takes its name from its position, as in `breit_wigner(param(0.775).floating(), 0.149)`.
inline parameter param(double value) { return {value}; }

namespace detail {

/// Whether its name is complete, as "rho0_770.mass" is.
inline bool has_owner(const parameter& p) { return p.name.find('.') != std::string::npos; }

/// Completes a name that has no owner yet.
inline void add_prefix(parameter& p, const std::string& prefix) {
  if (!has_owner(p)) p.name.insert(0, prefix);
}

/// A phase beyond 4π was meant in degrees.
inline void require_radians(double phase, const std::string& name) {
  if (std::isfinite(phase) && std::abs(phase) > 4 * std::numbers::pi)
    throw input_error(name + " is beyond 4π, and phases are in radians; multiply degrees by π/180");
}

/// Returns `p` if its numbers make sense.
[[gnu::cold]] inline const parameter& checked(const parameter& p) {
  if (!std::isfinite(p.value)) throw error_saying({"the value of '", p.name, "' is not a finite number"});
  if (!(p.low < p.high))
    throw error_saying({"the range ", number_text(p.low), ":", number_text(p.high), " of '", p.name, "' is empty"});
  if (p.constraint && !(p.constraint->sigma > 0 && std::isfinite(p.constraint->mean + p.constraint->sigma)))
    throw error_saying({"the constraint on '", p.name, "' needs a finite mean and a positive sigma"});
  if (p.low == 0 && p.high == unbounded && p.value < 0 && p.role != parameter_role::phase)
    throw error_saying({"'", p.name, "' cannot be negative, and is ", number_text(p.value)});
  return p;  // NOLINT(bugprone-return-const-ref-from-parameter): callers copy it at once
}

inline constexpr double full_turn = 2 * std::numbers::pi;

/// The same angle in [from, from + 2π).
inline double wrapped(double phase, double from = 0) {
  const double turned = phase - full_turn * std::floor((phase - from) / full_turn);
  return turned < from + full_turn ? turned : from;
}

/// One of the two that `cp_violating()` adds to a coupling.
inline bool is_cp_parameter(const parameter& p) {
  return p.role == parameter_role::shift || p.name.ends_with(".cp_magnitude") || p.name.ends_with(".cp_phase");
}

/// Whether its term is linear in it, so that it has the unit of that term.
inline bool scales_a_term(parameter_role role) {
  return role == parameter_role::magnitude || role == parameter_role::coordinate || role == parameter_role::shift;
}

/// One of the parent's polarisation, or of its density matrix.
inline bool is_spin_state(const parameter& p) {
  return p.name.starts_with("polarisation.") || p.name.starts_with("density.");
}

/// The α of a decay_asymmetry or a baryon_pair.
inline bool is_asymmetry(const parameter& p) { return p.name.ends_with(".alpha") && p.low == -1 && p.high == 1; }

/// Within both its own bounds and these.
inline parameter narrowed(const parameter& p, double low, double high) {
  return p.bounded(std::max(p.low, low), std::min(p.high, high));
}

}  // namespace detail

}  // namespace amp
