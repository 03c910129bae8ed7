// Identical particles have no labels of their own, so an event and its images under their exchanges are one event. An
// analysis may fold phase space by ordering them, as with s12 < s23 in K+ K− K+.
#pragma once

#include <algorithm>
#include <cstddef>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/events/invariant.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// lower ≤ higher, for two invariants that an exchange turns into each other.
struct order_rule {
  invariant lower;
  invariant higher;

  bool operator==(const order_rule&) const = default;

  static std::vector<order_rule> all_of(const reaction& process) {
    std::vector<order_rule> all;
    for (const invariant& lower : invariant::all_of(process, true)) {
      for (const invariant& higher : lower.equivalents(process)) {
        if (higher != lower) all.push_back({lower, higher});
      }
    }
    return all;
  }

  /// From "s12 < s23", or "m23 > m12".
  static order_rule named(std::string text, const reaction& process) {
    std::erase(text, ' ');
    const std::size_t sign = text.find_first_of("<>");
    if (sign != std::string::npos) {
      const auto side = [&](const std::string& name) {
        return invariant{invariant::named(name, process).particles, true};
      };
      order_rule rule{side(text.substr(0, sign)), side(text.substr(sign + 1))};
      if (text[sign] == '>') std::swap(rule.lower, rule.higher);
      if (std::ranges::count(all_of(process), rule) != 0) return rule;
    }
    throw input_error("the order '" + text +
                      "' of a map must be 'none', or compare two invariants that identical particles exchange");
  }

  [[nodiscard]] std::string name() const { return lower.name() + " < " + higher.name(); }

  [[nodiscard]] order_rule after(const exchange& indices) const {
    return {lower.after(indices), higher.after(indices)};
  }

  /// 1 where an event breaks it, and 0 elsewhere.
  [[nodiscard]] column broken(const event_block& block) const {
    column low = lower(block);
    const column high = higher(block);
    for (std::size_t i = 0; i < packs_per_block; ++i) low.store(i, select(low.load(i) > high.load(i), 1.0, 0.0));
    return low;
  }
};

struct particle_order {
  std::vector<exchange> exchanges;
  std::vector<order_rule> rules = {};  ///< None for particles in any order.

  /// From "none", or from rules with commas between them.
  static particle_order named(const std::string& text, const reaction& process) {
    particle_order order{exchanges_of(process)};
    std::istringstream rules(text == "none" ? "" : text);
    for (std::string rule; std::getline(rules, rule, ',');) order.rules.push_back(order_rule::named(rule, process));
    return order;
  }

  [[nodiscard]] std::string name() const {
    std::string text;
    for (const order_rule& rule : rules) text += (text.empty() ? "" : ", ") + rule.name();
    return text;
  }

  /// For each exchange, the share of each event that its image has. The images that break the fewest rules share it.
  [[nodiscard]] std::vector<column> shares(const event_block& block) const {
    std::vector<column> images(exchanges.size(), column{});
    for (std::size_t g = 0; g < exchanges.size(); ++g) {
      for (const order_rule& rule : rules) {
        const column broken = rule.after(exchanges[g]).broken(block);
        for (std::size_t i = 0; i < packs_per_block; ++i) images[g].store(i, images[g].load(i) + broken.load(i));
      }
    }
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      pack fewest = HUGE_VAL;
      for (const column& broken : images) fewest = min(fewest, broken.load(i));
      pack count = 0.0;
      for (const column& broken : images) count += select(broken.load(i) > fewest, 0.0, 1.0);
      for (column& image : images) image.store(i, select(image.load(i) > fewest, 0.0, 1.0 / count));
    }
    return images;
  }

  /// Each event as the first of its images that have a share. One that is in order stays as it is.
  [[nodiscard]] event_block sorted(const event_block& block) const {
    const std::vector<column> images = shares(block);
    event_block result = block;
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      const auto has_share = [&](const column& image) { return image.lanes[lane] > 0; };
      const exchange& indices = exchanges[std::ranges::find_if(images, has_share) - images.begin()];
      for (std::size_t c = 0; c < 4 * indices.size(); ++c)
        result.momenta[c / 4][c % 4].lanes[lane] = block.momenta[indices[c / 4]][c % 4].lanes[lane];
    }
    return result;
  }
};

/// The rules that a sample keeps. A few events may break one, if their momenta were refitted after the ordering.
inline particle_order order_of(const loaded_events& events, const reaction& process) {
  constexpr std::size_t fewest_events = 40;  // unordered events then keep a rule with a chance of 1e-12
  constexpr std::size_t events_per_stray = 50;
  particle_order order{exchanges_of(process)};
  const std::vector<order_rule> candidates = order_rule::all_of(process);
  if (candidates.empty()) return order;
  std::vector<std::size_t> strays(candidates.size());
  thread_team alone(1);
  events.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t /*first*/) {
    for (std::size_t r = 0; r < candidates.size(); ++r) {
      const column broken = candidates[r].broken(block);
      strays[r] += std::count(broken.lanes.begin(), broken.lanes.begin() + block.size, 1.0);
    }
  });
  strays = events.processes.added(strays);
  const std::size_t count = events.processes.sum(events.size());
  for (std::size_t r = 0; r < candidates.size() && count >= fewest_events; ++r) {
    if (strays[r] * events_per_stray <= count) order.rules.push_back(candidates[r]);
  }
  return order;
}

}  // namespace amp::detail
