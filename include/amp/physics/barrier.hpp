// Blatt-Weisskopf barrier factors (von Hippel and Quigg, Phys. Rev. D 5, 624).
//
// With z = q²R², for the daughters' momentum q in GeV and the radius R in 1/GeV:
//   n_0 = 1,   n_1 = 1 + z,   n_2 = 9 + 3z + z²,   n_3 = 225 + 45z + 6z² + z³,   and so on to n_6.
// The covariant spin factors already go as q^L, so the usual forms hold no power of q.
#pragma once

#include <array>

#include <amp/core/complex.hpp>

namespace amp {

/// The normalisations of the Blatt-Weisskopf factor. docs/conventions.md has their formulas.
enum class barrier {
  at_pole,        ///< √(n(z0)/n(z)): 1 where the resonances are on their poles.
  at_threshold,   ///< √(n(0)/n(z)): 1 at q = 0.
  unnormalised,   ///< √(1/n(z)).
  with_momentum,  ///< √(z^L n(1)/n(z)): 1 at z = 1.
  none            ///< 1, and no barrier in the running width either.
};

namespace detail {

/// Of n_L, by rising powers.
inline constexpr std::array<std::array<double, 7>, 7> barrier_coefficients{
    {{1},
     {1, 1},
     {9, 3, 1},
     {225, 45, 6, 1},
     {11025, 1575, 135, 10, 1},
     {893025, 99225, 6300, 315, 15, 1},
     {108056025, 9823275, 496125, 18900, 630, 21, 1}}};

}  // namespace detail

/// n_L(z).
template <real_number T>
T barrier_polynomial(int wave, const T& z) {
  switch (wave) {
    case 0:
      return 1.0;
    case 1:
      return 1.0 + z;
    case 2:
      return 9.0 + z * (3.0 + z);
    default:
      T n = 1.0;
      for (int power = wave; power-- > 0;) n = detail::barrier_coefficients[wave][power] + z * n;
      return n;
  }
}

namespace detail {

/// 1 over the factor's square, but for the z^L of barrier::with_momentum.
template <real_number T>
T barrier_damping(barrier form, int wave, const T& z) {
  static constexpr std::array at_zero{1.0, 1.0, 1 / 9.0, 1 / 225.0, 1 / 11025.0, 1 / 893025.0, 1 / 108056025.0};
  static constexpr std::array at_one{1.0, 1 / 2.0, 1 / 13.0, 1 / 277.0, 1 / 12746.0, 1 / 998881.0, 1 / 118394977.0};
  const T n = barrier_polynomial(wave, z);
  if (form == barrier::at_pole || form == barrier::unnormalised) return n;
  return form == barrier::none ? T(1.0) : T(n * (form == barrier::at_threshold ? at_zero : at_one)[wave]);
}

}  // namespace detail

/// The factor at z. For barrier::at_pole it lacks the constant √n(z0).
template <real_number T>
T barrier_factor(barrier form, int wave, const T& z) {
  return sqrt(integer_power(z, form == barrier::with_momentum ? wave : 0) / detail::barrier_damping(form, wave, z));
}

}  // namespace amp
