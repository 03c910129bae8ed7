// Simulated decays of B⁻ and B⁺ in one table, as an experiment has them.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>
#include <vector>

#include <boost/random/binomial_distribution.hpp>

#include <amp/amplitude/sample.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/core/fingerprint.hpp>
#include <amp/events/event_layout.hpp>
#include <amp/events/loaded_events.hpp>
#include <amp/model/fixed_model.hpp>

namespace amp::detail {

/// The share of the conjugate decay among the events that the efficiency leaves.
inline double conjugate_share(const amplitude_model& model, const generate_options& options) {
  thread_team team(options.threads);
  const loaded_events accepted =
      simulated_acceptance(seen_in({.tag = options.tag}, model), options.efficiency * options.selection, 0, team);
  const auto rate_of = [&](bool conjugate) {
    const fixed_model fixed(seen_in({.conjugate = conjugate, .tag = options.tag}, model));
    auto evaluators = one_for_each<block_evaluator>(team.size(), fixed.expansion.basis, fixed.no_shapes);
    std::vector<double> rates(accepted.size());
    accepted.for_each_block(team, [&](std::size_t worker, const event_block& block, std::size_t first) {
      const column intensities = fixed.intensities(evaluators[worker](block));
      for (std::size_t lane = 0; lane < block.size; ++lane)
        rates[first + lane] = block.weight.lanes[lane] * intensities.lanes[lane];
    });
    return std::accumulate(rates.begin(), rates.end(), 0.0);
  };
  return 1 / (1 + rate_of(false) / rate_of(true));
}

/// Both charges in the ratio of their rates and in random order, with the column `flavour`. The tag is a B decay.
inline event_table generate_both_charges(const amplitude_model& model, std::size_t count,
                                         const generate_options& options) {
  const double share = conjugate_share(model, options);
  if (!(share >= 0 && share <= 1)) throw input_error("the model is 0, or not finite, wherever the efficiency is not 0");
  fingerprint print;
  print.integer(options.seed).integer(count).text(options.tag).real(share, 8);
  random_stream random(print.value(), random_purpose::mixing, 0);
  const std::size_t conjugates = boost::random::binomial_distribution<long>(static_cast<long>(count), share)(random);
  loaded_events all{"the simulated events", {model.process().size()}};
  std::vector<double> flavours;
  for (const amplitude_model& own : {model, model.conjugate()}) {
    const bool is_conjugate = own.process().parent.name != model.process().parent.name;
    const std::size_t wanted = is_conjugate ? conjugates : count - conjugates;
    if (wanted == 0) continue;
    const event_table events = generate(own, wanted, options);
    append(all.table.momenta, events.momenta);
    append(all.table.background, events.background);
    flavours.resize(all.size(), own_sign(own.process().parent));
  }
  all.table.columns.push_back({"flavour", std::move(flavours)});
  return all.chosen(shuffled_order(count, random)).table;
}

}  // namespace amp::detail
