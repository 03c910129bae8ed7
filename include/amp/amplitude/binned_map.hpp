#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/error.hpp>

namespace amp {

/// One direction of a map: an invariant, and the edges of its bins.
struct map_axis {
  std::string variable;  ///< "m23", "s12", "mprime" and so on: see events/invariant.hpp.
  std::vector<double> edges;
};

/// A histogram in invariants. As a function it is interpolated: see map_interpolation.hpp. Using it throws if an axis
/// does not cover its variable's range, as when it is in MeV or of the mass's square.
struct binned_map {
  std::vector<map_axis> axes;
  std::vector<double> values;          ///< The last axis runs fastest, as in NumPy.
  std::vector<double> variances = {};  ///< Of the values. For weighted counts, each bin's sum of squared weights.
  /// How identical particles were ordered when it was filled, as "s12 < s23" or "none". By default the map shows it.
  std::string order = {};
  bool interpolate = true;  ///< Otherwise, as a function, it has one value in each bin.

  /// From a Boost.Histogram, with a variable for each of its axes.
  template <class Histogram>
    requires requires(const Histogram& h) { h.axis(0U).value(0); }
  static binned_map from(const Histogram& histogram, const std::vector<std::string>& variables) {
    if (variables.size() != histogram.rank())
      throw input_error("a map needs one variable for each axis of its histogram");
    binned_map map;
    std::size_t bins = 1;
    for (unsigned a = 0; a < variables.size(); ++a) {
      auto& edges = map.axes.emplace_back(map_axis{variables[a], {}}).edges;
      for (int k = 0; k <= histogram.axis(a).size(); ++k) edges.push_back(histogram.axis(a).value(k));
      bins *= edges.size() - 1;
    }
    std::vector<int> index(variables.size());
    for (std::size_t bin = 0; bin < bins; ++bin) {
      for (std::size_t a = index.size(), rest = bin; a-- > 0; rest /= map.axes[a].edges.size() - 1) {
        index[a] = static_cast<int>(rest % (map.axes[a].edges.size() - 1));
      }
      if constexpr (const auto& cell = histogram.at(index); requires { cell.variance(); }) {
        map.values.push_back(cell.value());
        map.variances.push_back(cell.variance());
      } else {
        map.values.push_back(static_cast<double>(cell));
      }
    }
    return map;
  }
};

}  // namespace amp
