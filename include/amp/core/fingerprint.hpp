#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

namespace amp::detail {

/// The XXH64 of a list of texts and numbers. It is the same on every machine, with every compiler.
class fingerprint {
 public:
  fingerprint& text(std::string_view words) {
    value_ = XXH64(words.data(), words.size(), value_);
    return *this;
  }

  fingerprint& integer(std::uint64_t number) { return text(fmt::to_string(number)); }

  /// Rounded, since the last bits of a computed number depend on the compiler and on the vector width.
  fingerprint& real(double number, int digits = 12) { return text(fmt::format("{:.{}e}", number + 0.0, digits - 1)); }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace amp::detail
