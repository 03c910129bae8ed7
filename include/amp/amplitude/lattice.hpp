// Equally spaced nodes on the unit cube. Events are shared out linearly among the nodes around them, so that smoothing
// costs the same however many there are.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

class lattice {
 public:
  static constexpr std::size_t most_dimensions = 5;
  using point = std::array<double, most_dimensions>;

  explicit lattice(std::size_t dimensions)
      : dimensions_(dimensions),
        side_(std::array<std::size_t, most_dimensions>{400, 100, 32, 15, 9}.at(dimensions - 1)) {
    for (std::size_t d = 0; d < dimensions; ++d) size_ *= side_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] double spacing() const { return 1 / static_cast<double>(side_ - 1); }

  void deposit(std::span<double> values, const point& x, double weight) const {
    for_each_corner(x, [&](std::size_t node, double share) { values[node] += share * weight; });
  }

  [[nodiscard]] double interpolate(std::span<const double> values, const point& x) const {
    double sum = 0;
    for_each_corner(x, [&](std::size_t node, double share) { sum += share * values[node]; });
    return sum;
  }

  /// A Gaussian of this width at 0, 1, 2, … nodes from its centre. Over both sides it sums to 1.
  [[nodiscard]] std::vector<double> gaussian(double width) const {
    std::vector<double> taps(static_cast<std::size_t>(4 * width / spacing()) + 2);
    for (std::size_t k = 0; k < taps.size(); ++k)
      taps[k] = std::exp(-0.5 * std::pow(static_cast<double>(k) * spacing() / width, 2));
    const double total = 2 * std::accumulate(taps.begin(), taps.end(), 0.0) - taps[0];
    for (double& tap : taps) tap /= total;
    return taps;
  }

  /// The convolution with these taps along every axis.
  [[nodiscard]] std::vector<double> blurred(std::vector<double> values, const std::vector<double>& taps) const {
    using line = Eigen::Map<Eigen::ArrayXd>;
    const auto side = static_cast<Eigen::Index>(side_);
    const auto reach = std::min(std::ssize(taps), side) - 1;
    std::vector<double> kernel(taps.rend() - reach - 1, taps.rend() - 1);
    kernel.insert(kernel.end(), taps.begin(), taps.begin() + reach + 1);
    const std::size_t lines = size_ / side_;
    std::vector<double> sum(side_);
    std::vector<double> turned(size_);
    // Each pass blurs along the fastest axis, and then makes that axis the slowest. Most nodes start empty.
    for (std::size_t d = 0; d < dimensions_; ++d, values.swap(turned)) {
      for (std::size_t l = 0; l < lines; ++l) {
        for (Eigen::Index from = 0; from < side; ++from) {
          const double value = values[l * side_ + from];
          if (value == 0) continue;
          const Eigen::Index first = std::max<Eigen::Index>(from - reach, 0);
          const Eigen::Index count = std::min(from + reach + 1, side) - first;
          line(&sum[first], count) += value * line(&kernel[first - from + reach], count);
        }
        for (std::size_t to = 0; to < side_; ++to) turned[to * lines + l] = std::exchange(sum[to], 0);
      }
    }
    return values;
  }

  /// What a unit weight at x, deposited, blurred and interpolated, gives at x itself.
  [[nodiscard]] double echo(const point& x, const std::vector<double>& taps) const {
    double product = 1;
    for (std::size_t d = 0; d < dimensions_; ++d) {
      const double u = locate(x[d]).second;
      product *= taps[0] - 2 * u * (1 - u) * (taps[0] - taps[1]);
    }
    return product;
  }

 private:
  /// The node below, and the way from it to the next. A point outside goes onto the edge.
  [[nodiscard]] std::pair<std::size_t, double> locate(double x) const {
    const auto side = static_cast<int>(side_);
    const double position = std::min(std::max(x, 0.0), 1.0) * (side - 1);
    const int below = std::min(static_cast<int>(position), side - 2);
    return {below, position - below};
  }

  [[gnu::flatten]] void for_each_corner(const point& x, const std::invocable<std::size_t, double> auto& use) const {
    [&]<std::size_t... D>(std::index_sequence<D...>) {
      ((D + 1 == dimensions_ ? from_axis<0, D + 1>(x, 0, 1, use) : void()), ...);
    }(std::make_index_sequence<most_dimensions>{});
  }

  /// The earlier axes have led to this node, with this share.
  template <std::size_t Axis, std::size_t Dimensions>
  void from_axis(const point& x, std::size_t node, double share,
                 const std::invocable<std::size_t, double> auto& use) const {
    if constexpr (Axis == Dimensions) {
      use(node, share);
    } else {
      const auto [below, u] = locate(x[Axis]);
      from_axis<Axis + 1, Dimensions>(x, node * side_ + below, share * (1 - u), use);
      from_axis<Axis + 1, Dimensions>(x, node * side_ + below + 1, share * u, use);
    }
  }

  std::size_t dimensions_;
  std::size_t side_;
  std::size_t size_ = 1;
};

}  // namespace amp::detail
