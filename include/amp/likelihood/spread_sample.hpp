#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <memory>

#include <amp/likelihood/event_cache.hpp>

namespace amp::detail {

/// A share of a Monte Carlo sample, enough to estimate its error, and growing only as the logarithm of its size: the
/// first blocks, then every second of as many again, then every fourth of twice as many, and so on. The squares of
/// its weights stand for those of all the events.
class spread_sample {
 public:
  explicit spread_sample(const process_group& processes) : cache_{{}, {}, {}, processes} {}

  /// Blocks are numbered within this process's share. The choice moves on by one with each chunk: those of small files
  /// have only their first blocks, which must be taken no more often than others.
  [[nodiscard]] bool takes(std::size_t block) const {
    const std::size_t number = in_whole(block);
    return (number + number / blocks_per_chunk) % stride_at(block) == 0;
  }

  /// `columns` are those of block number `block`, and last as long as this object; `weight` and `background` need not.
  [[nodiscard]] cached_block block_for(std::size_t block, stored_block columns, const column* weight,
                                       const column* background) const {
    auto* kept = arena_->allocate<column>(2);
    const double scale = std::sqrt(static_cast<double>(stride_at(block)));
    for (std::size_t i = 0; i < packs_per_block; ++i)
      kept[0].store(i, weight != nullptr ? scale * weight->load(i) : scale);
    return {columns, kept, background != nullptr ? &(kept[1] = *background) : nullptr};
  }

  /// For a basis without floating shapes.
  [[nodiscard]] stored_block copy_of(function_columns functions) const {
    auto* stored = arena_->allocate<complex_column>(functions.size());
    for (std::size_t k = 0; k < functions.size(); ++k) stored[k] = *functions[k];
    return {stored};
  }

  void keep_alive(const std::shared_ptr<const event_cache>& whole) { cache_.memory = whole->memory; }
  void add(const cached_block& block) { cache_.blocks.push_back(block); }
  [[nodiscard]] const event_cache& cache() const { return cache_; }

 private:
  static constexpr std::size_t first_blocks = 128;

  [[nodiscard]] std::size_t in_whole(std::size_t block) const {
    const std::size_t chunk = block / blocks_per_chunk * cache_.processes.size() + cache_.processes.rank();
    return chunk * blocks_per_chunk + block % blocks_per_chunk;
  }

  [[nodiscard]] std::size_t stride_at(std::size_t block) const {
    return std::bit_floor(std::max<std::size_t>(2 * in_whole(block) / first_blocks, 1));
  }

  std::shared_ptr<column_arena> arena_ = std::make_shared<column_arena>();
  event_cache cache_;
};

}  // namespace amp::detail
