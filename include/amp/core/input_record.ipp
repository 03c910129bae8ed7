#pragma once

#include <fstream>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include <amp/core/error.hpp>
#include <amp/core/input_record.hpp>

namespace amp {

AMP_INLINE input_record record_of(const std::filesystem::path& file) {
  input_record record{file.string()};
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return record;
  std::ifstream stream(file, std::ios::binary);
  std::string buffer(std::size_t{1} << 17U, '\0');
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  while (stream.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    XXH64_update(&state, buffer.data(), stream.gcount());
    record.bytes += stream.gcount();
  }
  if (!stream.eof()) throw input_error(record.path + ": it cannot be read");
  record.xxh64 = fmt::format("{:016x}", XXH64_digest(&state));
  return record;
}

}  // namespace amp
