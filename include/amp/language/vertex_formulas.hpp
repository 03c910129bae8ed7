// The factors that a model gets without asking: spin factors and barriers.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <amp/physics/covariant.hpp>
#include <amp/physics/user_formula.hpp>
#include <amp/physics/zemach.hpp>

namespace amp::detail {

template <class SpinTree>
struct covariant_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto /*values*/) {
    return [](const chain_momenta& p, cache_reader /*cache*/) {
      return SpinTree::template state<pack>([&](std::size_t k) { return p[k]; }, 0).tensor.c[0];
    };
  }
};

template <class SpinTree>
struct longitudinal_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto /*values*/) {
    return [](const chain_momenta& p, cache_reader /*cache*/) {
      return SpinTree::template longitudinal_state<pack>([&](std::size_t k) { return p[k]; }, 0).tensor.c[0];
    };
  }
};

/// The tensor of a state at rest has this many distinct components.
constexpr std::size_t tensor_components(int spin) { return (spin + 1) * (spin + 2) / 2; }

/// One of them, whose number is the one parameter, scaled so that their squares add to the sum over the state's spins.
template <class SpinTree>
struct tensor_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& /*setting*/, auto values) {
    constexpr int spin = SpinTree::spin;
    constexpr std::array factorial{1.0, 1.0, 2.0, 6.0};
    // The monomials without u_0 come last.
    const std::size_t index = monomial_count(spin) - 1 - static_cast<std::size_t>(values[0]);
    const exponents& powers = monomials<spin>[index];
    const double scale =
        std::sqrt(factorial[powers[1]] * factorial[powers[2]] * factorial[powers[3]] / factorial[spin]);
    return [index, scale](const chain_momenta& p, cache_reader /*cache*/) {
      return scale * SpinTree::template state<pack>([&](std::size_t k) { return p[k]; }, 0).tensor.c[index];
    };
  }
};

/// The momenta are those of the resonance's daughters, then the third particle's.
struct zemach_formula : basic_formula {
  static constexpr bool has_parameters = false;

  static auto bind(const vertex_setting& setting, auto /*values*/) {
    return [wave = setting.wave](const chain_momenta& p, cache_reader /*cache*/) {
      return zemach_factor(wave, p[0], p[1], p[2]);
    };
  }
};

struct barrier_formula : basic_formula {
  static auto bind(const auto& vertex, auto /*values*/) {
    return [form = vertex.setting.form, frame = vertex.setting.frame, radius2 = square(vertex.radius)](
               const vertex_point& x, cache_reader /*cache*/) {
      const pack q2 = frame == rest_frame::own ? x.q2 : x.q2 * x.s / (frame == rest_frame::first ? x.s_a : x.s_b);
      return barrier_factor(form, x.L, radius2 * q2);
    };
  }
};

/// √n(z0), which completes barrier::at_pole. Its one parameter is the pole mass. It is a factor of its own because it
/// seldom depends on the event: it then moves into the term's coefficient.
struct barrier_norm_formula : basic_formula {
  static auto bind(const auto& vertex, auto values) {
    const auto z0 = square(vertex.radius) * vertex.pole_momentum2(values[0]);
    return [norm = sqrt(barrier_polynomial(vertex.setting.wave, z0))](const vertex_point& /*x*/,
                                                                      cache_reader /*cache*/) { return norm; };
  }
};

}  // namespace amp::detail
