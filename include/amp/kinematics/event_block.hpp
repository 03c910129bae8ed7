#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/kinematics/four_vector.hpp>
#include <amp/kinematics/reaction.hpp>

namespace amp::detail {

inline four_vector<pack> load(const four_vector<column>& p, std::size_t i) {
  return {p.E.load(i), p.px.load(i), p.py.load(i), p.pz.load(i)};
}

inline void store(four_vector<column>& p, std::size_t i, const four_vector<pack>& value) {
  for (std::size_t mu = 0; mu < 4; ++mu) p[mu].store(i, value[mu]);
}

/// Up to block_size events. The lanes past `size` repeat the first event with weight 0, so kernels need no tail loop.
struct event_block {
  std::vector<four_vector<column>> momenta;
  column weight{};
  column background{};
  std::size_t size = 0;

  /// The summed momentum of some particles, for pack i.
  [[nodiscard]] four_vector<pack> total(particle_set particles, std::size_t i) const {
    four_vector<pack> sum = load(momenta[std::countr_zero(particles)], i);
    while ((particles &= particles - 1) != 0) sum = sum + load(momenta[std::countr_zero(particles)], i);
    return sum;
  }

  [[nodiscard]] four_vector<double> momentum(std::size_t particle, std::size_t lane) const {
    const auto& p = momenta[particle];
    return {p.E.lanes[lane], p.px.lanes[lane], p.py.lanes[lane], p.pz.lanes[lane]};
  }

  void pad() {
    const auto fill_tail = [&](column& c, double value) { std::fill(c.lanes.begin() + size, c.lanes.end(), value); };
    for (auto& p : momenta) {
      for (std::size_t mu = 0; mu < 4; ++mu) fill_tail(p[mu], p[mu].lanes[0]);
    }
    fill_tail(weight, 0);
    fill_tail(background, background.lanes[0]);
  }
};

/// The unit of parallel work, and of partial sums. It is fixed, so that sums do not depend on the number of threads.
inline constexpr std::size_t blocks_per_chunk = 32;
inline constexpr std::size_t chunk_size = blocks_per_chunk * block_size;

/// Up to chunk_size events, with the row of each in its source for messages.
struct event_chunk {
  std::vector<event_block> blocks;
  std::vector<std::size_t> rows;
  std::size_t index = 0;                ///< Among the chunks of its source.
  std::string source = {};              ///< The file that the rows are in.
  std::vector<std::string> notes = {};  ///< For the user, with a file's first chunk.

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  /// Makes room for events of weight 1 and background 1.
  void resize(std::size_t events, std::size_t particles) {
    rows.resize(events);
    blocks.resize((events + block_size - 1) / block_size);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      blocks[b].momenta.resize(particles);
      blocks[b].size = std::min(block_size, events - b * block_size);
      blocks[b].weight.lanes.fill(1);
      blocks[b].background.lanes.fill(1);
    }
  }
};

}  // namespace amp::detail
