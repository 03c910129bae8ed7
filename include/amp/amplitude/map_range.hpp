// A map's axes may stop a little short of phase space, but not of the data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/map_order.hpp>

namespace amp::detail {

/// The values that an axis serves. Where it reaches the end of phase space, that is all beyond too, since the
/// resolution puts events there.
inline std::pair<double, double> served_range(const map_axis& axis, const reaction& process) {
  const invariant variable = invariant::named(axis.variable, process);
  const double rounding = 1e-3 * (variable.high(process) - variable.low(process));
  const double low = axis.edges.front() - rounding;
  const double high = axis.edges.back() + rounding;
  return {low > variable.low(process) ? low : -HUGE_VAL, high < variable.high(process) ? high : HUGE_VAL};
}

/// Throws for an event outside the map. `what` is the map's role.
inline void require_within(const binned_map& map, map_content content, const char* what, const loaded_events& data,
                           const reaction& process, const loaded_events* accepted = nullptr) {
  static_cast<void>(bin_finder(map, process, {}));  // checks its form
  for (const map_axis& axis : map.axes) {
    const auto range = served_range(axis, process);
    if (range == std::pair(-HUGE_VAL, HUGE_VAL)) continue;
    const invariant variable = invariant::named(axis.variable, process);
    const particle_order order = finder_for(map, content, process, accepted).order();
    thread_team alone(1);
    data.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t first) {
      const std::vector<column> shares = order.shares(block);
      const auto values = mapped(order.exchanges, [&](const exchange& each) { return variable.after(each)(block); });
      for (std::size_t k = 0; k < block.size * shares.size(); ++k) {
        const std::size_t lane = k / shares.size();
        const double x = values[k % shares.size()].lanes[lane];
        if (shares[k % shares.size()].lanes[lane] == 0 || (x >= range.first && x <= range.second)) continue;
        throw error_at_row(data.name, data.row(first + lane),
                           fmt::format("{} = {:.5g} lies outside the map of the {}, which runs from {} to {}; extend "
                                       "the map, or veto that range",
                                       axis.variable, x, what, axis.edges.front(), axis.edges.back()));
      }
    });
  }
}

inline void require_within(const event_function& function, const char* what, const loaded_events& data,
                           const reaction& process) {
  for (const auto& map : function.maps()) require_within(*map, map_content::values, what, data, process);
}

/// Of any maps in a background's shape.
inline void require_within(const background_shape& shape, const loaded_events& data, const loaded_events* accepted,
                           const reaction& process) {
  if (const auto* function = std::get_if<event_function>(&shape))
    require_within(*function, "background", data, process);
  if (const auto* histogram = std::get_if<background_histogram>(&shape))
    require_within(histogram->counts, map_content::counts, "background", data, process, accepted);
}

}  // namespace amp::detail
