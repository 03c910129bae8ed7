// Zemach's spin factor for a spinless parent → R c, R → a b (Phys. Rev. 133, B1201).
//
// It is t_L(u)·t_L(a, b) with both tensors in the rest frame of R, where u = −2 p_c. For L = 1 that is
// s_bc − s_ac + (M² − m_c²)(m_a² − m_b²)/s, and the covariant factor is ((M² + s − m_c²)/2M²) times it.
#pragma once

#include <amp/physics/four_vector.hpp>

namespace amp::detail {

template <real_number T>
T zemach_factor(int wave, const four_vector<T>& a, const four_vector<T>& b, const four_vector<T>& c) {
  const auto t = transverse(a - b, a + b);
  const auto u = -2.0 * transverse(c, a + b);
  const T along = dot(u, t);
  const T lengths2 = mass2(u) * mass2(t);
  switch (wave) {
    case 0:
      return 1.0;
    case 1:
      return along;
    case 2:
      return along * along - lengths2 / 3.0;
    default:
      return along * (along * along - 0.6 * lengths2);
  }
}

}  // namespace amp::detail
