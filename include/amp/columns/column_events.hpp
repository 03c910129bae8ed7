// Simulated events of a model with further columns: independent ones for `generate`, and toys, whose momenta are drawn
// from a sample's Monte Carlo as in toy_samples.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <boost/random/poisson_distribution.hpp>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/toy_samples.hpp>
#include <amp/columns/estimate_columns.hpp>
#include <amp/core/fingerprint.hpp>
#include <amp/events/event_layout.hpp>
#include <amp/yields/redrawn_samples.hpp>

namespace amp::detail {

/// How many of so many events each share gets.
inline std::vector<std::size_t> multinomial(std::size_t count, const real_vector& shares, random_stream& random) {
  double left = std::accumulate(shares.begin(), shares.end(), 0.0);
  return mapped(shares, [&](const double& share) {
    const double chance =
        &share == &shares.back() ? 1 : std::clamp(share / std::exchange(left, left - share), 0.0, 1.0);
    const auto own = static_cast<std::size_t>(
        count > 0 && chance > 0 ? boost::random::binomial_distribution<long>(static_cast<long>(count), chance)(random)
                                : 0);
    count -= own;
    return own;
  });
}

/// Both have the same columns, unless the first has none yet.
inline void append_columns(std::vector<data_column>& all, const std::vector<data_column>& more) {
  all.resize(more.size());
  for (std::size_t c = 0; c < more.size(); ++c) {
    all[c].name = more[c].name;
    append(all[c].values, more[c].values);
  }
}

/// The events of one flavour.
class column_generator {
 public:
  column_generator(const column_plan& plan, const amplitude_model& model, generate_options options)
      : plan_(plan), sampler_(plan, model), plain_(without_columns(model)), options_(std::move(options)) {
    options_.on_progress = {};
  }

  /// Adds so many of component k.
  void add(event_table& all, std::size_t k, std::size_t count, random_stream& random) {
    if (count == 0) return;
    const bool mixes = k == 0 && plan_.times;
    if (!mixes) append(all.momenta, momenta_of(k, count, random.bits()).momenta);
    std::size_t left = count;
    const point_source points{[&] { return next_point(left, random); },
                              [&] {
                                const std::size_t width = 4 * all.particles;
                                const double* first = &pool_.table.momenta[width * (used_ - 1)];
                                all.momenta.insert(all.momenta.end(), first, first + width);
                                --left;
                              }};
    append_columns(all.columns, sampler_(k, count, random, points, is_antiparticle(plain_.process())));
  }

 private:
  static amplitude_model without_columns(const amplitude_model& model) {
    model_structure structure = model.structure();
    structure.declaration.columns.density = nullptr;
    return model.extended_to(std::move(structure));
  }

  /// Those of a signal that mixes are of either flavour.
  [[nodiscard]] event_table momenta_of(std::size_t k, std::size_t count, std::uint64_t seed) const {
    generate_options own = options_;
    own.seed = seed;
    if (k > 0)
      std::tie(own.purity, own.background) =
          std::pair(std::numeric_limits<double>::min(), plan_.components[k].phase_space);
    return generate(plain_, count, own);
  }

  flavour_amplitudes next_point(std::size_t wanted, random_stream& random) {
    if (used_ == pool_.size()) {
      thread_team team(options_.threads);
      pool_.table = momenta_of(0, std::clamp<std::size_t>(3 * wanted, 20'000, 500'000), random.bits());
      amplitudes_ = flavour_amplitudes_at(pool_, plain_, team);
      used_ = 0;
    }
    return amplitudes_[used_++];
  }

  const column_plan& plan_;
  column_sampler sampler_;
  amplitude_model plain_;
  generate_options options_;
  loaded_events pool_;
  std::vector<flavour_amplitudes> amplitudes_;
  std::size_t used_ = 0;
};

/// The components have the shares of their yields. If those have CP asymmetries the events are of both flavours, and
/// have the column `flavour`, unless `only` is the +1 or −1 of one.
inline event_table generated_events(const column_plan& plan, const amplitude_model& model, std::size_t count,
                                    const generate_options& options, int only = 0) {
  if (options.purity != 1 || !is_column(options.background))
    throw input_error("this model has its backgrounds in its file, so it takes no purity and no background's shape");
  plan.check_values(model);
  const reaction& process = model.process();
  limits::require(count, limits::generated_events, "events to generate");
  limits::require_memory(16 * static_cast<double>(count * (4 * process.size() + plan.columns.size())),
                         fmt::format("{} generated events", count));
  fingerprint print;
  print.integer(options.seed)
      .integer(count)
      .text(process.text())
      .text(options.tag)
      .text(model.structure().declaration.columns.description);
  for (const double value : model.values()) print.real(value);
  random_stream random(print.integer((options.efficiency * options.selection).key()).value(), random_purpose::mixing,
                       0);

  const bool has_both = only == 0 && plan.components[0].cp_asymmetry && !plan.times;
  const int own = model.structure().declaration.channel.conjugated ? -1 : 1;
  quantity_values values = plan.values_at(model, model.values());
  std::vector<quantity> yields =
      plan.is_extended() ? yields_of(plan, has_both ? own : only) : std::vector<quantity>(plan.components.size(), 1);
  if (has_both) append(yields, yields_of(plan, -own));
  const auto counts =
      multinomial(count, mapped(yields, [&](const quantity& each) { return values(each).value; }), random);
  loaded_events all{"the simulated events", {process.size()}};
  real_vector flavours;
  for (std::size_t first = 0; first < counts.size(); first += plan.components.size()) {
    column_generator generator(plan, first == 0 ? model : model.conjugate(), options);
    for (std::size_t k = 0; k < plan.components.size(); ++k) {
      generator.add(all.table, k, counts[first + k], random);
      if (options.on_progress) options.on_progress({"events", all.size(), count});
    }
    flavours.resize(all.size(), (first == 0 ? 1 : -1) * own_sign(process.parent));
  }
  if (has_both) all.table.columns.push_back({"flavour", flavours});
  return counts.size() == 1 ? std::move(all.table) : all.chosen(shuffled_order(count, random)).table;
}

/// Events of one sample, with their momenta as rows of its Monte Carlo. Several threads may use it.
class sample_simulator {
 public:
  struct drawn_events {
    std::vector<std::size_t> rows;
    std::vector<data_column> columns;
    correction_events correction = {};
  };

  /// Of sample `place`. With `redraws`, each toy has a new half of the Monte Carlo, and new samples of its backgrounds.
  sample_simulator(const column_plan& plan, const std::vector<sample>& samples, std::size_t place,
                   const amplitude_model& model, thread_team& team)
      : group_(samples[place]),
        process_(model.process()),
        by_row_(composition(plan, group_, model).by_row(*group_.data.loaded, model)),
        sampler_(plan, model, group_.data.loaded, by_row_),
        expected_(model, group_, place, team),
        signal_(expected_.signal, group_.origin.mc_is_simulated && process_.is_dalitz_plot()
                                      ? real_vector{}
                                      : identities_of(*group_.mc.loaded)),
        is_mirrored_(is_antiparticle(process_) != group_.conjugate) {
    for (const real_vector& own : std::exchange(by_row_, {}))
      yields.push_back(std::max(std::accumulate(own.begin(), own.end(), 0.0), 0.0));
    if (plan.times)
      amplitudes = flavour_amplitudes_at(*group_.mc.loaded, group_.conjugate ? model.conjugate() : model, team);
    for (std::size_t k = 1; k < plan.components.size(); ++k) {
      const auto alone =
          mapped(samples, [&](const sample& each) { return with_only_background(plan, each, model, k); });
      prediction own = expected_;
      own.mc = alone[place].mc.loaded;
      for (std::size_t e = 0; e < own.mc->size(); ++e) own.background[e] = own.mc->weight(e) * own.mc->background(e);
      backgrounds_.emplace_back(own, 0, 0, real_vector{}, std::nullopt,
                                inputs_of(alone[place], alone, own.events, process_));
    }
  }

  real_vector yields;
  std::vector<flavour_amplitudes> amplitudes;  ///< At the Monte Carlo events, for a meson that mixes.

  /// Of component k. For `half` see toy_source.
  drawn_events operator()(std::size_t k, std::size_t count, random_stream& random, std::uint64_t half) const {
    if (k > 0) {
      auto [rows, correction] = backgrounds_[k - 1].background(count, random, half);
      return {std::move(rows), sampler_(k, count, random),
              with_drawn_columns(correction, sampler_, k, group_, process_, random)};
    }
    event_lottery::drawer draw(signal_, random, half);
    std::vector<std::size_t> rows(amplitudes.empty() ? count : 0);
    std::ranges::generate(rows, std::ref(draw));
    std::size_t last = 0;
    const point_source points{[&] { return amplitudes[last = draw()]; }, [&] { rows.push_back(last); }};
    std::vector<data_column> columns = sampler_(0, count, random, points, is_mirrored_);
    return {std::move(rows), std::move(columns)};
  }

  [[nodiscard]] sample_data toy(const std::vector<std::size_t>& counts, random_stream& random,
                                std::uint64_t half) const {
    drawn_events all;
    sample_data made{{}, {}, {}, std::make_shared<const redrawn_samples>(half)};
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const drawn_events own = (*this)(k, counts[k], random, half);
      append(all.rows, own.rows);
      append_columns(all.columns, own.columns);
      if (k > 0) made.corrections.push_back(own.correction);
    }
    const std::vector<std::size_t> order = shuffled_order(all.rows.size(), random);
    loaded_events events = group_.mc.loaded->chosen(entries_at(all.rows, order));
    events.table.weights.clear();
    events.notes.clear();
    std::erase_if(events.table.columns,
                  [&](const data_column& each) { return contains(all.columns, each.name, &data_column::name); });
    for (const auto& [name, values] : all.columns) events.table.columns.push_back({name, entries_at(values, order)});
    made.events = source_of(std::move(events));
    return made;
  }

 private:
  sample group_;
  reaction process_;
  std::vector<real_vector> by_row_;
  column_sampler sampler_;
  prediction expected_;
  event_lottery signal_;
  bool is_mirrored_;
  std::vector<toy_maker> backgrounds_;
};

/// Samples without data get generated events, which give the toys their conditional columns.
inline void stand_in_for_data(const column_plan& plan, const amplitude_model& truth, std::vector<sample>& samples,
                              std::size_t events) {
  if (events == 0 && !plan.is_extended())
    throw input_error("toys need data to take their size from, or a number of events (--events)");
  if (samples.size() == 1 && plan.components[0].cp_asymmetry)
    samples.emplace_back(samples[0]).conjugate = !samples[0].conjugate;
  const amplitude_model model = model_for(samples, truth);
  quantity_values values = plan.values_at(model, model.values());
  for (sample& group : samples) {
    if (!group.mc.open && !group.efficiency) group.efficiency = 1;
    const int flavour = flavour_of(group, model);
    const quantity size = plan.is_extended() ? sum_of(yields_of(plan, flavour))
                                             : static_cast<double>(events) / static_cast<double>(samples.size());
    const auto count = static_cast<std::size_t>(std::max(values(size).value, 100.0));
    group.data =
        generated_events(plan, group.conjugate ? model.conjugate() : model, count,
                         {.threads = 1, .efficiency = group.efficiency, .selection = group.selection, .tag = group.tag},
                         flavour == 0 ? 1 : flavour);
  }
}

/// See column_density::toys. Toys have no weights, and as many events as would give weighted data their errors.
inline std::vector<toy_source> toy_sources(const std::shared_ptr<const column_plan>& plan, const amplitude_model& truth,
                                           std::vector<sample>& samples, std::size_t events, thread_team& team) {
  if (events > 0 && plan->is_extended())
    throw input_error("the toys of an extended fit take their size from its yields, and no --events");
  if (!std::ranges::all_of(samples, [](const sample& group) { return group.data.open != nullptr; }))
    stand_in_for_data(*plan, truth, samples, events);
  const amplitude_model model = model_for(samples, truth);
  samples = load_with_columns(model, samples, team.size());
  real_vector sizes = mapped(samples, [](const sample& group) {
    const real_vector& weights = group.data.loaded->table.weights;
    return weights.empty() ? static_cast<double>(group.data.loaded->size())
                           : square(std::accumulate(weights.begin(), weights.end(), 0.0)) / inner(weights, weights);
  });
  const double scale = events > 0 ? static_cast<double>(events) / std::accumulate(sizes.begin(), sizes.end(), 0.0) : 1;
  std::vector<toy_source> all;
  for (std::size_t place = 0; place < samples.size(); ++place) {
    const auto own = std::make_shared<const sample_simulator>(*plan, samples, place, model, team);
    const double size = plan->is_extended() ? std::accumulate(own->yields.begin(), own->yields.end(), 0.0)
                                            : std::max(std::round(scale * sizes[place]), 1.0);
    limits::require_memory(
        size * static_cast<double>(team.size() * 32 * (model.process().size() + model.structure().components.size())),
        "toys of this size");
    all.push_back({static_cast<std::size_t>(size), [plan, own, size](random_stream& random, std::uint64_t half) {
                     const double count =
                         plan->is_extended()
                             ? static_cast<double>(boost::random::poisson_distribution<long>(size)(random))
                             : size;
                     return own->toy(multinomial(static_cast<std::size_t>(count), own->yields, random), random, half);
                   }});
  }
  for (sample& group : samples) {
    for (background_estimate& each : group.origin.backgrounds) each.histogram = uncorrected(each.histogram);
  }
  return all;
}

}  // namespace amp::detail
