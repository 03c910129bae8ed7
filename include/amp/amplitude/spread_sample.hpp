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
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/core/log_sum.hpp>

namespace amp::detail {

struct spread_sample {
  event_cache events;            ///< This process's share.
  real_vector chances;           ///< By lane of its blocks.
  real_vector sums;              ///< S_k,
  real_vector effective_events;  ///< and S_k² / Σ w² |f_k|⁴, both over all processes.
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
    rows_.insert(rows_.end(), found.rows.begin(), found.rows.end());
    if (rows_.size() > 1.5 * events_per_function() * static_cast<double>(sums_.size() * width())) prune();
  }

  [[nodiscard]] spread_sample finish(const process_group& processes) {
    sums_ = processes.added(sums_);
    const real_vector chances = prune();
    const auto arena = std::make_shared<column_arena>();
    spread_sample result{{{}, {}, {arena}, processes}, chances, sums_, real_vector(sums_.size())};
    for (std::size_t first = 0; first < chances.size(); first += block_size)
      result.events.blocks.push_back(block_from(first, *arena));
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

  /// Lanes past the last row repeat the block's first, with the weight 0.
  cached_block block_from(std::size_t first, column_arena& arena) const {
    auto* stored = arena.allocate<complex_column>(stored_);
    auto* real = arena.allocate<column>(leading + kinematic_ + inputs_);
    for (std::size_t lane = 0; lane < block_size; ++lane) {
      const bool is_event = (first + lane) * width() < rows_.size();
      const double* next = row(is_event ? first + lane : first).data();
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

/// Whether a sample that was chosen with the shapes `before` will do for `now`: no component has moved by over a
/// quarter of its sum.
inline bool still_serves(const spread_sample& spread, const amplitude_basis& basis, const bound_factors& before,
                         const bound_factors& now) {
  auto scratch = one_for_each<amplitude_basis::workspace>(2, basis);
  real_vector moved(basis.layout().size(derivative_order::value));
  for (std::size_t row = 0; const cached_block& block : spread.events.blocks) {
    const auto old = basis.functions(before, block, scratch[0]);
    const auto fresh = basis.functions(now, block, scratch[1]);
    for (std::size_t i = 0; i < packs_per_block; ++i, row += pack::size) {
      const pack weight = abs(block.weight->load(i)) / pack(pack::batch::load_unaligned(&spread.chances[row]));
      for (std::size_t k = 0; k < moved.size(); ++k)
        moved[k] +=
            lane_sum(weight * abs(squared_size(fresh[k], basis.states(), i) - squared_size(old[k], basis.states(), i)));
    }
  }
  moved = spread.events.processes.added(moved);
  for (std::size_t k = 0; k < moved.size(); ++k) {
    if (!(moved[k] <= spread.sums[k] / 4)) return false;
  }
  return true;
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
