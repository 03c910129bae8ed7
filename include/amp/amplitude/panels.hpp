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
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <amp/core/column.hpp>

namespace amp::detail {

inline constexpr int panel_nodes = 8;
using node_vector = Eigen::Matrix<double, panel_nodes, 1>;
using node_matrix = Eigen::Matrix<double, panel_nodes, panel_nodes>;

/// A complex polynomial in x from −1 to 1 across a panel, by rising powers; or sums of those powers over events.
struct panel_polynomial {
  node_vector re = node_vector::Zero();
  node_vector im = node_vector::Zero();
};

/// One for each panel.
using piecewise = std::span<const panel_polynomial>;

/// y += scale x.
inline void add_scaled(std::span<panel_polynomial> y, std::complex<double> scale, piecewise x) {
  for (std::size_t k = 0; k < x.size(); ++k) {
    y[k].re += scale.real() * x[k].re - scale.imag() * x[k].im;
    y[k].im += scale.real() * x[k].im + scale.imag() * x[k].re;
  }
}

/// Σ a b over the panels of b, without a conjugation.
inline std::complex<double> contraction(piecewise a, piecewise b) {
  panel_polynomial sum;
  for (std::size_t k = 0; k < b.size(); ++k) {
    sum.re += a[k].re.cwiseProduct(b[k].re) - a[k].im.cwiseProduct(b[k].im);
    sum.im += a[k].re.cwiseProduct(b[k].im) + a[k].im.cwiseProduct(b[k].re);
  }
  return {sum.re.sum(), sum.im.sum()};
}

/// The sum of each one's entries.
inline node_vector sums_of(const std::array<node_vector, panel_nodes>& rows) {
  node_vector sums;
#pragma GCC unroll 4
  for (std::size_t first = 0; first < panel_nodes; first += pack::size) {
    std::array<pack::batch, pack::size> folded;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
    for (std::size_t k = 0; k < pack::size; ++k) {
      folded[k] = pack::batch::load_unaligned(rows[first + k].data());
      for (std::size_t j = pack::size; j < panel_nodes; j += pack::size)
        folded[k] += pack::batch::load_unaligned(rows[first + k].data() + j);
    }
    pack::lane_sums(folded).lanes.store_unaligned(sums.data() + first);
  }
  return sums;
}

/// Interpolation on [−1, 1].
struct panel_rule {
  node_vector nodes;
  node_vector weights;   ///< They sum to 1.
  node_matrix lagrange;  ///< From the values at the nodes to the coefficients of the powers.
  node_vector highest;   ///< From those values to the last Legendre coefficient.
  node_vector next_highest;

  static const panel_rule& get() {
    static const panel_rule rule;
    return rule;
  }

  /// An upper estimate of the squared error. The next-highest coefficient guards against symmetric functions.
  [[nodiscard]] double error2(const panel_polynomial& values) const {
    return square(highest.dot(values.re)) + square(highest.dot(values.im)) +
           0.01 * (square(next_highest.dot(values.re)) + square(next_highest.dot(values.im)));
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
      lagrange.col(a) = powers;
    }
  }
};

/// Where the events of a block lie among the panels.
struct panel_positions {
  std::array<int, block_size> panel;
  std::array<node_vector, block_size> powers;  ///< Of x.

  /// Of a function at the events of pack i.
  [[nodiscard]] complex<pack> values(const panel_polynomial* function, std::size_t i) const {
    std::array<pack::batch, pack::size> re;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<pack::batch, pack::size> im;  // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
    for (std::size_t k = 0; k < pack::size; ++k) {
      const std::size_t lane = i * pack::size + k;
      re[k] = folded_product(function[panel[lane]].re, powers[lane]);
      im[k] = folded_product(function[panel[lane]].im, powers[lane]);
    }
    return {pack::lane_sums(re), pack::lane_sums(im)};
  }

  /// Adds each event's weight times its powers to sums[stride · panel].
  void add_powers(const complex_column& weights, panel_polynomial* sums, std::size_t stride = 1) const {
#pragma GCC unroll 2
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      panel_polynomial& sum = sums[stride * panel[lane]];
      const node_vector re = weights.re.lanes[lane] * powers[lane];
      const node_vector im = weights.im.lanes[lane] * powers[lane];
      sum.re += re;
      sum.im += im;
    }
  }

 private:
  /// Its lanes sum to a · b.
  static pack::batch folded_product(const node_vector& a, const node_vector& b) {
    const auto part = [](const node_vector& v, std::size_t j) { return pack::batch::load_unaligned(v.data() + j); };
    pack::batch sum = part(a, 0) * part(b, 0);
#pragma GCC unroll 4
    for (std::size_t j = pack::size; j < panel_nodes; j += pack::size) sum = xsimd::fma(part(a, j), part(b, j), sum);
    return sum;
  }
};

class panel_set {
 public:
  panel_set(double s_min, double s_max) : s_min_(s_min), s_max_(s_max) { index_edges(); }

  [[nodiscard]] std::size_t size() const { return edges_.size() - 1; }
  [[nodiscard]] std::size_t nodes() const { return size() * panel_nodes; }
  [[nodiscard]] double s_min() const { return s_min_; }
  /// t² over s − s_min, just so small that t < 1.
  [[nodiscard]] double scale() const { return (1 - 1e-15) / (s_max_ - s_min_); }
  /// In t.
  [[nodiscard]] const std::vector<double>& edges() const { return edges_; }
  [[nodiscard]] bool covers(double low, double high) const { return low >= s_min_ && high <= s_max_; }

  [[nodiscard]] double s_of_node(std::size_t node) const {
    const std::size_t panel = node / panel_nodes;
    const double t = edges_[panel] + 0.5 * width(panel) * (1 + panel_rule::get().nodes[node % panel_nodes]);
    return s_min_ + (s_max_ - s_min_) * t * t;
  }

  /// It must cover them.
  void locate(const column& s, panel_positions& positions) const {
    column t;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const pack stretch = scale();
    for (std::size_t i = 0; i < packs_per_block; ++i) t.store(i, sqrt((s.load(i) - s_min_) * stretch));
    const std::uint16_t* first = first_in_bin_.data();
    const panel_map* maps = maps_.data();
    const Eigen::Array4d odd(0, 1, 0, 1);
    const Eigen::Array4d upper(0, 0, 1, 1);
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      int panel = first[static_cast<int>(t.lanes[lane] * bins)];
      while (t.lanes[lane] >= maps[panel].end) ++panel;
      const auto x = Eigen::Array4d::Constant((t.lanes[lane] - maps[panel].centre) * maps[panel].scale).eval();
      const Eigen::Array4d x2 = x * x;
      const Eigen::Array4d low = (x * odd + (1 - odd)) * (x2 * upper + (1 - upper));
      positions.panel[lane] = panel;
      positions.powers[lane].head<4>() = low;
      positions.powers[lane].tail<4>() = low * (x2 * x2);
    }
  }

  /// Each panel's share in the squared error of a function, relative to the function's mean square.
  [[nodiscard]] std::vector<double> relative_errors2(piecewise node_values) const {
    const panel_rule& rule = panel_rule::get();
    std::vector<double> errors(size());
    double mean_square = 0;
    for (std::size_t panel = 0; panel < size(); ++panel) {
      const panel_polynomial& values = node_values[panel];
      errors[panel] = width(panel) * rule.error2(values);
      mean_square += width(panel) * rule.weights.dot(values.re.cwiseAbs2() + values.im.cwiseAbs2());
    }
    for (double& error : errors) error = error == 0 ? 0 : error / mean_square;
    return errors;
  }

  /// Marks each panel that takes more than a sixteenth of the allowed squared error. False if there is none.
  bool mark_coarse(piecewise node_values, double tolerance, std::vector<bool>& coarse) const {
    bool any = false;
    for (std::size_t panel = 0; const double error2 : relative_errors2(node_values)) {
      if (error2 > square(tolerance) / 16) any = coarse[panel] = true;
      ++panel;
    }
    return any;
  }

  void halve(const std::vector<bool>& chosen) {
    for (std::size_t panel = chosen.size(); panel-- > 0;) {
      if (chosen[panel]) edges_.insert(edges_.begin() + panel + 1, edges_[panel] + 0.5 * width(panel));
    }
    index_edges();
  }

 private:
  static constexpr int bins = 2048;

  /// x = (t − centre) scale.
  struct panel_map {
    double centre;
    double scale;
    double end;
  };

  [[nodiscard]] double width(std::size_t panel) const { return edges_[panel + 1] - edges_[panel]; }

  void index_edges() {
    maps_.clear();
    first_in_bin_.clear();
    for (std::size_t panel = 0; panel < size(); ++panel) {
      maps_.push_back({edges_[panel] + 0.5 * width(panel), 2 / width(panel), edges_[panel + 1]});
      first_in_bin_.resize(static_cast<std::size_t>(std::ceil(edges_[panel + 1] * bins)),
                           static_cast<std::uint16_t>(panel));
    }
  }

  double s_min_;
  double s_max_;
  std::vector<double> edges_ = {0, 0.25, 0.5, 0.75, 1};  // in t
  std::vector<panel_map> maps_;
  std::vector<std::uint16_t> first_in_bin_;
};

}  // namespace amp::detail
