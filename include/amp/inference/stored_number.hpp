// A number in a shard or a checkpoint, to the last bit. Those of a blind run are true values, and so are written as "#"
// and their bits in hexadecimal, which nobody reads by accident.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <amp/core/fields.hpp>

namespace amp::detail {

inline std::string stored_number(double number, bool is_blind) {
  return is_blind ? fmt::format("#{:x}", std::bit_cast<std::uint64_t>(number)) : fmt::format("{}", number);
}

inline std::optional<double> parse_stored_number(std::string_view word) {
  if (!word.starts_with('#')) return parse_number(word);
  std::uint64_t bits = 0;
  const auto [end, fault] = std::from_chars(word.data() + 1, word.data() + word.size(), bits, 16);
  if (fault != std::errc{} || end != word.data() + word.size()) return {};
  return std::bit_cast<double>(bits);
}

}  // namespace amp::detail
