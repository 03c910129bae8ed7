// The sizes beyond which amp refuses at once. docs/event-files.md lists them.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include <unistd.h>

#include <amp/core/error.hpp>

namespace amp::detail::limits {

inline constexpr std::size_t final_particles = 8;
inline constexpr std::size_t terms = 2000;
inline constexpr std::size_t coupling_products = 2000;
inline constexpr std::size_t spin_states = 1000;
inline constexpr std::size_t floating_parameters = 2000;
inline constexpr std::size_t generated_events = 10'000'000'000;
inline constexpr std::size_t line_bytes = std::size_t{1} << 24U;
inline constexpr std::size_t lines_before_the_events = 1000;
inline constexpr std::size_t columns = 100'000;
inline constexpr std::size_t unnamed_columns = 64;
inline constexpr std::size_t momentum_groups = 1000;
inline constexpr std::size_t zip_members = 2000;
inline constexpr std::size_t shards = 1'000'000;
inline constexpr std::size_t json_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t serialised_bytes = std::size_t{1} << 26U;
inline constexpr std::size_t nesting = 100;  ///< Of a serialised model's JSON, and of its expressions.
inline constexpr std::size_t expression_bytes = 200'000;
inline constexpr std::size_t expression_steps = 20'000;
inline constexpr std::size_t chains = 2000;

inline void require(std::size_t count, std::size_t limit, const std::string& what) {
  if (count > limit)
    throw input_error("there are " + std::to_string(count) + ' ' + what + ", and amp takes at most " +
                      std::to_string(limit));
}

/// Numbers compress by a small factor. A file that expands far more would only fill the memory.
inline void require_expansion(std::size_t packed, std::size_t unpacked, const std::string& file) {
  constexpr std::size_t always_allowed = std::size_t{1} << 24U;
  constexpr std::size_t most = 100;
  if (unpacked > always_allowed && unpacked / most > packed)
    throw input_error(file + ": it expands over " + std::to_string(most) +
                      " times, which no events do; if it is sound, unpack it");
}

/// For what is certain not to fit, which would otherwise end late and without a message.
inline void require_memory(double bytes, const std::string& what) {
  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && bytes > installed) {
    throw input_error(what + " need " + number_text(std::round(bytes / 1e9)) + " GB of memory, and this machine has " +
                      number_text(std::round(installed / 1e9)) + " GB");
  }
}

}  // namespace amp::detail::limits
