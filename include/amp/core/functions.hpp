// Functions and assignments that users' formulas expect, written once for every kind of number.
#pragma once

#include <amp/core/complex.hpp>

namespace amp {

template <class T>
concept composite_number = detail::is_dual<T> || detail::is_complex<T>;

template <class T>
concept any_number = number<T> || constant_number<T>;

/// @{
/// The left side must be able to hold the result: a real number cannot gain an imaginary part, or derivatives.
template <composite_number A, any_number B>
A& operator+=(A& a, const B& b) {
  return a = a + b;
}
template <composite_number A, any_number B>
A& operator-=(A& a, const B& b) {
  return a = a - b;
}
template <composite_number A, any_number B>
A& operator*=(A& a, const B& b) {
  return a = a * b;
}
template <composite_number A, any_number B>
A& operator/=(A& a, const B& b) {
  return a = a / b;
}
/// @}

/// @{
/// Of any two real numbers, lane by lane.
auto max(const real_number auto& a, const real_number auto& b) { return at_least(a, b); }
auto min(const real_number auto& a, const real_number auto& b) { return select(b < a, b, a); }
/// @}

template <class T>
concept pack_or_dual = real_number<T> && !builtin_number<T>;

using std::acos, std::asin, std::cosh, std::sinh;
/// @{
/// The function of this name in std, for packs and duals.
auto asin(const pack_or_dual auto& x) { return atan2(x, sqrt((1.0 - x) * (1.0 + x))); }
auto acos(const pack_or_dual auto& x) { return atan2(sqrt((1.0 - x) * (1.0 + x)), x); }
auto cosh(const pack_or_dual auto& x) { return 0.5 * (exp(x) + exp(-x)); }
auto sinh(const pack_or_dual auto& x) { return tanh(x) * cosh(x); }
/// @}

/// The principal branch.
template <class T>
auto pow(const complex<T>& z, const real_number auto& exponent) {
  return polar(pow(norm(z), 0.5 * exponent), exponent * arg(z));
}

/// The principal branch, with 0⁰ = 1 and otherwise 0 at a base of 0.
template <number Base, class T>
auto pow(const Base& base, const complex<T>& exponent) {
  const auto z = base + complex(0.0, 0.0);
  return select(norm(z) <= 0.0, select(norm(exponent) > 0.0, 0.0, 1.0), exp(exponent * log(z)));
}

/// The same where one side is a std::complex.
template <class Base, class Exponent>
  requires(detail::mixed_complex<Base, Exponent> && !builtin_number<Base> && !builtin_number<Exponent>)
auto pow(const Base& base, const Exponent& exponent) {
  return pow(detail::as_number(base), detail::as_number(exponent));
}

}  // namespace amp
