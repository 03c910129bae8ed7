// R(s) = Σ_spins ∫|A|² dΦ of a state's own decays, as its lineshape reads it. The width is m0 Γ(s) = m0 Γ0 R(s)/R(m0²).
//
// ln R is a spline in ln(√s − threshold). So R is positive, and follows a power law beyond either end of its table.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include <amp/core/cubic_spline.hpp>

namespace amp::detail {

/// Parameter is the number type of a kernel's parameters. A dual also gets the derivatives of R by them.
struct decay_rate {
  double threshold = 0;
  /// ln R, then its derivatives as in dual::d. All have the same knots, and one that is 0 everywhere is null.
  std::array<std::shared_ptr<const cubic_spline>, 6> splines = {};
  bool* is_read = nullptr;  ///< If there is one, it is set once a lineshape asks for R(m0²).

  /// ln R(m²).
  template <class Parameter, plain_number T>
  [[nodiscard]] common_number<Parameter, T> in_events(T m) const {
    const T x = log(at_least(m - threshold, least_excess));
    const auto pieces = splines[0]->locate(x);
    const auto entry = [&](std::size_t k) { return splines[k] ? splines[k]->in_pieces(pieces, x) : T(0.0); };
    if constexpr (is_dual<Parameter>) {
      return common_number<Parameter, T>::generate(entry(0), [&](std::size_t k) { return entry(k + 1); });
    } else {
      return entry(0);
    }
  }

  /// With its derivatives by the event.
  template <std::same_as<double> Parameter>
  [[nodiscard]] dual<double, 1> in_events(const dual<double, 1>& m) const {
    return (*splines[0])(log(at_least(m - threshold, least_excess)));
  }

  /// ln R(m0²). A pole below the threshold counts as lying that far above it.
  template <class Parameter>
  [[nodiscard]] auto on_pole(const real_number auto& m0) const {
    if (is_read != nullptr) *is_read = true;
    const auto x = log(at_least(abs(m0 - threshold), least_excess));
    common_number<Parameter, decltype(x)> result = (*splines[0])(x);
    if constexpr (is_dual<Parameter>) {
      // Taylor's series in steps along the two directions, since the pole may move with them too.
      const Parameter a(0, {1, 0});
      const Parameter b(0, {0, 1});
      const std::array<Parameter, 5> steps{a, b, 0.5 * a * a, a * b, 0.5 * b * b};
      for (std::size_t k = 0; k < Parameter::size; ++k) {
        if (splines[k + 1]) result = result + steps[k] * (*splines[k + 1])(x);
      }
    }
    return result;
  }

 private:
  static constexpr double least_excess = 1e-6;
};

}  // namespace amp::detail
