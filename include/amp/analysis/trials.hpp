// Weighted trial events from a mixture of phase-space maps: the raw material of event generation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include <amp/amplitude/event_function.hpp>
#include <amp/core/random.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/mixture.hpp>

namespace amp::detail {

/// What the events are to follow: |M|², or 1 without a model, times a factor.
struct target_density {
  std::optional<fixed_model> model = {};
  event_function::bound factor = {};
};

/// One for each thread.
class trial_maker {
 public:
  static constexpr std::size_t batch = 8192;

  trial_maker(const phase_space_mixture& mixture, const target_density& target)
      : mixture_(&mixture), target_(&target), uniforms_(mixture.maps().front().dimensions()) {
    if (target.model) evaluator_.emplace(target.model->evaluator());
  }

  /// Calls use(block, weights) until a batch of trials is made. `weights` is the target over the mixture's density,
  /// and block.weight is 1 over that density. Each trial picks its map independently, and the trials come map by map.
  void make_batch(random_stream& random, const std::invocable<const event_block&, const column&> auto& use) {
    const auto& maps = mixture_->maps();
    choices_.resize(maps.size() > 1 ? batch / block_size : 0);
    for (column& uniforms : choices_) random.fill(uniforms);
    double threshold = 0;
    std::size_t made = 0;
    for (std::size_t c = 0; c < maps.size(); ++c) {
      threshold += mixture_->shares[c];
      const std::size_t end = c + 1 == maps.size() ? batch : choices_below(threshold);
      for (; made < end; made += block_.size) {
        block_.size = std::min(block_size, end - made);
        for (auto& coordinate : uniforms_) random.fill(coordinate);
        maps[c].fill(uniforms_, block_);
        mixture_->weigh(block_, densities_);
        use(block_, weights());
      }
    }
  }

  /// Of map c, at the block in use.
  [[nodiscard]] const column& density(std::size_t c) const { return densities_[c]; }

 private:
  [[nodiscard]] std::size_t choices_below(double threshold) const {
    pack count = 0.0;
    for (const column& uniforms : choices_) {
      for (std::size_t i = 0; i < packs_per_block; ++i) count += select(uniforms.load(i) < threshold, 1.0, 0.0);
    }
    return static_cast<std::size_t>(lane_sum(count));
  }

  column weights() {
    column result = block_.weight;
    const auto multiply = [&](const column& factors, const char* fault) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const pack product = result.load(i) * factors.load(i);
        if (!all(product >= 0.0 && product < HUGE_VAL)) throw input_error(fault);
        result.store(i, product);
      }
    };
    if (evaluator_)
      multiply(target_->model->intensities((*evaluator_)(block_)), "the model is not finite somewhere in phase space");
    if (target_->factor)
      multiply(target_->factor(block_),
               "the efficiency or the background is negative or not finite somewhere in phase space");
    return result;
  }

  const phase_space_mixture* mixture_;
  const target_density* target_;
  std::optional<block_evaluator> evaluator_;
  std::vector<column> uniforms_;
  std::vector<column> choices_;
  std::vector<column> densities_;
  event_block block_;
};

/// Tunes the mixture's shares on a few batches, and returns the largest weight seen with the final ones.
///
/// Accept-reject pays for the largest weight, so the shares minimise a high moment ⟨w⁴⟩. Its derivative by a map's
/// share is that map's part in the moment, and each step multiplies the share by a power of that part.
inline double tune_for_generation(phase_space_mixture& mixture, const target_density& target, std::uint64_t seed) {
  const auto& maps = mixture.maps();
  trial_maker maker(mixture, target);
  const std::size_t steps = maps.size() > 1 ? 5 : 0;
  for (std::size_t step = 0;; ++step) {
    random_stream random(seed, random_purpose::pilot, step);
    std::vector<double> parts(maps.size());
    double largest = 0;
    double unit = 0;  // keeps the fourth power in range
    maker.make_batch(random, [&](const event_block& block, const column& weights) {
      largest = std::max(largest, std::ranges::max(weights.lanes));
      if (unit == 0) unit = largest;
      for (std::size_t c = 0; step < steps && unit > 0 && c < maps.size(); ++c) {
        for (std::size_t lane = 0; lane < block.size; ++lane) {
          if (weights.lanes[lane] > 0)
            parts[c] +=
                square(square(weights.lanes[lane] / unit)) * maker.density(c).lanes[lane] * block.weight.lanes[lane];
        }
      }
    });
    if (largest == 0)
      throw input_error(target.factor ? "the model or the efficiency is zero everywhere"
                                      : "the model is zero everywhere");
    if (step == steps) return largest;
    const auto normalise = [&](double floor) {
      const double total = std::accumulate(mixture.shares.begin(), mixture.shares.end(), 0.0);
      for (double& share : mixture.shares)
        share = (1 - floor) * share / total + floor / static_cast<double>(maps.size());
    };
    for (std::size_t c = 0; c < maps.size(); ++c) mixture.shares[c] *= std::pow(parts[c], 0.25);
    normalise(0.02);  // no map dies out on the evidence of a few events
  }
}

}  // namespace amp::detail
