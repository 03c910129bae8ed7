// Events in delimited text. docs/event-files.md describes the format.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/kinematics/event_source.hpp>

namespace amp {

/// The file is read when the source is used. `particles` are the labels of its momentum columns, in the channel's
/// order; by default the particles are taken in their order of appearance.
AMP_INLINE event_source event_file(const std::filesystem::path& path, const std::vector<std::string>& particles = {});

/// Writes CSV that reads back to the same bits, whole or not at all.
AMP_INLINE void write_events(const std::filesystem::path& path, const event_table& events, const reaction& process,
                             std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/io/event_file.ipp>
#endif
