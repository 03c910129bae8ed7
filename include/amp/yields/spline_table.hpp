// Functions on a regular grid in one or two dimensions, as steps or as cubic B-splines. Both have exact integrals.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include <Eigen/Core>

#include <amp/core/functions.hpp>
#include <amp/yields/shape_kernel.hpp>

namespace amp::detail {

/// Node k is the middle of cell k.
struct grid_axis {
  double low = 0;
  double step = 1;
  std::size_t cells = 1;

  [[nodiscard]] double high() const { return low + step * static_cast<double>(cells); }
  /// In units of cells, from the lower end,
  [[nodiscard]] double position_of(double x) const {
    return std::clamp((x - low) / step, 0.0, static_cast<double>(cells));
  }
  /// and from node 0.
  [[nodiscard]] double index_of(double x) const { return position_of(x) - 0.5; }
};

/// In one dimension the second axis has a single cell.
using grid_axes = std::array<grid_axis, 2>;

class spline_table {
 public:
  /// A spline has this many nodes beyond each end.
  static constexpr std::size_t margin = 2;

  /// For `depth` functions, which are evaluated together.
  spline_table(const grid_axes& axes, std::size_t dimensions, bool cubic, std::size_t depth)
      : axes_(axes),
        dimensions_(dimensions),
        cubic_(cubic),
        depth_(depth),
        coefficients_((nodes(0) * nodes(1) + 2) * depth + together) {}

  /// With the margins.
  [[nodiscard]] std::size_t nodes(std::size_t a) const { return a < dimensions_ ? axes_[a].cells + 2 * margin : 1; }
  double& at(std::size_t i, std::size_t j, std::size_t function) {
    return coefficients_[(j * nodes(0) + i) * depth_ + function];
  }

  void density(const axis_values& x, column* out) const {
    const taps across = taps_at(0, *x[0]);
    if (dimensions_ == 1) return are_in_order(across) ? add_in_order(across, out) : add_rows<1>(across, across, out);
    add_rows<4>(across, taps_at(1, *x[1]), out);
  }

  void integral(const axis_values& low, const axis_values& high, std::size_t count, column* out) const {
    std::fill_n(out, depth_, column{});
    for (std::size_t lane = 0; lane < count; ++lane) {
      const auto [left, across] = areas(0, low[0]->lanes[lane], high[0]->lanes[lane]);
      const auto [bottom, up] = dimensions_ == 2 ? areas(1, low[1]->lanes[lane], high[1]->lanes[lane])
                                                 : std::pair{std::size_t{0}, real_vector{1}};
      for (std::size_t k = 0; k < up.size() * depth_; ++k) {
        const double* c = &coefficients_[((bottom + k / depth_) * nodes(0) + left) * depth_ + k % depth_];
        double row = 0;
        for (std::size_t i = 0; i < across.size(); ++i) row += across[i] * c[i * depth_];
        out[k % depth_].lanes[lane] += up[k / depth_] * row;
      }
    }
  }

 private:
  static constexpr std::size_t together = 4;  // functions in one vector

  /// For each event, the first of four nodes, and their weights.
  struct taps {
    column first;
    std::array<column, 4> weights;
  };

  [[nodiscard]] taps taps_at(std::size_t a, const column& x) const {
    const auto cells = static_cast<double>(axes_[a].cells);
    taps found;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack index = min(max((x.load(i) - axes_[a].low) / axes_[a].step, 0.0), cells);
      const pack node = cubic_ ? floor(index - 0.5) : min(floor(index), cells - 1);
      const pack t = index - 0.5 - node;
      const pack s = 1.0 - t;
      constexpr double sixth = 1.0 / 6;
      found.first.store(i, node + (margin - 1));
      found.weights[0].store(i, cubic_ ? sixth * s * s * s : 0.0);
      found.weights[1].store(i, cubic_ ? 2.0 / 3 - t * t * (1.0 - 0.5 * t) : 1.0);
      found.weights[2].store(i, cubic_ ? 2.0 / 3 - s * s * (1.0 - 0.5 * s) : 0.0);
      found.weights[3].store(i, cubic_ ? sixth * t * t * t : 0.0);
    }
    return found;
  }

  /// The first node of the event in the middle of pack i, but not that of the grid.
  static double middle_node(const taps& across, std::size_t i) {
    return std::max(across.first.lanes[i * pack::size + pack::size / 2], 1.0);
  }

  /// Whether no event is more than one node from the middle of its pack.
  static bool are_in_order(const taps& across) {
    pack furthest = 0.0;
    for (std::size_t i = 0; i < packs_per_block; ++i)
      furthest = max(furthest, abs(across.first.load(i) - middle_node(across, i)));
    return all(furthest <= 1.0);
  }

  /// A pack then shares six nodes, and the vectors run over its events.
  [[gnu::flatten]] void add_in_order(const taps& across, column* out) const {
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const double middle = middle_node(across, i);
      const pack::mask is_below = across.first.load(i) < middle;
      const pack::mask is_above = across.first.load(i) > middle;
      const auto own = [&](int k) { return k >= 0 && k < 4 ? across.weights[k].load(i) : 0.0; };
      std::array<pack, 6> weights;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 6
      for (int k = 0; k < 6; ++k) weights[k] = select(is_below, own(k), select(is_above, own(k - 2), own(k - 1)));
      const double* c = &coefficients_[static_cast<std::ptrdiff_t>(middle - 1) * depth_];
      for (std::size_t f = 0, depth = depth_; f < depth; ++f) {
        pack sum = 0.0;
#pragma GCC unroll 6
        for (std::size_t k = 0; k < weights.size(); ++k) sum = multiply_add(weights[k], c[k * depth + f], sum);
        out[f].store(i, sum);
      }
    }
  }

  /// The events lie at scattered nodes, so the vectors run over the functions.
  template <std::size_t Rows>
  [[gnu::flatten]] void add_rows(const taps& across, const taps& up, column* out) const {
    using values = Eigen::Array<double, together, 1>;
    const auto depth = static_cast<std::ptrdiff_t>(depth_);
    const auto row = static_cast<std::ptrdiff_t>(nodes(0)) * depth;
    std::array<values, block_size> found;
    for (std::size_t f = 0; f < depth_; f += together) {
      const double* start = &coefficients_[f];
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        const double* c = start + static_cast<std::ptrdiff_t>(across.first.lanes[lane]) * depth;
        const auto along = [&](const double* first) -> values {
          const auto part = [&](int k) {
            return across.weights[k].lanes[lane] * Eigen::Map<const values>(first + k * depth);
          };
          return part(0) + part(1) + part(2) + part(3);
        };
        found[lane] = Rows == 1 ? along(c) : values(values::Zero());
        for (std::size_t j = 0; Rows > 1 && j < Rows; ++j)
          found[lane] +=
              up.weights[j].lanes[lane] * along(c + static_cast<std::ptrdiff_t>(up.first.lanes[lane] + 1.0 * j) * row);
      }
      for (std::size_t k = 0; k < std::min(together, depth_ - f); ++k) {
#pragma GCC unroll 2
        for (std::size_t i = 0; i < packs_per_block; ++i)
          out[f + k].store(i, pack_of([&](std::size_t lane) { return found[i * pack::size + lane][k]; }));
      }
    }
  }

  /// The integral of a node's basis function up to s cells from it.
  [[nodiscard]] double primitive(double s) const {
    if (!cubic_) return std::clamp(s + 0.5, 0.0, 1.0);
    if (s > 0) return 1 - primitive(-s);
    if (s > -1) return 0.5 + s * (2.0 / 3 - s * s * (1.0 / 3 + s / 8));
    return s > -2 ? square(square(s + 2)) / 24 : 0;
  }

  /// The first node that reaches into an interval, and the area of each within it.
  [[nodiscard]] std::pair<std::size_t, real_vector> areas(std::size_t a, double low, double high) const {
    const double from = axes_[a].index_of(low);
    const double to = axes_[a].index_of(high);
    const double first = std::floor(from) - 1;
    real_vector found(static_cast<std::size_t>(std::floor(to) + 3 - first));
    for (double node = first; double& area : found) {
      const bool is_whole = node > from + 2 && node < to - 2;
      area = axes_[a].step * (is_whole ? 1 : primitive(to - node) - primitive(from - node));
      ++node;
    }
    return {static_cast<std::size_t>(first + margin), found};
  }

  grid_axes axes_;
  std::size_t dimensions_;
  bool cubic_;
  std::size_t depth_;
  real_vector coefficients_;
};

}  // namespace amp::detail
