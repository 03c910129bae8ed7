// Events in text, NumPy's arrays, Parquet and ROOT files. docs/event-files.md describes the forms.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/events/event_format.hpp>
#include <amp/events/event_source.hpp>

namespace amp {

/// The file is read when the source is used. `path` may name a tree, several files or a pattern: "a.root:tree",
/// "a.csv,b.csv", "run*.root".
AMP_INLINE event_source event_file(const std::filesystem::path& path, const event_format& format = {});

/// A source's events in memory, checked, with any weights and background. `notes` gets what the user should know.
AMP_INLINE event_table read_events(const event_source& source, const reaction& process,
                                   std::vector<std::string>* notes = nullptr, std::size_t threads = 0);

/// Writes a file that reads back to the same bits, whole or not at all, in the format that its name has.
AMP_INLINE void write_events(const std::filesystem::path& path, const event_table& events, const reaction& process,
                             std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/events/event_file.ipp>
#endif
