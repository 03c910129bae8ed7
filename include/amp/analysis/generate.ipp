#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include <boost/random/binomial_distribution.hpp>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/trials.hpp>
#include <amp/analysis/unweighting.hpp>
#include <amp/core/limits.hpp>
#include <amp/density/selected_background.hpp>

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

inline event_table unweighted_events(const amplitude_model& model, std::size_t count, const target_density& target,
                                     random_purpose purpose, const generate_options& options) {
  phase_space_mixture mixture = target.model ? phase_space_mixture(model) : phase_space_mixture(model.process());
  const double first_ceiling = tune_for_generation(mixture, target, options.seed);

  thread_team team(options.threads);
  auto makers = one_for_each<trial_maker>(team.size(), mixture, target);
  unweighted_sample events(model.process().size(), count, first_ceiling);
  std::atomic<bool> full = events.is_full();
  pipeline::run(team, [&, issued = std::uint64_t{0}]() mutable -> parallel_step {
    if (full) return {};
    return [&, index = issued++](std::size_t worker) -> commit_step {
      random_stream random(options.seed, purpose, index);
      auto found = draw_candidates(makers[worker], random, first_ceiling);
      // A batch comes map by map. Shuffled, its events are independent in their order too.
      auto order = shuffled_order(found.ratios.size(), random);
      return [&, found = std::move(found), order = std::move(order)] {
        if (!full) events.add(found, order);
        full = events.is_full();
        if (options.on_progress) options.on_progress({"events", events.size(), count});
      };
    };
  });
  return std::move(events).finish();
}

/// Both, in a random order.
inline event_table mixed(event_table events, const event_table& more, random_stream& random) {
  events.momenta.insert(events.momenta.end(), more.momenta.begin(), more.momenta.end());
  const held_events all{"", std::move(events)};
  return all.chosen(shuffled_order(all.size(), random)).table;
}

}  // namespace detail

AMP_INLINE event_table generate(const amplitude_model& model, std::size_t count, const generate_options& options) {
  using namespace detail;
  const reaction& process = model.process();
  limits::require(count, limits::generated_events, "events to generate");
  limits::require_memory(8 * static_cast<double>(count * (4 * process.size() + 1)),
                         fmt::format("{} generated events", count));
  if (!(options.purity > 0 && options.purity <= 1))
    throw input_error(fmt::format("the purity is {}, and must be above 0 and at most 1", options.purity));
  if (options.purity < 1 && options.flat) throw input_error("flat events have no background, so their purity is 1");
  const event_function efficiency = options.efficiency * options.selection;
  target_density signal;
  if (!options.flat) signal.model.emplace(model);
  if (efficiency) signal.factor = efficiency.bind(process);
  // Flat and modelled samples of one seed must not share their random numbers.
  const auto purpose = options.flat ? random_purpose::flat_generation : random_purpose::generation;
  if (options.background.index() == 0) {
    if (options.purity < 1)
      throw input_error(
          "a purity below 1 needs the background's shape (--background-sample, --background-histogram or "
          "--flat-background)");
    return unweighted_events(model, count, signal, purpose, options);
  }

  thread_team team(options.threads);
  const event_source accepted = std::holds_alternative<event_function>(options.background)
                                    ? event_source{}
                                    : source_of(simulated_acceptance(model, efficiency, 0, team));
  const event_function shape = background_function(
      selected_background(options.background, options.selection, model, team), process, accepted, options.threads);
  random_stream random(options.seed, random_purpose::mixing, 0);
  const std::size_t in_background =
      boost::random::binomial_distribution<long>(static_cast<long>(count), 1 - options.purity)(random);
  held_events events{"the simulated events", unweighted_events(model, count - in_background, signal, purpose, options)};
  if (in_background > 0) {
    const target_density background{.factor = (efficiency * shape).bind(process)};
    events.table = mixed(
        std::move(events.table),
        unweighted_events(model, in_background, background, random_purpose::background_generation, options), random);
  }
  events.table.background = values_of(shape, "background", events, process, team);
  return std::move(events.table);
}

}  // namespace amp
