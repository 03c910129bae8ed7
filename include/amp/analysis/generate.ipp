#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include <boost/random/binomial_distribution.hpp>
#include <fmt/format.h>

#include <amp/amplitude/sample.hpp>
#include <amp/amplitude/selected_background.hpp>
#include <amp/amplitude/square_mixture.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/analysis/trials.hpp>
#include <amp/analysis/unweighting.hpp>
#include <amp/core/fingerprint.hpp>
#include <amp/core/limits.hpp>
#include <amp/model/flavour_amplitudes.hpp>
#include <amp/model/model_checks.hpp>

namespace amp {
namespace detail {

inline phase_space_mixture mixture_for(const target_density& target, const amplitude_model& model) {
  if (target.plot) {
    // Identical particles put the same density into the plots of the other pairs.
    phase_space_mixture mixture = square_mixture(*target.plot, model.process());
    return exchanges_of(model.process()).size() > 1 ? with_square_maps(mixture, model.process()) : mixture;
  }
  return target.model ? phase_space_mixture(model) : phase_space_mixture(model.process());
}

/// Its sum over one fixed batch of trials. That shows a change of a lambda or a convention, which no name does.
inline void add_values(fingerprint& print, const target_density& target, const amplitude_model& model) {
  if (!target.model && !target.factor) return;
  const phase_space_mixture mixture = mixture_for(target, model);
  random_stream random(0, random_purpose::probing, 0);
  double sum = 0;
  trial_maker(mixture, target).make_batch(trial_plan(mixture), random, [&](const trial_block& trials) {
    sum = std::accumulate(trials.weights.lanes.begin(), trials.weights.lanes.begin() + trials.events.size, sum);
  });
  print.real(sum, 8);  // builds agree on about 13 digits
}

inline event_table unweighted_events(const amplitude_model& model, std::size_t count, const target_density& target,
                                     random_purpose purpose, const generate_options& options) {
  thread_team team(options.threads);
  return unweighter(mixture_for(target, model), target, count, options.seed, purpose, team).run([&](std::size_t made) {
    if (options.on_progress) options.on_progress({"events", made, count});
  });
}

/// The signal and the background of one decay.
class event_generator {
 public:
  event_generator(const amplitude_model& model, std::size_t count, const generate_options& options)
      : model_(model), options_(options), efficiency_(options.efficiency * options.selection) {
    const reaction& process = model.process();
    limits::require(count, limits::generated_events, "events to generate");
    limits::require_memory(8 * static_cast<double>(count * (4 * process.size() + 1)),
                           fmt::format("{} generated events", count));
    if (!(options.purity > 0 && options.purity <= 1))
      throw input_error(fmt::format("the purity is {}, and must be above 0 and at most 1", options.purity));
    if (options.purity < 1 && options.flat) throw input_error("flat events have no background, so their purity is 1");
    if (!options.flat) signal_.model.emplace(model_);
    if (efficiency_) signal_.factor = efficiency_.bind(process);
    if (!options.square.empty()) aim_at_square();
    if (is_column(options.background)) {
      if (options.purity == 1) return;
      throw input_error(
          "a purity below 1 needs the background's shape (--background-sample, --background-histogram or "
          "--flat-background)");
    }
    thread_team team(options.threads);
    const event_source accepted = std::holds_alternative<event_function>(options.background)
                                      ? event_source{}
                                      : source_of(simulated_acceptance(model, efficiency_, 0, team));
    shape_ = estimate_background(selected_background(options.background, options.selection, model, team), process,
                                 accepted, team)
                 .shape;
  }

  /// Adds all that says which events are asked for.
  void add_to(fingerprint& print) const {
    const reaction& process = model_.process();
    print.text(process.text()).real(process.parent.mass);
    for (const auto& particle : process.final_state) print.real(particle.mass);
    print.text(model_.structure().declaration.channel.conjugated ? "conjugate" : "");
    for (const std::string& term : model_.term_names()) print.text(term).text(model_.is_on(term) ? "on" : "off");
    for (const double value : model_.values()) print.real(value);
    print.text(options_.flat ? "flat" : "").text(options_.tag).text(options_.pair_state == c_parity::odd ? "-" : "+");
    print.integer(efficiency_.key()).real(options_.purity);
    if (const auto* function = std::get_if<event_function>(&options_.background)) print.integer(function->key());
    if (const auto* histogram = std::get_if<background_histogram>(&options_.background))
      print.integer(event_function(histogram->counts).key());
    add_values(print, signal_, model_);
    if (shape_) add_values(print, background(), model_);
  }

  [[nodiscard]] event_table signal(std::size_t count, std::uint64_t seed) const {
    loaded_events all{
        "the simulated events",
        events(count, signal_, options_.flat ? random_purpose::flat_generation : random_purpose::generation, seed)};
    if (!generator_density_) return std::move(all.table);
    thread_team team(options_.threads);
    all.table.generator_density = values_of(generator_density_, "generator's density", all, model_.process(), team);
    return std::move(all.table);
  }

  /// The signal and this many background events in the given order, with the column `background` if there is a shape.
  [[nodiscard]] event_table with_background(event_table signal, std::size_t count, std::uint64_t seed,
                                            const std::vector<std::size_t>& order) const {
    if (!shape_) return signal;
    loaded_events all{"the simulated events", std::move(signal)};
    if (count > 0) {
      const auto more = events(count, background(), random_purpose::background_generation, seed).momenta;
      all.table.momenta.insert(all.table.momenta.end(), more.begin(), more.end());
      all.table = all.chosen(order).table;
    }
    thread_team team(options_.threads);
    all.table.background = values_of(shape_, "background", all, model_.process(), team);
    return std::move(all.table);
  }

 private:
  void aim_at_square() {
    if (!options_.flat) throw input_error("--square needs --flat");
    const square_plot plot = square_plot::named(options_.square, model_.process());
    generator_density_ =
        square_dalitz([plot](double m, double theta) { return 1 / plot.jacobian(m, theta); }, plot.name());
    signal_ = {.factor = (efficiency_ * generator_density_).bind(model_.process()), .plot = plot};
  }

  [[nodiscard]] target_density background() const {
    target_density target{.factor = (efficiency_ * shape_).bind(model_.process())};
    const std::string pair = square_pair_of(options_.background);
    if (!pair.empty() && !std::holds_alternative<event_function>(options_.background))
      target.plot = square_plot::named(pair, model_.process());
    return target;
  }

  [[nodiscard]] event_table events(std::size_t count, const target_density& target, random_purpose purpose,
                                   std::uint64_t seed) const {
    generate_options options = options_;
    options.seed = seed;
    return unweighted_events(model_, count, target, purpose, options);
  }

  amplitude_model model_;
  generate_options options_;
  event_function efficiency_;
  event_function shape_;
  event_function generator_density_;
  target_density signal_;
};

/// The options with the seed of this very sample, so that no other sample has its random numbers.
inline generate_options with_own_seed(generate_options options, std::size_t count,
                                      std::span<const event_generator> decays) {
  fingerprint print;
  print.integer(options.seed).integer(count);
  for (const event_generator& decay : decays) decay.add_to(print);
  options.seed = print.value();
  return options;
}

/// How many of the events are background, and the order that mixes them with the signal.
inline std::pair<std::size_t, std::vector<std::size_t>> background_among(std::size_t count,
                                                                         const generate_options& options) {
  if (options.purity == 1) return {};
  random_stream random(options.seed, random_purpose::mixing, 0);
  const std::size_t in_background =
      boost::random::binomial_distribution<long>(static_cast<long>(count), 1 - options.purity)(random);
  return {in_background, shuffled_order(count, random)};
}

/// From independent events of either flavour (pair_acceptance).
inline event_pairs correlated_events(const std::array<amplitude_model, 2>& models,
                                     const std::array<event_generator, 2>& sides, std::size_t count,
                                     const generate_options& options) {
  constexpr std::size_t largest_batch = 1'000'000;
  const pair_acceptance acceptance(models[0], options.pair_state);
  thread_team team(options.threads);
  std::array<event_table, 2> kept{event_table{models[0].process().size()}, event_table{models[1].process().size()}};
  for (std::size_t round = 0, tried = 0; kept[0].size() < count; ++round) {
    if (tried > largest_batch + 1000 * kept[0].size())
      throw input_error("a pair in this state all but never decays to the signal and this tag");
    const double rate = (static_cast<double>(kept[0].size()) + 1) / (static_cast<double>(tried) + 2);
    const std::size_t batch = std::min(
        static_cast<std::size_t>(1.1 * static_cast<double>(count - kept[0].size()) / rate) + 100, largest_batch);
    random_stream random(options.seed, random_purpose::pairing, round);
    const std::array<loaded_events, 2> trials{
        {{"", sides[0].signal(batch, random.bits())}, {"", sides[1].signal(batch, random.bits())}}};
    const auto first = flavour_amplitudes_at(trials[0], models[0], team);
    const auto second = flavour_amplitudes_at(trials[1], models[1], team);
    std::vector<std::size_t> passed;
    for (std::size_t e = 0; e < batch && kept[0].size() + passed.size() < count; ++e) {
      if (random.uniform() < acceptance(first[e], second[e])) passed.push_back(e);
    }
    for (const std::size_t side : {0, 1}) {
      const auto more = trials[side].chosen(passed).table.momenta;
      kept[side].momenta.insert(kept[side].momenta.end(), more.begin(), more.end());
    }
    tried += batch;
    if (options.on_progress) options.on_progress({"pairs", kept[0].size(), count});
  }
  return {std::move(kept[0]), std::move(kept[1])};
}

}  // namespace detail

AMP_INLINE event_table generate(const amplitude_model& model, std::size_t count, const generate_options& options) {
  using namespace detail;
  check_spin_state(model.parameters(), model.structure());
  if (model.columns() != nullptr && !options.flat) return model.columns()->generate(model, count, options);
  const sample kind{.data = {"the simulated events", {}}, .tag = options.tag, .pair_state = options.pair_state};
  if (has_pairs(kind, model))
    throw input_error("the tag '" + options.tag + "' has events of its own: give --tag-out, or call generate_pairs");
  const event_generator source(seen_in(kind, model), count, options);
  const generate_options own = with_own_seed(options, count, {&source, 1});
  const auto [in_background, order] = background_among(count, own);
  return source.with_background(source.signal(count - in_background, own.seed), in_background, own.seed, order);
}

AMP_INLINE event_pairs generate_pairs(const amplitude_model& model, std::size_t count,
                                      const generate_options& options) {
  using namespace detail;
  const tag& declared = model.tag_named(options.tag.empty() ? "self" : options.tag).declared;
  if (declared.type != tag::kind::self_conjugate || options.flat)
    throw input_error("pairs need a self-conjugate tag, and cannot be flat: each side has its own Monte Carlo events");
  const std::array models{model, model_of_tag(model, declared)};
  generate_options of_signal = options;
  of_signal.on_progress = {};
  generate_options of_tag = of_signal;
  if (declared.model)
    of_tag = {.threads = options.threads, .background = options.purity < 1 ? event_function(1) : background_shape{}};
  const std::array sides{event_generator(of_either_flavour(models[0]), count, of_signal),
                         event_generator(of_either_flavour(models[1]), count, of_tag)};
  const generate_options own = with_own_seed(options, count, sides);
  const auto [in_background, order] = background_among(count, own);
  event_pairs pairs = correlated_events(models, sides, count - in_background, own);
  random_stream random(own.seed, random_purpose::mixing, 1);
  return {sides[0].with_background(std::move(pairs.events), in_background, random.bits(), order),
          sides[1].with_background(std::move(pairs.tags), in_background, random.bits(), order)};
}

}  // namespace amp
