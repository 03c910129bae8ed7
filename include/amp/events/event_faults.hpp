// Counts the events that fail the checks of their masses. They are left out, or else end the reading.
#pragma once

#include <cstddef>
#include <string>

#include <fmt/format.h>

#include <amp/events/event_checks.hpp>

namespace amp::detail {

struct event_faults {
  std::size_t count = 0;
  std::string first = {};  ///< With its file and row.

  /// Takes the bad events out of a chunk, whose last block is padded before and after. Throws for a weight or a
  /// background that is no good.
  static event_faults removed_from(event_chunk& chunk, const reaction& process) {
    event_faults found;
    row_mask kept;
    for (std::size_t b = 0; b < chunk.blocks.size(); ++b) {
      if (all_events_pass(process, chunk.blocks[b])) continue;
      kept.resize(chunk.size(), 1);
      for (std::size_t lane = 0, e = b * block_size; lane < chunk.blocks[b].size; ++lane, ++e) {
        const std::string fault = fault_of_momenta(process, chunk.blocks[b], lane);
        if (const std::string other = fault_beside_momenta(chunk.blocks[b], lane); fault.empty() && !other.empty())
          throw error_at_row(chunk.source, chunk.rows[e], other);
        if (fault.empty()) continue;
        kept[e] = 0;
        const auto known = chunk.faults.find(chunk.rows[e]);
        if (found.count++ == 0)
          found.first =
              error_at_row(chunk.source, chunk.rows[e], known != chunk.faults.end() ? known->second : fault).what();
      }
    }
    if (found.count > 0) chunk.keep(kept);
    return found;
  }

  event_faults& operator+=(const event_faults& later) {
    if (count == 0) first = later.first;
    count += later.count;
    return *this;
  }

  /// `good` is the number of the other events. Where most are bad it is not the events that are at fault.
  [[nodiscard]] input_error error(std::size_t good, bool is_whole) const {
    const std::string of =
        fmt::format("{} of the {}{} events fail such checks", count, is_whole ? "" : "first ", count + good);
    return input_error{
        fmt::format("{}. {}{}", first, of, count > good ? "" : ", and --drop-bad-events leaves them out")};
  }
};

}  // namespace amp::detail
