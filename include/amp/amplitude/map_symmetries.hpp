// The exchanges of identical particles that turn a map's bins into its bins.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/amplitude/bin_finder.hpp>
#include <amp/core/indexing.hpp>

namespace amp::detail {

/// Whether the edges of θ′ are those of 1 − θ′.
inline bool is_mirrored(const std::vector<double>& edges) {
  return std::equal(edges.begin(), edges.end(), edges.rbegin(),
                    [](double a, double b) { return std::abs(a + b - 1) < 1e-6; });
}

/// One for each exchange that takes every axis to an axis with the same edges. The first leaves them as they are.
inline std::vector<axis_images> symmetries_of_axes(const binned_map& map, const reaction& process) {
  const std::vector<invariant> variables =
      mapped(map.axes, [&](const map_axis& axis) { return invariant::named(axis.variable, process); });
  std::vector<axis_images> symmetries;
  for (const exchange& indices : exchanges_of(process)) {
    axis_images images;
    for (std::size_t a = 0; a < variables.size(); ++a) {
      const invariant moved = variables[a].after(indices);
      const std::size_t b = moved == variables[a] ? a : index_in(variables, moved);
      if (b < variables.size() && map.axes[a].edges == map.axes[b].edges) images.push_back({b});
      if (b >= variables.size() && moved.reversed() == variables[a] && is_mirrored(map.axes[a].edges))
        images.push_back({a, true});
    }
    if (images.size() == variables.size()) symmetries.push_back(images);
  }
  return symmetries;
}

}  // namespace amp::detail
