// Some events of a sample with their scores ∂ ln p/∂θ: the directions in which a fit has absorbed their fluctuations.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/analysis/prediction.hpp>

namespace amp::detail {

struct scored_events {
  std::vector<std::size_t> indices;  ///< In their sample.
  loaded_events events;
  std::vector<real_vector> scores;  ///< For each event, by each parameter in units of its error.

  /// At most about `most` of them.
  scored_events(const loaded_events& all, std::size_t most) {
    for (std::size_t e = 0; e < all.size(); e += 1 + all.size() / most) indices.push_back(e);
    events = all.chosen(indices);
    scores.resize(indices.size());
  }
};

/// ln p at the Monte Carlo events, which normalise it, and then at the data.
inline real_vector log_densities(const amplitude_model& model, const sample& group, std::size_t k,
                                 const loaded_events& mc, const loaded_events& data, thread_team& team) {
  const fixed_model fixed(projected_model(group, model, team));
  auto evaluators = one_for_each<block_evaluator>(team.size(), fixed.expansion.basis, fixed.no_shapes);
  real_vector values(mc.size() + data.size());
  for (const loaded_events* events : {&mc, &data}) {
    events->for_each_block(team, [&](std::size_t worker, const event_block& block, std::size_t first) {
      std::copy_n(fixed.intensities(evaluators[worker](block)).lanes.begin(), block.size,
                  &values[first + (events == &mc ? 0 : mc.size())]);
    });
  }
  const auto background = [&](std::size_t e) {
    if (!is_column(group.background)) return 1.0;
    return e < mc.size() ? mc.background(e) : data.background(e - mc.size());
  };
  double signal_sum = 0;
  double background_sum = 0;
  for (std::size_t e = 0; e < mc.size(); ++e) {
    signal_sum += mc.weight(e) * values[e];
    background_sum += mc.weight(e) * background(e);
  }
  const double purity = purity_of(model, group, k);
  for (std::size_t e = 0; e < values.size(); ++e)
    values[e] = std::log(purity * values[e] / signal_sum + (1 - purity) * background(e) / background_sum);
  return values;
}

/// By finite differences, for the parameters that only the data determine.
inline void add_scores(scored_events& mc, scored_events& data, const fit_result& result, const sample& group,
                       std::size_t k, thread_team& team) {
  constexpr double step = 1e-3;
  const real_vector centre = log_densities(result.model, group, k, mc.events, data.events, team);
  for (const auto& name : result.floating) {
    const parameter& p = result.model[name];
    if (contains(result.model.structure().column_parameters, result.model.index_of(name))) continue;
    if (p.constraint || !(result.error(name) > 0) || std::ranges::count(result.on_bound, name) != 0) continue;
    const real_vector moved =
        log_densities(amplitude_model(result.model).set(name, p.value + step * result.error(name)), group, k, mc.events,
                      data.events, team);
    for (std::size_t e = 0; e < moved.size(); ++e) {
      const double score = (moved[e] - centre[e]) / step;
      (e < mc.indices.size() ? mc.scores[e] : data.scores[e - mc.indices.size()])
          .push_back(std::isfinite(score) ? score : 0);
    }
  }
}

}  // namespace amp::detail
