// Tells how many events of a sample repeat, or are in another sample too, from a few thousand of them: those whose
// hashes are the lowest. An event and its copies have one hash, so the choice holds all of them or none, and is the
// same for any order, threads or processes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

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
      for (std::size_t k = 0; k < hashed; ++k) {
        for (std::size_t lane = 0; lane < block_size; ++lane)
          hashes[lane] += factors[k] * rounded(columns[k]->lanes[lane]);
      }
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        const std::uint64_t hash = (hashes[lane] ^ (hashes[lane] >> 32U)) * factors[0];
        if (hash > limit) continue;
        entry& event = found.emplace_back(entry{hash, 1, start + chunk.rows[first + lane], {}});
        for (std::size_t k = 0; k < columns.size(); ++k) event.values[k] = rounded(columns[k]->lanes[lane]);
      }
      first += block.size;
    }
    const std::scoped_lock lock(mutex_);
    events_ += chunk.size();
    insert(found);
  }

  /// Makes it that of all the processes' shares.
  void pool(const process_group& processes) {
    std::vector<entry> own;
    for (const auto& [hash, event] : entries_) own.push_back(event);
    entries_.clear();
    events_ = processes.sum(events_);
    for (const std::vector<entry>& share : processes.gather(own)) insert(share);
  }

  /// The share of its events that repeat an earlier one; 0 unless that is over 1 % beyond what rounding explains.
  [[nodiscard]] double share_repeated() const {
    double total = 0;
    for (const auto& [hash, event] : entries_) total += static_cast<double>(event.count);
    return excess(total - static_cast<double>(entries_.size()), total,
                  chance_of_equality() * static_cast<double>(events_) / 2);
  }

  /// The same for the events that another sample has too.
  [[nodiscard]] double share_in(const repeat_sketch& other) const {
    double total = 0;
    double shared = 0;
    for (auto each = entries_.begin(); each != entries_.upper_bound(other.limit_); ++each) {
      ++total;
      shared += other.entries_.contains(each->first) ? 1 : 0;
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
    for (auto each = entries_.begin(); each != entries_.upper_bound(part.limit_); ++each)
      is_shared[each->second.position] = part.entries_.contains(each->first);
    double shared = 0;
    double neighbours = 0;
    for (bool before = false; const auto& [position, now] : is_shared) {
      shared += now ? 1 : 0;
      neighbours += std::exchange(before, now) && now ? 1 : 0;
    }
    return shared < most * static_cast<double>(is_shared.size()) && 2 * neighbours < shared;
  }

 private:
  static constexpr std::size_t capacity = 4096;
  static constexpr std::size_t hashed = 5;
  static constexpr std::array<std::uint64_t, hashed> factors{0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                                                             0xD6E8FEB86659FD93, 0xA0761D6478BD642F};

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

  void insert(const std::vector<entry>& found) {
    for (const entry& event : found) {
      if (event.hash > limit_) continue;
      const auto [position, is_new] = entries_.try_emplace(event.hash, event);
      if (!is_new) position->second.count += event.count;
      if (entries_.size() <= capacity) continue;
      entries_.erase(std::prev(entries_.end()));
      limit_ = entries_.rbegin()->first;
    }
  }

  /// That two different events have the same value k.
  [[nodiscard]] double chance_in(std::size_t k) const {
    std::vector<std::uint32_t> values;
    for (const auto& [hash, event] : entries_) values.push_back(event.values[k]);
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
  std::map<std::uint64_t, entry> entries_;
  std::size_t events_ = 0;
};

}  // namespace amp::detail
