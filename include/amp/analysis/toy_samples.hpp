// The toys of an amplitude model.
//
// A toy's events are drawn from its sample's Monte Carlo events, each with the probability that the model and the
// background give it, so a toy has the sample's acceptance. Each toy draws from another random half of those events,
// and is fitted with all of them. A half differs from the whole as much as the whole does from nature, so the toys
// scatter as experiments with fresh Monte Carlo would. A kernel estimate's background sample is drawn anew too.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>

#include <amp/amplitude/sample.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/toy_maker.hpp>
#include <amp/core/limits.hpp>
#include <amp/inference/problem.hpp>

namespace amp::detail {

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
  const auto tags = loaded_events::of(other.mc, of_tag.process(), columns_of(other), team);
  group.data = source_of(loaded_events::of(group.data, model.process(), columns_of(group), team));
  std::vector<std::size_t> rows(group.data.loaded->size());
  for (std::size_t e = 0; e < rows.size(); ++e) rows[e] = e % tags->size();
  loaded_events as_many = tags->chosen(rows);
  as_many.table.weights.clear();
  group.tag_data = source_of(std::move(as_many));
}

/// Samples that share a background sample each get their part of it, which gives their sum the same error.
inline toy_inputs inputs_of(const sample& group, const std::vector<sample>& samples, double events,
                            const reaction& process) {
  toy_inputs inputs{.monte_carlo = !(group.origin.mc_is_simulated && process.is_dalitz_plot()),
                    .histogram = group.origin.histogram};
  const auto& observed = group.origin.kernel_events;
  if (!observed || !group.has_background()) return inputs;
  const auto background_in = [](const sample& each) {
    return background_events_in(static_cast<double>(each.data.loaded->size()), each.purity) + 1;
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

/// The toys' backgrounds scatter around a histogram, so its noise does not bias their fits, and they have no band
/// that it misses.
inline std::shared_ptr<const histogram_noise> uncorrected(const std::shared_ptr<const histogram_noise>& histogram) {
  if (!histogram) return {};
  auto copy = std::make_shared<histogram_noise>(*histogram);
  copy->left_out = {};
  copy->groups.resize(1);
  return copy;
}

/// Loads the samples, and leaves them as the toys' fits see them, with a first toy as their data.
inline std::vector<toy_source> toy_sources(const amplitude_model& truth, toy_setup& setup, std::vector<sample>& samples,
                                           const toy_options& options, thread_team& team) {
  const bool has_data = std::ranges::all_of(samples, [](const sample& group) { return group.data.open != nullptr; });
  for (sample& group : samples) {
    if (!has_data) stand_in_for_data(group, truth, options, team);
  }
  samples = load_with_columns(truth, samples, team.size());
  const std::vector<sample> given = samples;
  double total = 0;
  for (const sample& group : samples) total += has_data ? static_cast<double>(group.data.loaded->size()) : 1;
  std::vector<toy_source> makers;
  random_stream first(options.fit.seed, random_purpose::toy, 0);
  for (sample& group : samples) {
    const prediction expected(truth, group, makers.size(), team);
    double size = has_data ? static_cast<double>(expected.data->size()) : 1;
    if (options.events > 0) size = std::max(std::round(size * static_cast<double>(options.events) / total), 1.0);
    const auto& weights = expected.data->table.weights;
    const bool weighted = has_data && std::ranges::any_of(weights, [](double w) { return w != 1; });
    if (options.sideband > 0 && (weighted || expected.purity == 1))
      throw input_error("toys with a sideband need unweighted samples with a purity below 1");
    if (weighted)
      setup.notes.push_back(
          "the toys of " + group.data.name +
          " have its weights, but on events that do not depend on them; --sideband simulates a subtraction");
    limits::require_memory(
        size * (1 + options.sideband) *
            static_cast<double>(team.size() * (32 * truth.process().size() + 16 * truth.active_terms().size())),
        "toys of this size");
    for (const auto* events : {expected.data.get(), expected.mc.get()}) {
      for (const auto& note : events->notes) find_or_add(setup.notes, note);
    }
    if (options.sideband > 0) group.purity = 1;
    const auto maker = std::make_shared<const toy_maker>(
        expected, static_cast<std::size_t>(size), options.sideband, weighted ? weights : std::vector<double>{},
        has_pairs(group, truth) ? std::optional(partner_maker(truth, group, team)) : std::nullopt,
        inputs_of(group, given, size, truth.process()));
    makers.push_back(
        {maker->events(), [maker](random_stream& random, std::uint64_t half) { return (*maker)(random, half); }});
    const sample_data toy = maker->first_toy(expected, first);
    std::tie(group.data, group.tag_data) = std::tie(toy.events, toy.tags);
    group.origin.histogram = uncorrected(group.origin.histogram);
  }
  return makers;
}

/// What all toys of one model share: the makers of their events, their normalisations, and the integrals of their
/// fractions. Several threads may use it.
class amplitude_toys {
 public:
  amplitude_toys(const amplitude_model& truth, std::vector<sample> samples, const toy_options& options)
      : samples_(samples.empty() ? std::vector<sample>(1) : std::move(samples)), truth_(model_for(samples_, truth)) {
    if (!(options.sideband >= 0 && options.sideband <= 1e3)) throw input_error("toys need a sideband from 0 to 1000");
    thread_team team(options.fit.threads);
    if (truth.columns() != nullptr && options.sideband > 0)
      throw input_error("toys with a sideband are for models of the momenta alone");
    makers_ = truth.columns() != nullptr ? truth.columns()->toys(truth_, samples_, options.events, team)
                                         : toy_sources(truth_, setup_, samples_, options, team);
    for (const toy_source& maker : makers_) setup_.events += maker.events;
    likelihood pattern(truth_, samples_, {.threads = team.size()});
    truth_ = pattern.model();
    if (std::string cause = pattern.sparseness(pattern.start(), {}); !cause.empty())
      setup_.notes.push_back(std::move(cause));
    setup_.identity = {pattern(pattern.start())};
    pattern.refine_tables();
    const auto is_large = [](const toy_source& maker) { return maker.events >= 30'000; };
    if (std::ranges::all_of(makers_, is_large)) pattern.keep_curvatures();
    patterns_.emplace(key_of(truth_), std::move(pattern));
    // A hundredth of the error of a fraction of ½, were it a count of these events.
    setup_.precision = std::max(0.005 / std::sqrt(static_cast<double>(setup_.events)), 2e-5);
    if (truth_.process().size() > 3) setup_.precision *= 5;
    fractions_at =
        repeated_fractions(truth_, {.precision = setup_.precision, .seed = options.fit.seed, .threads = team.size()});
  }

  fraction_function fractions_at;

  [[nodiscard]] const amplitude_model& truth() const { return truth_; }
  [[nodiscard]] const toy_setup& setup() const { return setup_; }

  [[nodiscard]] std::vector<sample_data> draw(random_stream& random) const {
    const std::uint64_t half = random.bits() | 1U;
    return mapped(makers_, [&](const toy_source& maker) { return maker.draw(random, half); });
  }

  /// The model may have other terms on than the truth, and other parameters floating.
  [[nodiscard]] likelihood likelihood_of(const amplitude_model& model, const std::vector<sample_data>& data) const {
    std::unique_lock lock(mutex_);
    const likelihood& pattern =
        patterns_.try_emplace(key_of(model), model, samples_, likelihood_options{.threads = 1}).first->second;
    lock.unlock();
    return pattern.with_data(model, data);
  }

 private:
  using key = std::pair<std::vector<std::size_t>, std::vector<std::size_t>>;

  static key key_of(const amplitude_model& model) { return {model.active_terms(), model.floating_parameters()}; }

  std::vector<sample> samples_;
  amplitude_model truth_;
  toy_setup setup_;
  std::vector<toy_source> makers_;
  mutable std::mutex mutex_;
  mutable std::map<key, likelihood> patterns_;
};

}  // namespace amp::detail
