#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace amp::detail {

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

inline bool is_utf8(std::string_view text) {
  using handler = nlohmann::json::error_handler_t;
  if (is_ascii(text)) return true;
  const nlohmann::json string = std::string(text);
  return string.dump(-1, ' ', false, handler::ignore) == string.dump(-1, ' ', false, handler::replace);
}

}  // namespace amp::detail
