#pragma once

#include <filesystem>
#include <string>

#include <amp/amplitude/binned_map.hpp>
#include <amp/core/config.hpp>

namespace amp {

/// Reads JSON: {"axes": [{"variable": "s13", "edges": […]}, …], "values": [[…], …]}, with a level of `values` for each
/// axis. Or a ROOT histogram, as "FILE.root:NAME" or "FILE.root:NAME:s13:s23".
AMP_INLINE binned_map map_file(const std::filesystem::path& path);

namespace detail {

/// That of a JSON file, or else of `text` under its name.
AMP_INLINE binned_map json_map(const std::filesystem::path& path, const std::string* text);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/map_file.ipp>
#endif
