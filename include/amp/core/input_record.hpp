#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <amp/core/config.hpp>

namespace amp {

/// What a result keeps of an input file, to know it again.
struct input_record {
  std::string path;
  std::uintmax_t bytes = 0;
  std::string xxh64 = {};  ///< As `xxhsum` prints it. Empty for a pipe, which can be read only once.

  bool operator==(const input_record&) const = default;
};

/// Reads the file for its size and checksum.
AMP_INLINE input_record record_of(const std::filesystem::path& file);

/// How a result came about.
struct provenance {
  std::uint64_t seed = 1;
  std::vector<input_record> inputs = {};
  std::vector<std::string> arguments = {};  ///< Those that the result depends on.
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/core/input_record.ipp>
#endif
