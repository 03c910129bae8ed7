// Functions on a regular grid in one or two dimensions, as steps or as cubic B-splines. Both have exact integrals.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include <amp/yields/shape_kernel.hpp>

namespace amp::detail {

/// Node k is the middle of cell k.
struct grid_axis {
  double low = 0;
  double step = 1;
  std::size_t cells = 1;

  [[nodiscard]] double high() const { return low + step * static_cast<double>(cells); }
  /// In units of cells, from node 0.
  [[nodiscard]] double index_of(double x) const {
    return std::clamp((x - low) / step, 0.0, static_cast<double>(cells)) - 0.5;
  }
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
        coefficients_(nodes(0) * nodes(1) * depth) {}

  /// With the margins.
  [[nodiscard]] std::size_t nodes(std::size_t a) const { return a < dimensions_ ? axes_[a].cells + 2 * margin : 1; }
  double& at(std::size_t i, std::size_t j, std::size_t function) {
    return coefficients_[(j * nodes(0) + i) * depth_ + function];
  }

  void density(const axis_values& x, column* out) const {
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      const taps across = taps_at(0, x[0]->lanes[lane]);
      const taps up = dimensions_ == 2 ? taps_at(1, x[1]->lanes[lane]) : taps{0, {1}};
      for (std::size_t f = 0; f < depth_; ++f) {
        double total = 0;
        for (std::size_t j = 0; j < (dimensions_ == 2 ? 4U : 1U); ++j) {
          const double* c = &coefficients_[((up.first + j) * nodes(0) + across.first) * depth_ + f];
          const auto& w = across.weights;
          total += up.weights[j] * (w[0] * c[0] + w[1] * c[depth_] + w[2] * c[2 * depth_] + w[3] * c[3 * depth_]);
        }
        out[f].lanes[lane] = total;
      }
    }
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
  struct taps {
    std::size_t first;
    std::array<double, 4> weights;
  };

  [[nodiscard]] taps taps_at(std::size_t a, double x) const {
    const double u = axes_[a].index_of(x);
    if (!cubic_)
      return {std::min(static_cast<std::size_t>(std::floor(u + 0.5)), axes_[a].cells - 1) + margin - 1, {0, 1}};
    const double below = std::floor(u);
    const double t = u - below;
    const double s = 1 - t;
    constexpr double sixth = 1.0 / 6;
    return {static_cast<std::size_t>(static_cast<int>(below) + int{margin} - 1),
            {sixth * s * s * s, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - s * s * (1 - s / 2), sixth * t * t * t}};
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
      area = axes_[a].step * (primitive(to - node) - primitive(from - node));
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
