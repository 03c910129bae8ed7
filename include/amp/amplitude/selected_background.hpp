// A background's own events or counts, after the vetoes that its sample has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/background.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/sample.hpp>

namespace amp::detail {

/// Without the events at which `selection` is 0, which a note counts. `what` is the function's role.
inline event_source selected(const event_source& source, const event_function& selection, const char* what,
                             optional_columns wanted, const reaction& process, thread_team& team) {
  for (const std::string& name : selection.columns()) find_or_add(wanted.named, name);
  const auto all = loaded_events::of(source, process, wanted, team);
  if (!selection) return source_of(all);
  const auto factors = values_of(selection, what, *all, process, team);
  const std::size_t left_out = all->processes.sum(std::ranges::count(factors, 0));
  if (left_out == 0) return source_of(all);
  loaded_events kept = where_positive(*all, factors);
  kept.notes.push_back(fmt::format("{} of the {} events of {} are left out, since the {} is 0 there", left_out,
                                   all->processes.sum(all->size()), all->name, what));
  return source_of(std::move(kept));
}

/// Before a loaded sample loses its background's shape and its vetoes: its data keep the square plot that those are
/// in, for the report.
inline void keep_square_pair(sample& loaded) {
  std::string pair = square_pair_of(loaded.background);
  if (pair.empty()) pair = loaded.selection.square_pair();
  if (pair.empty() || !loaded.data.loaded || loaded.data.loaded->square_pair == pair) return;
  loaded_events events = *loaded.data.loaded;
  events.square_pair = pair;
  loaded.data = source_of(std::move(events));
}

/// A histogram comes back as `counts_or_shape` gives it.
inline background_shape selected_background(background_shape shape, const event_function& selection,
                                            const amplitude_model& model, thread_team& team) {
  if (auto* estimate = std::get_if<kernel_estimate>(&shape))
    estimate->events = selected(estimate->events, selection, "selection", {.weight = true}, model.process(), team);
  if (auto* histogram = std::get_if<background_histogram>(&shape))
    histogram->counts = histogram->code.selected(histogram->counts, selection, model, team);
  if (auto* density = std::get_if<square_dalitz>(&shape)) density->selection *= selection;
  return shape;
}

}  // namespace amp::detail
