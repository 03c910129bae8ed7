// A lambda may rely on the order that the data's identical particles have, as a polynomial in s_low and s_high does.
// The Monte Carlo events, or those that amp simulates, need not have that order.
#pragma once

#include <initializer_list>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/map_order.hpp>

namespace amp::detail {

/// If the data are ordered, each function sees every event in their order from now on. Null stands for none.
inline void follow_order(const loaded_events& data, const reaction& process,
                         std::initializer_list<event_function*> functions) {
  const particle_order order = order_of(data, process);
  for (event_function* function : functions) {
    if (order.rules.empty() || function == nullptr || !*function || function->is_constant()) continue;
    for (const auto& map : function->maps()) require_clear_order(*map, map_content::values, process, order);
    const auto bind = [order, given = *function](const reaction& own) -> event_function::bound {
      return [order, bound = given.bind(own)](const event_block& block) { return bound(order.sorted(block)); };
    };
    *function = with_columns(function->columns(), event_function::of_blocks(bind));
  }
}

}  // namespace amp::detail
