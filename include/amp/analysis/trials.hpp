// Weighted trial events from a mixture of phase-space maps: the raw material of event generation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/event_function.hpp>
#include <amp/analysis/weight_envelope.hpp>
#include <amp/core/random.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/mixture.hpp>

namespace amp::detail {

/// What the events are to follow: |M|², or 1 without a model, times a factor.
struct target_density {
  std::optional<fixed_model> model = {};
  event_function::bound factor = {};
  std::optional<square_plot> plot = {};  ///< Without a model: one in which the factor is more even than in phase space.
};

/// The trials of some layers, as equal batches that each cover all of them.
class trial_plan {
 public:
  static constexpr std::size_t batch = 8192;

  /// They are in the order of their maps.
  explicit trial_plan(std::vector<trial_layer> layers) : layers_(std::move(layers)) {
    for (const trial_layer& each : layers_) ends_.push_back(trials() + each.trials());
  }

  /// About one batch, evenly over the maps' cubes.
  explicit trial_plan(const map_mixture& mixture) : trial_plan(weight_envelope(mixture.shares, batch, 0, 0).layers()) {}

  [[nodiscard]] double trials() const { return ends_.empty() ? 0 : ends_.back(); }
  [[nodiscard]] std::size_t batches() const { return static_cast<std::size_t>(std::max(trials() / batch + 0.5, 1.0)); }

  /// The layer of each trial of a batch, in order. The gaps of a Poisson process are exponential.
  void draw(random_stream& random, std::vector<const trial_layer*>& drawn) const {
    const auto mean_gap = static_cast<double>(batches());
    drawn.clear();
    column gaps;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t layer = 0;
    for (double position = 0;;) {
      random.fill(gaps);
      for (std::size_t i = 0; i < packs_per_block; ++i) gaps.store(i, -mean_gap * log(gaps.load(i)));
      for (const double gap : gaps.lanes) {
        if (position += gap; position >= trials()) return;
        while (position >= ends_[layer]) ++layer;
        drawn.push_back(&layers_[layer]);
      }
    }
  }

 private:
  std::vector<trial_layer> layers_;
  std::vector<double> ends_;  // the expected trials up to each
};

struct trial_block {
  event_block events;                          ///< Their weight is 1 over the mixture's density.
  column weights{};                            ///< The target over that density.
  column heights{};                            ///< Uniform within their layers.
  std::span<const trial_layer* const> layers;  ///< By lane.
  std::vector<column> within;                  ///< Their cells, for each coordinate that may be divided.
  std::vector<column> densities;               ///< Of each map first.
};

/// One for each thread.
class trial_maker {
 public:
  trial_maker(const phase_space_mixture& mixture, const target_density& target)
      : mixture_(&mixture), target_(&target), uniforms_(mixture.maps().front().dimensions()) {
    if (target.model) evaluator_.emplace(target.model->evaluator());
    block_.within.resize(std::min(uniforms_.size() - 3, divided_coordinates));
  }

  /// Calls use(block) until one of the plan's batches is made.
  void make_batch(const trial_plan& plan, random_stream& random, const std::invocable<trial_block> auto& use) {
    plan.draw(random, drawn_);
    for (std::span<const trial_layer* const> left = drawn_; !left.empty(); left = left.subspan(block_.events.size)) {
      const std::size_t map = left[0]->cell.map;
      const auto next = left.first(std::min(left.size(), block_size));
      block_.layers = {next.begin(),
                       std::ranges::upper_bound(next, map, {}, [](auto* layer) { return layer->cell.map; })};
      block_.events.size = block_.layers.size();
      draw_coordinates(random);
      mixture_->maps()[map].fill(uniforms_, block_.events);
      mixture_->weigh(block_.events, block_.densities);
      block_.weights = weights();
      use(block_);
    }
  }

 private:
  void draw_coordinates(random_stream& random) {
    for (column& coordinate : uniforms_) random.fill(coordinate);
    random.fill(block_.heights);
    std::copy_n(uniforms_.begin(), block_.within.size(), block_.within.begin());
    for (std::size_t lane = 0; const trial_layer* layer : block_.layers) {
      for (std::size_t d = 0; d < block_.within.size(); ++d)
        uniforms_[d].lanes[lane] = layer->cell.low[d] + layer->cell.width[d] * block_.within[d].lanes[lane];
      double& height = block_.heights.lanes[lane++];
      height = layer->floor + (layer->ceiling - layer->floor) * height;
    }
  }

  column weights() {
    column result = block_.events.weight;
    const auto multiply = [&](const column& factors, const char* fault) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const pack product = result.load(i) * factors.load(i);
        if (!all(product >= 0.0 && product < HUGE_VAL)) throw input_error(fault);
        result.store(i, product);
      }
    };
    if (evaluator_)
      multiply(target_->model->intensities((*evaluator_)(block_.events)),
               "the model is not finite somewhere in phase space");
    if (target_->factor)
      multiply(target_->factor(block_.events),
               "the efficiency or the background is negative or not finite somewhere in phase space");
    return result;
  }

  const phase_space_mixture* mixture_;
  const target_density* target_;
  std::optional<block_evaluator> evaluator_;
  std::vector<column> uniforms_;
  std::vector<const trial_layer*> drawn_;
  trial_block block_;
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
    maker.make_batch(trial_plan(mixture), random, [&](const trial_block& trials) {
      const event_block& block = trials.events;
      const column& weights = trials.weights;
      largest = std::max(largest, std::ranges::max(weights.lanes));
      if (unit == 0) unit = largest;
      for (std::size_t c = 0; step < steps && unit > 0 && c < maps.size(); ++c) {
        for (std::size_t lane = 0; lane < block.size; ++lane) {
          if (weights.lanes[lane] > 0)
            parts[c] +=
                square(square(weights.lanes[lane] / unit)) * trials.densities[c].lanes[lane] * block.weight.lanes[lane];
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
