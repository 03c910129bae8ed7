// Complex numbers over any of amp's real types. Unlike std::complex they mix: 1 / (dual − i pack) is valid.
// A std::complex may stand wherever a constant does.
#pragma once

#include <complex>
#include <concepts>

#include <amp/core/dual.hpp>

namespace amp {

/// A complex number of doubles, packs or duals. std::complex takes only the first.
template <real_number T>
struct complex {
  T re;
  T im;

  complex() = default;
  constexpr complex(const T& real_part, const T& imaginary_part) : re(real_part), im(imaginary_part) {}
  template <real_number U>
  constexpr complex(const U& real_part) : re(real_part), im(0.0) {}
  template <real_number U>
  constexpr complex(const complex<U>& z) : re(z.re), im(z.im) {}
  template <std::floating_point U>
  constexpr complex(const std::complex<U>& z) : re(static_cast<double>(z.real())), im(static_cast<double>(z.imag())) {}
};

/// The parts may be of different types.
template <real_number A, real_number B>
complex(A, B) -> complex<common_number<A, B>>;

namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<complex<T>> = true;

template <class T>
inline constexpr bool is_standard_complex = false;
template <class T>
inline constexpr bool is_standard_complex<std::complex<T>> = true;

/// A std::complex as amp's own, and any other number as it is.
template <class T>
constexpr auto as_number(const T& x) {
  if constexpr (is_standard_complex<T>) {
    return complex<double>(x);
  } else {
    return x;
  }
}

}  // namespace detail

template <class T>
concept number = real_number<T> || detail::is_complex<T>;

template <class T>
concept constant_number = builtin_number<T> || std::same_as<T, complex<double>> || detail::is_standard_complex<T>;

namespace detail {

template <class A, class B>
concept standard_complex_with = is_standard_complex<A> && number<B> && !std::same_as<B, typename A::value_type>;

/// A std::complex and a number that the standard library does not combine it with, such as a pack or an int.
template <class A, class B>
concept mixed_complex = standard_complex_with<A, B> || standard_complex_with<B, A>;

}  // namespace detail

namespace detail {

/// @{
/// The first event of a number that holds packs, and any other number as it is.
inline double first_lane(double x) { return x; }
inline double first_lane(pack x) { return lanes_of(x)[0]; }
template <class T, int Order>
dual<double, Order> first_lane(const dual<T, Order>& x) {
  return dual<double, Order>::generate(first_lane(x.value), [&](std::size_t k) { return first_lane(x.d[k]); });
}
template <class T>
auto first_lane(const complex<T>& z) {
  return complex(first_lane(z.re), first_lane(z.im));
}
/// @}

}  // namespace detail

inline namespace literals {
/// @{
/// The imaginary unit, as in `2_i`.
constexpr complex<double> operator""_i(long double x) { return {0.0, static_cast<double>(x)}; }
constexpr complex<double> operator""_i(unsigned long long x) { return {0.0, static_cast<double>(x)}; }
/// @}
}  // namespace literals

/// @{
/// As for std::complex.
template <class T>
T real(const complex<T>& z) {
  return z.re;
}
template <class T>
T imag(const complex<T>& z) {
  return z.im;
}
template <class T>
complex<T> conj(const complex<T>& z) {
  return {z.re, -z.im};
}
/// @}
/// |z|².
template <class T>
T norm(const complex<T>& z) {
  return z.re * z.re + z.im * z.im;
}
/// @{
/// As for std::complex.
template <class T>
T abs(const complex<T>& z) {
  return sqrt(norm(z));
}
template <class T>
T arg(const complex<T>& z) {
  return atan2(z.im, z.re);
}
auto polar(const real_number auto& magnitude, const real_number auto& phase) {
  return complex(magnitude * cos(phase), magnitude * sin(phase));
}
/// @}

/// @{
/// Arithmetic of complex numbers, with each other and with real ones.
template <class T>
complex<T> operator-(const complex<T>& z) {
  return {-z.re, -z.im};
}

template <class A, class B>
auto operator+(const complex<A>& a, const complex<B>& b) {
  return complex(a.re + b.re, a.im + b.im);
}
template <class A, real_number B>
auto operator+(const complex<A>& a, const B& b) {
  return complex(a.re + b, a.im);
}
template <real_number A, class B>
auto operator+(const A& a, const complex<B>& b) {
  return b + a;
}

template <number A, number B>
  requires(detail::is_complex<A> || detail::is_complex<B>)
auto operator-(const A& a, const B& b) {
  return a + (-1.0 * b);
}

template <class A, class B>
auto operator*(const complex<A>& a, const complex<B>& b) {
  return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
template <class A, real_number B>
auto operator*(const complex<A>& a, const B& b) {
  return complex(a.re * b, a.im * b);
}
template <real_number A, class B>
auto operator*(const A& a, const complex<B>& b) {
  return b * a;
}

template <class A, real_number B>
auto operator/(const complex<A>& a, const B& b) {
  return a * (1.0 / b);
}
template <real_number A, plain_number B>
auto operator/(const A& a, const complex<B>& b) {
  return conj(b) * (a / norm(b));
}
/// @}
/// By the chain rule for the analytic function 1/z, in half the operations that the rule above would take on duals.
template <real_number A, class T, int Order>
auto operator/(const A& a, const complex<dual<T, Order>>& b) {
  const auto d = [&](std::size_t k) { return complex<T>(b.re.d[k], b.im.d[k]); };
  const complex<T> inverse = 1.0 / complex<T>(b.re.value, b.im.value);
  const complex<T> slope = -(inverse * inverse);
  const auto derivative = [&](std::size_t k) {
    return slope *
           (k < 2 ? d(k) : d(k) - (2.0 * inverse * d(detail::first_direction(k))) * d(detail::second_direction(k)));
  };
  return a * complex(dual<T, Order>::generate(inverse.re, [&](std::size_t k) { return derivative(k).re; }),
                     dual<T, Order>::generate(inverse.im, [&](std::size_t k) { return derivative(k).im; }));
}
/// The quotient of two complex numbers.
template <class A, class B>
auto operator/(const complex<A>& a, const complex<B>& b) {
  return a * (1.0 / b);
}

#define AMP_MIXED_COMPLEX_OPERATOR(op)                   \
  template <class A, class B>                            \
    requires detail::mixed_complex<A, B>                 \
  auto operator op(const A& a, const B& b) {             \
    return detail::as_number(a) op detail::as_number(b); \
  }
AMP_MIXED_COMPLEX_OPERATOR(+)
AMP_MIXED_COMPLEX_OPERATOR(-)
AMP_MIXED_COMPLEX_OPERATOR(*)
AMP_MIXED_COMPLEX_OPERATOR(/)
#undef AMP_MIXED_COMPLEX_OPERATOR

/// @{
/// `yes` where the condition holds, and `no` elsewhere.
template <number_condition Condition, number A, number B>
  requires(detail::is_complex<A> || detail::is_complex<B>)
auto select(const Condition& condition, const A& yes, const B& no) {
  using both = decltype(yes + no);
  return complex(select(condition, both(yes).re, both(no).re), select(condition, both(yes).im, both(no).im));
}

template <number_condition Condition, class A, class B>
  requires(detail::is_standard_complex<A> || detail::is_standard_complex<B>)
auto select(const Condition& condition, const A& yes, const B& no) {
  return select(condition, detail::as_number(yes), detail::as_number(no));
}
/// @}

/// e^z
template <class T>
complex<T> exp(const complex<T>& z) {
  return polar(exp(z.re), z.im);
}

/// The principal branch.
template <class T>
complex<T> log(const complex<T>& z) {
  return {0.5 * log(norm(z)), arg(z)};
}

/// The principal branch, with +i on the negative real axis.
template <class T>
complex<T> sqrt(const complex<T>& z) {
  const T larger = sqrt(0.5 * (abs(z) + abs(z.re)));
  const T smaller = select(larger > 0.0, 0.5 * z.im / larger, 0.0);
  const auto sign = select(z.im < 0.0, -1.0, 1.0);
  return select(z.re < 0.0, complex<T>(sign * smaller, sign * larger), complex<T>(larger, smaller));
}

/// √x of a real x: +i √|x| where x is negative, as for a phase-space factor below its threshold.
auto complex_sqrt(const real_number auto& x) {
  const auto root = sqrt(abs(x));
  return complex(select(x < 0.0, 0.0, root), select(x < 0.0, root, 0.0));
}

/// x²
template <class T>
  requires(number<T> || detail::is_standard_complex<T>)
T square(const T& x) {
  return x * x;
}

/// x^n for a small n ≥ 0.
template <number T>
T integer_power(const T& x, int n) {
  T result = 1.0;
  for (int k = 0; k < n; ++k) result = result * x;
  return result;
}

}  // namespace amp
