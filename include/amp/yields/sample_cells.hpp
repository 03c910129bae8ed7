// A simulated sample, reduced to what its statistical errors need. Its shape is a sum over cells, each a box that is
// blurred by a Gaussian, and the weight in each cell fluctuates on its own.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

#include <amp/core/matrix.hpp>
#include <amp/core/observable.hpp>

namespace amp::detail {

struct sample_cell {
  std::array<double, 2> low = {};   ///< Of its box, along each axis.
  std::array<double, 2> blur = {};  ///< The Gaussian's width.
  double weight = 0;
  double variance = 0;  ///< Σ w².
};

struct sample_cells {
  std::uint64_t identity;              ///< The same for the same events in the same cells.
  std::array<double, 2> size;          ///< Of a box.
  std::vector<sample_cell> list;       ///< Those that hold events.
  std::vector<std::size_t> bins = {};  ///< Of a histogram, over the range of each axis.
};

/// (Σw)²/Σw².
inline double effective_events_of(const sample_cells& cells) {
  double weight = 0;
  double variance = 0;
  for (const sample_cell& cell : cells.list) {
    weight += cell.weight;
    variance += cell.variance;
  }
  return weight * weight / variance;
}

class shape_kernel;

/// A sample as a shape uses it.
struct placed_sample {
  const sample_cells* cells;
  const observables* axes;
  real_vector resolution;                  ///< The shift and the width of its convolution, along each axis.
  const shape_kernel* estimate;            ///< Its shape alone.
  const shape_kernel* original = nullptr;  ///< If it was drawn anew for a toy, the shape that it was drawn from.
  bool is_raw = false;                     ///< The cells' own blur is left out.

  [[nodiscard]] placed_sample raw() const { return {cells, axes, resolution, estimate, original, true}; }
  [[nodiscard]] bool is_smoothed() const {
    return std::ranges::any_of(cells->list, [](const sample_cell& cell) { return cell.blur[0] > 0; });
  }

  /// Whether its resolution is so wide that nothing shows of the cells.
  [[nodiscard]] bool hides_steps() const {
    return std::abs(resolution[1]) > 2 * cells->size[0] &&
           (axes->size() == 1 || std::abs(resolution[3]) > 2 * cells->size[1]);
  }

  /// A cell adds nothing outside these ends along axis a.
  [[nodiscard]] std::array<double, 2> reach(const sample_cell& cell, std::size_t a) const {
    const double low = cell.low[a] + resolution[2 * a];
    return {low - 4 * width(cell, a), low + cells->size[a] + 4 * width(cell, a)};
  }

  /// The share of a cell that lies below x along axis a.
  [[nodiscard]] double share_below(const sample_cell& cell, std::size_t a, double x) const {
    const double sigma = width(cell, a);
    const auto twice_integrated = [](double z) {
      if (std::abs(z) > 6) return std::max(z, 0.0);
      return z * std::erfc(-z / std::numbers::sqrt2) / 2 + std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    };
    const double z = (x - cell.low[a] - resolution[2 * a]) / sigma;
    return (twice_integrated(z) - twice_integrated(z - cells->size[a] / sigma)) * sigma / cells->size[a];
  }

 private:
  [[nodiscard]] double width(const sample_cell& cell, std::size_t a) const {
    const double added = resolution[2 * a + 1];
    const double own = is_raw ? 0 : cell.blur[a];
    return std::max(std::sqrt(own * own + added * added), 1e-6 * cells->size[a]);
  }
};

}  // namespace amp::detail
