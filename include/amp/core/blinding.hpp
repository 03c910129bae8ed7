// How a phrase hides a parameter. Fits and studies work on the true value, and every output shows it moved by an
// offset. The offset comes from integer arithmetic alone, so it is the same on every machine.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace amp {

/// The state of a blind parameter: see parameter::blinded.
struct blinding {
  std::uint64_t key = 0;  ///< A hash of the phrase.
  double scale = 1;
  /// A value that the user gave. It is shown as it is, since the moved one would give the offset away.
  std::optional<double> known = {};
  std::string own_name = {};  ///< In a joint fit, the name that it has in its mode. The offset follows that.
  /// Set in the copy that outputs show, whose value is moved and has no bounds. These are then the true bounds.
  std::optional<std::pair<double, double>> lifted_bounds = {};

  bool operator==(const blinding&) const = default;
};

namespace detail {

/// A step of SplitMix64, in which each bit of the argument changes half of the result's.
constexpr std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t scrambled(std::uint64_t bits, std::string_view text) {
  for (const char c : text) bits = scrambled(bits ^ static_cast<unsigned char>(c));
  return bits;
}

/// Of either sign, and uniform from ¼ to 2 times the scale. Each scale has a draw of its own, so that two do not give
/// each other away.
constexpr double blinding_offset(std::uint64_t key, std::string_view name, double scale) {
  constexpr std::uint64_t quarter = std::uint64_t{1} << 30U;
  const std::uint64_t bits = scrambled(scrambled(key ^ std::bit_cast<std::uint64_t>(scale)), name);
  const double size = static_cast<double>(quarter + (bits >> 1U) % (7 * quarter)) * 0x1p-32;
  return ((bits & 1U) != 0 ? -size : size) * scale;
}

/// Tells whether a phrase is that of a result, and is too short to give the offset.
constexpr std::uint32_t phrase_check(std::uint64_t key) { return static_cast<std::uint32_t>(scrambled(key, "check")); }

}  // namespace detail
}  // namespace amp
