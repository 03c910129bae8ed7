// A smooth term, exp(−(slope + i phase_slope) s), with both slopes in 1/GeV².
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct exponential_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [slope = complex(-values[0], -values[1])](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      return exp(slope * x.s);
    };
  }
};

}  // namespace detail

/// Parameters: slope, phase_slope.
inline const lineshape_expression<detail::exponential_formula> exponential{
    {}, {param("slope", 0), param("phase_slope", 0)}, "exponential"};

}  // namespace amp
