// The Breit-Wigner with a constant width, 1 / (m0² − s − i m0 Γ0), in GeV.
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct fixed_width_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [pole = complex(square(values[0]), -values[0] * values[1])](
               const any_vertex_point auto& x, any_cache auto /*cache*/) { return 1.0 / (pole - x.s); };
  }
};

}  // namespace detail

/// Parameters: mass, width.
inline const lineshape_expression<detail::fixed_width_formula> fixed_width{
    {}, {detail::positive("mass"), detail::positive("width")}, "fixed-width Breit-Wigner"};

}  // namespace amp
