#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace amp::detail {

inline constexpr std::size_t longest_field = 25;

/// Writes a number that reads back to the same bits, and returns its end. There must be room for longest_field.
///
/// The shortest such text takes longer to find than an event takes to generate. Most momenta lie between 0.01 and 8,
/// where 18 decimals are always enough, and fit one integer.
inline char* write_exact(char* out, double value) {
  static constexpr auto triples = [] {
    std::array<std::array<char, 4>, 1000> all{};
    for (int k = 0; k < 1000; ++k) {
      all[k] = {static_cast<char>('0' + k / 100), static_cast<char>('0' + k / 10 % 10),
                static_cast<char>('0' + k % 10)};
    }
    return all;
  }();
  const double size = std::abs(value);
  if (!(size >= 0.01 && size < 8)) return std::to_chars(out, out + longest_field, value).ptr;
  *out = '-';
  out += static_cast<int>(value < 0);
  const double scaled = size * 1e18;  // a whole number; the fused product gives what its rounding lost
  const std::uint64_t digits = static_cast<std::int64_t>(scaled) + std::llrint(std::fma(size, 1e18, -scaled));
  constexpr std::uint64_t billion = 1'000'000'000;
  *out++ = static_cast<char>('0' + digits / billion / billion);
  *out++ = '.';
  const auto put_nine = [&](std::uint32_t nine) {
    std::memcpy(out, triples[nine / 1'000'000].data(), 4);
    std::memcpy(out + 3, triples[nine / 1000 % 1000].data(), 4);
    std::memcpy(out + 6, triples[nine % 1000].data(), 4);
    out += 9;
  };
  put_nine(digits / billion % billion);
  put_nine(digits % billion);
  return out;
}

}  // namespace amp::detail
