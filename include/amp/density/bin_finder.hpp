#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include <amp/density/binned_map.hpp>
#include <amp/kinematics/invariant.hpp>

namespace amp::detail {

/// Checks a map against a channel, and finds the places of events among its values.
class bin_finder {
 public:
  bin_finder(const binned_map& map, const reaction& process) : axes_(map.axes) {
    std::size_t bins = 1;
    for (const auto& axis : axes_) {
      check(axis, variables_.emplace_back(invariant::named(axis.variable, process)), process);
      bins *= axis.edges.size() - 1;
    }
    if (axes_.empty() || bins != map.values.size()) {
      throw input_error(fmt::format("a map has {} values for {} bins", map.values.size(), axes_.empty() ? 0 : bins));
    }
    const auto bad = std::ranges::find_if_not(map.values, [](double x) { return x >= 0 && x < HUGE_VAL; });
    if (bad != map.values.end()) throw input_error(fmt::format("a map has the value {} in a bin", *bad));
  }

  std::array<std::size_t, block_size> operator()(const event_block& block) const {
    std::array<std::size_t, block_size> places{};
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const auto& edges = axes_[a].edges;
      const column x = variables_[a](block);
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, x.lanes[lane]);
        places[lane] = places[lane] * (edges.size() - 1) + (above - edges.begin() - 1);
      }
    }
    return places;
  }

 private:
  static void check(const map_axis& axis, const invariant& variable, const reaction& process) {
    const auto& edges = axis.edges;
    if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::not_fn(std::less{})) != edges.end()) {
      throw input_error("the axis " + axis.variable + " of a map needs two or more edges, in ascending order");
    }
    const double low = variable.low(process);
    const double high = variable.high(process);
    const double slack = 0.05 * (high - low);
    if (edges.front() > low + slack || edges.back() < high - slack ||
        edges.back() - edges.front() > 20 * (high - low)) {
      throw input_error(
          fmt::format("the axis {0} of a map runs from {1} to {2}, and {0} itself from {3:.4f} to {4:.4f}, in GeV",
                      axis.variable, edges.front(), edges.back(), low, high));
    }
  }

  std::vector<map_axis> axes_;
  std::vector<invariant> variables_;
};

}  // namespace amp::detail
