// Weighted events as points in a few coordinates, and bins that adapt to them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <amp/amplitude/sample.hpp>
#include <amp/core/complex.hpp>

namespace amp::detail {

struct point_cloud {
  std::size_t dimensions = 0;
  std::vector<float> coordinates = {};
  std::vector<double> weights = {};
  bool is_even = false;  ///< See is_evenly_simulated.

  [[nodiscard]] std::size_t size() const { return weights.size(); }
  std::span<const float> operator[](std::size_t e) const { return {&coordinates[e * dimensions], dimensions}; }

  void add(std::span<const double> point, double weight) {
    coordinates.insert(coordinates.end(), point.begin(), point.end());
    weights.push_back(weight);
  }

  [[nodiscard]] double total() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }
  [[nodiscard]] double total_of_squares() const {
    return std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  }
  [[nodiscard]] double effective_size() const { return square(total()) / total_of_squares(); }
};

/// (observed − expected)/σ. `weight_ratio` is Σw²/Σw of the data, which makes an expected count its variance.
inline double pull_of(double observed, double expected, double expected_variance, double weight_ratio) {
  return (observed - expected) / std::sqrt(std::max(expected, 0.0) * weight_ratio + expected_variance);
}

/// Boxes in which the model expects equally many events. They do not depend on the data.
class adaptive_bins {
 public:
  struct bin {
    std::vector<double> low;
    std::vector<double> high;
    std::vector<std::array<double, 2>> extent = {};  ///< Of the model's points in it, along each axis.
    double observed = 0;
    double expected = 0;
    double expected_variance = 0;
    double pull = 0;
  };

  /// 4 N^0.4 bins for N effective data events, with at least 15 in each.
  adaptive_bins(const point_cloud& data, const point_cloud& model) : model_(&model) {
    constexpr std::size_t enough_to_cut_by = 100'000;
    std::vector<std::size_t> events;
    // An odd stride takes every entry of an event in turn, where there are several.
    for (std::size_t e = 0; e < model.size(); e += (model.size() / enough_to_cut_by) | 1U) events.push_back(e);
    const double size = std::min(data.effective_size(), static_cast<double>(events.size()));
    const auto count = static_cast<std::size_t>(std::max(std::min(size / 15, 4 * std::pow(size, 0.4)), 1.0));
    cut(events, count, {std::vector(model.dimensions, -HUGE_VAL), std::vector(model.dimensions, HUGE_VAL)});
    for (std::size_t e = 0; e < data.size(); ++e) bins_[index_of(data[e])].observed += data.weights[e];
    for (std::size_t e = 0; e < model.size(); ++e) {
      bin& own = bins_[index_of(model[e])];
      own.extent.resize(model.dimensions, {HUGE_VAL, -HUGE_VAL});
      for (std::size_t a = 0; a < model.dimensions; ++a)
        own.extent[a] = {std::min<double>(own.extent[a][0], model[e][a]),
                         std::max<double>(own.extent[a][1], model[e][a])};
      own.expected += model.weights[e];
      own.expected_variance += square(model.weights[e]);
    }
    const double weight_ratio = data.total_of_squares() / data.total();
    for (bin& each : bins_) {
      if (model.is_even && each.expected_variance > 0)
        each.expected_variance *= even_variance_share(square(each.expected) / each.expected_variance);
      each.pull = pull_of(each.observed, each.expected, each.expected_variance, weight_ratio);
    }
  }

  [[nodiscard]] const std::vector<bin>& bins() const { return bins_; }

  [[nodiscard]] std::size_t index_of(std::span<const float> point) const {
    std::size_t n = 0;
    while (!nodes_[n].is_leaf) n = point[nodes_[n].axis] < nodes_[n].edge ? n + 1 : nodes_[n].next;
    return nodes_[n].next;
  }

 private:
  /// The node for points below the edge follows this one.
  struct node {
    std::size_t axis;
    float edge;
    std::size_t next;  ///< The node for points above the edge or, in a leaf, its bin.
    bool is_leaf;
  };

  [[nodiscard]] std::size_t widest_axis(std::span<const std::size_t> events) const {
    std::vector<double> spreads;
    for (std::size_t a = 0; a < model_->dimensions; ++a) {
      std::array<double, 3> sums{};
      for (const std::size_t e : events) {
        const double w = std::abs(model_->weights[e]);
        const double x = (*model_)[e][a];
        sums = {sums[0] + w, sums[1] + w * x, sums[2] + w * x * x};
      }
      spreads.push_back(sums[2] - square(sums[1]) / sums[0]);
    }
    return std::ranges::max_element(spreads) - spreads.begin();
  }

  void cut(std::span<std::size_t> events, std::size_t count, const bin& box) {
    const std::size_t own = nodes_.size();
    nodes_.push_back({0, 0, bins_.size(), true});
    if (count == 1 || events.size() < 2) return bins_.push_back(box);
    const std::size_t axis = widest_axis(events);
    const auto coordinate = [&](std::size_t e) { return (*model_)[e][axis]; };
    std::ranges::sort(events, {}, coordinate);
    double left = 0;
    for (const std::size_t e : events) left += model_->weights[e];
    const std::size_t lower_count = count / 2;
    left *= static_cast<double>(lower_count) / static_cast<double>(count);
    std::size_t middle = 1;
    while (middle + 1 < events.size() && (left -= model_->weights[events[middle - 1]]) > 0) ++middle;
    const float edge = coordinate(events[middle]);
    if (edge == coordinate(events.front())) return bins_.push_back(box);
    bin lower = box;
    bin upper = box;
    lower.high[axis] = upper.low[axis] = edge;
    cut(events.first(middle), lower_count, lower);
    nodes_[own] = {axis, edge, nodes_.size(), false};
    cut(events.subspan(middle), count - lower_count, upper);
  }

  const point_cloud* model_;
  std::vector<node> nodes_;
  std::vector<bin> bins_;
};

}  // namespace amp::detail
