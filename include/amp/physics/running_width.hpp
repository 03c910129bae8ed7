// Γ(s) = Γ0 (q/q0)^(2L+1) (m0/√s) n_L(z0)/n_L(z), in GeV, with the barrier polynomial of physics/barrier.hpp.
#pragma once

#include <amp/physics/vertex.hpp>

namespace amp::detail {

/// q^(2L+1)/√s: the part of the width that no parameter changes.
template <real_number T>
T threshold_factor(const basic_vertex_point<T>& x) {
  return integer_power(x.q2, x.L) * x.q_over_m();
}

/// m0 Γ(s) = strength · threshold_factor / damping. The two are kept apart so that a propagator divides only once.
template <class Parameter, class Strength>
struct running_width {
  int wave;
  Parameter radius2;
  Strength strength;

  [[nodiscard]] auto damping(const real_number auto& q2) const { return barrier_polynomial(wave, radius2 * q2); }

  /// 1 / (real_part − i m0 Γ(s)).
  [[nodiscard]] auto propagator(const real_number auto& real_part, const real_number auto& q2,
                                const real_number auto& threshold) const {
    const auto with = [&](const auto& n) { return n / complex(real_part * n, strength * -threshold); };
    if constexpr (is_dual<Parameter>) {  // the radius seldom floats
      if (radius2.d[0] == 0 && radius2.d[1] == 0 && radius2.value != 0)
        return with(barrier_polynomial(wave, radius2.value * q2));
    }
    return with(damping(q2));
  }
};

template <class Parameter, class Mass>
auto running_width_at(const vertex_pole<Parameter, Mass>& vertex, const real_number auto& m0,
                      const real_number auto& width) {
  const int wave = vertex.setting.wave;
  const auto q2 = vertex.pole_momentum2(m0);
  const Parameter radius2 = square(vertex.radius);
  auto strength = square(m0) * width * barrier_polynomial(wave, radius2 * q2) / (integer_power(q2, wave) * sqrt(q2));
  return running_width<Parameter, decltype(strength)>{wave, radius2, strength};
}

}  // namespace amp::detail
