// An event_function on whole samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/event_function.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

inline std::vector<double> unchecked_values_of(const event_function& function, const loaded_events& events,
                                               const reaction& process, thread_team& team) {
  const auto bound = function.bind(process);
  std::vector<double> values(events.size());
  events.for_each_block(team, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
    std::copy_n(bound(block).lanes.begin(), block.size, &values[first]);
  });
  return values;
}

/// Throws for a value that is negative or not finite. `what` is the function's role, such as "efficiency".
inline std::vector<double> values_of(const event_function& function, const std::string& what,
                                     const loaded_events& events, const reaction& process, thread_team& team) {
  std::vector<double> values = unchecked_values_of(function, events, process, team);
  const auto bad = std::ranges::find_if_not(values, [](double x) { return x >= 0 && x < HUGE_VAL; });
  if (bad != values.end()) {
    throw error_at_row(events.name, events.row(bad - values.begin()), fmt::format("the {} is {}", what, *bad));
  }
  return values;
}

/// The events whose factor is not 0.
inline loaded_events where_positive(const loaded_events& events, const std::vector<double>& factors) {
  std::vector<std::size_t> kept;
  for (std::size_t e = 0; e < factors.size(); ++e) {
    if (factors[e] > 0) kept.push_back(e);
  }
  if (!events.processes.any(!kept.empty()))
    throw input_error(events.name + ": the efficiency or the vetoes leave no event");
  return events.chosen(kept);
}

/// Those events, with their weights multiplied by their factors.
inline loaded_events reweighted(loaded_events events, const std::vector<double>& factors) {
  events.efficiency = {};
  events.table.weights.resize(events.size(), 1);
  for (std::size_t e = 0; e < factors.size(); ++e) events.table.weights[e] *= factors[e];
  return events.processes.any(std::ranges::count(factors, 0) != 0) ? where_positive(events, factors) : events;
}

/// The same for accepted events and a further factor of their efficiency. If that was known, it still is.
inline loaded_events reweighted(loaded_events accepted, const event_function& factor, const std::string& what,
                                const reaction& process, thread_team& team) {
  const std::vector<double> factors = values_of(factor, what, accepted, process, team);
  const event_function::bound before = accepted.efficiency;
  accepted = reweighted(std::move(accepted), factors);
  if (before && factor.columns().empty()) accepted.efficiency = (as_function(before) * factor).bind(process);
  return accepted;
}

}  // namespace amp::detail
