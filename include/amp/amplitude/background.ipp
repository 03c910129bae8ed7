#pragma once

#include <memory>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/histogram_counts.hpp>
#include <amp/amplitude/histogram_shape.hpp>
#include <amp/amplitude/kernel_product.hpp>
#include <amp/amplitude/square_density.hpp>

namespace amp {
namespace detail {

AMP_INLINE background_estimate estimate_by_bins(const background_histogram& histogram, const reaction& process,
                                                const loaded_events& mc, double sensitivity) {
  const histogram_shape from(histogram.counts, process, mc);
  return sensitivity > 0 ? from.with_noise(sensitivity) : background_estimate{from.exact()};
}

AMP_INLINE background_estimate estimate_by_kernels(const kernel_estimate& estimate, const reaction& process,
                                                   const loaded_events& mc, thread_team& team) {
  loaded_events observed = *loaded_events::of(estimate.events, process, {.weight = true}, team);
  const auto product = std::make_shared<const kernel_product>(estimate, process, observed, mc, team);
  const auto function = event_function::of_blocks([product](const reaction& /*process*/) -> event_function::bound {
    return [product](const event_block& block) { return (*product)(block); };
  });
  observed.table.background = values_of(function, "background", observed, process, team);
  add_scaled(observed.table.background, -1, product->own_parts());
  return {function, std::make_shared<const loaded_events>(std::move(observed))};
}

AMP_INLINE event_function estimate_in_square(const square_dalitz& density, const reaction& process,
                                             const loaded_events& mc, thread_team& team) {
  return as_function([shape = std::make_shared<const square_density>(density, process, mc, team)](
                         const event_block& block) { return (*shape)(block); });
}

AMP_INLINE std::string square_pair_of(const background_shape& shape) {
  if (const auto* density = std::get_if<square_dalitz>(&shape)) return density->pair;
  if (const auto* function = std::get_if<event_function>(&shape)) return function->square_pair();
  std::vector<std::string> variables;
  if (const auto* estimate = std::get_if<kernel_estimate>(&shape)) variables = estimate->variables;
  if (const auto* histogram = std::get_if<background_histogram>(&shape))
    variables = mapped(histogram->counts.axes, &map_axis::variable);
  std::string pair;
  for (const std::string& name : variables) pair = square_pair_in(name).empty() ? pair : square_pair_in(name);
  return pair;
}

AMP_INLINE background_estimate estimate_background(const background_shape& shape, const reaction& process,
                                                   const event_source& accepted, thread_team& team,
                                                   double sensitivity) {
  if (const auto* function = std::get_if<event_function>(&shape)) return {*function};
  if (is_column(shape)) throw input_error("a background needs a shape");
  const auto mc = loaded_events::of(as_monte_carlo(accepted), process, {.weight = true}, team);
  if (const auto* histogram = std::get_if<background_histogram>(&shape))
    return histogram->code.estimate(*histogram, process, *mc, sensitivity);
  if (const auto* density = std::get_if<square_dalitz>(&shape)) return {density->code(*density, process, *mc, team)};
  const auto& estimate = std::get<kernel_estimate>(shape);
  return estimate.code(estimate, process, *mc, team);
}

}  // namespace detail

AMP_INLINE event_function background_function(const background_shape& shape, const reaction& process,
                                              const event_source& accepted, std::size_t threads) {
  detail::thread_team team(threads);
  background_shape counted = shape;
  if (auto* histogram = std::get_if<background_histogram>(&counted))
    histogram->counts = detail::counts_or_shape(histogram->counts, process);
  return detail::estimate_background(counted, process, accepted, team).shape;
}

}  // namespace amp
