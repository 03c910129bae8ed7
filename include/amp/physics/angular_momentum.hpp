// Spins and their projections. They are doubles, which hold halves exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace amp::detail {

constexpr bool is_whole(double x) { return x == static_cast<int>(x); }

/// (−1)ⁿ of a whole number.
constexpr int sign_of_power(double n) { return static_cast<int>(n) % 2 == 0 ? +1 : -1; }

constexpr bool can_couple(double a, double b, double total) {
  return total <= a + b && a <= b + total && b <= a + total && is_whole(a + b + total);
}

constexpr std::size_t multiplicity(double spin) { return static_cast<std::size_t>(2 * spin + 1); }

/// From +j down. A massless particle has only the two ends.
inline std::vector<double> projections(double spin, bool is_massless = false) {
  std::vector<double> all;
  for (std::size_t k = 0; k < multiplicity(spin); ++k) {
    const double m = spin - static_cast<double>(k);
    if (!is_massless || std::abs(m) == spin) all.push_back(m);
  }
  return all;
}

/// "3/2" or "-1".
inline std::string spin_text(double value) {
  return is_whole(value) ? std::to_string(static_cast<int>(value)) : std::to_string(static_cast<int>(2 * value)) + "/2";
}

/// Within a name: "32" for 3/2.
inline std::string spin_label(double spin) {
  std::string text = spin_text(spin);
  std::erase(text, '/');
  return text;
}

/// Within a name: "p12" for +1/2, "m1" for −1, and "0".
inline std::string projection_label(double m) {
  if (m == 0) return "0";
  return (m > 0 ? "p" : "m") + spin_label(std::abs(m));
}

/// ⟨a α; b β | J, α + β⟩ with Condon and Shortley's signs, by Racah's sum (Phys. Rev. 62 (1942) 438).
inline double clebsch_gordan(double a, double alpha, double b, double beta, double J) {
  const double M = alpha + beta;
  if (!can_couple(a, b, J) || std::abs(alpha) > a || std::abs(beta) > b || std::abs(M) > J) return 0;
  const auto factorial = [](double n) { return std::round(std::tgamma(n + 1)); };
  const auto both = [&](double j, double m) { return factorial(j + m) * factorial(j - m); };
  double sum = 0;
  for (int k = static_cast<int>(std::max({0.0, b - J - alpha, a - J + beta}));
       k <= std::min({a + b - J, a - alpha, b + beta}); ++k) {
    sum += sign_of_power(k) / (factorial(k) * factorial(a + b - J - k) * factorial(a - alpha - k) *
                               factorial(b + beta - k) * factorial(J - b + alpha + k) * factorial(J - a - beta + k));
  }
  const double triangle = factorial(J + a - b) * factorial(J - a + b) * factorial(a + b - J) / factorial(a + b + J + 1);
  const double value = sum * std::sqrt((2 * J + 1) * triangle * both(J, M) * both(a, alpha) * both(b, beta));
  return std::abs(value) < 1e-13 ? 0 : value;
}

}  // namespace amp::detail
