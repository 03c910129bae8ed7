// What a model expects in a sample: each Monte Carlo event with the data events that it stands for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <vector>

#include <amp/amplitude/pair_loading.hpp>
#include <amp/events/loaded_events.hpp>
#include <amp/model/flavour_amplitudes.hpp>

namespace amp::detail {

/// Of sample k: the fitted one if it floats.
inline double purity_of(const amplitude_model& model, const sample& group, std::size_t k) {
  const std::string name = purity_name(group, k);
  return group.purity.is_floating && model.has_parameter(name) ? model[name].value : group.purity.value;
}

/// The model that the events of a loaded sample follow. That of pairs is summed over their tags.
inline amplitude_model projected_model(const sample& group, const amplitude_model& model, thread_team& team) {
  if (!has_pairs(group, model) && !group.origin.as_tagged) return seen_in(group, model);
  const amplitude_model own = group.conjugate ? model.conjugate() : model;
  if (group.origin.as_tagged) return as_measured(beside_tag(own, *group.origin.as_tagged, c_parity::even));
  const amplitude_model of_tag = model_of_tag(own, model.tag_named(group.tag).declared);
  return beside_tag(own, summed_tag(of_tag, *tag_side(group, model).mc.loaded, team), group.pair_state);
}

struct prediction {
  std::shared_ptr<const loaded_events> data;
  std::shared_ptr<const loaded_events> mc;
  bool conjugate;
  double purity;
  std::vector<double> signal;             ///< By Monte Carlo event. It sums to 1,
  std::vector<double> background;         ///< and so does this.
  std::vector<std::vector<float>> terms;  ///< If asked for, each of those that are on alone, on the scale of `signal`.
  double events = 0;                      ///< The data's total weight.

  /// Of sample k, which is loaded with its columns.
  prediction(const amplitude_model& model, const sample& group, std::size_t k, thread_team& team,
             bool with_terms = false)
      : data(group.data.loaded),
        mc(group.mc.loaded),
        conjugate(group.conjugate),
        purity(purity_of(model, group, k)),
        signal(mc->size()),
        background(mc->size()) {
    const fixed_model fixed(projected_model(group, model, team));
    if (with_terms) terms.assign(fixed.expansion.terms.size(), std::vector<float>(mc->size()));
    std::vector<block_evaluator> evaluators =
        one_for_each<block_evaluator>(team.size(), fixed.expansion.basis, fixed.no_shapes);
    const bool flat = !is_column(group.background);
    mc->for_each_block(team, [&](std::size_t worker, const event_block& block, std::size_t first) {
      const auto functions = evaluators[worker](block);
      const column total = fixed.intensities(functions);
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        signal[first + lane] = block.weight.lanes[lane] * total.lanes[lane];
        background[first + lane] = block.weight.lanes[lane] * (flat ? 1 : block.background.lanes[lane]);
      }
      for (std::size_t t = 0; t < terms.size(); ++t) {
        const column own = fixed.term_intensities(t, functions);
        for (std::size_t lane = 0; lane < block.size; ++lane)
          terms[t][first + lane] = static_cast<float>(total.lanes[lane] > 0 ? own.lanes[lane] / total.lanes[lane] : 0);
      }
    });
    normalise(signal);
    normalise(background);
    for (auto& term : terms)
      std::ranges::transform(term, signal, term.begin(),
                             [](float share, double all) { return static_cast<float>(share * all); });
    for (std::size_t e = 0; e < data->size(); ++e) events += data->weight(e);
  }

  /// The data events that Monte Carlo event e stands for.
  [[nodiscard]] double expected(std::size_t e) const {
    return events * (purity * signal[e] + (1 - purity) * background[e]);
  }

 private:
  void normalise(std::vector<double>& shares) const {
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (!(total > 0 && total < HUGE_VAL))
      throw input_error(mc->name + ": the model or the background sums to 0 on these events, or is not finite");
    for (double& share : shares) share /= total;
  }
};

/// Loaded with their columns, and as samples of the momenta alone.
inline std::vector<sample> projected_samples(const amplitude_model& model, const std::vector<sample>& samples,
                                             thread_team& team) {
  std::vector<sample> all = load_with_columns(model, samples, team.size());
  for (sample& group : all) {
    if (model.columns() != nullptr) group = model.columns()->integrated(std::move(group), model, team);
  }
  return all;
}

inline std::vector<prediction> predictions(const amplitude_model& model, const std::vector<sample>& samples,
                                           thread_team& team, bool with_terms = false) {
  std::vector<prediction> all;
  for (const sample& group : projected_samples(model, samples, team))
    all.emplace_back(model, group, all.size(), team, with_terms);
  return all;
}

}  // namespace amp::detail
