// The kinematics of a state of squared mass s that decays into two.
#pragma once

#include <amp/core/complex.hpp>
#include <amp/physics/particle.hpp>

namespace amp {

namespace detail {

/// @{
/// The two below, for a caller that knows 1/s.
auto momentum2_by_inverse(const real_number auto& s, const real_number auto& s_a, const real_number auto& s_b,
                          const real_number auto& inverse_s) {
  const auto sum = s + s_a - s_b;
  return 0.25 * sum * sum * inverse_s - s_a;
}
auto phase_space_times_s(const real_number auto& s, const real_number auto& m_a, const real_number auto& m_b) {
  return complex_sqrt((s - square(m_a + m_b)) * abs(s - square(m_a - m_b)));
}
/// @}

}  // namespace detail

/// q², the squared momentum of either daughter in the rest frame. Negative just below the threshold.
auto breakup_momentum2(const real_number auto& s, const real_number auto& s_a, const real_number auto& s_b) {
  return detail::momentum2_by_inverse(s, s_a, s_b, 1.0 / s);
}

/// ρ = 2q/√s for daughters of masses m_a and m_b, and +i |2q/√s| everywhere below their threshold.
auto phase_space(const real_number auto& s, const real_number auto& m_a, const real_number auto& m_b) {
  return detail::phase_space_times_s(s, m_a, m_b) / s;
}

/// The same for named particles, with the catalogue's masses.
template <any_particle A, any_particle B>
auto phase_space(const real_number auto& s, A /*first*/, B /*second*/) {
  return phase_space(s, A::properties.mass, B::properties.mass);
}

}  // namespace amp
