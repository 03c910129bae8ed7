// The factors that a model gets without asking: spin factors and barriers.
#pragma once

#include <cstddef>

#include <amp/lineshape/user.hpp>
#include <amp/spin/covariant.hpp>
#include <amp/spin/zemach.hpp>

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
