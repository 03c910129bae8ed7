// Tells how many events of a sample repeat, or are in another sample too, from a few thousand of them: those whose
// hashes are the lowest. An event and its copies have one hash, so the choice holds all of them or none, and is the
// same for any order, threads or processes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/process_group.hpp>
#include <amp/physics/event_block.hpp>

namespace amp::detail {

class repeat_sketch {
 public:
  /// Several threads may call it.
  void add(const event_chunk& chunk) {
    std::vector<entry> found;
    const std::uint64_t limit = limit_;
    const std::uint64_t start = std::hash<std::string>{}(chunk.source);
    for (std::size_t first = 0; const event_block& block : chunk.blocks) {
      const four_vector<column>& p = block.momenta[0];
      const std::array columns{&p.E, &block.momenta[1].E, &p.px, &p.py, &p.pz, &block.momenta.back().E};
      std::array<std::uint64_t, block_size> hashes{};
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        std::uint64_t sum = 0;
#pragma GCC unroll 5
        for (std::size_t k = 0; k < hashed; ++k) sum += factors[k] * rounded(columns[k]->lanes[lane]);
        const std::uint64_t mixed = (sum ^ (sum >> 32U)) & 0xFFFF'FFFFU;
        hashes[lane] = (mixed * factors[0] << 32U) | sum >> 32U;
      }
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        if (hashes[lane] > limit) [[likely]]
          continue;
        entry& event = found.emplace_back(entry{hashes[lane], 1, start + chunk.rows[first + lane], {}});
        for (std::size_t k = 0; k < columns.size(); ++k) event.values[k] = rounded(columns[k]->lanes[lane]);
      }
      first += block.size;
    }
    const std::scoped_lock lock(mutex_);
    events_ += chunk.size();
    append(entries_, found);
    if (entries_.size() > 2 * capacity) thin_out();
    if (entries_.size() > 2 * capacity) settle();
  }

  /// Makes it that of all the processes' shares.
  void pool(const process_group& processes) {
    settle();
    events_ = processes.sum(events_);
    for (const std::vector<entry>& share : processes.gather(std::exchange(entries_, {}))) append(entries_, share);
    keep_up_to(std::ranges::min(processes.gather(std::vector{limit_.load()})).front());
  }

  /// Sorts the events and joins their copies. The members below need that.
  void settle() {
    thin_out();
    std::ranges::sort(entries_, {}, [](const entry& event) { return std::pair(event.hash, event.position); });
    std::vector<entry> distinct;
    for (const entry& event : entries_) {
      if (distinct.empty() || distinct.back().hash != event.hash) {
        distinct.push_back(event);
      } else {
        distinct.back().count += event.count;
      }
    }
    entries_ = std::move(distinct);
    while (entries_.size() > capacity) keep_up_to(limit_ / 2);
  }

  /// The share of its events that repeat an earlier one; 0 unless that is over 1 % beyond what rounding explains.
  [[nodiscard]] double share_repeated() const {
    double total = 0;
    for (const entry& event : entries_) total += static_cast<double>(event.count);
    const double repeats = total - static_cast<double>(entries_.size());
    return repeats == 0 ? 0 : excess(repeats, total, chance_of_equality() * static_cast<double>(events_) / 2);
  }

  /// The same for the events that another sample has too.
  [[nodiscard]] double share_in(const repeat_sketch& other) const {
    double total = 0;
    double shared = 0;
    for (const entry& event : entries_) {
      total += event.hash <= other.limit_ ? 1 : 0;
      shared += other.has(event.hash) ? 1 : 0;
    }
    if (shared == 0) return 0;
    return excess(shared, total,
                  std::max(chance_of_equality(), other.chance_of_equality()) * static_cast<double>(other.events_));
  }

  /// Whether the events that `part` has too are a few of these, and scattered among them. So they are if `part` was
  /// drawn from them by hit or miss, which leaves them as flat as they were.
  [[nodiscard]] bool may_have_yielded(const repeat_sketch& part) const {
    constexpr double most = 0.05;
    std::map<std::uint64_t, bool> is_shared;
    for (const entry& event : entries_) {
      if (event.hash <= part.limit_) is_shared[event.position] = part.has(event.hash);
    }
    double shared = 0;
    double neighbours = 0;
    for (bool before = false; const auto& [position, now] : is_shared) {
      shared += now ? 1 : 0;
      neighbours += std::exchange(before, now) && now ? 1 : 0;
    }
    return shared < most * static_cast<double>(is_shared.size()) && 2 * neighbours < shared;
  }

 private:
  static constexpr std::size_t capacity = 6000;  // it keeps between half as many and these
  static constexpr std::size_t hashed = 5;
  /// Of 32 bits, whose products vector instructions make quickly.
  static constexpr std::array<std::uint64_t, hashed> factors{0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F,
                                                             0x165667B1};

  struct entry {
    std::uint64_t hash;
    std::uint64_t count;
    std::uint64_t position;                        ///< Neighbours in a file are neighbours in this.
    std::array<std::uint32_t, hashed + 1> values;  ///< E₁, E₂, the components of p₁, and the last particle's energy.
  };

  /// To six digits, which a copy in single precision or in MeV mostly keeps. The sign goes, as a conjugation changes
  /// it.
  static std::uint32_t rounded(double x) {
    return static_cast<std::uint32_t>((std::bit_cast<std::uint64_t>(x) + (1ULL << 31U)) >> 32U) & 0x7FFF'FFFFU;
  }

  static double excess(double found, double total, double chance) {
    constexpr double tolerated = 0.01;
    return found > (tolerated + chance) * total + 3 * std::sqrt(chance * total) ? found / total : 0;
  }

  void keep_up_to(std::uint64_t limit) {
    limit_ = limit;
    std::erase_if(entries_, [&](const entry& event) { return event.hash > limit; });
  }

  /// Halves the limit while there are surely too many different events: at least as many as their hashes have endings.
  void thin_out() {
    for (keep_up_to(limit_);; keep_up_to(limit_ / 2)) {
      std::bitset<1U << 16U> endings;
      for (const entry& event : entries_) endings.set((event.hash ^ event.hash >> 32U) & 0xFFFFU);
      if (endings.count() <= capacity) return;
    }
  }

  [[nodiscard]] bool has(std::uint64_t hash) const {
    return std::ranges::binary_search(entries_, hash, {}, &entry::hash);
  }

  /// That two different events have the same value k.
  [[nodiscard]] double chance_in(std::size_t k) const {
    std::vector<std::uint32_t> values;
    for (const entry& event : entries_) values.push_back(event.values[k]);
    std::ranges::sort(values);
    double pairs = 0;
    for (std::size_t e = 1, run = 0; e < values.size(); ++e)
      pairs += static_cast<double>(run = values[e] == values[e - 1] ? run + 1 : 0);
    return pairs > 0 ? 2 * pairs / static_cast<double>(values.size() * (values.size() - 1)) : 0;
  }

  /// That rounding makes two events equal: in the two coarsest energies, and in a direction unless that is fixed. The
  /// factor allows for events that crowd in bands.
  [[nodiscard]] double chance_of_equality() const {
    constexpr double crowding = 8;
    std::array energies{chance_in(0), chance_in(1), chance_in(5)};
    std::ranges::sort(energies);
    return crowding * energies[1] * energies[2] * std::max({chance_in(2), chance_in(3), chance_in(4)});
  }

  std::mutex mutex_;
  std::atomic<std::uint64_t> limit_ = UINT64_MAX;
  std::vector<entry> entries_;
  std::size_t events_ = 0;
};

}  // namespace amp::detail
