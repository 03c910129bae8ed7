// An event is known by its energies. So it is the same event in any file, order, share or sample, and choices that are
// made by chance can be repeated for it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/core/random.hpp>
#include <amp/events/loaded_events.hpp>

namespace amp::detail {

/// The greatest energy times the least, which no mirror and no exchange of particles alters.
inline column identities_of(const event_block& block) {
  column identities;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t i = 0; i < packs_per_block; ++i) {
    pack least = block.momenta.front().E.load(i);
    pack greatest = least;
    for (const auto& p : block.momenta) {
      least = min(least, p.E.load(i));
      greatest = max(greatest, p.E.load(i));
    }
    identities.store(i, least * greatest);
  }
  return identities;
}

inline std::vector<double> identities_of(const loaded_events& events) {
  std::vector<double> all(events.size());
  for (std::size_t e = 0; e < all.size(); ++e) {
    double least = HUGE_VAL;
    double greatest = 0;
    for (std::size_t k = 0; k < events.table.particles; ++k) {
      least = std::min(least, events.table.momentum(e, k).E);
      greatest = std::max(greatest, events.table.momentum(e, k).E);
    }
    all[e] = least * greatest;
  }
  return all;
}

/// The last digits of an identity, in which builds differ.
inline constexpr unsigned ignored_bits = 28;

/// Each identity has its own, and their order has nothing to do with the events' energies.
inline std::uint64_t rank_of(double identity) {
  const auto bits = std::bit_cast<std::uint64_t>(identity);
  const std::uint64_t leading = bits >> ignored_bits << ignored_bits;
  return leading * 0x9E3779B97F4A7C15U | (bits - leading);
}

/// The event's own number in (0, 1). Those of different draws are independent.
inline double lot_of(double identity, std::uint64_t draw) {
  return random_stream((std::bit_cast<std::uint64_t>(identity) >> ignored_bits << ignored_bits) ^ draw,
                       random_purpose::normalisation, 0)
      .uniform();
}

}  // namespace amp::detail
