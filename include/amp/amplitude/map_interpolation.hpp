// A map of values as a continuous function. It is multilinear between the bins' centres, and goes straight on to the
// ends of the axes. Its values at the centres are those that give each bin its own mean, as far as positive ones can.
// An empty bin stays 0, and does not pull its neighbours down.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/bin_finder.hpp>

namespace amp::detail {

class map_interpolation {
 public:
  map_interpolation(binned_map map, bin_finder find)
      : map_(std::move(map)), find_(std::move(find)), nodes_(map_.values) {
    constexpr int rounds = 40;
    constexpr double least_share = 0.05;  // of its bin's mean, for a node
    fill_empty_nodes();
    for (int round = 0; round < rounds; ++round) {
      std::vector<double> means = nodes_;
      for (std::size_t a = 0; a < map_.axes.size(); ++a) means = means_along(a, means);
      for (std::size_t bin = 0; bin < nodes_.size(); ++bin) {
        const double value = map_.values[bin];
        if (value > 0) nodes_[bin] = value * std::max(nodes_[bin] / means[bin], least_share);
      }
      fill_empty_nodes();
    }
  }

  /// The mean over each event's images.
  column operator()(const event_block& block) const {
    column values{};
    find_.locate(block, [&](std::size_t lane, std::size_t bin, double share, std::span<const double> offsets) {
      if (!(map_.values[bin] > 0)) return;
      const auto [straight, level] = at(bin, offsets, 0);
      values.lanes[lane] += share * std::max(straight, 0.1 * level);
    });
    return values;
  }

 private:
  /// The width of a bin, over the distance from its centre to that of a neighbour.
  [[nodiscard]] double reach(std::size_t bin, std::size_t other, std::size_t axis) const {
    const auto width = [&](std::size_t of) {
      const std::size_t index = find_.index_on(axis, of);
      return map_.axes[axis].edges[index + 1] - map_.axes[axis].edges[index];
    };
    return 2 * width(bin) / (width(bin) + width(other));
  }

  /// Interpolated along the axes from this one on: going straight on beyond the last centres, and staying level there.
  [[nodiscard]] std::array<double, 2> at(std::size_t bin, std::span<const double> offsets, std::size_t axis) const {
    if (axis == offsets.size()) return {nodes_[bin], nodes_[bin]};
    const std::array<double, 2> own = at(bin, offsets, axis + 1);
    const int side = offsets[axis] < 0 ? -1 : 1;
    const auto ahead = find_.neighbour(bin, axis, side);
    const auto other = ahead ? ahead : find_.neighbour(bin, axis, -side);
    if (!other) return own;
    const std::array<double, 2> next = at(*other, offsets, axis + 1);
    const double step = (ahead ? 1 : -1) * std::abs(offsets[axis]) * reach(bin, *other, axis);
    return {own[0] + step * (next[0] - own[0]), own[1] + std::max(step, 0.0) * (next[1] - own[1])};
  }

  /// Of the broken line through these values. It is straight in the first and the last bin.
  [[nodiscard]] std::vector<double> means_along(std::size_t axis, const std::vector<double>& values) const {
    std::vector<double> means = values;
    for (std::size_t bin = 0; bin < values.size(); ++bin) {
      const auto below = find_.neighbour(bin, axis, -1);
      const auto above = find_.neighbour(bin, axis, 1);
      if (!below || !above) continue;
      for (const std::size_t other : {*below, *above})
        means[bin] += reach(bin, other, axis) * (values[other] - values[bin]) / 8;
    }
    return means;
  }

  /// One that touches filled bins, if only by a corner, gets the mean of their nodes.
  void fill_empty_nodes() {
    for (std::size_t bin = 0; bin < nodes_.size(); ++bin) nodes_[bin] = map_.values[bin] > 0 ? nodes_[bin] : 0;
    for (std::size_t a = 0; a < map_.axes.size(); ++a) {
      const std::vector<double> before = nodes_;
      for (std::size_t bin = 0; bin < nodes_.size(); ++bin) {
        if (before[bin] > 0) continue;
        const double below = before[find_.neighbour(bin, a, -1).value_or(bin)];
        const double above = before[find_.neighbour(bin, a, 1).value_or(bin)];
        nodes_[bin] = (below + above) / (below > 0 && above > 0 ? 2 : 1);
      }
    }
  }

  binned_map map_;
  bin_finder find_;
  std::vector<double> nodes_;
};

}  // namespace amp::detail
