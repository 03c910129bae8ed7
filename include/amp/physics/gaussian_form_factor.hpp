// exp(−q²R²/2), for the daughters' momentum q in GeV and a radius R in 1/GeV, whatever the wave.
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct gaussian_form_factor_formula : basic_formula {
  static auto bind(const auto& /*vertex*/, auto values) {
    return [slope = -0.5 * square(values[0])](const any_vertex_point auto& x, any_cache auto /*cache*/) {
      return exp(slope * x.q2);
    };
  }
};

/// It has no width.
inline gaussian_form_factor_formula with_tabulated_width(const gaussian_form_factor_formula& f) { return f; }

}  // namespace detail

/// Parameter: radius. It multiplies a lineshape, and takes the place of the barrier on a vertex with `[barrier::none]`.
inline const lineshape_expression<detail::gaussian_form_factor_formula> gaussian_form_factor{
    {}, {detail::positive("radius", 1.5)}, "Gaussian form factor"};

}  // namespace amp
