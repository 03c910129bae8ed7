// A pole in the complex plane, 1 / ((m0 − i Γ0/2)² − s), in GeV, as used for the σ and the κ. Its sign is that of a
// Breit-Wigner. Papers that quote √s_pole = a − i b have m0 = a and Γ0 = 2b.
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct pole_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [pole = square(complex(values[0], -0.5 * values[1]))](
               const any_vertex_point auto& x, any_cache auto /*cache*/) { return 1.0 / (pole - x.s); };
  }
};

}  // namespace detail

/// Parameters: mass, width.
inline const lineshape_expression<detail::pole_formula> complex_pole{
    {}, {detail::positive("mass"), detail::positive("width")}, "complex pole"};

}  // namespace amp
