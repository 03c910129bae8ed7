// Tables of named columns, in every format that events come in.
#pragma once

#include <filesystem>
#include <string>

#include <amp/core/config.hpp>
#include <amp/core/data_table.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/event_source.hpp>

namespace amp {

/// One file or several, as for event_file. Of the format, `columns`, `renamed`, `tree`, `cut` and `allow_repeats`
/// apply. Case and units in a column's name do not matter.
AMP_INLINE table_source table_file(const std::filesystem::path& path, const event_format& format = {});

/// In the format that the file's name has. Only text has labels. The file is written whole or not at all.
AMP_INLINE void write_table(const std::filesystem::path& path, const data_table& table);

namespace detail {

/// The numbers of all the rows of some events' source, before any cut. None if they are not known.
using row_lister = std::function<std::vector<std::size_t>(const reaction&)>;

/// Those of a list that is one file.
AMP_INLINE std::vector<std::size_t> uncut_rows(const std::string& list, const reaction& process, event_format format);

}  // namespace detail

/// The events with a weight each, such as their sWeights, in place of any that they have. `weights` has a row for each
/// event, or for each of the `uncut` rows.
AMP_INLINE event_source with_weights(const event_source& events, const table_source& weights, const std::string& column,
                                     const detail::row_lister& uncut = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/events/table_file.ipp>
#endif
