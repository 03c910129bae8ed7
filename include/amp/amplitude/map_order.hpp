// The order of identical particles in which a map was filled, read from the map itself.
//
// A rule such as s12 < s23 closes some bins: no ordered event reaches them. If the map is empty there, or its axes stop
// short of them, it was filled under that rule. Rules are added in turn, each time those that close the most, so
// three identical particles and two pairs need no case of their own. A map that shows no rule is unordered, unless
// its bins are too wide to show one that there is reason to suspect. It must then name its order.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/bin_finder.hpp>
#include <amp/model/quasi_random_events.hpp>
#include <amp/model/structure.hpp>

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
inline std::vector<event_block> survey_of(const loaded_events* accepted, const reaction& process) {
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
  map.variances.clear();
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
  order_search(const binned_map& map, map_content content, const reaction& process, const loaded_events* accepted)
      : map_(extended(map, process)),
        are_counts_(content == map_content::counts),
        process_(process),
        survey_(survey_of(accepted, process)),
        order_{exchanges_of(process)} {
    for (const double value : map.values) one_count_ = value > 0 ? std::min(one_count_, value) : one_count_;
    if (!map.order.empty()) order_ = particle_order::named(map.order, process);
    if (is_contradictory(order_)) throw input_error("no event has the order '" + map.order + "' of a map");
    while (const auto stricter = map.order.empty() ? next_order() : std::nullopt) order_ = *stricter;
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

  /// Of a map that shows no order: one that it may well have had, since the data have it or the counts look like it.
  [[nodiscard]] std::optional<particle_order> suspected_order(const particle_order& of_data) const {
    const std::vector<double> unordered = weights_under(order_);
    const auto is_possible = [&](const std::vector<double>& ordered) {
      constexpr double least_change = 0.02;
      const closure closed = closure_of(unordered, ordered);
      double moved = 0;
      for (std::size_t bin = 0; bin < ordered.size(); ++bin) moved += std::abs(ordered[bin] - unordered[bin]) / 2;
      return (closed.share < sliver || closed.explained > 0) && moved > least_change * sum_of(unordered);
    };
    if (!of_data.rules.empty() && is_possible(weights_under(of_data))) return of_data;
    if (!are_counts_) return {};
    constexpr double decisive = 10;  // in the log-likelihood
    const double as_unordered = unevenness(unordered);
    for (const std::vector<order_rule>& rules : candidates()) {
      particle_order order{order_.exchanges, rules};
      const std::vector<double> ordered = weights_under(order);
      if (!is_contradictory(order) && is_possible(ordered) && 2 * unevenness(ordered) + decisive < as_unordered)
        return order;
    }
    return {};
  }

 private:
  static constexpr double sliver = 1e-3;

  /// The bins that an order closes.
  struct closure {
    double share;      ///< Of phase space.
    double explained;  ///< That, less a multiple of the map's share in them.
  };

  static double sum_of(const std::vector<double>& all) { return std::accumulate(all.begin(), all.end(), 0.0); }

  /// The log-likelihood ratio of the counts against a flat background with these weights.
  [[nodiscard]] double unevenness(const std::vector<double>& weights) const {
    const double mean = sum_of(map_.values) / sum_of(weights);
    double sum = 0;
    for (std::size_t bin = 0; const double count : map_.values) {
      const double expected = std::max(mean * weights[bin++], 0.1 * one_count_);
      sum += count > 0 ? count * std::log(count / expected) : 0;
    }
    return sum / one_count_;
  }

  [[nodiscard]] std::optional<particle_order> next_order() const {
    const std::vector<double> before = weights_under(order_);
    std::optional<particle_order> best;
    double largest = least_share();
    for (const std::vector<order_rule>& rules : candidates()) {
      particle_order stricter = order_;
      for (const order_rule& rule : rules) find_or_add(stricter.rules, rule);
      if (stricter.rules.size() == order_.rules.size() || is_contradictory(stricter)) continue;
      const double share = closure_of(before, weights_under(stricter)).explained;
      if (!(share > largest)) continue;
      largest = share;
      best = stricter;
    }
    return best;
  }

  /// Whether events cannot be put into this order. A tie may seem so too, but not in many events.
  [[nodiscard]] bool is_contradictory(const particle_order& order) const {
    constexpr std::size_t blocks = 16;
    double broken = 0;
    for (std::size_t b = 0; b < std::min(blocks, survey_.size()); ++b) {
      const event_block sorted = order.sorted(survey_[b]);
      for (const order_rule& rule : order.rules) broken += std::ranges::count(rule.broken(sorted).lanes, 1.0);
    }
    return broken > blocks;
  }

  /// That an axis is below one of its equivalents, or below them all; and the same for above.
  [[nodiscard]] std::vector<std::vector<order_rule>> candidates() const {
    std::vector<std::vector<order_rule>> all;
    std::vector<invariant> masses;
    for (const map_axis& axis : map_.axes) {
      const invariant variable = invariant::named(axis.variable, process_);
      // Any order folds a square plot: θ′ < 1/2 is s13 < s23.
      append(masses,
             variable.plot ? invariant::all_of(process_, true) : std::vector{invariant{variable.particles, true}});
    }
    for (const invariant& own : masses) {
      for (const auto side : {&order_rule::lower, &order_rule::higher}) {
        std::vector<order_rule> rules = order_rule::all_of(process_);
        std::erase_if(rules, [&](const order_rule& rule) { return rule.*side != own; });
        for (const order_rule& rule : rules) find_or_add(all, {rule});
        find_or_add(all, rules);
      }
    }
    return all;
  }

  /// Counts thin out in a bin that is nearly closed. A function keeps its value in the last sliver, which the survey
  /// may miss.
  [[nodiscard]] closure closure_of(const std::vector<double>& before, const std::vector<double>& after) const {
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
    return {share, share - closed.content / reached.content / still_filled};
  }

  /// A smaller region may be empty by chance.
  [[nodiscard]] double least_share() const {
    constexpr double missing_counts = 10;
    return are_counts_ ? std::max(sliver, missing_counts * one_count_ / sum_of(map_.values)) : sliver;
  }

  [[nodiscard]] std::vector<double> weights_under(const particle_order& order) const {
    const bin_finder find(map_, process_, order);
    std::vector<double> weights(map_.values.size());
    for (const event_block& block : survey_) find.fill(weights, block);
    return weights;
  }

  binned_map map_;
  bool are_counts_;
  double one_count_ = 1;
  reaction process_;
  std::vector<event_block> survey_;
  particle_order order_;
};

/// For the order in which the map was filled. Throws if an axis does not cover the events in that order. The bins that
/// the `accepted` events do not reach, if there are such events, are empty for another reason and tell nothing.
inline bin_finder finder_for(const binned_map& map, map_content content, const reaction& process,
                             const loaded_events* accepted = nullptr) {
  particle_order order{exchanges_of(process)};
  if (content == map_content::labels) order.exchanges.resize(1);
  bin_finder find(map, process, order);
  std::optional<order_search> search;
  if (order.exchanges.size() > 1 || (content != map_content::labels && !map.order.empty()))
    search.emplace(map, content, process, accepted);
  const bool is_folded = search && !search->order().rules.empty();
  for (const map_axis& axis : map.axes) {
    const invariant variable = invariant::named(axis.variable, process);
    const auto [low, high] =
        is_folded ? search->range_of(variable) : std::pair(variable.low(process), variable.high(process));
    if (covers(axis, low, high, process)) continue;
    throw input_error(
        fmt::format("the axis {0} of a map runs from {1} to {2}, and {0} itself from {3:.4f} to {4:.4f}{5}{6}",
                    axis.variable, axis.edges.front(), axis.edges.back(), low, high, variable.unit_text(),
                    is_folded ? ", with the identical particles ordered" : ""));
  }
  return is_folded ? bin_finder(map, process, search->order()) : find;
}

/// Throws if a map neither names nor shows its order, and there is reason to suspect one that would change its meaning.
inline void require_clear_order(const binned_map& map, map_content content, const reaction& process,
                                const particle_order& of_data, const loaded_events* accepted = nullptr) {
  if (!map.order.empty() || of_data.exchanges.size() == 1 || finder_for(map, content, process, accepted).is_folded())
    return;
  const auto is_cut_or_flat = [top = std::ranges::max(map.values)](double value) { return value == 0 || value == top; };
  if (content == map_content::values && std::ranges::all_of(map.values, is_cut_or_flat)) return;
  if (const auto suspect = order_search(map, content, process, accepted).suspected_order(of_data)) {
    throw input_error(fmt::format(
        "the bins of the map in {0} are too wide to show whether it was filled with {1}, as {2}. Give it the key "
        "\"order\": \"{1}\", or \"order\": \"none\"",
        map.axes.front().variable, suspect->name(),
        suspect->rules == of_data.rules ? "the data are" : "its counts suggest"));
  }
}

}  // namespace amp::detail
