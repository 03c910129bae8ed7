// Some thousands of a Monte Carlo sample's events, from which its error is estimated. An event is kept with the chance
//
//   π = min(1, c Σ_k |w| |f_k|² / S_k),   S_k = Σ_events |w| |f_k|²,
//
// where the f_k are the model's components and the root of the background. So an event that carries much of any
// component is always kept, and a sum over the kept events with the weights 1/π estimates that over all (Horvitz and
// Thompson, J. Am. Stat. Assoc. 47 (1952) 663).
//
// The S_k only grow while the events go by, so an event that fails by their present values would fail by the last.
// The choice therefore depends on neither the order of the events, nor the threads, nor the processes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/log_sum.hpp>

namespace amp::detail {

struct spread_sample {
  event_cache events;            ///< This process's share, in the order of their rank_of.
  real_vector chances;           ///< By lane of its blocks.
  real_vector sums;              ///< S_k,
  real_vector effective_events;  ///< and S_k² / Σ w² |f_k|⁴, both over all processes.
  double per_function = 0;       ///< c.
};

class spread_sampler {
 public:
  /// What one thread has found in a run of blocks.
  struct part {
    real_vector scales;  ///< c/S_k, as they were at its start.
    std::vector<pack> sums;
    std::vector<column> sizes;
    real_vector rows = {};
  };

  /// Its blocks have so many `inputs`. It keeps about so many `events`, or more for over 32 components.
  spread_sampler(const amplitude_basis& basis, std::size_t inputs, std::size_t events = 8192)
      : sums_(basis.layout().size(derivative_order::value) + 1),
        events_(events),
        states_(basis.states()),
        stored_(basis.stored_columns()),
        kinematic_(basis.kinematic_columns()),
        inputs_(inputs) {}

  /// Several threads may call this and `offer`.
  [[nodiscard]] part start() const {
    const std::scoped_lock lock(mutex_);
    return {scales(), std::vector<pack>(sums_.size(), 0.0), std::vector<column>(sums_.size())};
  }

  void offer(part& found, function_columns functions, const cached_block& block) const {
    column chances;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack weight = abs(or_one(block.weight, i));
      pack chance = 0.0;
      for (std::size_t k = 0; k < sums_.size(); ++k) {
        const pack size =
            weight * (k + 1 < sums_.size() ? squared_size(functions[k], states_, i) : or_one(block.background, i));
        found.sizes[k].store(i, size);
        found.sums[k] += size;
        chance += size * found.scales[k];
      }
      chances.store(i, chance);
    }
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      if (lot_of(block.identity->lanes[lane], 0) < chances.lanes[lane]) add_row(found, block, lane);
    }
  }

  /// One thread at a time, in the order of the events.
  void commit(const part& found) {
    {
      const std::scoped_lock lock(mutex_);
      for (std::size_t k = 0; k < sums_.size(); ++k) sums_[k] += lane_sum(found.sums[k]);
    }
    const auto most = static_cast<std::size_t>(1.25 * events_per_function()) * sums_.size() * width();
    rows_.reserve(most + chunk_size * width());
    rows_.insert(rows_.end(), found.rows.begin(), found.rows.end());
    if (rows_.size() > most) prune();
  }

  [[nodiscard]] spread_sample finish(const process_group& processes) {
    sums_ = processes.added(sums_);
    const real_vector chances = prune();
    std::vector<std::pair<std::uint64_t, std::size_t>> ranks;
    for (std::size_t e = 0; e < chances.size(); ++e) ranks.emplace_back(rank_of(row(e)[0]), e);
    std::ranges::sort(ranks);
    const std::vector<std::size_t> order = mapped(ranks, [](const auto& each) { return each.second; });
    const auto arena = std::make_shared<column_arena>();
    spread_sample result{{{}, {}, {arena}, processes},
                         entries_at(chances, order),
                         sums_,
                         real_vector(sums_.size()),
                         events_per_function()};
    for (std::size_t first = 0; first < order.size(); first += block_size)
      result.events.blocks.push_back(block_of(std::span(order).subspan(first), *arena));
    result.chances.resize(result.events.blocks.size() * block_size, 1);

    real_vector squares(sums_.size());
    for (std::size_t e = 0; e < chances.size(); ++e) {
      for (std::size_t k = 0; k < squares.size(); ++k) squares[k] += square(row(e)[leading + k]) / chances[e];
    }
    squares = processes.added(squares);
    for (std::size_t k = 0; k < squares.size(); ++k)
      result.effective_events[k] = squares[k] > 0 ? square(sums_[k]) / squares[k] : 0;
    return result;
  }

 private:
  // A row holds an event's identity, weight and background, then each |w| |f_k|², and then its columns.
  static constexpr std::size_t leading = 3;

  [[nodiscard]] std::size_t width() const { return leading + sums_.size() + 2 * stored_ + kinematic_ + inputs_; }
  [[nodiscard]] real_span row(std::size_t e) const { return {&rows_[e * width()], width()}; }
  /// c.
  [[nodiscard]] double events_per_function() const {
    return static_cast<double>(events_) / static_cast<double>(std::min<std::size_t>(sums_.size(), 32));
  }

  [[nodiscard]] real_vector scales() const {
    real_vector all = sums_;
    for (double& entry : all) entry = events_per_function() / std::max(entry, 1e-200);
    return all;
  }

  void add_row(part& found, const cached_block& block, std::size_t lane) const {
    for (const column* values : {block.identity, block.weight, block.background})
      found.rows.push_back(values != nullptr ? values->lanes[lane] : 1);
    for (const column& size : found.sizes) found.rows.push_back(size.lanes[lane]);
    for (std::size_t c = 0; c < stored_; ++c) {
      const complex_column& values = block.stored[c];
      found.rows.insert(found.rows.end(), {values.re.lanes[lane], values.im.lanes[lane]});
    }
    for (std::size_t c = 0; c < kinematic_; ++c) found.rows.push_back(block.kinematics[c].lanes[lane]);
    for (const column& input : block.inputs) found.rows.push_back(input.lanes[lane]);
  }

  /// Drops the events that now fail, and gives the chances of the others.
  real_vector prune() {
    const real_vector by = scales();
    real_vector chances;
    for (std::size_t e = 0; e * width() < rows_.size(); ++e) {
      const double chance = std::min(inner(row(e).subspan(leading, by.size()), by), 1.0);
      if (lot_of(row(e)[0], 0) >= chance) continue;
      if (chances.size() < e) std::ranges::copy(row(e), &rows_[chances.size() * width()]);
      chances.push_back(chance);
    }
    rows_.resize(chances.size() * width());
    return chances;
  }

  /// Of the first of these rows. Lanes past the last repeat the block's first, with the weight 0.
  cached_block block_of(std::span<const std::size_t> rows, column_arena& arena) const {
    auto* stored = arena.allocate<complex_column>(stored_);
    auto* real = arena.allocate<column>(leading + kinematic_ + inputs_);
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      const bool is_event = lane < rows.size();
      const double* next = row(rows[is_event ? lane : 0]).data();
      for (std::size_t c = 0; c < leading; ++c) real[c].lanes[lane] = *next++;
      if (!is_event) real[1].lanes[lane] = 0;
      next += sums_.size();
      for (std::size_t c = 0; c < 2 * stored_; ++c)
        (c % 2 == 0 ? stored[c / 2].re : stored[c / 2].im).lanes[lane] = *next++;
      for (std::size_t c = 0; c < kinematic_ + inputs_; ++c) real[leading + c].lanes[lane] = *next++;
    }
    return {{stored, real + leading}, real + 1, real + 2, real, {real + leading + kinematic_, inputs_}};
  }

  real_vector sums_;
  std::size_t events_;
  std::size_t states_;
  std::size_t stored_;
  std::size_t kinematic_;
  std::size_t inputs_;
  real_vector rows_;
  mutable std::mutex mutex_;
};

/// The same events, with their sums at other shapes. None if they estimate any of those over twice as badly as events
/// that were chosen for these shapes would.
inline std::optional<spread_sample> carried_over(spread_sample spread, const amplitude_basis& basis,
                                                 const bound_factors& shapes) {
  amplitude_basis::workspace scratch(basis);
  const std::size_t count = basis.layout().size(derivative_order::value);
  std::vector<pack> parts(3 * count, 0.0);  // S_k, Σ w² |f_k|⁴, and the variance of that S_k
  for (std::size_t row = 0; const cached_block& block : spread.events.blocks) {
    const auto functions = basis.functions(shapes, block, scratch);
    for (std::size_t i = 0; i < packs_per_block; ++i, row += pack::size) {
      const pack stands_for = 1.0 / pack(pack::batch::load_unaligned(&spread.chances[row]));
      for (std::size_t k = 0; k < count; ++k) {
        const pack size = abs(block.weight->load(i)) * squared_size(functions[k], basis.states(), i);
        parts[3 * k] += stands_for * size;
        parts[3 * k + 1] += stands_for * square(size);
        parts[3 * k + 2] += stands_for * (stands_for - 1.0) * square(size);
      }
    }
  }
  const real_vector sums = spread.events.processes.added(mapped(parts, [](pack part) { return lane_sum(part); }));
  for (std::size_t k = 0; k < count; ++k) {
    if (!(sums[3 * k + 2] * spread.per_function <= 4 * square(sums[3 * k]))) return {};
    spread.sums[k] = sums[3 * k];
    spread.effective_events[k] = sums[3 * k + 1] > 0 ? square(sums[3 * k]) / sums[3 * k + 1] : 0;
  }
  return spread;
}

/// Of cached events that have their identities, with the floating shapes as in `shapes`.
inline spread_sample spread_of(const event_cache& events, const amplitude_basis& basis, const bound_factors& shapes) {
  spread_sampler sampler(basis, events.blocks.empty() ? 0 : events.blocks[0].inputs.size());
  amplitude_basis::workspace scratch(basis);
  for (std::size_t first = 0; first < events.blocks.size(); first += blocks_per_chunk) {
    auto found = sampler.start();
    for (std::size_t b = first; b < std::min(first + blocks_per_chunk, events.blocks.size()); ++b)
      sampler.offer(found, basis.functions(shapes, events.blocks[b], scratch), events.blocks[b]);
    sampler.commit(found);
  }
  return sampler.finish(events.processes);
}

}  // namespace amp::detail
