// The ratio of an observed density to an expected one, from events of each:
//
//   r(x) = Σ_observed w K(x − y; h(y)) / Σ_expected v K(x − y; h(y)).
//
// Both sums lose the same part of a kernel at a boundary or a veto, so a constant ratio comes out unbiased everywhere.
// K is Gaussian. Its width follows Abramson's law, h(y) = h₀ (f(y)/g)^(−1/2), where f is a first estimate of the
// observed density and g its geometric mean over the events (Ann. Statist. 10 (1982) 1217).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/amplitude/lattice.hpp>

namespace amp::detail {

/// Events on a lattice. The expected ones have the same total weight as the observed.
struct ratio_inputs {
  lattice nodes;
  std::vector<lattice::point> points;  ///< The observed events,
  std::vector<double> weights;         ///< and their weights, whose mean is 1.
  std::vector<double> observed;        ///< By node.
  std::vector<double> expected;
};

class kernel_ratio {
 public:
  kernel_ratio(const ratio_inputs& inputs, double width)
      : inputs_(&inputs), numerator_(inputs.nodes.size()), denominator_(numerator_) {
    const lattice& nodes = inputs.nodes;
    find_levels(width);
    std::vector<double> part(nodes.size());
    for (std::size_t level = 0; level < levels; ++level) {
      taps_[level] = nodes.gaussian(width * std::exp2(0.5 * (static_cast<double>(level) - central_level)));
      for (const auto& [from, to] : {std::pair{&inputs.observed, &numerator_}, {&inputs.expected, &denominator_}}) {
        for (std::size_t n = 0; n < part.size(); ++n) part[n] = share_of(level, level_[n]) * (*from)[n];
        add_scaled(*to, 1, nodes.blurred(part, taps_[level]));
      }
    }
    // Half an event more in both sums keeps the ratio positive, and makes it 1 where there is nothing to go by.
    prior_ = 0.5 * nodes.echo({}, taps_.back());
    for (auto* sums : {&numerator_, &denominator_}) {
      for (double& sum : *sums) sum = std::max(sum, 0.0) + prior_;
    }
  }

  /// By node.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> ratio(numerator_.size());
    std::ranges::transform(numerator_, denominator_, ratio.begin(), std::divides{});
    return ratio;
  }

  /// At observed event e, from the other events.
  [[nodiscard]] double without(std::size_t e) const {
    const auto& [nodes, points, weights, observed, expected] = *inputs_;
    const double wanted = nodes.interpolate(level_, points[e]);
    const auto echo_of = [&](int level) { return share_of(level, wanted) * nodes.echo(points[e], taps_[level]); };
    const int below = std::min(static_cast<int>(wanted), static_cast<int>(levels) - 2);
    const double own = echo_of(below) + echo_of(below + 1);
    const double others = std::max(nodes.interpolate(numerator_, points[e]) - weights[e] * own, prior_);
    return others /
           (nodes.interpolate(denominator_, points[e]) * (1 - weights[e] / static_cast<double>(points.size())));
  }

  /// The log-likelihood of the observed events, each under the ratio without itself, over that under the ratio 1.
  [[nodiscard]] double cross_validation() const {
    const auto total = static_cast<double>(inputs_->points.size());
    double score = -total * std::log(inner(values(), inputs_->expected) / total);
    for (std::size_t e = 0; e < inputs_->points.size(); ++e) score += inputs_->weights[e] * std::log(without(e));
    return score;
  }

 private:
  // The widths are mixtures of neighbouring levels, from h₀/2 to 2 h₀ in steps of √2.
  static constexpr std::size_t levels = 5;
  static constexpr double central_level = 2;

  static double share_of(std::size_t level, double wanted) {
    return std::max(1 - std::abs(wanted - static_cast<double>(level)), 0.0);
  }

  void find_levels(double width) {
    const auto& [nodes, points, weights, observed, expected] = *inputs_;
    level_ = nodes.blurred(observed, nodes.gaussian(1.5 * width));
    double log_mean = 0;
    for (std::size_t e = 0; e < points.size(); ++e)
      log_mean += weights[e] * std::log2(nodes.interpolate(level_, points[e]));
    log_mean /= static_cast<double>(points.size());
    for (double& level : level_) level = std::clamp(central_level + log_mean - std::log2(level), 0.0, levels - 1.0);
  }

  const ratio_inputs* inputs_;
  std::vector<double> numerator_;
  std::vector<double> denominator_;
  std::vector<double> level_;
  std::array<std::vector<double>, levels> taps_;
  double prior_ = 0;
};

}  // namespace amp::detail
