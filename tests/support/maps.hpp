// Histograms of events, filled without amp's own code for maps.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/amplitude/binned_map.hpp>

#include "support/studies.hpp"

namespace support {

/// For "s12" or "m134".
inline double invariant_at(const std::string& name, const event_table& events, std::size_t e) {
  four_vector<double> sum{};
  for (const char digit : name.substr(1)) sum += events.momentum(e, digit - '1');
  return name[0] == 's' ? mass2(sum) : std::sqrt(mass2(sum));
}

inline map_axis even_axis(const char* variable, int bins, double low, double high) {
  map_axis axis{variable, {}};
  for (int k = 0; k <= bins; ++k) axis.edges.push_back(low + (high - low) * k / bins);
  return axis;
}

inline binned_map filled_map(const std::vector<map_axis>& axes, const event_table& events,
                             const std::vector<double>& weights = {}) {
  binned_map map{axes, {0}};
  for (const map_axis& axis : axes) map.values.resize(map.values.size() * (axis.edges.size() - 1));
  for (std::size_t e = 0; e < events.size(); ++e) {
    std::size_t bin = 0;
    for (const auto& [variable, edges] : axes) {
      const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, invariant_at(variable, events, e));
      bin = bin * (edges.size() - 1) + (above - edges.begin() - 1);
    }
    map.values[bin] += weights.empty() ? 1 : weights[e];
  }
  return map;
}

}  // namespace support
