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

  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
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
    const std::size_t rest = size_ / side_;
    std::vector<double> sum(rest);
    std::vector<double> turned(size_);
    // Each pass blurs along the slowest axis, where the inner loop is long, and then makes that axis the fastest.
    for (std::size_t d = 0; d < dimensions_; ++d, values.swap(turned)) {
      for (std::size_t to = 0; to < side_; ++to) {
        std::ranges::fill(sum, 0);
        for (std::size_t from = to + 1 - std::min(to + 1, taps.size()); from < std::min(side_, to + taps.size());
             ++from) {
          add_scaled(sum, taps[std::max(to, from) - std::min(to, from)], std::span(values).subspan(from * rest, rest));
        }
        for (std::size_t r = 0; r < rest; ++r) turned[r * side_ + to] = sum[r];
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
    const double place = std::clamp(x, 0.0, 1.0) * static_cast<double>(side_ - 1);
    const auto below = std::min(static_cast<std::size_t>(place), side_ - 2);
    return {below, place - static_cast<double>(below)};
  }

  void for_each_corner(const point& x, const std::invocable<std::size_t, double> auto& use) const {
    std::array<std::size_t, 1U << most_dimensions> nodes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<double, 1U << most_dimensions> shares;      // NOLINT(cppcoreguidelines-pro-type-member-init)
    nodes[0] = 0;
    shares[0] = 1;
    std::size_t count = 1;
    for (std::size_t d = 0; d < dimensions_; ++d, count *= 2) {
      const auto [below, u] = locate(x[d]);
      for (std::size_t c = 0; c < count; ++c) {
        nodes[c] = nodes[c] * side_ + below;
        nodes[count + c] = nodes[c] + 1;
        shares[count + c] = shares[c] * u;
        shares[c] *= 1 - u;
      }
    }
    for (std::size_t c = 0; c < count; ++c) use(nodes[c], shares[c]);
  }

  std::size_t dimensions_;
  std::size_t side_;
  std::size_t size_ = 1;
};

}  // namespace amp::detail
