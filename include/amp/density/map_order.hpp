// The order of identical particles in which a map was filled, read from the map itself.
//
// A rule such as s12 < s23 closes some bins: no ordered event reaches them. If the map is empty there, or its axes stop
// short of them, it was filled under that rule. Rules are added in turn, each time the one that closes the most, so
// three identical particles and two pairs need no case of their own. A map that shows no rule is unordered.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/density/bin_finder.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

/// What the numbers of a map are.
enum class map_content {
  counts,  ///< Of events, so a bin that the order cuts in two has half of them.
  values,  ///< Of a function, such as an efficiency.
  labels   ///< Names of regions, which no mean may be taken of. The particles stay as they come.
};

/// Enough events to show which bins can be reached.
inline constexpr std::size_t surveyed_blocks = 512;

/// An even share of some accepted events, or else events that represent flat phase space.
inline std::vector<event_block> survey_of(const held_events* accepted, const reaction& process) {
  std::vector<event_block> blocks;
  if (accepted == nullptr) {
    quasi_random_events(phase_space_mixture(process), random_stream(0, random_purpose::integration, 0))
        .for_each_block(0, surveyed_blocks * block_size, [&](const event_block& block) { blocks.push_back(block); });
    return blocks;
  }
  const std::size_t stride = accepted->size() / (surveyed_blocks * block_size) + 1;
  thread_team alone(1);
  accepted->for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
    if (first / block_size % stride == 0) blocks.push_back(block);
  });
  return blocks;
}

/// With empty bins wherever an axis stops short of its variable's range.
inline binned_map extended(binned_map map, const reaction& process) {
  constexpr int steps = 20;
  for (std::size_t a = map.axes.size(), inner = 1; a-- > 0; inner *= map.axes[a].edges.size() - 1) {
    const invariant variable = invariant::named(map.axes[a].variable, process);
    if (covers(map.axes[a], variable.low(process), variable.high(process), process)) continue;
    std::vector<double>& edges = map.axes[a].edges;
    std::vector<double> below;
    std::vector<double> above;
    for (int k = 0; k <= steps; ++k) {
      const double edge = std::lerp(variable.low(process), variable.high(process), static_cast<double>(k) / steps);
      if (edge < edges.front()) below.push_back(edge);
      if (edge > edges.back()) above.push_back(edge);
    }
    const std::size_t row = inner * (edges.size() - 1);
    std::vector<double> values;
    for (auto first = map.values.begin(); first != map.values.end(); first += row) {
      values.insert(values.end(), inner * below.size(), 0);
      values.insert(values.end(), first, first + row);
      values.insert(values.end(), inner * above.size(), 0);
    }
    map.values = std::move(values);
    edges.insert(edges.begin(), below.begin(), below.end());
    edges.insert(edges.end(), above.begin(), above.end());
  }
  return map;
}

class order_search {
 public:
  order_search(const binned_map& map, map_content content, const reaction& process, const held_events* accepted)
      : map_(extended(map, process)),
        are_counts_(content == map_content::counts),
        process_(process),
        survey_(survey_of(accepted, process)),
        order_{exchanges_of(process)} {
    while (const auto rule = next_rule()) order_.rules.push_back(*rule);
  }

  [[nodiscard]] const particle_order& order() const { return order_; }

  /// The least and the greatest value that the ordered events have.
  [[nodiscard]] std::pair<double, double> range_of(const invariant& variable) const {
    std::pair range{HUGE_VAL, 0.0};
    for (const event_block& block : survey_) {
      const column x = variable(order_.sorted(block));
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        if (block.weight.lanes[lane] > 0)
          range = {std::min(range.first, x.lanes[lane]), std::max(range.second, x.lanes[lane])};
      }
    }
    return range;
  }

 private:
  [[nodiscard]] std::optional<order_rule> next_rule() const {
    const std::vector<double> before = weights_under(order_);
    std::optional<order_rule> best;
    double largest = least_share();
    for (const order_rule& rule : order_rule::all_of(process_)) {
      if ((!is_axis(rule.lower) && !is_axis(rule.higher)) || std::ranges::count(order_.rules, rule) != 0) continue;
      particle_order stricter = order_;
      stricter.rules.push_back(rule);
      const double share = share_explained(before, weights_under(stricter));
      if (share <= largest) continue;
      largest = share;
      best = rule;
    }
    return best;
  }

  /// The share of phase space in the bins that a rule closes, or 0 if the map is not empty there. Counts thin out in a
  /// bin that is nearly closed. A function keeps its value in the last sliver, even in one that the survey misses.
  [[nodiscard]] double share_explained(const std::vector<double>& before, const std::vector<double>& after) const {
    const double still_open = are_counts_ ? 0.05 : 0;
    const double still_filled = are_counts_ ? 0.1 : 0.5;
    struct sums {
      double weight = 0;
      double content = 0;
    };
    sums reached;
    sums closed;
    for (std::size_t bin = 0; bin < before.size(); ++bin) {
      if (!(before[bin] > 0)) continue;
      const double where_set = map_.values[bin] > 0 ? before[bin] : 0;
      const double content = are_counts_ ? map_.values[bin] : where_set;
      reached = {reached.weight + before[bin], reached.content + content};
      if (after[bin] <= still_open * before[bin]) closed = {closed.weight + before[bin], closed.content + content};
    }
    const double share = closed.weight / reached.weight;
    return closed.content < still_filled * share * reached.content ? share : 0;
  }

  /// A smaller region may be empty by chance.
  [[nodiscard]] double least_share() const {
    constexpr double sliver = 1e-3;
    constexpr double missing_counts = 10;
    if (!are_counts_) return sliver;
    double one_count = 1;
    for (const double value : map_.values) one_count = value > 0 ? std::min(one_count, value) : one_count;
    return std::max(sliver, missing_counts * one_count / std::accumulate(map_.values.begin(), map_.values.end(), 0.0));
  }

  [[nodiscard]] bool is_axis(const invariant& variable) const {
    return std::ranges::any_of(map_.axes, [&](const map_axis& axis) {
      return invariant::named(axis.variable, process_).particles == variable.particles;
    });
  }

  [[nodiscard]] std::vector<double> weights_under(const particle_order& order) const {
    const bin_finder find(map_, process_, order);
    std::vector<double> weights(map_.values.size());
    for (const event_block& block : survey_) find.fill(weights, block);
    return weights;
  }

  binned_map map_;
  bool are_counts_;
  reaction process_;
  std::vector<event_block> survey_;
  particle_order order_;
};

/// For the order in which the map was filled. Throws if an axis does not cover the events in that order. The bins that
/// the `accepted` events do not reach, if there are such events, are empty for another reason and tell nothing.
inline bin_finder finder_for(const binned_map& map, map_content content, const reaction& process,
                             const held_events* accepted = nullptr) {
  particle_order order{exchanges_of(process)};
  if (content == map_content::labels) order.exchanges.resize(1);
  bin_finder find(map, process, order);
  std::optional<order_search> search;
  if (order.exchanges.size() > 1) search.emplace(map, content, process, accepted);
  const bool is_folded = search && !search->order().rules.empty();
  for (const map_axis& axis : map.axes) {
    const invariant variable = invariant::named(axis.variable, process);
    const auto [low, high] =
        is_folded ? search->range_of(variable) : std::pair(variable.low(process), variable.high(process));
    if (covers(axis, low, high, process)) continue;
    throw input_error(fmt::format(
        "the axis {0} of a map runs from {1} to {2}, and {0} itself from {3:.4f} to {4:.4f}, in GeV{5}", axis.variable,
        axis.edges.front(), axis.edges.back(), low, high, is_folded ? ", with the identical particles ordered" : ""));
  }
  return is_folded ? bin_finder(map, process, search->order()) : find;
}

}  // namespace amp::detail
