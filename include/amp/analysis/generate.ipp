#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <utility>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/trials.hpp>
#include <amp/analysis/unweighting.hpp>
#include <amp/core/parallel.hpp>

namespace amp {
namespace detail {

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
  if (count > 10'000'000'000) throw input_error("at most 1e10 events can be generated at once");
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
