#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <amp/core/column.hpp>
#include <amp/core/error.hpp>
#include <amp/physics/four_vector.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

inline four_vector<pack> load(const four_vector<column>& p, std::size_t i) {
  return {p.E.load(i), p.px.load(i), p.py.load(i), p.pz.load(i)};
}

inline void store(four_vector<column>& p, std::size_t i, const four_vector<pack>& value) {
  for (std::size_t mu = 0; mu < 4; ++mu) p[mu].store(i, value[mu]);
}

/// A column beside the momenta, such as a decay time.
struct named_column {
  std::string name;
  column values = {};
};

/// Up to block_size events. The lanes past `size` repeat the first event with weight 0, so kernels need no tail loop.
struct event_block {
  std::vector<four_vector<column>> momenta;
  column weight{};
  column background{};
  std::size_t size = 0;
  std::vector<named_column> named = {};

  [[nodiscard]] const column& operator[](std::string_view name) const {
    const auto found = std::ranges::find(named, name, &named_column::name);
    if (found == named.end())
      throw error_saying({"a function reads the column '", name,
                          "', which these events lack; declare it by with_columns, and give events that have it"});
    return found->values;
  }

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
    for (named_column& each : named) fill_tail(each.values, each.values.lanes[0]);
    fill_tail(weight, 0);
    fill_tail(background, background.lanes[0]);
  }
};

/// The unit of parallel work, and of partial sums. It is fixed, so that sums do not depend on the number of threads.
inline constexpr std::size_t blocks_per_chunk = 32;
inline constexpr std::size_t chunk_size = blocks_per_chunk * block_size;

/// For each row, 1 if it is kept and otherwise 0.
using row_mask = std::vector<char>;

/// A list that is empty stays so.
template <class T>
void keep_entries(std::vector<T>& entries, const row_mask& kept) {
  std::size_t count = 0;
  for (std::size_t r = 0; r < entries.size(); ++r) {
    if (kept[r] != 0 && count++ != r) entries[count - 1] = std::move(entries[r]);
  }
  entries.resize(count);
}

/// Up to chunk_size events, with the row of each in its source for messages.
struct event_chunk {
  std::vector<event_block> blocks;
  std::vector<std::size_t> rows;
  std::size_t index = 0;                ///< Among the chunks of its source.
  std::string source = {};              ///< The file that the rows are in.
  std::vector<std::string> notes = {};  ///< For the user, with a file's first chunk.
  /// If the source tells the flavours: whether each event was one of the conjugate decay.
  row_mask is_conjugated = {};
  std::vector<double> generator_density = {};      ///< If it was asked for, and the source has it.
  std::map<std::size_t, std::string> faults = {};  ///< By row: why the source has made an event's momenta NaN.
  std::size_t commented_rows = 0;                  ///< Rows of numbers that were passed over as comments.

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  /// Makes room for events of weight 1 and background 1.
  void resize(std::size_t events, std::size_t particles) {
    is_conjugated.clear();
    generator_density.clear();
    faults.clear();
    commented_rows = 0;
    rows.resize(events);
    blocks.resize((events + block_size - 1) / block_size);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      blocks[b].momenta.resize(particles);
      blocks[b].size = std::min(block_size, events - b * block_size);
      blocks[b].named.clear();
      blocks[b].weight.lanes.fill(1);
      blocks[b].background.lanes.fill(1);
    }
  }

  /// It may end up without blocks. Otherwise the last is padded.
  void keep(const row_mask& kept) {
    std::size_t count = 0;
    for (std::size_t e = 0; e < size(); ++e) {
      if (kept[e] == 0) continue;
      event_block& to = blocks[count / block_size];
      const event_block& from = blocks[e / block_size];
      const auto copy = [&](column& target, const column& origin) {
        target.lanes[count % block_size] = origin.lanes[e % block_size];
      };
      for (std::size_t c = 0; c < 4 * to.momenta.size(); ++c)
        copy(to.momenta[c / 4][c % 4], from.momenta[c / 4][c % 4]);
      for (std::size_t c = 0; c < to.named.size(); ++c) copy(to.named[c].values, from.named[c].values);
      copy(to.weight, from.weight);
      copy(to.background, from.background);
      ++count;
    }
    keep_entries(rows, kept);
    keep_entries(is_conjugated, kept);
    keep_entries(generator_density, kept);
    blocks.resize((count + block_size - 1) / block_size);
    if (count == 0) return;
    blocks.back().size = count - (blocks.size() - 1) * block_size;
    blocks.back().pad();
  }
};

}  // namespace amp::detail
