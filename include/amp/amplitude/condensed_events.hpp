// A sum Σ w ln p over many events, at the price of a few thousand. With the densities p₀ at one point,
//
//   Σ w ln p = Σ w p/p₀ + Σ w (ln p − p/p₀).
//
// The first sum is linear in |M|², so a matrix or a table holds it. The second is stationary at p₀, and is
// taken over a spread_sample. So the value and the gradient at that point are exact, and the curvature is right to a
// few per cent. That holds wherever p stays near p₀, however far the parameters go along a valley.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include <amp/amplitude/normalisation.hpp>

namespace amp::detail {

/// Σ v p = a Σ v |M|² + b Σ v B, and a constant.
struct linear_part {
  normalisation intensities;
  double background;
  long double constant;

  /// The request is one for data, at the point of the last sums of the sample's `norm`.
  [[nodiscard]] event_sums sums(const sum_request& request, const normalisation& norm) const {
    const density_mix& mix = request.density.value();
    event_sums result = intensities.tabulated_sums(request, norm);
    result *= mix.signal;
    if (request.shapes->order == derivative_order::value) result.overlaps.clear();
    if (request.by_purity) result.purity_score = result.intensity / mix.purity - mix.background_norm * background;
    result.value += mix.background() * background + constant;
    return result;
  }
};

class event_condenser {
 public:
  /// About so many events are kept. The request is one for the values of data, and outlives it.
  event_condenser(const sum_request& request, std::size_t kept)
      : request_(&request), sampler_(*request.basis, 0, kept), scratch_(*request.basis) {}

  /// Each of these events counts `scale` times.
  void add(const event_cache& events, double scale) {
    const density_mix& mix = request_->density.value();
    log_sum logs;
    for (std::size_t first = 0; first < events.blocks.size(); first += blocks_per_chunk) {
      auto found = sampler_.start();
      for (std::size_t b = first; b < std::min(first + blocks_per_chunk, events.blocks.size()); ++b) {
        const cached_block& block = events.blocks[b];
        const function_columns functions = request_->basis->functions(*request_->shapes, block, scratch_);
        column densities;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        auto* const weights = arena_.allocate<column>(1);
        for (std::size_t i = 0; i < packs_per_block; ++i) {
          const pack p = mix.signal * intensity_of(*request_->basis, request_->coefficients, functions, i) +
                         mix.background() * or_one(block.background, i);
          densities.store(i, p);
          weights->store(i, scale * events.scale * or_one(block.weight, i) / p);
        }
        logs.add(densities, block.weight);
        // The density serves as the identity, and so is still known of the events that are kept.
        sampler_.offer(found, functions, {block, weights, block.background, &densities});
        add_linear({block, weights, block.background}, densities);
      }
      sampler_.commit(found);
    }
    constant_ += scale * events.scale * lane_sum(logs.total());
  }

  /// The events that stand for all in Σ w ln p, and what is left of it. `tables` gives the way to sum the intensities.
  /// None if a density is 0, or that has no table.
  std::optional<std::pair<event_cache, linear_part>> finish(const normalisation& tables, thread_team& team) && {
    if (!std::isfinite(constant_)) return {};
    spread_sample spread = sampler_.finish({});
    log_sum logs;
    for (std::size_t row = 0; cached_block & block : spread.events.blocks) {
      auto* const weights = spread.events.memory.front()->allocate<column>(2);
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        weights[0].lanes[lane] = -block.weight->lanes[lane] / spread.chances[row++];
        weights[1].lanes[lane] = -weights[0].lanes[lane] * block.identity->lanes[lane];
      }
      add_linear({block, weights, block.background}, *block.identity);
      block.weight = &weights[1];
      logs.add(*block.identity, block.weight);
    }
    auto intensities = tables.tabulated(linear_, *request_->basis, team);
    if (!intensities) return {};
    return std::pair(std::move(spread.events),
                     linear_part{*std::move(intensities), background_, constant_ - lane_sum(logs.total())});
  }

 private:
  void add_linear(const cached_block& block, const column& densities) {
    pack background = 0.0;
    pack value = 0.0;
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      background += block.weight->load(i) * or_one(block.background, i);
      value += block.weight->load(i) * densities.load(i);
    }
    background_ += lane_sum(background);
    constant_ -= lane_sum(value);
    linear_.blocks.push_back(block);
  }

  const sum_request* request_;
  spread_sampler sampler_;
  amplitude_basis::workspace scratch_;
  column_arena arena_;
  event_cache linear_;
  double background_ = 0;
  long double constant_ = 0;
};

}  // namespace amp::detail
