#pragma once

#include <amp/physics/particle.hpp>

namespace amp {

/// The type of `nonresonant<Spin>`.
template <int Spin, int Over = 1>
struct nonresonant_system : particle<nonresonant_system<Spin, Over>> {
  static constexpr particle_properties properties{.name = "nonresonant", .spin = double{Spin} / Over};
};

/// Two daughters in a state of this spin, with no pole and no lineshape unless it is given one:
/// `nonresonant<1>(K_minus, pi_plus)`. Its charge, strangeness and parity are those of its decay.
/// `nonresonant<3, 2>` has the spin 3/2.
template <int Spin, int Over = 1>
inline constexpr nonresonant_system<Spin, Over> nonresonant{};

namespace detail {

template <class T>
inline constexpr bool is_nonresonant = false;
template <int Spin, int Over>
inline constexpr bool is_nonresonant<nonresonant_system<Spin, Over>> = true;

}  // namespace detail
}  // namespace amp
