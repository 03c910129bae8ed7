// A model-independent wave: the natural cubic spline in √s, in GeV, through complex values at knots. The real and
// imaginary parts are interpolated, and continue as straight lines beyond the outer knots. Each value is a coupling.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/cubic_spline.hpp>
#include <amp/physics/lineshape_sum.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

/// The spline that is 1 at one knot and 0 at the others.
struct knot_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool has_parameters = false;
  cubic_spline spline;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto /*values*/) const {
    return [this](const any_vertex_point auto& x, any_cache auto /*cache*/) { return spline(x.m); };
  }
};

}  // namespace detail

/// The value of a spline wave at one mass.
struct knot {
  double mass;
  coupling value;  ///< Called RESONANCE_knot0, RESONANCE_knot1 and so on, unless it has a name.
};

/// The knots set the wave's size and phase, so fix the coupling of its term.
inline lineshape_sum<detail::knot_formula> spline_wave(const std::vector<knot>& knots) {
  std::vector<double> masses(knots.size());
  std::ranges::transform(knots, masses.begin(), &knot::mass);
  if (knots.empty()) throw input_error("a spline wave needs knots");
  std::vector<weighted_lineshape<detail::knot_formula>> basis;
  for (std::size_t k = 0; k < knots.size(); ++k) {
    std::vector<double> values(knots.size());
    values[k] = 1;
    basis.push_back({knots[k].value.named_by_default("_knot" + std::to_string(k)).at_knot(masses[k]),
                     {{{}, {masses, values}}, {}, "spline knot at " + std::to_string(masses[k]) + " GeV"}});
  }
  return detail::sum_of_list(std::move(basis));
}

}  // namespace amp
