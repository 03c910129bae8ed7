// A lambda may rely on the order that the data's identical particles have, as a polynomial in s_low and s_high does.
// The Monte Carlo events, or those that amp simulates, need not have that order.
#pragma once

#include <vector>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/map_order.hpp>

namespace amp::detail {

/// If the data are ordered, each function sees every event in their order from now on. So does the background's shape.
inline void follow_order(const loaded_events& data, const reaction& process, std::vector<event_function*> functions,
                         background_shape& background) {
  const particle_order order = order_of(data, process);
  if (auto* density = std::get_if<square_dalitz>(&background); density != nullptr && density->order.empty())
    density->order = order.name();
  functions.push_back(std::get_if<event_function>(&background));
  for (event_function* function : functions) {
    if (order.rules.empty() || function == nullptr || !*function || function->is_constant()) continue;
    for (const auto& map : function->maps()) require_clear_order(*map, map_content::values, process, order);
    *function = function->after([order](const event_block& block) { return order.sorted(block); });
  }
}

}  // namespace amp::detail
