// Maps of phase space that are even in a square Dalitz plot, and so reach its corners.
#pragma once

#include <amp/model/mixture.hpp>
#include <amp/physics/square_plot.hpp>

namespace amp::detail {

inline phase_space_map square_map(const square_plot& plot, const reaction& process) {
  const auto [i, j, k] = plot.particles;
  return {process,
          {{.first = plot.pair(), .second = only_particle(k), .is_square = true},
           {.first = only_particle(i), .second = only_particle(j), .is_square = true}}};
}

/// Of that map alone.
inline phase_space_mixture square_mixture(const square_plot& plot, const reaction& process) {
  map_mixture alone;
  alone.add_map(square_map(plot, process));
  phase_space_mixture mixture(process);
  static_cast<map_mixture&>(mixture) = alone;
  return mixture;
}

/// With the map of each pair.
inline phase_space_mixture with_square_maps(phase_space_mixture mixture, const reaction& process) {
  for (const square_plot& plot : square_plot::all_of(process)) mixture.add_map(square_map(plot, process));
  return mixture;
}

}  // namespace amp::detail
