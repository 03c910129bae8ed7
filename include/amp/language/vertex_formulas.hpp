// The factors that a model gets without asking: spin factors and barriers.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <amp/physics/covariant.hpp>
#include <amp/physics/three_body_spin.hpp>
#include <amp/physics/user_formula.hpp>

namespace amp::detail {

template <class SpinTree>
struct covariant_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto /*values*/) {
    return []<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      return SpinTree::template state<typename Momenta::number>(p.unchecked(), 0).tensor.c[0];
    };
  }
};

/// Trees without any spin share one formula.
template <class SpinTree>
using spin_formula = covariant_formula<std::conditional_t<SpinTree::is_one, spin_leaf, SpinTree>>;

template <class SpinTree>
struct longitudinal_formula : basic_formula {
  static constexpr bool is_in_amplitudes = false;
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto /*values*/) {
    return []<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      return SpinTree::template longitudinal_state<typename Momenta::number>(p.unchecked(), 0).tensor.c[0];
    };
  }
};

/// The tensor of a state at rest has this many distinct components.
constexpr std::size_t tensor_components(int spin) { return (spin + 1) * (spin + 2) / 2; }

/// One of them, whose number is the one parameter, scaled so that their squares add to the sum over the state's spins.
template <class SpinTree>
struct tensor_formula : basic_formula {
  static constexpr bool is_in_amplitudes = false;
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto values) {
    constexpr int spin = SpinTree::spin;
    constexpr std::array factorial{1.0, 1.0, 2.0, 6.0};
    // The monomials without u_0 come last.
    const std::size_t index = monomial_count(spin) - 1 - static_cast<std::size_t>(values[0]);
    const exponents& powers = monomials<spin>[index];
    const double scale =
        std::sqrt(factorial[powers[1]] * factorial[powers[2]] * factorial[powers[3]] / factorial[spin]);
    return [index, scale]<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      return scale * SpinTree::template state<typename Momenta::number>(p.unchecked(), 0).tensor.c[index];
    };
  }
};

/// The momenta are those of the resonance's daughters, then the third particle's.
struct three_body_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& setting, auto /*values*/) {
    return [wave = setting.wave, is_zemach = setting.is_zemach]<any_momenta Momenta>(const Momenta& p,
                                                                                     any_cache auto /*cache*/) {
      const three_body_products<typename Momenta::number> products(p.unchecked());
      return is_zemach ? products.zemach(wave) : products.covariant(wave);
    };
  }
};

/// z = q²R², with q in this frame.
auto barrier_argument(const any_vertex_point auto& x, rest_frame frame, const real_number auto& radius2) {
  return radius2 * (frame == rest_frame::own ? x.q2 : x.q2 * x.s / (frame == rest_frame::first ? x.s_a : x.s_b));
}

/// The R² in the power z^L of barrier::with_momentum.
auto radius2_of_power(const auto& vertex) {
  const auto radius2 = square(vertex.radius);
  return vertex.setting.bare_momentum ? decltype(radius2)(1.0) : radius2;
}

/// 1 over a barrier's square. At a single event, all the barriers of a term then share one root.
struct damping_formula : basic_formula {
  static auto bind(const auto& vertex, auto /*values*/) {
    return [form = vertex.setting.form, frame = vertex.setting.frame, radius2 = square(vertex.radius),
            of_power = radius2_of_power(vertex)](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      const auto damping = barrier_damping(form, x.L, barrier_argument(x, frame, radius2));
      if (form != barrier::with_momentum) return damping;
      return damping / at_least(integer_power(barrier_argument(x, frame, of_power), x.L), 1e-60);
    };
  }
};

struct barrier_formula : damping_formula {
  static auto bind(const auto& vertex, auto /*values*/) {
    return [form = vertex.setting.form, frame = vertex.setting.frame, radius2 = square(vertex.radius),
            of_power = radius2_of_power(vertex)](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      const auto z = barrier_argument(x, frame, radius2);
      if (form != barrier::with_momentum) return barrier_factor(form, x.L, z);
      return sqrt(integer_power(barrier_argument(x, frame, of_power), x.L) / barrier_damping(form, x.L, z));
    };
  }
};

/// √n(z0), which completes barrier::at_pole; for barrier::with_momentum it is √(n(z0)/z0^L). Its one parameter is the
/// pole mass. It is a factor of its own because it seldom depends on the event: it then moves into the term's
/// coefficient.
struct barrier_norm_formula : basic_formula {
  static auto bind(const auto& vertex, auto values) {
    const auto q2 = vertex.pole_momentum2(values[0]);
    const auto z0 = square(vertex.radius) * q2;
    const int power = vertex.setting.form == barrier::with_momentum ? vertex.setting.wave : 0;
    return [norm = sqrt(barrier_polynomial(vertex.setting.wave, z0) /
                        integer_power(radius2_of_power(vertex) * q2, power))](
               const any_vertex_point auto& /*x*/, any_cache auto /*cache*/) { return norm; };
  }
};

/// Of a declared_scale.
struct scale_formula : basic_formula {
  static auto of(auto x) { return x.size() == 1 ? x[0] : sqrt((x[1] + x[2] * x[0]) / (x[3] + x[4] * x[0])); }

  static auto bind(const auto& /*vertex*/, auto values) {
    return [value = of(values)](const auto& /*x*/, any_cache auto /*cache*/) { return value; };
  }
};

}  // namespace amp::detail
