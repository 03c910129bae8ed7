// The events by which a background's estimate is corrected and gets its error (kernel_correction.hpp) have only
// momenta. Here they get the other columns, from that background's own shapes. Events that are compared get the same
// ones, so that the noise of those cancels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <amp/amplitude/kernel_correction.hpp>
#include <amp/columns/column_samples.hpp>
#include <amp/columns/column_simulation.hpp>

namespace amp::detail {

inline column_sampler sampler_for(const column_plan& plan, const sample& group, const amplitude_model& model) {
  return {plan, model, group.data.loaded, composition(plan, group, model).by_row(*group.data.loaded, model)};
}

/// Event e gets row e of `drawn`, counted round and round. Its own background column is the shape of component k.
inline event_source with_drawn_columns(loaded_events events, const std::vector<data_column>& drawn, std::size_t k,
                                       const sample& group, const reaction& process) {
  std::vector<std::size_t> rows(events.size());
  for (std::size_t e = 0; e < rows.size() && !drawn.empty(); ++e) rows[e] = e % drawn[0].values.size();
  std::vector<data_column> all =
      mapped(drawn, [&](const data_column& each) { return data_column{each.name, entries_at(each.values, rows)}; });
  thread_team alone(1);
  for (std::size_t j = 1; const background_estimate& other : group.origin.backgrounds) {
    all.push_back({shape_column(j),
                   j == k ? events.table.background : values_of(other.shape, "background", events, process, alone)});
    ++j;
  }
  events.table.columns = std::move(all);
  return source_of(std::move(events));
}

inline correction_events with_drawn_columns(correction_events means, const column_sampler& sampler, std::size_t k,
                                            const sample& group, const reaction& process, random_stream& random) {
  if (!means[0].open) return means;
  const std::vector<data_column> drawn = sampler(k, std::min(means[0].loaded->size(), means[1].loaded->size()), random);
  for (event_source& each : means) each = with_drawn_columns(*each.loaded, drawn, k, group, process);
  return means;
}

inline std::vector<correction_events> corrections_of(const column_plan& plan, const sample& group,
                                                     const amplitude_model& model) {
  std::vector<correction_events> all(group.origin.backgrounds.size());
  for (std::size_t k = 1; const background_estimate& estimate : group.origin.backgrounds) {
    if (estimate.events || (estimate.histogram && estimate.histogram->left_out)) {
      const sample alone = with_only_background(plan, group, model, k);
      const auto sizes = correction_sizes::of(static_cast<double>(group.data.loaded->size()), alone.purity);
      const correction_events means =
          estimate.events ? correction_from(*estimate.events, *alone.mc.loaded, sizes, k)
                          : correction_from(*estimate.histogram, *alone.mc.loaded, sizes, k, model.process());
      random_stream random(0, random_purpose::background_generation, k);
      all[k - 1] = with_drawn_columns(means, sampler_for(plan, group, model), k, group, model.process(), random);
    }
    ++k;
  }
  return all;
}

/// The events of every cell have the same columns in turn.
inline event_source representatives_of(const column_plan& plan, const sample& group, const amplitude_model& model,
                                       std::size_t k) {
  const histogram_noise& histogram = *group.origin.backgrounds[k - 1].histogram;
  random_stream random(1, random_purpose::background_generation, k);
  const std::vector<data_column> drawn =
      sampler_for(plan, group, model)(k, histogram.groups.front().events_a_cell, random);
  return with_drawn_columns(histogram.representatives, drawn, k, group, model.process());
}

}  // namespace amp::detail
