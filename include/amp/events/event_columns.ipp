#pragma once

#include <memory>

#include <amp/events/event_columns.hpp>
#include <amp/events/held_tables.hpp>
#include <amp/events/table_stream.hpp>

namespace amp {
namespace detail {

inline held_column held_of(const event_column& column) {
  const auto piece_of = [&](const auto* first) {
    return held_piece{reinterpret_cast<const char*>(first),  // NOLINT(*-reinterpret-cast)
                      column.size,
                      column.stride * static_cast<std::ptrdiff_t>(sizeof *first),
                      {"", 'f', sizeof *first, false, 0}};
  };
  return {column.name, {std::visit(piece_of, column.first)}};
}

}  // namespace detail

AMP_INLINE event_source event_columns(const std::vector<event_column>& columns, const event_format& format) {
  static constexpr auto name = "events in memory";
  const auto open = [columns, format](const reaction& process, const detail::optional_columns& wanted) {
    const auto rows = [=](std::size_t /*table*/) {
      return detail::with_cuts(std::make_unique<detail::held_rows>(detail::mapped(columns, detail::held_of), name, 1),
                               detail::conditions_of(format.cut), name, process, format);
    };
    return detail::table_stream::of({name}, rows, process, format, wanted);
  };
  return {.name = name,
          .open = open,
          .refuses_repeats = !format.allow_repeats,
          .may_cut_phase_space = detail::may_name_invariants(format.cut)};
}

}  // namespace amp
