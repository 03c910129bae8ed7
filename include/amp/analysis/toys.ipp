#pragma once

#include <algorithm>
#include <array>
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
    group.origin.mc_is_simulated = true;
  }
  // Monte Carlo events that stand in for data are no repeats.
  group.data = as_monte_carlo(group.mc);
  group.data.refuses_repeats = false;
  if (!has_pairs(group, model)) return;
  const sample other = tag_side(group, model);
  const amplitude_model of_tag = model_of_tag(model, model.tag_named(group.tag).declared);
  const auto tags = held_events::of(other.mc, of_tag.process(), columns_of(other), team);
  group.data = source_of(held_events::of(group.data, model.process(), columns_of(group), team));
  std::vector<std::size_t> rows(group.data.held->size());
  for (std::size_t e = 0; e < rows.size(); ++e) rows[e] = e % tags->size();
  held_events as_many = tags->chosen(rows);
  as_many.table.weights.clear();
  group.tag_data = source_of(std::move(as_many));
}

/// Samples that share a background sample each get their part of it, which gives their sum the same error.
inline toy_inputs inputs_of(const sample& group, const std::vector<sample>& samples, double events,
                            const reaction& process) {
  toy_inputs inputs{.monte_carlo = !(group.origin.mc_is_simulated && process.size() == 3),
                    .histogram = group.origin.histogram};
  const auto& observed = group.origin.kernel_events;
  if (!observed || !group.has_background()) return inputs;
  const auto background_in = [](const sample& each) {
    return background_events_in(static_cast<double>(each.data.held->size()), each.purity) + 1;
  };
  double sharing = 0;
  for (const sample& other : samples) {
    const auto& others = other.origin.kernel_events;
    if (others && others->table.momenta == observed->table.momenta) sharing += background_in(other);
  }
  std::array<double, 2> sums{};
  for (std::size_t e = 0; e < observed->size(); ++e)
    sums = {sums[0] + observed->weight(e), sums[1] + square(observed->weight(e))};
  inputs.kernel_events = square(sums[0]) / sums[1] * background_in(group) / sharing;
  inputs.sizes = correction_sizes::of(events, group.purity);
  return inputs;
}

/// The toys' backgrounds scatter around a histogram, so its noise does not bias their fits.
inline std::shared_ptr<const histogram_noise> uncorrected(const std::shared_ptr<const histogram_noise>& histogram) {
  if (!histogram) return {};
  auto copy = std::make_shared<histogram_noise>(*histogram);
  copy->left_out = {};
  return copy;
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
    if (options.sideband > 0) group.purity = 1;
    makers.emplace_back(
        expected, static_cast<std::size_t>(size), options.sideband, weighted ? weights : std::vector<double>{},
        has_pairs(group, study.truth) ? std::optional(partner_maker(study.truth, group, team)) : std::nullopt,
        inputs_of(group, samples, size, study.truth.process()));
    study.events += makers.back().events();
    group.origin.histogram = uncorrected(group.origin.histogram);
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

/// The error towards the truth.
inline double error_for_pull(const fit_result& result, const std::string& name, double offset) {
  const interval* found = result.interval_of(name);
  if (found == nullptr) return result.total_error(name);
  return offset > 0 ? found->lower : found->upper;
}

/// For a small fraction, that which gives the pull of its root.
inline double error_for_pull(const fraction& f, double truth) {
  return f.upper_error > 0 ? f.total_error * (1 + std::sqrt(truth / f.value)) / 2 : f.total_error;
}

inline void add_coverage(std::vector<pull_summary>& entries) {
  for (pull_summary& entry : entries) {
    const real_vector pulls = entry.pulls();
    entry.coverage =
        static_cast<double>(std::ranges::count_if(pulls, [](double pull) { return std::abs(pull) <= 1; })) /
        static_cast<double>(pulls.size());
  }
}

}  // namespace detail

AMP_INLINE toy_study toys(amplitude_model truth, std::vector<sample> samples, std::size_t count,
                          const toy_options& options) {
  using namespace detail;
  if (count == 0 || !(options.sideband >= 0 && options.sideband <= 1e3))
    throw input_error("toys need a positive count, and a sideband from 0 to 1000");
  if (samples.empty()) samples.emplace_back();
  to_standard_asymmetries(truth);
  to_standard_form(truth);
  const auto notes = prepare_for_fit(truth);
  toy_study study{{.count = count, .notes = notes}, model_for(samples, truth)};
  thread_team team(options.fit.threads);
  const std::uint64_t seed = options.fit.seed;
  const auto makers = toy_makers(study, samples, options, team);
  random_stream first(seed, random_purpose::toy, 0);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const sample_data toy = makers[k](first, 0);
    samples[k].data = toy.events;
    samples[k].tag_data = toy.tags;
  }
  likelihood pattern(study.truth, samples, {.threads = team.size()});
  study.truth = pattern.model();
  if (std::string cause = pattern.sparseness(pattern.start(), {}); !cause.empty())
    study.notes.push_back(std::move(cause));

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
  fit_options each = one_of_many(options.fit, team, count);
  each.monte_carlo_errors = options.fit.monte_carlo_errors;
  each.check_errors = options.fit.check_errors;
  study.collect(run_tasks(team, list, options.fit.monitor, [&](std::size_t toy) {
    random_stream random(seed, random_purpose::toy, toy);
    std::vector<sample_data> data;
    const std::uint64_t half = random.bits() | 1U;
    for (const auto& maker : makers) data.push_back(maker(random, half));
    const fit_result result = fit_toy(pattern.with_data(with_constraints_drawn(study.truth, random), data), each);
    task_record record;
    if (!result.converged) return record;
    for (const auto& entry : study.parameters) {
      const parameter& p = result.model[entry.name];
      record.push_back(p.role == parameter_role::phase ? wrapped(p.value, entry.truth - std::numbers::pi) : p.value);
      record.push_back(error_for_pull(result, entry.name, record.back() - entry.truth));
    }
    const real_matrix covariance = result.total_covariance();
    const fraction_table table = fractions_at(result.model, &covariance, random.bits());
    for (const auto& entry : study.fractions)
      record.insert(record.end(), {table[entry.name].value, error_for_pull(table[entry.name], entry.truth)});
    return record;
  }));
  add_coverage(study.parameters);
  add_coverage(study.fractions);
  return study;
}

}  // namespace amp
