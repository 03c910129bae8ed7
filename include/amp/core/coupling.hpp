#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/complex.hpp>
#include <amp/core/parameter.hpp>

namespace amp {

/// magnitude · e^{i phase}, with the parameters "NAME.magnitude" and "NAME.phase". NAME is that of the term that it
/// multiplies, unless it has its own. A name that starts with "_" is appended to that of the resonance that holds it.
/// `cartesian` makes one whose parameters are its real and imaginary parts.
class coupling {
 public:
  /// Both float.
  coupling(double magnitude, double phase) : coupling(param(magnitude).floating(), param(phase).floating()) {}

  /// Both float, from this complex number: `coupling(0.9 + 0.5_i)`.
  explicit coupling(const complex<double>& z) : coupling(abs(z), arg(z)) {}

  /// Each as it is given: `coupling(param(1.2).floating(0, 5), param(0.0))` has a fixed phase.
  template <std::same_as<parameter> Parameter>
  coupling(Parameter magnitude, Parameter phase) : magnitude_(std::move(magnitude)), phase_(std::move(phase)) {
    magnitude_.role = parameter_role::magnitude;
    phase_.role = parameter_role::phase;
    detail::require_radians(phase_.value, "a coupling's phase");
  }

  /// What `cartesian` returns.
  [[nodiscard]] static coupling of_parts(parameter x, parameter y) {
    coupling made(0, 0);
    made.magnitude_ = std::move(x);
    made.phase_ = std::move(y);
    made.magnitude_.role = made.phase_.role = parameter_role::coordinate;
    return made;
  }

  [[nodiscard]] coupling fixed() const {
    coupling copy = *this;
    copy.magnitude_.is_floating = copy.phase_.is_floating = false;
    return copy;
  }

  /// Couplings of one name are one coupling, wherever they stand.
  [[nodiscard]] coupling named(std::string name) const {
    coupling copy = *this;
    copy.name_ = std::move(name);
    return copy;
  }

  [[nodiscard]] coupling named_by_default(std::string name) const {
    return name_.empty() ? named(std::move(name)) : *this;
  }

  /// Multiplies it by (1 ± Δ) e^{±iδ}, with the lower signs in the conjugate model. Δ and δ are "NAME.cp_magnitude" and
  /// "NAME.cp_phase", and by default float from 0. A Cartesian one becomes (x ± Δx) + i (y ± Δy) instead, with
  /// "NAME.dx" and "NAME.dy".
  [[nodiscard]] coupling cp_violating(parameter magnitude = param(0).floating(),
                                      parameter phase = param(0).floating()) const {
    coupling copy = *this;
    if (is_cartesian()) {
      magnitude.role = phase.role = parameter_role::shift;
    } else {
      detail::require_radians(phase.value, "a CP-violating phase");
    }
    copy.asymmetry_ = {std::move(magnitude), std::move(phase)};
    return copy;
  }

  /// Δx and Δy float from these numbers. Δ and δ are fixed at them.
  [[nodiscard]] coupling cp_violating(double first, double second) const {
    return is_cartesian() ? cp_violating(param(first).floating(), param(second).floating())
                          : cp_violating(param(first), param(second));
  }

  /// Marks it as a spline wave's value at this mass, for the Argand plot.
  [[nodiscard]] coupling at_knot(double mass) const {
    coupling copy = *this;
    copy.knot_ = mass;
    return copy;
  }

  [[nodiscard]] const auto& knot() const { return knot_; }
  [[nodiscard]] const auto& asymmetry() const { return asymmetry_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Or x.
  [[nodiscard]] const parameter& magnitude() const { return magnitude_; }
  /// Or y.
  [[nodiscard]] const parameter& phase() const { return phase_; }
  [[nodiscard]] bool is_cartesian() const { return magnitude_.role == parameter_role::coordinate; }
  /// What follows NAME in its two parameters, and in those of its CP violation.
  [[nodiscard]] std::array<const char*, 4> suffixes() const {
    if (is_cartesian()) return {".x", ".y", ".dx", ".dy"};
    return {".magnitude", ".phase", ".cp_magnitude", ".cp_phase"};
  }

 private:
  std::string name_;
  parameter magnitude_;
  parameter phase_;
  std::optional<std::pair<parameter, parameter>> asymmetry_;
  std::optional<double> knot_;
};

/// x + i y, with the parameters "NAME.x" and "NAME.y", each as it is given.
template <std::same_as<parameter> Parameter>
coupling cartesian(Parameter x, Parameter y) {
  return coupling::of_parts(std::move(x), std::move(y));
}

/// The same with both floating.
inline coupling cartesian(double x, double y) { return cartesian(param(x).floating(), param(y).floating()); }

/// A constant times couplings: `-std::sqrt(0.5) * c`, for terms that isospin ties together.
struct coupling_product {
  complex<double> constant = 1.0;
  std::vector<coupling> couplings;

  coupling_product() = default;
  coupling_product(const coupling& c) : couplings{c} {}
  coupling_product(const constant_number auto& z) : constant(z) {}

  coupling_product& operator*=(coupling_product other) {
    constant = constant * other.constant;
    std::ranges::move(other.couplings, std::back_inserter(couplings));
    return *this;
  }
};

template <class T>
concept any_coupling = std::same_as<T, coupling> || std::same_as<T, coupling_product>;

template <class T>
concept coupling_or_constant = any_coupling<T> || constant_number<T>;

/// A product of couplings and constants, whose parameters all stay.
template <coupling_or_constant A, coupling_or_constant B>
  requires(any_coupling<A> || any_coupling<B>)
coupling_product operator*(const A& a, const B& b) {
  return coupling_product(a) *= b;
}

/// The coupling times −1.
template <any_coupling Coupling>
coupling_product operator-(const Coupling& c) {
  return -1 * c;
}

}  // namespace amp
