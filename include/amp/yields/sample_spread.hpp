#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/yields/sample_cells.hpp>
#include <amp/yields/spectrum_data.hpp>

namespace amp::detail {

/// How a sample's cells spread over the sample's own axes of a spectrum's grid. A cell is a cell of that smaller grid.
class sample_spread {
 public:
  sample_spread(const placed_sample& sample, const regular_cells& grid) : sample_(sample), grid_(&grid) {
    for (std::size_t a = 0; a < sample.axes->size(); ++a) {
      along_[a] = std::ranges::find(grid.axes, (*sample.axes)[a].name, &observable::name) - grid.axes.begin();
      counts_[a] = grid.counts[along_[a]];
    }
    std::array<edge_shares, 2> known;
    for (const sample_cell& cell : sample.cells->list)
      stretches_.push_back({stretch_of(cell, 0, known[0]), stretch_of(cell, 1, known[1])});
  }

  [[nodiscard]] std::size_t grid_cells() const { return counts_[0] * counts_[1]; }
  [[nodiscard]] std::size_t index_of(std::size_t grid_cell) const {
    return grid_->index_along(along_[0], grid_cell) +
           (counts_[1] > 1 ? counts_[0] * grid_->index_along(along_[1], grid_cell) : 0);
  }

  /// Calls visit(cell, share) wherever cell j reaches.
  void for_each_cell(std::size_t j, const std::invocable<std::size_t, double> auto& visit) const {
    const auto& [across, up] = stretches_[j];
    for (std::size_t v = 0; v < up.shares.size(); ++v) {
      for (std::size_t u = 0; u < across.shares.size(); ++u)
        visit((up.first + v) * counts_[0] + across.first + u, up.shares[v] * across.shares[u]);
    }
  }

  /// Σ weight × share of the cells at each cell.
  [[nodiscard]] real_vector weights() const {
    real_vector all(grid_cells());
    for (std::size_t j = 0; const sample_cell& cell : sample_.cells->list)
      for_each_cell(j++, [&](std::size_t grid_cell, double share) { all[grid_cell] += cell.weight * share; });
    return all;
  }

  /// The relative covariance at each cell of this spread and another of the same cells. The normalisation takes out
  /// what all cells have in common. Beyond an error of 100 % no expansion holds.
  [[nodiscard]] real_vector relative_covariances(const sample_spread& other, const real_vector& weights) const {
    real_vector all(grid_cells());
    real_vector others(grid_cells());
    double weight = 0;
    double variance = 0;
    for (std::size_t j = 0; const sample_cell& cell : sample_.cells->list) {
      double inside = 0;
      other.for_each_cell(j, [&](std::size_t grid_cell, double share) { others[grid_cell] = share; });
      for_each_cell(j, [&](std::size_t grid_cell, double share) {
        all[grid_cell] += cell.variance * share * others[grid_cell];
        inside += share;
      });
      other.for_each_cell(j++, [&](std::size_t grid_cell, double /*share*/) { others[grid_cell] = 0; });
      weight += cell.weight * inside;
      variance += cell.variance * inside * inside;
    }
    for (std::size_t grid_cell = 0; double& rho : all) {
      const double here = weights[grid_cell++];
      rho = here > 0 ? std::clamp(rho / square(here) - variance / square(weight), 0.0, 1.0) : 0;
    }
    return all;
  }

  /// Of a raw sample: its share at each cell, less that of its smooth estimate, over the latter.
  [[nodiscard]] real_vector excess_over_estimate() const {
    const auto axes = std::ssize(*sample_.axes);
    const regular_cells own{*sample_.axes, {counts_.begin(), counts_.begin() + axes}};
    const bound_shape form = sample_.estimate->bind({sample_.resolution});
    real_vector smooth;
    for (std::size_t first = 0; first < grid_cells(); first += block_size) {
      column found{};
      const std::size_t count = std::min(block_size, grid_cells() - first);
      form.integral(own.block(first, 0), own.block(first, 1), count, &found);
      smooth.insert(smooth.end(), found.lanes.begin(), found.lanes.begin() + static_cast<std::ptrdiff_t>(count));
    }
    real_vector excess = weights();
    const double scale = std::reduce(smooth.begin(), smooth.end()) / std::reduce(excess.begin(), excess.end());
    const double least = 1e-6 * std::ranges::max(smooth);
    for (std::size_t grid_cell = 0; grid_cell < excess.size(); ++grid_cell)
      excess[grid_cell] = smooth[grid_cell] > least ? scale * excess[grid_cell] / smooth[grid_cell] - 1 : 0;
    return excess;
  }

 private:
  struct stretch {
    std::size_t first;
    real_vector shares;
  };

  /// The share of a cell below the grid's edges, which are counted from the nearest to it. The bins of a histogram lie
  /// alike among the edges, and so have the same.
  struct edge_shares {
    double offset = NAN;  ///< Of the cell from that edge, in steps of the grid.
    double blur = NAN;
    std::array<real_vector, 2> below = {};  ///< Of the edges downwards and upwards; NaN until it is needed.
  };

  [[nodiscard]] stretch stretch_of(const sample_cell& cell, std::size_t a, edge_shares& known) const {
    if (a >= sample_.axes->size()) return {0, {1}};
    const observable& axis = grid_->axes[along_[a]];
    const auto count = static_cast<double>(counts_[a]);
    const auto [low, high] = sample_.reach(cell, a);
    const auto position = [&](double x) { return (x - axis.low) / axis.width() * count; };
    const auto edge = [&](double x) { return std::clamp(position(x), 0.0, count); };
    const long nearest = std::lround(position(cell.low[a]));
    const double offset = position(cell.low[a]) - static_cast<double>(nearest);
    if (!(std::abs(offset - known.offset) < 1e-9) || cell.blur[a] != known.blur) known = {offset, cell.blur[a]};
    stretch result{static_cast<std::size_t>(edge(low)), {}};
    const auto below = [&](std::size_t k) {
      const long edges = static_cast<long>(k) - nearest;
      real_vector& side = known.below[edges < 0 ? 0 : 1];
      if (std::abs(edges) >= std::ssize(side)) side.resize(std::abs(edges) + 1, NAN);
      double& share = side[std::abs(edges)];
      if (std::isnan(share))
        share = sample_.share_below(cell, a, axis.low + axis.width() * static_cast<double>(k) / count);
      return share;
    };
    double before = below(result.first);
    result.shares.reserve(static_cast<std::size_t>(edge(high) - edge(low)) + 2);
    for (std::size_t k = result.first; static_cast<double>(k) < edge(high); ++k) {
      const double now = below(k + 1);
      result.shares.push_back(now - std::exchange(before, now));
    }
    return result;
  }

  placed_sample sample_;
  const regular_cells* grid_;
  std::array<std::size_t, 2> along_{};
  std::array<std::size_t, 2> counts_{1, 1};
  std::vector<std::array<stretch, 2>> stretches_;
};

}  // namespace amp::detail
