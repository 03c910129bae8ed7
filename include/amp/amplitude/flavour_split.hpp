// A file of both flavours is read as one decay, with the events of the other conjugated. A model of CP violation needs
// them apart again.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/event_layout.hpp>
#include <amp/events/invariant.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// The events of the channel as it is written, and those of its conjugate as the file had them. None unless it has
/// both.
inline std::optional<std::array<event_source, 2>> flavours_of(const loaded_events& events, const reaction& process) {
  std::array<std::vector<std::size_t>, 2> rows;
  for (std::size_t e = 0; e < events.is_conjugated.size(); ++e) rows[events.is_conjugated[e]].push_back(e);
  // A table in memory is not folded, and has its flavours as a column.
  const bool is_folded = !events.is_conjugated.empty();
  if (!is_folded && !process.mixes && contains(events.table.columns, "flavour", &data_column::name)) {
    for (std::size_t e = 0; const double flavour : events.table["flavour"])
      rows[flavour * own_sign(process.parent) < 0 ? 1 : 0].push_back(e++);
  }
  if (rows[0].empty() || rows[1].empty()) return {};
  const exchange indices = mirror_indices(process);
  std::array<event_source, 2> both;
  for (const std::size_t side : {0, 1}) {
    loaded_events own = events.chosen(rows[side]);
    own.is_folded = false;
    own.is_conjugated.clear();
    own.name += fmt::format(" ({})", side == 0 ? process.parent.name : "its conjugate");
    own.notes.push_back(fmt::format("{} has {} events of {} and {} of its conjugate, which are fitted apart",
                                    events.name, rows[0].size(), process.parent.name, rows[1].size()));
    for (std::size_t e = 0; is_folded && side == 1 && e < own.size(); ++e)
      mirror(indices, [&](std::size_t k, std::size_t mu) -> double& {
        return own.table.momenta[4 * (e * indices.size() + k) + mu];
      });
    if (side == 1 && own.region.passes) {
      own.region.passes = [indices, folded = own.region.passes](event_block block) {
        for (std::size_t lane = 0; lane < block_size; ++lane) mirror(indices, block, lane);
        return folded(block);
      };
    }
    both[side] = source_of(std::move(own));
  }
  return both;
}

}  // namespace amp::detail
