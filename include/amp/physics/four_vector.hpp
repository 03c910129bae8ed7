// Contravariant components (E, px, py, pz) in GeV, with the metric (+, −, −, −).
#pragma once

#include <array>
#include <cstddef>

#include <amp/core/dual.hpp>

namespace amp {

/// An energy and a momentum, in GeV.
template <class T>
struct four_vector {
  T E;
  T px;
  T py;
  T pz;

  constexpr T& operator[](std::size_t mu) { return this->*component(mu); }
  constexpr const T& operator[](std::size_t mu) const { return this->*component(mu); }

 private:
  static constexpr auto component(std::size_t mu) {
    constexpr std::array members{&four_vector::E, &four_vector::px, &four_vector::py, &four_vector::pz};
    return members[mu];
  }
};

/// @{
/// Arithmetic, component by component.
template <real_number T>
four_vector<T> operator+(const four_vector<T>& a, const four_vector<T>& b) {
  return {a.E + b.E, a.px + b.px, a.py + b.py, a.pz + b.pz};
}

template <real_number T>
four_vector<T> operator-(const four_vector<T>& a, const four_vector<T>& b) {
  return {a.E - b.E, a.px - b.px, a.py - b.py, a.pz - b.pz};
}

template <real_number Scale, real_number T>
four_vector<common_number<Scale, T>> operator*(const Scale& scale, const four_vector<T>& p) {
  return {scale * p.E, scale * p.px, scale * p.py, scale * p.pz};
}

template <real_number T, real_number Scale>
auto operator*(const four_vector<T>& p, const Scale& scale) {
  return scale * p;
}

template <real_number T, real_number Scale>
auto operator/(const four_vector<T>& p, const Scale& scale) {
  return (1.0 / scale) * p;
}

template <real_number T>
four_vector<T>& operator+=(four_vector<T>& a, const four_vector<T>& b) {
  return a = a + b;
}

template <real_number T>
four_vector<T>& operator-=(four_vector<T>& a, const four_vector<T>& b) {
  return a = a - b;
}
/// @}

/// In the metric (+, −, −, −).
template <real_number T>
T dot(const four_vector<T>& a, const four_vector<T>& b) {
  return a.E * b.E - a.px * b.px - a.py * b.py - a.pz * b.pz;
}

/// The squared invariant mass.
template <real_number T>
T mass2(const four_vector<T>& p) {
  return dot(p, p);
}

/// The part of v that is orthogonal to p: v − p (p·v) / p².
template <real_number T>
four_vector<T> transverse(const four_vector<T>& v, const four_vector<T>& p) {
  return v - (dot(p, v) / mass2(p)) * p;
}

/// ε^{μνρσ} a_μ b_ν c_ρ d_σ with ε^{0123} = +1: minus the determinant of the rows a, b, c, d.
template <real_number T>
T epsilon(const four_vector<T>& a, const four_vector<T>& b, const four_vector<T>& c, const four_vector<T>& d) {
  const auto minors = [&](std::size_t i, std::size_t j, std::size_t k, std::size_t l) {
    return (a[i] * b[j] - a[j] * b[i]) * (c[k] * d[l] - c[l] * d[k]);
  };
  return minors(0, 2, 1, 3) + minors(1, 3, 0, 2) - minors(0, 1, 2, 3) - minors(2, 3, 0, 1) - minors(0, 3, 1, 2) -
         minors(1, 2, 0, 3);
}

}  // namespace amp
