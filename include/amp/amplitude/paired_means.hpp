// The means of kernel_correction.hpp for resolved pairs. The two decays of a background are independent, so its pairs
// are made from single events. No event is in two pairs, which keeps the pairs independent.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/amplitude/event_identity.hpp>

namespace amp::detail {

/// The signal's side, which has the weights, and the tag's.
using paired_events = std::array<loaded_events, 2>;

/// The weights of the first side are multiplied by `factors`, and then scaled to sum to `total`.
inline paired_events with_pair_weights(paired_events sides, std::vector<double> factors, double total) {
  for (std::size_t e = 0; e < factors.size(); ++e) factors[e] *= sides[0].weight(e);
  const double scale = total / std::accumulate(factors.begin(), factors.end(), 0.0);
  for (double& factor : factors) factor *= scale;
  sides[0].table.weights = std::move(factors);
  sides[1].table.weights.clear();
  for (loaded_events& side : sides) side.notes.clear();
  return sides;
}

inline double weight_of(const loaded_events& events) {
  const std::vector<double>& weights = events.table.weights;
  return weights.empty() ? static_cast<double>(events.size()) : std::accumulate(weights.begin(), weights.end(), 0.0);
}

/// A number in (0, 1) for each event, which does not depend on their order.
inline std::vector<double> pairing_lots(const loaded_events& events) {
  constexpr std::uint64_t draw = 0x7061'6972'0000'0000;
  std::vector<double> lots = identities_of(events);
  for (double& lot : lots) lot = lot_of(lot, draw);
  return lots;
}

/// A random half of the events beside the other half.
inline paired_events paired_among_themselves(const loaded_events& events) {
  const std::vector<double> lots = pairing_lots(events);
  std::vector<std::size_t> order(events.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t e) { return std::pair{lots[e], e}; });
  const auto half = std::ssize(order) / 2;
  paired_events sides{events.chosen({order.begin(), order.begin() + std::max<std::ptrdiff_t>(half, 1)}),
                      events.chosen({order.end() - std::max<std::ptrdiff_t>(half, 1), order.end()})};
  std::vector<double> factors(sides[1].size());
  for (std::size_t e = 0; e < factors.size(); ++e) factors[e] = sides[1].weight(e);
  return with_pair_weights(std::move(sides), std::move(factors), weight_of(events));
}

/// Each event beside one that is drawn from the background of the tag's Monte Carlo.
inline paired_events paired_with(const loaded_events& events, const loaded_events& mc) {
  std::vector<double> below(mc.size());
  for (std::size_t e = 0; e < below.size(); ++e) below[e] = std::abs(mc.weight(e)) * mc.background(e);
  std::partial_sum(below.begin(), below.end(), below.begin());
  std::vector<std::size_t> partners;
  std::vector<double> signs;
  for (const double lot : pairing_lots(events)) {
    partners.push_back(std::ranges::lower_bound(below, lot * below.back()) - below.begin());
    signs.push_back(std::copysign(1, mc.weight(partners.back())));
  }
  return with_pair_weights({events, mc.chosen(partners)}, std::move(signs), weight_of(events));
}

}  // namespace amp::detail
