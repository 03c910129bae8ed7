// The relativistic Breit-Wigner, 1 / (m0² − s − i m0 Γ(s)), with the width of running_width.hpp. In GeV.
// Source: BESIII, JHEP 08 (2022) 196, Eq. 11.
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/running_width.hpp>

namespace amp {
namespace detail {

struct breit_wigner_formula : basic_formula {
  // q² costs less to compute again than to read from memory.
  enum cached : std::size_t { threshold, count };

  static std::size_t cache_size() { return count; }

  static void fill_cache(const any_vertex_point auto& x, any_cache auto cache) {
    cache.set(threshold, threshold_factor(x));
  }

  static auto bind(const auto& vertex, auto values) {
    return [pole = square(values[0]), width = running_width_at(vertex, values[0], values[1])](
               const any_vertex_point auto& x, any_cache auto cache) {
      return width.propagator(pole - x.s, x.q2, cache[threshold]);
    };
  }
};

}  // namespace detail

/// Parameters: mass, width. It is the lineshape of a resonance that names none.
inline const lineshape_expression<detail::breit_wigner_formula> breit_wigner{
    {}, {detail::positive("mass"), detail::positive("width")}, "Breit-Wigner"};

}  // namespace amp
