// Accept-reject that never needs to know the maximum weight.
//
// A trial of weight w with the uniform number u passes under a ceiling c exactly if w/u > c. Each event keeps that
// ratio. When a weight exceeds the ceiling, the ceiling rises and the events so far are thinned by their ratios, which
// leaves just what the higher ceiling would have accepted from the start.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <utility>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/trials.hpp>
#include <amp/core/parallel.hpp>

namespace amp {
namespace detail {

struct candidate_events {
  std::vector<double> momenta;
  std::vector<double> ratios;
  double largest_weight = 0;
};

class unweighted_sample {
 public:
  unweighted_sample(std::size_t particles, std::size_t wanted, double ceiling)
      : particles_(particles), wanted_(wanted), ceiling_(ceiling) {
    kept_.momenta.reserve(4 * particles * (wanted + trial_maker::batch));
    kept_.ratios.reserve(wanted + trial_maker::batch);
  }

  [[nodiscard]] bool is_full() const { return kept_.ratios.size() >= wanted_; }

  /// Adds the events in the given order.
  void add(const candidate_events& batch, const std::vector<std::size_t>& order) {
    if (batch.largest_weight > ceiling_) raise_ceiling(1.02 * batch.largest_weight);
    for (const std::size_t e : order) {
      if (batch.ratios[e] <= ceiling_) continue;
      kept_.ratios.push_back(batch.ratios[e]);
      kept_.momenta.insert(kept_.momenta.end(), at(batch, e), at(batch, e + 1));
    }
  }

  event_table finish() && {
    kept_.momenta.resize(4 * particles_ * wanted_);
    return {.particles = particles_, .momenta = std::move(kept_.momenta)};
  }

 private:
  [[nodiscard]] const double* at(const candidate_events& events, std::size_t e) const {
    return events.momenta.data() + 4 * particles_ * e;
  }

  void raise_ceiling(double ceiling) {
    ceiling_ = ceiling;
    std::size_t count = 0;
    for (std::size_t e = 0; e < kept_.ratios.size(); ++e) {
      if (kept_.ratios[e] <= ceiling_) continue;
      if (count < e) std::copy(at(kept_, e), at(kept_, e + 1), &kept_.momenta[4 * particles_ * count]);
      kept_.ratios[count++] = kept_.ratios[e];
    }
    kept_.ratios.resize(count);
    kept_.momenta.resize(4 * particles_ * count);
  }

  std::size_t particles_;
  std::size_t wanted_;
  double ceiling_;
  candidate_events kept_;
};

inline candidate_events draw_candidates(trial_maker& maker, random_stream& random, double ceiling) {
  candidate_events found;
  maker.make_batch(random, [&](const event_block& block, const column& weights) {
    column ratios{};
    random.fill(ratios);
    for (std::size_t i = 0; i < packs_per_block; ++i) ratios.store(i, weights.load(i) / ratios.load(i));
    std::array<std::size_t, block_size + 1> passed{};  // listed without a branch, which would be a coin toss
    std::size_t count = 0;
    for (std::size_t lane = 0; lane < block.size; ++lane) {
      passed[count] = lane;
      count += static_cast<std::size_t>(ratios.lanes[lane] > ceiling);
    }
    found.momenta.resize(found.momenta.size() + 4 * block.momenta.size() * count);
    auto next = found.momenta.end() - 4 * block.momenta.size() * count;
    for (const std::size_t lane : std::span(passed).first(count)) {
      found.largest_weight = std::max(found.largest_weight, weights.lanes[lane]);
      found.ratios.push_back(ratios.lanes[lane]);
      for (const auto& p : block.momenta) {
        for (const column* component : {&p.E, &p.px, &p.py, &p.pz}) *next++ = component->lanes[lane];
      }
    }
  });
  return found;
}

/// A batch comes map by map. Shuffled, its events are independent in their order too.
inline std::vector<std::size_t> shuffled_order(std::size_t count, random_stream& random) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(order[left - 1], order[static_cast<std::size_t>(random.uniform() * static_cast<double>(left))]);
  }
  return order;
}

}  // namespace detail

AMP_INLINE event_table generate(const amplitude_model& model, std::size_t count, const generate_options& options) {
  using namespace detail;
  phase_space_mixture mixture = options.flat ? phase_space_mixture(model.process()) : phase_space_mixture(model);
  const target_density target(model, options.flat);
  const double first_ceiling = tune_for_generation(mixture, target, options.seed);

  thread_team team(options.threads);
  auto makers = one_for_each<trial_maker>(team.size(), mixture, target);
  unweighted_sample events(model.process().size(), count, first_ceiling);
  std::atomic<bool> full = events.is_full();
  // Flat and modelled samples of one seed must not share their random numbers.
  const auto purpose = options.flat ? random_purpose::flat_generation : random_purpose::generation;
  pipeline::run(team, [&, issued = std::uint64_t{0}]() mutable -> parallel_step {
    if (full) return {};
    return [&, index = issued++](std::size_t worker) -> commit_step {
      random_stream random(options.seed, purpose, index);
      auto found = draw_candidates(makers[worker], random, first_ceiling);
      auto order = shuffled_order(found.ratios.size(), random);
      return [&, found = std::move(found), order = std::move(order)] {
        if (!full) events.add(found, order);
        full = events.is_full();
      };
    };
  });
  return std::move(events).finish();
}

}  // namespace amp
