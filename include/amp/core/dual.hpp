// Forward automatic differentiation, to first or second order, along two directions a and b.
//
// Two directions cover the usual case, a mass and a width, in one pass. A formula with more floating parameters is
// evaluated several times with other seeds, so its compile time does not grow with its number of parameters.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <numbers>

#include <amp/core/pack.hpp>

namespace amp {

/// A number with its derivatives in two directions, a and b. Arithmetic carries them along.
template <class T, int Order>
  requires(Order == 1 || Order == 2)
struct dual {
  static constexpr std::size_t size = Order == 1 ? 2 : 5;

  T value;
  std::array<T, size> d;  ///< ∂a, ∂b and, at second order, ∂a², ∂a∂b, ∂b².

  dual() = default;
  dual(const T& at, const std::array<T, size>& derivatives) : value(at), d(derivatives) {}
  template <plain_number U>
  dual(const U& constant) : dual(generate(constant, [](std::size_t) { return 0.0; })) {}
  template <plain_number U>
  dual(const dual<U, Order>& x) : dual(generate(x.value, [&](std::size_t k) { return x.d[k]; })) {}

  /// The dual whose d[k] is derivative(k).
  static dual generate(const T& at, const std::invocable<std::size_t> auto& derivative) {
    if constexpr (Order == 1) {
      return {at, {derivative(0), derivative(1)}};
    } else {
      return {at, {derivative(0), derivative(1), derivative(2), derivative(3), derivative(4)}};
    }
  }
};

namespace detail {

template <class T>
inline constexpr bool is_dual = false;
template <class T, int Order>
inline constexpr bool is_dual<dual<T, Order>> = true;

/// The two directions of the second derivative d[k], k ≥ 2.
constexpr std::size_t first_direction(std::size_t k) { return k == 4 ? 1 : 0; }
constexpr std::size_t second_direction(std::size_t k) { return k == 2 ? 0 : 1; }

/// f(x), from f, f′ and f″ at the value of x.
template <class T, int Order>
dual<T, Order> chain(const dual<T, Order>& x, const T& f, const T& slope, const T& curvature) {
  return dual<T, Order>::generate(f, [&](std::size_t k) {
    return k < 2 ? slope * x.d[k] : slope * x.d[k] + curvature * x.d[first_direction(k)] * x.d[second_direction(k)];
  });
}

/// The same for an f that levels off. It has no slope at an infinite x, such as a/q on a threshold.
template <class T, int Order>
dual<T, Order> levelling_chain(const dual<T, Order>& x, const T& f, const T& slope, const T& curvature) {
  const dual<T, Order> exact = chain(x, f, slope, curvature);
  return dual<T, Order>::generate(f, [&](std::size_t k) { return select(abs(x.value) > 1e100, 0.0, exact.d[k]); });
}

}  // namespace detail

template <class T>
concept real_number = plain_number<T> || detail::is_dual<T>;

/// The type that holds the result of arithmetic on A and B.
template <class A, class B>
using common_number = decltype(1.0 * std::declval<A>() * std::declval<B>());

/// @{
/// The number without any derivatives.
template <plain_number T>
constexpr T value_of(const T& x) {
  return x;
}
template <class T, int Order>
const T& value_of(const dual<T, Order>& x) {
  return x.value;
}
/// @}

/// @{
/// Arithmetic of duals, with each other and with plain numbers.
template <class T, int Order>
auto operator-(const dual<T, Order>& x) {
  return dual<T, Order>::generate(-x.value, [&](std::size_t k) { return -x.d[k]; });
}

template <class A, class B, int Order>
auto operator+(const dual<A, Order>& a, const dual<B, Order>& b) {
  return dual<common_number<A, B>, Order>::generate(a.value + b.value, [&](std::size_t k) { return a.d[k] + b.d[k]; });
}
template <class A, plain_number B, int Order>
auto operator+(const dual<A, Order>& a, const B& b) {
  return dual<common_number<A, B>, Order>::generate(a.value + b, [&](std::size_t k) { return a.d[k]; });
}
template <plain_number A, class B, int Order>
auto operator+(const A& a, const dual<B, Order>& b) {
  return b + a;
}

template <real_number A, real_number B>
  requires(detail::is_dual<A> || detail::is_dual<B>)
auto operator-(const A& a, const B& b) {
  return a + (-1.0 * b);
}

template <class A, class B, int Order>
auto operator*(const dual<A, Order>& a, const dual<B, Order>& b) {
  return dual<common_number<A, B>, Order>::generate(a.value * b.value, [&](std::size_t k) {
    const auto linear = a.d[k] * b.value + a.value * b.d[k];
    const std::size_t i = detail::first_direction(k);
    const std::size_t j = detail::second_direction(k);
    return k < 2 ? linear : linear + a.d[i] * b.d[j] + a.d[j] * b.d[i];
  });
}
template <class A, plain_number B, int Order>
auto operator*(const dual<A, Order>& a, const B& b) {
  return dual<common_number<A, B>, Order>::generate(a.value * b, [&](std::size_t k) { return a.d[k] * b; });
}
template <plain_number A, class B, int Order>
auto operator*(const A& a, const dual<B, Order>& b) {
  return b * a;
}

template <real_number A, class B, int Order>
auto operator/(const A& a, const dual<B, Order>& b) {
  const B inverse = 1.0 / b.value;
  const B inverse2 = inverse * inverse;
  const auto exact = detail::chain<B>(b, inverse, -inverse2, 2.0 * inverse2 * inverse);
  // A denominator that overflows, as in a sharp cut-off, leaves 0 and no slope, not 0 times infinity.
  return a * dual<B, Order>::generate(inverse,
                                      [&](std::size_t k) { return select(abs(b.value) > 1e100, 0.0, exact.d[k]); });
}
template <class A, plain_number B, int Order>
auto operator/(const dual<A, Order>& a, const B& b) {
  return a * (1.0 / b);
}
/// @}

#define AMP_DUAL_COMPARISON(op)                        \
  template <real_number A, real_number B>              \
    requires(detail::is_dual<A> || detail::is_dual<B>) \
  auto operator op(const A& a, const B& b) {           \
    return value_of(a) op value_of(b);                 \
  }
AMP_DUAL_COMPARISON(<)
AMP_DUAL_COMPARISON(>)
AMP_DUAL_COMPARISON(<=)
AMP_DUAL_COMPARISON(>=)
#undef AMP_DUAL_COMPARISON

template <class T>
concept number_condition =
    std::same_as<T, bool> || std::same_as<T, pack_mask<double>> || std::same_as<T, pack_mask<float>>;

/// `yes` where the condition holds, and `no` elsewhere, with its derivatives.
template <number_condition Condition, real_number A, real_number B>
  requires(detail::is_dual<A> || detail::is_dual<B>)
auto select(const Condition& condition, const A& yes, const B& no) {
  using result = common_number<common_number<A, B>, decltype(select(condition, 0.0, 0.0))>;
  const result first = yes;
  const result second = no;
  return result::generate(select(condition, first.value, second.value),
                          [&](std::size_t k) { return select(condition, first.d[k], second.d[k]); });
}

/// The derivatives are taken as 0 at x = 0, so that an event on a threshold stays finite.
template <class T, int Order>
auto sqrt(const dual<T, Order>& x) {
  const T root = sqrt(x.value);
  const T slope = select(root > 0.0, 0.5 / root, 0.0);
  return detail::chain<T>(x, root, slope, -2.0 * slope * slope * slope);
}

/// @{
/// The function of this name in std, with its derivatives.
template <class T, int Order>
auto abs(const dual<T, Order>& x) {
  return select(x < 0.0, -x, x);
}

template <class T, int Order>
auto exp(const dual<T, Order>& x) {
  const T e = exp(x.value);
  return detail::levelling_chain(x, e, e, e);
}

template <class T, int Order>
auto log(const dual<T, Order>& x) {
  const T inverse = 1.0 / x.value;
  return detail::chain<T>(x, log(x.value), inverse, -inverse * inverse);
}

template <class T, int Order>
auto sin(const dual<T, Order>& x) {
  const T sine = sin(x.value);
  return detail::chain<T>(x, sine, cos(x.value), -sine);
}

template <class T, int Order>
auto cos(const dual<T, Order>& x) {
  const T cosine = cos(x.value);
  return detail::chain<T>(x, cosine, -sin(x.value), -cosine);
}

template <class T, int Order>
auto tan(const dual<T, Order>& x) {
  const T t = tan(x.value);
  return detail::chain<T>(x, t, 1.0 + t * t, 2.0 * t * (1.0 + t * t));
}

template <class T, int Order>
auto tanh(const dual<T, Order>& x) {
  const T t = tanh(x.value);
  return detail::levelling_chain<T>(x, t, 1.0 - t * t, -2.0 * t * (1.0 - t * t));
}

template <class T, int Order>
auto atan(const dual<T, Order>& x) {
  const T slope = 1.0 / (1.0 + x.value * x.value);
  return detail::levelling_chain<T>(x, atan(x.value), slope, -2.0 * x.value * slope * slope);
}

template <class T, int Order>
auto erf(const dual<T, Order>& x) {
  const T slope = 2 * std::numbers::inv_sqrtpi * exp(-x.value * x.value);
  return detail::levelling_chain<T>(x, erf(x.value), slope, -2.0 * x.value * slope);
}

template <class T, int Order>
auto erfc(const dual<T, Order>& x) {
  const T slope = -2 * std::numbers::inv_sqrtpi * exp(-x.value * x.value);
  return detail::levelling_chain<T>(x, erfc(x.value), slope, -2.0 * x.value * slope);
}
/// @}

/// The derivatives are taken as 0 at the origin and at infinity.
template <real_number Y, real_number X>
  requires(detail::is_dual<Y> || detail::is_dual<X>)
auto atan2(const Y& y, const X& x) {
  // The angle from the direction of the values is 0, and has the derivatives of the whole angle.
  const auto along = x * value_of(x) + y * value_of(y);
  auto angle = select(along > 0.0 && along < HUGE_VAL, atan((y * value_of(x) - x * value_of(y)) / along), 0.0);
  angle.value = atan2(value_of(y), value_of(x));
  return angle;
}

/// A constant power.
template <class T, int Order, builtin_number Exponent>
auto pow(const dual<T, Order>& x, Exponent exponent) {
  const double n = exponent;
  const auto times_power = [&](double factor, double power) {
    // As for sqrt, an infinite derivative at 0 is taken as 0.
    return factor == 0 ? T(0.0) : select(power < 0 && !(abs(x.value) > 0.0), 0.0, factor * pow(x.value, power));
  };
  return detail::chain<T>(x, pow(x.value, n), times_power(n, n - 1), times_power(n * (n - 1), n - 2));
}

/// As for plain numbers, a negative base needs a whole exponent.
template <real_number Base, real_number Exponent>
  requires(!builtin_number<Exponent> && (detail::is_dual<Base> || detail::is_dual<Exponent>))
auto pow(const Base& base, const Exponent& exponent) {
  auto result = pow(select(base < 0.0, -1.0, 1.0), value_of(exponent)) * exp(exponent * log(abs(1.0 * base)));
  // At 0 only the first two powers have derivatives that are neither 0 nor infinite.
  const auto is_not = [&](double n) { return abs(value_of(exponent) - n) > 0.0; };
  result = select(abs(1.0 * base) > 0.0, result, select(is_not(1), select(is_not(2), 0.0, base * base), base));
  result.value = pow(value_of(base), value_of(exponent));
  return result;
}

/// `x`, or `floor` where x is less. NaN stays NaN.
auto at_least(const real_number auto& x, const real_number auto& floor) { return select(x < floor, floor, x); }

}  // namespace amp
