// The tags of a sample of correlated pairs, which are loaded as a sample of their own, row for row with the signal.
#pragma once

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/sample.hpp>

namespace amp::detail {

/// The signal's own decay has its efficiency, vetoes and background on both sides. Any other has a flat background.
inline sample tag_side(const sample& group, const amplitude_model& model) {
  sample side{.data = group.tag_data, .mc = group.tag_mc, .purity = group.purity, .background = event_function(1)};
  side.plain_weights = group.plain_weights;
  if (!model.tag_named(group.tag).declared.model) {
    side.background = group.background;
    side.selection = group.selection;
    if (!side.mc.open) std::tie(side.mc, side.efficiency) = std::tie(group.mc, group.efficiency);
  } else if (!side.mc.open) {
    if (!group.efficiency.is_constant())
      throw input_error("the tag '" + group.tag + "' needs accepted events of its own (--tag-mc)");
    side.efficiency = group.efficiency;
  }
  return side;
}

/// Reads the data of both sides, and leaves out the pairs of which either decay is vetoed or has no efficiency.
inline void select_pairs(sample& signal, const reaction& of_signal, sample& tag, const reaction& of_tag,
                         thread_team& team) {
  const auto first = loaded_events::of(signal.data, of_signal, columns_of(signal), team);
  const auto second = loaded_events::of(tag.data, of_tag, columns_of(tag), team);
  if (first->size() != second->size()) {
    throw input_error(fmt::format("{} has {} events, and {} has {} tags; a pair is one row of each", first->name,
                                  first->size(), second->name, second->size()));
  }
  if (!second->table.weights.empty() && second->table.weights != first->table.weights)
    throw input_error(fmt::format("{} has other weights than {}; a pair has one", second->name, first->name));
  if (first->is_folded || second->is_folded)
    throw input_error(first->name + ": a decay in a correlated pair has no flavour; --rename the column of charges");
  if (!signal.plain_weights && std::ranges::any_of(first->table.weights, [](double w) { return w < 0; })) {
    throw input_error(first->name +
                      ": pairs with negative weights have no floor under their likelihood; fit the background with "
                      "--purity, or accept that with --plain-weights");
  }
  auto passed = values_of(signal.selection * signal.efficiency, "efficiency", *first, of_signal, team);
  const auto of_tags = values_of(tag.selection * tag.efficiency, "efficiency", *second, of_tag, team);
  std::ranges::transform(passed, of_tags, passed.begin(), std::multiplies{});
  loaded_events kept = where_positive(*first, passed);
  if (kept.size() < first->size()) {
    kept.notes.push_back(
        fmt::format("{} of the {} pairs of {} are left out, since the selection or the efficiency is 0 for a decay",
                    first->size() - kept.size(), first->size(), first->name));
  }
  signal.data = source_of(std::move(kept));
  tag.data = source_of(where_positive(*second, passed));
}

}  // namespace amp::detail
