// The density of a simulated sample, as a histogram or as a kernel estimate.
//
// Events up to half a range beyond each end count too, since a convolution moves them inside. Where they end, the
// density goes on as its mirror image.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include <boost/math/special_functions/sinc.hpp>
#include <fmt/format.h>

#include <amp/core/data_table.hpp>
#include <amp/core/random.hpp>
#include <amp/yields/mirrored_series.hpp>
#include <amp/yields/sample_cells.hpp>

namespace amp::detail {

struct sample_density {
  mirrored_series series;                     ///< Of the coefficients of its cubic spline.
  std::shared_ptr<const spline_table> steps;  ///< A histogram that is not smoothed.
  sample_cells cells;
};

class density_estimator {
 public:
  density_estimator(const table_source& source, observables axes) : axes_(std::move(axes)) {
    wanted_columns wanted{{}, {"weight"}};
    for (const observable& axis : axes_) wanted.needed.push_back(axis.name);
    table_ = source.read(wanted);
    weights_ = table_.has("weight") ? table_["weight"] : real_vector(table_.size(), 1);
    for (const observable& axis : axes_) x_.push_back(&table_[axis.name]);
    for (const real_vector* x : x_) {
      for (const double value : *x)
        identity_ = (identity_ ^ std::bit_cast<std::uint64_t>(value)) * 0x100000001B3U + (identity_ >> 32U);
    }
    find_moments();
    for (const real_vector* x : x_) ends_.push_back(std::ranges::minmax(*x));
  }

  /// Of as many events, drawn from those of `original` with replacement. It outlives this one.
  density_estimator(const density_estimator& original, std::uint64_t seed)
      : axes_(original.axes_),
        table_{.source = original.table_.source},
        weights_(original.weights_.size()),
        x_(original.x_),
        ends_(original.ends_),
        identity_(original.identity_),
        single_weights_(&original.weights_) {
    random_stream random(seed ^ identity_, random_purpose::toy, 0);
    for (std::size_t drawn = 0; drawn < weights_.size(); ++drawn) {
      const auto e = static_cast<std::size_t>(random.uniform() * static_cast<double>(weights_.size()));
      weights_[e] += original.weights_[e];
    }
    find_moments();
  }
  density_estimator(const density_estimator&) = delete;
  density_estimator& operator=(const density_estimator&) = delete;
  ~density_estimator() = default;

  /// `smoothing` is the width of a Gaussian, in bins.
  [[nodiscard]] sample_density histogram(const std::vector<std::size_t>& bins, double smoothing) const {
    grid_axes coarse;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const double step = axes_[a].width() / static_cast<double>(bins[a]);
      const auto [low, high] = extent(a);
      const double below = std::round((axes_[a].low - low) / step);
      const double above = std::round((high - axes_[a].high) / step);
      coarse[a] = {axes_[a].low - below * step, step, bins[a] + static_cast<std::size_t>(below + above)};
    }
    sample_cells noise =
        cells_on(coarse, [&](std::size_t a, std::size_t /*event*/) { return smoothing * coarse[a].step; });
    noise.bins = bins;
    const auto steps = std::make_shared<spline_table>(coarse, axes_.size(), false, 1);
    for (const sample_cell& cell : noise.list) {
      const auto node = [&](std::size_t a) {
        return a < axes_.size() ? std::lround((cell.low[a] - coarse[a].low) / coarse[a].step) + spline_table::margin
                                : 0;
      };
      steps->at(node(0), node(1), 0) = cell.weight;
    }
    const grid_axes fine = fine_axes([&](std::size_t a) { return std::pair{coarse[a].low, coarse[a].high()}; });
    const mirrored_series cells(fine, cell_contents(*steps, fine));
    const auto blur = cells.filter_of(
        [&](std::size_t a, double k) { return std::exp(-0.5 * square(k * smoothing * coarse[a].step)); });
    return {as_spline(cells.filtered(blur), 1), smoothing == 0 ? steps : nullptr, std::move(noise)};
  }

  /// Cranmer's adaptive estimate (Comput. Phys. Commun. 136 (2001) 198), with the widths that RooFit gives it. In d
  /// dimensions a first estimate f has kernels of the width h = ρ σ (4/((d + 2) n))^(1/(d + 4)). The final ones have
  /// h (f Πσ)^(−1/2d) / √12.
  [[nodiscard]] sample_density kernel_estimate(double smoothing) const {
    const auto d = static_cast<double>(axes_.size());
    const double relative_width = smoothing * std::pow(4 / ((d + 2) * effective_events_), 1 / (d + 4));
    grid_axes fine = fine_axes([&](std::size_t a) { return extent(a); });
    // Every toy makes a new estimate, so it takes a grid that just resolves its narrowest kernel.
    if (single_weights_ != &weights_)
      fine = coarsened(fine, 0.7 * std::ranges::min(widths_on(coarsened(fine, 0.7 * relative_width), relative_width)));
    const real_vector counts = shared_among_nodes(fine);
    const real_vector widths = widths_on(fine, relative_width);
    // Each node's events are shared between the two nearest of some widths.
    constexpr double widths_an_octave = 4;
    std::map<int, real_vector> by_width;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] == 0) continue;
      const double level = widths_an_octave * std::log2(widths[k] / relative_width);
      for (const int near : {static_cast<int>(std::floor(level)), static_cast<int>(std::floor(level)) + 1})
        by_width.try_emplace(near, counts.size()).first->second[k] += counts[k] * (1 - std::abs(level - near));
    }
    mirrored_series total(fine, real_vector(counts.size()));
    for (const auto& [level, part] : by_width)
      total += blurred(fine, part, relative_width * std::exp2(level / widths_an_octave));
    // Cells that resolve what the kernels smooth away, and whose own width makes up a part of each kernel's.
    const grid_axes coarse = coarsened(fine, (axes_.size() == 1 ? 0.5 : 1) * std::ranges::min(widths));
    const auto blur = [&](std::size_t a, std::size_t e) {
      const double width = widths[cell_of(e, fine)] * spreads_[a];
      return std::sqrt(std::max(square(width) - square(coarse[a].step) / 12, 0.0));
    };
    return {as_spline(total, 2), nullptr, cells_on(coarse, blur)};
  }

 private:
  /// By a Gaussian of this many of the sample's standard deviations.
  [[nodiscard]] mirrored_series blurred(const grid_axes& grid, const real_vector& counts, double width) const {
    const mirrored_series events(grid, counts);
    return events.filtered(
        events.filter_of([&](std::size_t a, double k) { return std::exp(-0.5 * square(k * width * spreads_[a])); }));
  }

  /// Of the final kernels at each node, from that of the first estimate, in the sample's standard deviations.
  [[nodiscard]] real_vector widths_on(const grid_axes& grid, double first_width) const {
    real_vector widths = blurred(grid, shared_among_nodes(grid), first_width).values({grid[0].cells, grid[1].cells}, 0);
    const double scale = spreads_[0] * spreads_[1] / (total_weight_ * grid[0].step * grid[1].step);
    for (double& each : widths) {
      const double factor = std::pow(std::max(each * scale, 1e-9), -0.5 / static_cast<double>(axes_.size()));
      each = first_width * std::max(factor / std::sqrt(12), std::numbers::sqrt2 / 10);
    }
    return widths;
  }

  /// With cells up to this many of the sample's standard deviations wide.
  [[nodiscard]] grid_axes coarsened(grid_axes grid, double step) const {
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      while (grid[a].cells > 16 && 2 * grid[a].step <= step * spreads_[a])
        grid[a] = {grid[a].low, 2 * grid[a].step, grid[a].cells / 2};
    }
    return grid;
  }

  /// Of event e. The first axis runs fastest.
  [[nodiscard]] std::size_t cell_of(std::size_t e, const grid_axes& grid) const {
    std::size_t cell = 0;
    for (std::size_t a = axes_.size(); a-- > 0;)
      cell = cell * grid[a].cells +
             std::min<std::size_t>(static_cast<int>(grid[a].position_of((*x_[a])[e])), grid[a].cells - 1);
    return cell;
  }

  /// blur(axis, event) is the width of the Gaussian that an event is smeared with.
  [[nodiscard]] sample_cells cells_on(const grid_axes& grid,
                                      const std::function<double(std::size_t, std::size_t)>& blur) const {
    sample_cells cells{identity_ + grid[0].cells * grid[1].cells,
                       {grid[0].step, grid[1].step},
                       std::vector<sample_cell>(grid[0].cells * grid[1].cells)};
    for (std::size_t e = 0; e < weights_.size(); ++e) {
      if (!is_within(e, grid)) continue;
      const std::size_t position = cell_of(e, grid);
      sample_cell& cell = cells.list[position];
      for (std::size_t a = 0; cell.variance == 0 && a < axes_.size(); ++a) {
        const std::size_t along = a == 0 ? position % grid[0].cells : position / grid[0].cells;
        cell.low[a] = grid[a].low + grid[a].step * static_cast<double>(along);
        cell.blur[a] = blur(a, e);
      }
      cell.weight += weights_[e];
      cell.variance += variance_of(e);
    }
    std::erase_if(cells.list, [](const sample_cell& cell) { return cell.variance == 0; });
    return cells;
  }

  /// An event that was drawn n times counts as n events.
  [[nodiscard]] double variance_of(std::size_t e) const { return weights_[e] * (*single_weights_)[e]; }

  void find_moments() {
    grid_axes range;
    for (std::size_t a = 0; a < axes_.size(); ++a) range[a] = {axes_[a].low, axes_[a].width(), 1};
    double squared_weight = 0;
    std::array<std::array<double, 2>, 2> sums{};
    for (std::size_t e = 0; e < weights_.size(); ++e) {
      if (!is_within(e, range)) continue;
      total_weight_ += weights_[e];
      squared_weight += variance_of(e);
      for (std::size_t a = 0; a < axes_.size(); ++a) {
        const double offset = (*x_[a])[e] - axes_[a].low;
        sums[a] = {sums[a][0] + weights_[e] * offset, sums[a][1] + weights_[e] * offset * offset};
      }
    }
    effective_events_ = square(total_weight_) / squared_weight;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      spreads_[a] = std::sqrt(sums[a][1] / total_weight_ - square(sums[a][0] / total_weight_));
      if (total_weight_ > 0 && spreads_[a] > 1e-6 * axes_[a].width()) continue;
      throw input_error(fmt::format("{}: a shape needs several events with '{}' from {} to {}{}", table_.source,
                                    axes_[a].name, axes_[a].low, axes_[a].high,
                                    weights_.empty()
                                        ? ""
                                        : fmt::format(", and its values are from {:.6g} to {:.6g}",
                                                      std::ranges::min(*x_[a]), std::ranges::max(*x_[a]))));
    }
  }

  [[nodiscard]] bool is_within(std::size_t e, const grid_axes& grid) const {
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      if ((*x_[a])[e] < grid[a].low || (*x_[a])[e] > grid[a].high()) return false;
    }
    return true;
  }

  [[nodiscard]] std::pair<double, double> extent(std::size_t a) const {
    const auto [least, greatest] = ends_[a];
    const observable& axis = axes_[a];
    return {std::clamp(least, axis.low - axis.width() / 2, axis.low),
            std::clamp(greatest, axis.high, axis.high + axis.width() / 2)};
  }

  [[nodiscard]] grid_axes fine_axes(const std::function<std::pair<double, double>(std::size_t)>& ends) const {
    const std::size_t cells = axes_.size() == 1 ? 2048 : 256;
    grid_axes fine;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const auto [low, high] = ends(a);
      fine[a] = {low, (high - low) / static_cast<double>(cells), cells};
    }
    return fine;
  }

  /// Each event goes to its nearest nodes, linearly.
  [[nodiscard]] real_vector shared_among_nodes(const grid_axes& grid) const {
    real_vector counts(grid[0].cells * grid[1].cells);
    for (std::size_t e = 0; e < weights_.size(); ++e) {
      for (std::size_t corner = 0; is_within(e, grid) && corner < 2 * axes_.size(); ++corner) {
        double share = weights_[e];
        std::size_t position = 0;
        for (std::size_t a = axes_.size(); a-- > 0;) {
          const double u = grid[a].index_of((*x_[a])[e]);
          const double node = std::floor(u) + static_cast<double>(corner >> a & 1U);
          share *= 1 - std::abs(u - node);
          position = position * grid[a].cells +
                     static_cast<std::size_t>(std::clamp(node, 0.0, static_cast<double>(grid[a].cells - 1)));
        }
        counts[position] += share;
      }
    }
    return counts;
  }

  static real_vector cell_contents(const spline_table& steps, const grid_axes& grid) {
    real_vector contents(grid[0].cells * grid[1].cells);
    for (std::size_t first = 0; first < contents.size(); first += block_size) {
      coordinate_block low;
      coordinate_block high;
      for (std::size_t k = 0; k < 2 * block_size; ++k) {
        const std::size_t a = k / block_size;
        const std::size_t lane = k % block_size;
        const std::size_t cell = a == 0 ? (first + lane) % grid[0].cells : (first + lane) / grid[0].cells;
        low.columns[a].lanes[lane] = grid[a].low + grid[a].step * static_cast<double>(cell);
        high.columns[a].lanes[lane] = low.columns[a].lanes[lane] + grid[a].step;
      }
      column found{};
      steps.integral(low, high, block_size, &found);
      std::ranges::copy(found.lanes, &contents[first]);
    }
    return contents;
  }

  /// Takes out the blur of the binning, which was `boxes` boxes of one cell, and of the B-spline. Fades out the modes
  /// that the grid cannot hold.
  static mirrored_series as_spline(const mirrored_series& binned, int boxes) {
    return binned.filtered(binned.filter_of([&](std::size_t a, double k) {
      const double phase = k * binned.axes()[a].step;
      return std::exp(-std::pow(phase / 2, 8)) / std::pow(boost::math::sinc_pi(phase / 2), boxes) * 3 /
             (2 + std::cos(phase));
    }));
  }

  observables axes_;
  data_table table_;
  real_vector weights_;
  std::vector<const real_vector*> x_;
  std::vector<std::ranges::minmax_result<double>> ends_;  // of those
  std::uint64_t identity_ = 0;                            // a hash of the events
  const real_vector* single_weights_ = &weights_;         // those before any redrawing
  double total_weight_ = 0;                               // These three are of the events within the range.
  double effective_events_ = 0;
  std::array<double, 2> spreads_{1, 1};
};

}  // namespace amp::detail
