// Draws events from a spectrum, by rejection under a step function that lies above its density.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <boost/random/discrete_distribution.hpp>

#include <amp/core/random.hpp>
#include <amp/yields/spectrum_density.hpp>

namespace amp::detail {

class event_sampler {
 public:
  event_sampler(spectrum part, const quantity_values& values) : part_(std::move(part)), density_(part_, values) {
    const std::size_t dimensions = part_.axes().size();
    cells_ = {part_.axes(),
              std::vector<std::size_t>(dimensions, std::array<std::size_t, 3>{1024, 128, 32}[dimensions - 1])};
    while (!resolves_every_shape()) {
      for (std::size_t& count : cells_.counts) count *= 2;
      if (cells_.size() > std::size_t{1} << 22U)
        throw input_error("a shape of '" + part_.name() + "' is too narrow or not finite, and cannot be simulated");
    }
    for (std::size_t a = 0, stride = 1; a < dimensions; stride *= cells_.counts[a++]) {
      const real_vector before = bounds_;
      for (std::size_t cell = 0; cell < before.size(); ++cell) {
        if (cells_.index_along(a, cell) == 0) continue;
        bounds_[cell] = std::max(bounds_[cell], before[cell - stride]);
        bounds_[cell - stride] = std::max(bounds_[cell - stride], before[cell]);
      }
    }
    choose_cell_ = boost::random::discrete_distribution<std::size_t>(bounds_.begin(), bounds_.end());
  }
  event_sampler(const event_sampler&) = delete;
  event_sampler& operator=(const event_sampler&) = delete;
  ~event_sampler() = default;

  data_table operator()(std::size_t count, random_stream& random) const {
    data_table table{.source = "simulated events of " + part_.name()};
    for (const observable& axis : cells_.axes) table.columns.push_back({axis.name, {}});
    while (table.size() < count) {
      coordinate_block x;
      column bound{};
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        const std::size_t cell = choose_cell_(random);
        bound.lanes[lane] = headroom * bounds_[cell];
        for (std::size_t a = 0, rest = cell; a < cells_.axes.size(); ++a) {
          const std::size_t along =
              a + 1 < cells_.axes.size() ? std::exchange(rest, rest / cells_.counts[a]) % cells_.counts[a] : rest;
          x.columns[a].lanes[lane] = static_cast<double>(along) + random.uniform();
        }
      }
      for (std::size_t a = 0; const observable& axis : cells_.axes) {
        const double step = axis.width() / static_cast<double>(cells_.counts[a]);
        for (std::size_t i = 0; i < packs_per_block; ++i)
          x.columns[a].store(i, min(axis.low + step * x.columns[a].load(i), axis.high));
        ++a;
      }
      const column f = density_.total(density_.densities(x));
      for (std::size_t lane = 0; lane < block_size && table.size() < count; ++lane) {
        if (random.uniform() * bound.lanes[lane] >= f.lanes[lane]) continue;
        for (std::size_t a = 0; a < cells_.axes.size(); ++a)
          table.columns[a].values.push_back(x.columns[a].lanes[lane]);
      }
    }
    return table;
  }

 private:
  /// Over the highest middle of a cell and its neighbours. A peak as narrow as a cell is 13 % higher at most.
  static constexpr double headroom = 1.3;

  /// Whether the middles of the cells give each shape its integral of 1. Leaves the density there in `bounds_`.
  bool resolves_every_shape() {
    const double volume = cells_.volume_of_one();
    real_vector integrals(density_.yields().size());
    real_vector highest(integrals.size());
    bounds_.clear();
    for (std::size_t first = 0; first < cells_.size(); first += block_size) {
      const auto shapes = density_.densities(cells_.block(first, 0.5));
      for (std::size_t k = 0; k < shapes.size() * block_size; ++k) {
        const double share = volume * shapes[k / block_size].lanes[k % block_size];
        integrals[k / block_size] += share;
        highest[k / block_size] = std::max(highest[k / block_size], share);
      }
      for (const double f : density_.total(shapes).lanes) bounds_.push_back(std::max(f, 0.0));
    }
    return std::ranges::all_of(integrals, [](double sum) { return std::abs(sum - 1) < 0.01; }) &&
           std::ranges::max(highest) < std::pow(0.3, cells_.axes.size());
  }

  spectrum part_;
  spectrum_density density_;
  regular_cells cells_;
  real_vector bounds_;
  boost::random::discrete_distribution<std::size_t> choose_cell_;
};

}  // namespace amp::detail
