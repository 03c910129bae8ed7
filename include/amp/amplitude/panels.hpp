// Piecewise polynomials in one invariant mass, on panels that adapt to the functions that they must follow.
//
// The coordinate is t = √((s − s_min)/(s_max − s_min)), which straightens the square root at a threshold. Each panel
// interpolates at its Gauss-Legendre nodes: the error is then orthogonal to smooth densities, so in a sum over events
// it all but cancels.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <amp/core/column.hpp>

namespace amp::detail {

inline constexpr int panel_nodes = 8;
using node_vector = Eigen::Matrix<double, panel_nodes, 1>;
using node_matrix = Eigen::Matrix<double, panel_nodes, panel_nodes>;

/// Interpolation on [−1, 1].
struct panel_rule {
  node_vector nodes;
  node_vector weights;   ///< They sum to 1.
  node_matrix lagrange;  ///< Column j holds each node's coefficient of x^j.
  node_vector highest;   ///< From node values to the last Legendre coefficient.
  node_vector next_highest;

  static const panel_rule& get() {
    static const panel_rule rule;
    return rule;
  }

  /// Each node's share in the value at x.
  [[nodiscard]] node_vector shares(double x) const {
    node_vector sum = lagrange.col(panel_nodes - 1);
#pragma GCC unroll 8
    for (int j = panel_nodes - 2; j >= 0; --j) sum = sum * x + lagrange.col(j);
    return sum;
  }

  /// An upper estimate of the squared error. The next-highest coefficient guards against symmetric functions.
  [[nodiscard]] double error2(const std::complex<double>* values) const {
    std::complex<double> last = 0;
    std::complex<double> before = 0;
    for (int a = 0; a < panel_nodes; ++a) {
      last += highest[a] * values[a];
      before += next_highest[a] * values[a];
    }
    return std::norm(last) + 0.01 * std::norm(before);
  }

 private:
  panel_rule() {
    // The positive nodes of the 8-point rule, and their weights. Boost.Math has them, at two seconds of compile time.
    constexpr std::array abscissas{0.18343464249564980, 0.52553240991632899, 0.79666647741362674, 0.96028985649753623};
    constexpr std::array gauss_weights{0.36268378337836198, 0.31370664587788729, 0.22238103445337447,
                                       0.10122853629037626};
    for (int a = 0; a < panel_nodes; ++a) {
      nodes[a] = (a % 2 == 0 ? -1 : 1) * abscissas[a / 2];
      weights[a] = 0.5 * gauss_weights[a / 2];
      double lower = 0;  // Legendre's P_{n−1} and P_n; libc++ has no std::legendre
      double upper = 1;
      for (int n = 1; n < panel_nodes; ++n)
        lower = std::exchange(upper, ((2 * n - 1) * nodes[a] * upper - (n - 1) * lower) / n);
      highest[a] = (2 * panel_nodes - 1) * weights[a] * upper;
      next_highest[a] = (2 * panel_nodes - 3) * weights[a] * lower;
    }
    for (int a = 0; a < panel_nodes; ++a) {
      node_vector powers = node_vector::Unit(0);  // Π_{b ≠ a} (x − x_b)/(x_a − x_b)
      for (int b = 0; b < panel_nodes; ++b) {
        for (int j = panel_nodes - 1; b != a && j >= 0; --j) {
          powers[j] = ((j > 0 ? powers[j - 1] : 0) - nodes[b] * powers[j]) / (nodes[a] - nodes[b]);
        }
      }
      lagrange.row(a) = powers.transpose();
    }
  }
};

/// Where the events of a block lie among the panels.
struct panel_positions {
  std::array<int, block_size> panel;
  std::array<node_vector, block_size> shares;
};

struct panel_set {
  double s_min = 0;
  double s_max = 0;
  std::vector<double> edges = {0, 0.25, 0.5, 0.75, 1};  ///< In t.

  [[nodiscard]] std::size_t size() const { return edges.size() - 1; }
  [[nodiscard]] std::size_t nodes() const { return size() * panel_nodes; }
  [[nodiscard]] double width(std::size_t panel) const { return edges[panel + 1] - edges[panel]; }

  [[nodiscard]] double s_of_node(std::size_t node) const {
    const std::size_t panel = node / panel_nodes;
    const double t = edges[panel] + 0.5 * width(panel) * (1 + panel_rule::get().nodes[node % panel_nodes]);
    return s_min + (s_max - s_min) * t * t;
  }

  void locate(const column& s, panel_positions& positions) const {
    column index{};
    column x{};
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack t = sqrt((s.load(i) - s_min) / (s_max - s_min));
      pack panel = 0.0;
      pack low = 0.0;
      pack high = edges[1];
      for (std::size_t e = 1; e < size(); ++e) {
        const auto above = t >= edges[e];
        panel = select(above, panel + 1.0, panel);
        low = select(above, edges[e], low);
        high = select(above, edges[e + 1], high);
      }
      index.store(i, panel);
      x.store(i, (2.0 * t - low - high) / (high - low));
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store below can alias a copy
    const panel_rule rule = panel_rule::get();
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      positions.panel[lane] = static_cast<int>(index.lanes[lane]);
      positions.shares[lane] = rule.shares(x.lanes[lane]);
    }
  }

  /// Each panel's share in the squared error of a function, relative to the function's mean square.
  [[nodiscard]] std::vector<double> relative_errors2(const std::complex<double>* node_values) const {
    const panel_rule& rule = panel_rule::get();
    std::vector<double> errors(size());
    double mean_square = 0;
    for (std::size_t panel = 0; panel < size(); ++panel) {
      const std::complex<double>* values = node_values + panel * panel_nodes;
      errors[panel] = width(panel) * rule.error2(values);
      for (int a = 0; a < panel_nodes; ++a) mean_square += width(panel) * rule.weights[a] * std::norm(values[a]);
    }
    for (double& error : errors) error = error == 0 ? 0 : error / mean_square;
    return errors;
  }

  void halve(const std::vector<bool>& chosen) {
    for (std::size_t panel = chosen.size(); panel-- > 0;) {
      if (chosen[panel]) edges.insert(edges.begin() + panel + 1, edges[panel] + 0.5 * width(panel));
    }
  }
};

}  // namespace amp::detail
