#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/sample.hpp>
#include <amp/amplitude/square_mixture.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

AMP_INLINE loaded_events simulated_acceptance(amplitude_model model, const event_function& efficiency,
                                              std::size_t data_events, thread_team& team) {
  for (const auto& term : model.term_names()) model.switch_on(term);
  phase_space_mixture mixture(model);
  if (square_plot::is_usual_for(model.process())) mixture = with_square_maps(mixture, model.process());
  const quasi_random_events source(mixture, random_stream(0, random_purpose::normalisation, 0));
  // Beyond three bodies, quasi-random points are not much better than random ones.
  const bool dalitz = model.process().is_dalitz_plot();
  // On a Dalitz plot a million of them are as good as some tens of millions.
  const std::size_t most = dalitz ? std::clamp<std::size_t>(data_events, 1'000'000, 4'000'000) : 4'000'000;
  const std::size_t wanted =
      std::clamp<std::size_t>((dalitz ? 10 : 40) * data_events, dalitz ? 100'000 : 400'000, most);
  const std::size_t points = std::bit_ceil(std::max(wanted / source.events_per_point(), block_size));
  loaded_events events{"the simulated acceptance", {model.process().size()}};
  events.table.momenta.reserve(4 * model.process().size() * points * source.events_per_point());
  event_chunk one{{event_block{}}, {}};
  source.for_each_block(0, points, [&](const event_block& block) {
    one.blocks[0] = block;
    events.append(one, {.weight = true});
  });
  // The maps take turns by block. Shuffled, any blocks can stand for all.
  random_stream random(0, random_purpose::normalisation, 1);
  std::vector<std::size_t> order = shuffled_order(events.size(), random);
  std::erase_if(order, [&](std::size_t e) { return !(events.weight(e) > 0); });
  events = events.chosen(order);
  const double volume = std::accumulate(events.table.weights.begin(), events.table.weights.end(), 0.0);
  for (double& weight : events.table.weights) weight /= volume;
  events.efficiency = event_function(1).bind(model.process());
  return reweighted(std::move(events), efficiency, "efficiency", model.process(), team);
}

}  // namespace amp::detail
