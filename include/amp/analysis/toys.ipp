#pragma once

#include <algorithm>
#include <cmath>

#include <amp/analysis/fractions.hpp>
#include <amp/analysis/refits.hpp>
#include <amp/analysis/toy_maker.hpp>
#include <amp/analysis/toys.hpp>
#include <amp/core/limits.hpp>
#include <amp/density/simulated_acceptance.hpp>
#include <amp/fit/gauge.hpp>

namespace amp {
namespace detail {

/// A sample without data gets its Monte Carlo events in their place, so that it loads like any other.
inline void stand_in_for_data(sample& group, const amplitude_model& model, const toy_options& options,
                              thread_team& team) {
  if (options.events == 0)
    throw input_error("toys need data to take their size from, or a number of events (--events)");
  if (has_pairs(group, model) && !group.tag_mc.open && model.tag_named(group.tag).declared.model) {
    if (!group.mc.open && !group.efficiency) group.efficiency = 1;
    const amplitude_model of_tag = of_either_flavour(model_of_tag(model, model.tag_named(group.tag).declared));
    group.tag_mc = source_of(simulated_acceptance(of_tag, tag_side(group, model).efficiency, options.events, team));
  }
  if (!group.mc.open) {
    if (group.has_background() && is_column(group.background)) {
      throw input_error(
          "toys with a purity below 1 need the background's shape (--background-sample, --background-histogram or "
          "--flat-background)");
    }
    group.mc = source_of(
        simulated_acceptance(seen_in(group, model), std::exchange(group.efficiency, {}), options.events, team));
  }
  group.data = group.mc;
  if (!has_pairs(group, model)) return;
  const sample other = tag_side(group, model);
  const amplitude_model of_tag = model_of_tag(model, model.tag_named(group.tag).declared);
  const auto tags = held_events::of(other.mc, of_tag.process(), columns_of(other), team);
  group.data = source_of(held_events::of(group.mc, model.process(), columns_of(group), team));
  std::vector<std::size_t> rows(group.data.held->size());
  for (std::size_t e = 0; e < rows.size(); ++e) rows[e] = e % tags->size();
  held_events as_many = tags->chosen(rows);
  as_many.table.weights.clear();
  group.tag_data = source_of(std::move(as_many));
}

/// Loads the samples, and leaves them as the toys' fits see them.
inline std::vector<toy_maker> toy_makers(toy_study& study, std::vector<sample>& samples, const toy_options& options,
                                         thread_team& team) {
  const bool has_data = std::ranges::all_of(samples, [](const sample& group) { return group.data.open != nullptr; });
  for (sample& group : samples) {
    if (!has_data) stand_in_for_data(group, study.truth, options, team);
  }
  samples = load_with_columns(study.truth, samples, team.size());
  double total = 0;
  for (const sample& group : samples) total += has_data ? static_cast<double>(group.data.held->size()) : 1;
  std::vector<toy_maker> makers;
  for (sample& group : samples) {
    const prediction expected(study.truth, group, makers.size(), team);
    double size = has_data ? static_cast<double>(expected.data->size()) : 1;
    if (options.events > 0) size = std::max(std::round(size * static_cast<double>(options.events) / total), 1.0);
    const auto& weights = expected.data->table.weights;
    const bool weighted = has_data && std::ranges::any_of(weights, [](double w) { return w != 1; });
    if (options.sideband > 0 && (weighted || expected.purity == 1))
      throw input_error("toys with a sideband need unweighted samples with a purity below 1");
    if (weighted)
      study.notes.push_back(
          "the toys of " + group.data.name +
          " have its weights, but on events that do not depend on them; --sideband simulates a subtraction");
    limits::require_memory(size * (1 + options.sideband) *
                               static_cast<double>(team.size() * (32 * study.truth.process().size() +
                                                                  16 * study.truth.active_terms().size())),
                           "toys of this size");
    for (const auto* events : {expected.data.get(), expected.mc.get()}) {
      for (const auto& note : events->notes) place_in(study.notes, note);
    }
    study.events +=
        makers
            .emplace_back(
                expected, static_cast<std::size_t>(size), options.sideband, weighted ? weights : std::vector<double>{},
                has_pairs(group, study.truth) ? std::optional(partner_maker(study.truth, group, team)) : std::nullopt)
            .events();
    if (options.sideband > 0) group.purity = 1;
  }
  return makers;
}

inline fit_result fit_toy(likelihood function, fit_options options) {
  const bool by_default = options.starts == 0;
  if (by_default) options.starts = 1;
  fit_result result = fit(function, options);
  options.starts = 0;
  return by_default && !result.converged ? fit(function, options) : result;
}

}  // namespace detail

AMP_INLINE toy_study toys(amplitude_model truth, std::vector<sample> samples, std::size_t count,
                          const toy_options& options) {
  using namespace detail;
  if (count == 0 || !(options.sideband >= 0 && options.sideband <= 1e3))
    throw input_error("toys need a positive count, and a sideband from 0 to 1000");
  if (samples.empty()) samples.emplace_back();
  to_standard_form(truth);
  const auto notes = prepare_for_fit(truth);
  toy_study study{{.count = count, .notes = notes}, model_for(samples, truth)};
  thread_team team(options.fit.threads);
  const std::uint64_t seed = options.fit.seed;
  const auto makers = toy_makers(study, samples, options, team);
  random_stream first(seed, random_purpose::toy, 0);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const sample_data toy = makers[k](first);
    samples[k].data = toy.events;
    samples[k].tag_data = toy.tags;
  }
  likelihood pattern(study.truth, samples, {.threads = team.size()});
  study.truth = pattern.model();

  const integration_options integration{.seed = seed, .threads = team.size()};
  const auto fractions_at = repeated_fractions(study.truth, integration);
  for (const parameter& p : pattern.parameters()) study.parameters.push_back({p.name, p.value});
  if (study.parameters.empty()) throw input_error("toys need a parameter that floats");
  const fraction_table true_fractions = fractions(study.truth, integration);
  for (const fraction& f : true_fractions.terms) {
    if (true_fractions.terms.size() > 1) study.fractions.push_back({f.name, f.value});
  }

  task_list list{"toys", count, study.truth.values()};
  list.identity.insert(list.identity.end(),
                       {pattern(pattern.start()), static_cast<double>(seed), static_cast<double>(options.fit.starts)});
  const fit_options each = one_of_many(options.fit, team, count);
  study.collect(run_tasks(team, list, options.fit.monitor, [&](std::size_t toy) {
    random_stream random(seed, random_purpose::toy, toy);
    std::vector<sample_data> data;
    for (const auto& maker : makers) data.push_back(maker(random));
    const fit_result result = fit_toy(pattern.with_data(with_constraints_drawn(study.truth, random), data), each);
    task_record record;
    if (!result.converged) return record;
    for (const auto& entry : study.parameters) {
      const parameter& p = result.model[entry.name];
      record.push_back(p.role == parameter_role::phase ? wrapped(p.value, entry.truth - std::numbers::pi) : p.value);
      record.push_back(result.error(entry.name));
    }
    const fraction_table table = fractions_at(result.model, &result.covariance, random.bits());
    for (const auto& entry : study.fractions)
      record.insert(record.end(), {table[entry.name].value, table[entry.name].error});
    return record;
  }));
  return study;
}

}  // namespace amp
