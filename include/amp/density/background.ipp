#pragma once

#include <memory>
#include <numeric>

#include <amp/density/background.hpp>
#include <amp/density/function_values.hpp>
#include <amp/density/kernel_product.hpp>
#include <amp/density/map_order.hpp>

namespace amp {
namespace detail {

inline event_function per_accepted_weight(binned_map counts, const reaction& process, const held_events& accepted) {
  const bin_finder find = finder_for(counts, map_content::counts, process, &accepted);
  std::vector<double> weights(counts.values.size());
  thread_team alone(1);
  accepted.for_each_block(alone, [&](std::size_t /*worker*/, const event_block& block, std::size_t /*first*/) {
    find.fill(weights, block);
  });
  const double mean = std::accumulate(counts.values.begin(), counts.values.end(), 0.0) /
                      std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(mean > 0)) throw input_error("the background's histogram is empty");
  // A sliver of a bin on the boundary may hold a data event and no Monte Carlo event.
  for (std::size_t bin = 0; bin < weights.size(); ++bin)
    counts.values[bin] = weights[bin] > 0 ? counts.values[bin] / (mean * weights[bin]) : 1;
  return event_function::of_blocks(
      [shape = find.mean_of(counts.values)](const reaction& /*process*/) { return shape; });
}

AMP_INLINE background_estimate estimate_background(const background_shape& shape, const reaction& process,
                                                   const event_source& accepted, thread_team& team) {
  if (const auto* function = std::get_if<event_function>(&shape)) return {*function};
  if (is_column(shape)) throw input_error("a background needs a shape");
  const auto mc = held_events::of(accepted, process, {.weight = true}, team);
  if (const auto* histogram = std::get_if<background_histogram>(&shape))
    return {per_accepted_weight(histogram->counts, process, *mc)};

  const auto& estimate = std::get<kernel_estimate>(shape);
  held_events observed = *held_events::of(estimate.events, process, {.weight = true}, team);
  const auto product = std::make_shared<const kernel_product>(estimate, process, observed, *mc, team);
  const auto function = event_function::of_blocks([product](const reaction& /*process*/) -> event_function::bound {
    return [product](const event_block& block) { return (*product)(block); };
  });
  observed.table.background = values_of(function, "background", observed, process, team);
  add_scaled(observed.table.background, -1, product->own_parts());
  return {function, std::make_shared<const held_events>(std::move(observed))};
}

}  // namespace detail

AMP_INLINE event_function background_function(const background_shape& shape, const reaction& process,
                                              const event_source& accepted, std::size_t threads) {
  detail::thread_team team(threads);
  return detail::estimate_background(shape, process, accepted, team).shape;
}

}  // namespace amp
