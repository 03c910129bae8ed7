#pragma once

#include <amp/physics/particle.hpp>

namespace amp {

/// The type of `nonresonant<Spin>`.
template <int Spin>
struct nonresonant_system : particle<nonresonant_system<Spin>> {
  static constexpr particle_properties properties{.name = "nonresonant", .spin = Spin};
};

/// Two daughters in a state of this spin, with no pole and no lineshape unless it is given one:
/// `nonresonant<1>(K_minus, pi_plus)`. Its charge, strangeness and parity are those of its decay.
template <int Spin>
inline constexpr nonresonant_system<Spin> nonresonant{};

namespace detail {

template <class T>
inline constexpr bool is_nonresonant = false;
template <int Spin>
inline constexpr bool is_nonresonant<nonresonant_system<Spin>> = true;

}  // namespace detail
}  // namespace amp
