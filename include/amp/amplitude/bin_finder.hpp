#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/binned_map.hpp>
#include <amp/amplitude/particle_order.hpp>
#include <amp/events/invariant.hpp>

namespace amp::detail {

/// Whether an axis reaches from `low` to `high`, but for a twentieth of its variable's whole range.
inline bool covers(const map_axis& axis, double low, double high, const reaction& process) {
  const invariant variable = invariant::named(axis.variable, process);
  const double range = variable.high(process) - variable.low(process);
  const double slack = 0.05 * range;
  return axis.edges.front() <= low + slack && axis.edges.back() >= high - slack &&
         axis.edges.back() - axis.edges.front() <= 20 * range;
}

/// The axis of a map that another becomes. An exchange of its own pair reverses θ′.
struct axis_image {
  std::size_t axis;
  bool is_reversed = false;

  auto operator<=>(const axis_image&) const = default;
};

/// One for each axis.
using axis_images = std::vector<axis_image>;

/// Checks the form of a map, and finds the indices of events among its values. An event has one for each of its images
/// that keep the order in which the map was filled.
class bin_finder {
 public:
  bin_finder(const binned_map& map, const reaction& process, particle_order order)
      : axes_(map.axes), order_(std::move(order)) {
    std::size_t bins = 1;
    for (const auto& [variable, edges] : axes_) {
      variables_.push_back(invariant::named(variable, process));
      if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::not_fn(std::less{})) != edges.end())
        throw input_error("the axis " + variable + " of a map needs two or more edges, in ascending order");
      bins *= edges.size() - 1;
      for (std::size_t& stride : strides_) stride *= edges.size() - 1;
      strides_.push_back(1);
    }
    if (axes_.empty() || bins != map.values.size()) {
      throw input_error(fmt::format("a map has {} values for {} bins", map.values.size(), axes_.empty() ? 0 : bins));
    }
    const auto bad = std::ranges::find_if_not(map.values, [](double x) { return x >= 0 && x < HUGE_VAL; });
    if (bad != map.values.end()) throw input_error(fmt::format("a map has the value {} in a bin", *bad));
    if (!map.variances.empty() && map.variances.size() != bins)
      throw input_error(fmt::format("a map has {} variances for {} bins", map.variances.size(), bins));
    if (!std::ranges::all_of(map.variances, [](double x) { return x >= 0 && x < HUGE_VAL; }))
      throw input_error("a map has a variance that is negative or not finite");
  }

  [[nodiscard]] const particle_order& order() const { return order_; }
  [[nodiscard]] bool is_folded() const { return !order_.rules.empty(); }

  [[nodiscard]] std::size_t index_on(std::size_t axis, std::size_t bin) const {
    return bin / strides_[axis] % (axes_[axis].edges.size() - 1);
  }

  /// None beyond the axis's ends.
  [[nodiscard]] std::optional<std::size_t> neighbour(std::size_t bin, std::size_t axis, int steps) const {
    if (index_on(axis, bin) + steps >= axes_[axis].edges.size() - 1) return {};
    return bin + steps * strides_[axis];
  }

  [[nodiscard]] std::size_t image_of(std::size_t bin, const axis_images& images) const {
    std::size_t image = 0;
    for (std::size_t a = 0; a < images.size(); ++a) {
      const std::size_t index = index_on(a, bin);
      image += (images[a].is_reversed ? axes_[a].edges.size() - 2 - index : index) * strides_[images[a].axis];
    }
    return image;
  }

  /// Calls use(lane, bin, share, offsets). The shares of an event sum to 1. Its offsets from the bin's centre, one for
  /// each axis, run from −1/2 to 1/2.
  void locate(const event_block& block,
              const std::invocable<std::size_t, std::size_t, double, std::span<const double>> auto& use) const {
    const std::vector<column> shares = order_.shares(block);
    std::vector<column> values(axes_.size());
    std::vector<double> offsets(axes_.size());
    for (std::size_t g = 0; g < shares.size(); ++g) {
      for (std::size_t a = 0; a < axes_.size(); ++a) values[a] = variables_[a].after(order_.exchanges[g])(block);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        if (!(shares[g].lanes[lane] > 0)) continue;
        std::size_t bin = 0;
        for (std::size_t a = 0; a < axes_.size(); ++a) {
          const std::vector<double>& edges = axes_[a].edges;
          const double x = values[a].lanes[lane];
          const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, x);
          bin += strides_[a] * (above - edges.begin() - 1);
          offsets[a] = std::clamp((x - above[-1]) / (above[0] - above[-1]), 0.0, 1.0) - 0.5;
        }
        use(lane, bin, shares[g].lanes[lane], offsets);
      }
    }
  }

  /// Calls use(lane, bin, share).
  void operator()(const event_block& block, const std::invocable<std::size_t, std::size_t, double> auto& use) const {
    locate(block, [&](std::size_t lane, std::size_t bin, double share, std::span<const double> /*offsets*/) {
      use(lane, bin, share);
    });
  }

  /// Adds the events' weights to their bins.
  void fill(std::vector<double>& weights, const event_block& block) const {
    (*this)(block,
            [&](std::size_t lane, std::size_t bin, double share) { weights[bin] += share * block.weight.lanes[lane]; });
  }

  /// The mean of `values` over each event's images.
  [[nodiscard]] std::function<column(const event_block&)> mean_of(std::vector<double> values) const {
    return [find = *this, values = std::move(values)](const event_block& block) {
      column found{};
      find(block, [&](std::size_t lane, std::size_t bin, double share) { found.lanes[lane] += share * values[bin]; });
      return found;
    };
  }

 private:
  std::vector<map_axis> axes_;
  std::vector<invariant> variables_;
  std::vector<std::size_t> strides_;
  particle_order order_;
};

}  // namespace amp::detail
