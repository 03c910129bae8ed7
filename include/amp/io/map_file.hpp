#pragma once

#include <filesystem>

#include <amp/core/config.hpp>
#include <amp/density/binned_map.hpp>

namespace amp {

/// Reads JSON: {"axes": [{"variable": "s13", "edges": […]}, …], "values": [[…], …]}, with a level of `values` for each
/// axis.
AMP_INLINE binned_map map_file(const std::filesystem::path& path);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/io/map_file.ipp>
#endif
