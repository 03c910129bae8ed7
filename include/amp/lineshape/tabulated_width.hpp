// A Breit-Wigner whose width follows a table: 1 / (m0² − s − i m0 Γ0 R(s)/R(m0²)), in GeV.
#pragma once

#include <amp/core/cubic_spline.hpp>
#include <amp/lineshape/formula.hpp>
#include <amp/lineshape/vertex.hpp>

namespace amp::detail {

/// Parameters: mass, width.
struct tabulated_width_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  cubic_spline root_of_rate;  ///< √R against √s. Its square is never negative, and it is smoother at the threshold.

  static std::size_t cache_size() { return 1; }
  void fill_cache(const vertex_point& x, cache_writer cache) const { cache.set(0, square(root_of_rate(x.m))); }

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    const auto strength = values[0] * values[1] / at_least(square(root_of_rate(values[0])), 1e-30);
    return [pole = square(values[0]), strength](const vertex_point& x, cache_reader cache) {
      return 1.0 / complex(pole - x.s, strength * -cache[0]);
    };
  }
};

}  // namespace amp::detail
