// An exponential decay seen through a Gaussian G of width s, for a rate r that may be complex:
//
//   f(u) = ∫₀^∞ e^{−rt} G(u − t) dt = ½ e^{−u²/2s²} erfcx(z),   z = (r s − u/s)/√2.
//
// It obeys ∂f/∂u = G − r f, ∂f/∂s = s ∂²f/∂u² and ∂f/∂r = −u f − s² ∂f/∂u, which give all its derivatives and
// integrals.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <utility>

#include <amp/core/functions.hpp>

namespace amp::detail {

template <class T>
concept plain_or_complex = plain_number<T> || (is_complex<T> && plain_number<decltype(T::re)>);

template <plain_number Real>
Real real_part(const Real& x) {
  return x;
}
template <plain_number Real>
Real real_part(const complex<Real>& z) {
  return z.re;
}

/// e^{z²} erfc(z) for Re z ≥ 0, to 1e-13, by Weideman's rational series (SIAM J. Numer. Anal. 31 (1994) 1497).
/// Boost.Math has it neither for complex numbers nor for packs.
class scaled_erfc {
 public:
  scaled_erfc() {
    constexpr int points = 4 * terms;
    for (int k = 1 - points; k < points; ++k) {
      const double angle = k * std::numbers::pi / points;
      const double t = length_ * std::tan(angle / 2);
      const double height = std::exp(-t * t) * (length_ * length_ + t * t) / points;
      for (std::size_t n = 0; n < terms; ++n) series_[n] += height * std::cos(static_cast<double>(n + 1) * angle);
    }
  }

  template <plain_or_complex T>
  T operator()(const T& z) const {
    const T inverse = 1.0 / (length_ + z);
    const T ratio = (length_ - z) * inverse;
    const T fourth = square(square(ratio));
    std::array<T, 4> chains;  // NOLINT(cppcoreguidelines-pro-type-member-init): four, which do not wait for each other
#pragma GCC unroll 32
    for (std::size_t k = 0; k < terms; ++k) {
      const std::size_t n = terms - 1 - k;
      chains[n % 4] = k < 4 ? T(series_[n]) : chains[n % 4] * fourth + series_[n];
    }
    const T sum = chains[0] + ratio * chains[1] + square(ratio) * (chains[2] + ratio * chains[3]);
    return inverse * (sum * inverse + std::numbers::inv_sqrtpi);
  }

 private:
  static constexpr std::size_t terms = 32;
  double length_ = std::sqrt(terms / std::numbers::sqrt2);
  std::array<double, terms> series_{};
};

/// 1 above 0, and ½ at 0.
auto unit_step(const real_number auto& u) { return select(u > 0.0, 1.0, select(u < 0.0, 0.0, 0.5)); }

inline constexpr double gaussian_height = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

/// f with its derivatives by r, u and s, in that order.
template <plain_or_complex T>
struct decay_jet {
  using Real = decltype(real_part(std::declval<T>()));

  T value;
  std::array<T, 3> first;
  std::array<std::array<T, 3>, 3> second;  ///< The lower triangle, if it was asked for.

  /// Without a resolution s is 0.
  decay_jet(const T& r, Real u, Real s, bool is_sharp, bool with_second) {  // NOLINT(*-pro-type-member-init)
    static const scaled_erfc erfcx;
    const Real inverse = is_sharp ? 0.0 : 1.0 / s;
    const Real pull = u * inverse;
    const Real bell = is_sharp ? 0.0 : exp(-0.5 * pull * pull);
    if (is_sharp) {
      value = unit_step(u) * exp(-r * max(u, 0.0));
    } else {
      const T z = (r * s - pull) * (0.5 * std::numbers::sqrt2);
      const auto is_late = real_part(z) < 0.0;
      const Real side = select(is_late, -1.0, 1.0);
      const Real late = select(is_late, 1.0, 0.0);
      value = late * exp(late * r * (0.5 * s * s * r - u)) + (0.5 * side * bell) * erfcx(T(side * z));
    }
    const Real g = gaussian_height * inverse * bell;
    const T by_u = g - r * value;
    const T by_uu = -g * pull * inverse - r * by_u;
    const T by_r = -u * value - s * s * by_u;
    first = {by_r, by_u, s * by_uu};
    if (!with_second) return;
    const T by_uuu = g * square(inverse) * (square(pull) - 1.0) - r * by_uu;
    const T by_uuuu = g * square(inverse) * inverse * pull * (3.0 - square(pull)) - r * by_uuu;
    const T by_ru = -value - r * by_r;
    second[0][0] = -u * by_r - s * s * by_ru;
    second[1][0] = by_ru;
    second[1][1] = by_uu;
    second[2] = {-s * (by_u + r * by_ru), s * by_uuu, by_uu + s * s * by_uuuu};
  }
};

/// f for doubles or their duals.
template <real_number Number>
complex<Number> smeared_decay(const complex<Number>& r, const Number& u, const Number& s) {
  const complex<double> rate(value_of(r.re), value_of(r.im));
  const decay_jet<complex<pack>> at(rate, value_of(u), value_of(s), value_of(s) == 0, true);
  const std::array<complex<Number>, 3> steps{r - rate, u - value_of(u), s - value_of(s)};
  complex<Number> sum = first_lane(at.value);
  for (std::size_t i = 0; is_dual<Number> && i < 3; ++i) {
    complex<Number> slope = first_lane(at.first[i]);
    for (std::size_t j = 0; j <= i; ++j) slope += (i == j ? 0.5 : 1.0) * first_lane(at.second[i][j]) * steps[j];
    sum += slope * steps[i];
  }
  return sum;
}

/// ∫ᵤ^∞ (t − u)^m/m! G(t) dt for m from 0 to 3.
template <real_number Number>
std::array<Number, 4> gaussian_tails(const Number& u, const Number& s) {
  const bool is_sharp = value_of(s) == 0;
  Number before = is_sharp ? Number(0.0) : gaussian_height / s * exp(-0.5 * square(u / s));
  std::array<Number, 4> tails{is_sharp ? Number(unit_step(-u)) : 0.5 * erfc(u / s / std::numbers::sqrt2)};
  for (std::size_t m = 1; m < 4; ++m) {
    tails[m] = (s * s * before - u * tails[m - 1]) / static_cast<double>(m);
    before = tails[m - 1];
  }
  return tails;
}

/// The same with f for G.
template <real_number Number>
std::array<complex<Number>, 4> decay_tails(const complex<Number>& r, const Number& u, const Number& s) {
  const complex<Number> inverse = 1.0 / r;
  std::array<complex<Number>, 4> tails{};
  complex<Number> before = smeared_decay(r, u, s);
  for (std::size_t m = 0; const Number& of_gaussian : gaussian_tails(u, s))
    before = tails[m++] = (before + of_gaussian) * inverse;
  return tails;
}

}  // namespace amp::detail
