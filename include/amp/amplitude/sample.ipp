#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include <boost/random/discrete_distribution.hpp>
#include <fmt/format.h>

#include <amp/amplitude/flavour_split.hpp>
#include <amp/amplitude/histogram_counts.hpp>
#include <amp/amplitude/kernel_correction.hpp>
#include <amp/amplitude/map_range.hpp>
#include <amp/amplitude/ordered_functions.hpp>
#include <amp/amplitude/pair_loading.hpp>
#include <amp/amplitude/sample.hpp>
#include <amp/amplitude/sample_checks.hpp>
#include <amp/amplitude/selected_background.hpp>
#include <amp/amplitude/selected_counts.ipp>
#include <amp/amplitude/simulated_acceptance.ipp>
#include <amp/events/repeat_watch.hpp>
#include <amp/model/flavours.hpp>
#include <amp/model/mass_resolution.hpp>

namespace amp {
namespace detail {

/// What the data's cut leaves of phase space holds for all of the sample's events.
inline void follow_region(sample& group) {
  const cut_region& region = group.data.loaded->region;
  if (region.passes)
    group.selection = group.selection * event_function::of_blocks(
                                            [passes = region.passes](const reaction& /*process*/) { return passes; });
  if (region.depends_on_columns && group.efficiency) {
    throw input_error(group.data.name +
                      ": its cut removes a part of phase space by the file's columns, which an efficiency cannot "
                      "follow; use --veto, or accepted events (--mc)");
  }
}

/// The accepted events of a sample whose efficiency is a function. Any columns are drawn from the data's, as they were
/// before the efficiency.
inline loaded_events simulated_for(const sample& group, const amplitude_model& model, thread_team& team) {
  const loaded_events& data = *group.data.loaded;
  const bool has_columns =
      !data.table.columns.empty() && !(group.efficiency.columns().empty() && columns_of(group).named.empty());
  loaded_events events = group.efficiency.code()(
      model, has_columns ? event_function(1) : event_function(group.efficiency), data.processes.sum(data.size()), team);
  if (!has_columns) return events;
  if (!data.processes.is_alone())
    throw input_error(data.name + ": several processes need accepted events (--mc) for a function that reads columns");
  real_vector chances = values_of(group.efficiency, "efficiency", data, model.process(), team);
  for (std::size_t e = 0; e < chances.size(); ++e) chances[e] = std::max(data.weight(e), 0.0) / chances[e];
  const boost::random::discrete_distribution<std::size_t> draw(chances);
  random_stream random(0, random_purpose::normalisation, 2);
  std::vector<std::size_t> rows(events.size());
  std::ranges::generate(rows, [&] { return draw(random); });
  for (const auto& [name, values] : data.table.columns)
    events.table.columns.push_back({name, entries_at(values, rows)});
  const real_vector factors = values_of(group.efficiency, "efficiency", events, model.process(), team);
  return reweighted(std::move(events), factors);
}

inline sample loaded(const amplitude_model& model, sample group, thread_team& team) {
  const reaction& process = model.process();
  if (group.mc.open && group.efficiency) {
    throw input_error(group.mc.name +
                      ": accepted events carry the efficiency already, and the sample has an efficiency too");
  }
  const optional_columns wanted = columns_of(group);
  group.data = source_of(loaded_events::of(group.data, process, columns_of(group, model), team));
  if (model.columns() != nullptr) group = model.columns()->selected(std::move(group), model);
  follow_region(group);
  follow_order(*group.data.loaded, process, {&group.efficiency, &group.selection}, group.background);
  const auto select = [&](const event_source& source) {
    return selected(source, group.selection, "selection", wanted, process, team);
  };
  group.data = select(group.data);
  require_within(group.efficiency, "efficiency", *group.data.loaded, process);
  group.data = selected(group.data, group.efficiency, "efficiency", wanted, process, team);
  if (group.efficiency) {
    if (process.mass_range)
      throw input_error(group.data.name +
                        ": a channel without a fixed mass needs accepted events (--mc), which carry its spectrum");
    if (wanted.background) {
      throw input_error(group.data.name +
                        ": without accepted events the column 'background' cannot be normalised; give the background's "
                        "shape (--background-sample, --background-histogram or --flat-background)");
    }
    loaded_events simulated = simulated_for(group, model, team);
    if (group.selection)
      simulated = where_positive(simulated, values_of(group.selection, "selection", simulated, process, team));
    group.origin.has_drawn_columns = !simulated.table.columns.empty();
    group.mc = source_of(std::move(simulated));
    group.origin.mc_is_simulated = true;
    group.origin.efficiency = group.efficiency;
  } else {
    group.mc = select(group.mc);
  }
  if (auto* estimate = std::get_if<kernel_estimate>(&group.background)) {
    estimate->events = selected(estimate->events, group.efficiency, "efficiency", {.weight = true}, process, team);
  }
  group.efficiency = {};
  return group;
}

/// With the two charges exchanged, a fit would give π − γ and show no sign of it.
inline event_source with_note_on_charges(loaded_events events) {
  events.notes.emplace_back("a B- has the flavour +1 or the charge -1, and a B+ the opposite");
  return source_of(std::move(events));
}

AMP_INLINE sample loaded_pairs(const amplitude_model& model, sample group, thread_team& team) {
  const tag& declared = model.tag_named(group.tag).declared;
  const amplitude_model of_tag = of_either_flavour(model_of_tag(model, declared));
  sample other = tag_side(group, model);
  select_pairs(group, model.process(), other, of_tag.process(), team);
  group.tag_data = other.data;
  if (declared.model || group.tag_mc.open) group.tag_mc = loaded(of_tag, other, team).mc;
  return loaded(seen_in(group, model), group, team);
}

AMP_INLINE std::vector<sample> watched_by(repeat_watch& watch, std::vector<sample> samples) {
  using enum repeat_watch::role;
  for (sample& group : samples) {
    watch.add(group.data, data);
    for (event_source* simulated : {&group.mc, &group.tag_mc})
      watch.add(*simulated = as_monte_carlo(*simulated), other);
    if (auto* estimate = std::get_if<kernel_estimate>(&group.background)) watch.add(estimate->events, other);
  }
  return samples;
}

AMP_INLINE bool has_pairs(const sample& group, const amplitude_model& model) {
  const bool paired = !group.tag.empty() && model.tag_named(group.tag).declared.type == tag::kind::self_conjugate;
  if (!paired && (group.tag_data.open || group.tag_mc.open))
    throw input_error(group.data.name + ": the tags' own events need a self-conjugate tag, such as --tag self");
  if ((group.tag.empty() || is_b_decay(group.tag, model)) && group.pair_state == c_parity::even)
    throw input_error(group.data.name + ": the state of the pairs matters only with a tag (--tag) that is the other D");
  return paired;
}

AMP_INLINE amplitude_model as_measured(const amplitude_model& model) { return mass_smearing::of(model); }

AMP_INLINE amplitude_model seen_in(const sample& group, const amplitude_model& model) {
  const amplitude_model own = group.conjugate ? model.conjugate() : model;
  if (has_pairs(group, model) || model.process().mixes) return as_measured(of_either_flavour(own));
  return as_measured(group.tag.empty() ? own : beside_tag(own, own.tag_named(group.tag), group.pair_state));
}

AMP_INLINE amplitude_model fitted_in(const sample& group, const amplitude_model& model) {
  if (!model.process().mixes) return seen_in(group, model);
  return as_measured(both_flavours(group.conjugate ? model.conjugate() : model));
}

AMP_INLINE sample with_background_column(sample loaded, const amplitude_model& model, std::size_t threads) {
  const reaction& process = model.process();
  keep_square_pair(loaded);
  const event_function selection = std::exchange(loaded.selection, {});
  const auto* function = std::get_if<event_function>(&loaded.background);
  if (!loaded.has_background() || is_column(loaded.background) || (function != nullptr && function->is_constant()))
    return loaded;
  thread_team team(threads);
  if (const auto* histogram = std::get_if<background_histogram>(&loaded.background)) {
    static_cast<void>(bin_finder(histogram->counts, process, {}));  // checks its form
    require_clear_order(as_counts(histogram->counts).value_or(histogram->counts), map_content::counts, process,
                        order_of(*loaded.data.loaded, process), loaded.mc.loaded.get());
  }
  require_within(loaded.background, *loaded.data.loaded, loaded.mc.loaded.get(), process);
  const auto data_events = static_cast<double>(loaded.data.processes.sum(loaded.data.loaded->size()));
  const double sensitivity = background_events_in(data_events, loaded.purity) / std::sqrt(data_events);
  loaded.background = selected_background(loaded.background, selection, model, team);
  loaded.origin.backgrounds = {estimate_background(loaded.background, process, loaded.mc, team, sensitivity)};
  const auto [shape, kernel_events, noise] = loaded.origin.backgrounds[0];
  std::tie(loaded.origin.kernel_events, loaded.origin.histogram) = std::tie(kernel_events, noise);
  std::vector<std::string> notes = kernel_events ? kernel_events->notes : std::vector<std::string>{};
  if (const auto* histogram = std::get_if<background_histogram>(&loaded.background);
      histogram != nullptr && histogram->counts.variances.empty())
    notes.push_back("the background's histogram for " + loaded.data.name +
                    " holds no counts, so it is taken as an exact shape; give one of weighted events its 'variances'");
  const bool on_both_sides = has_pairs(loaded, model) && !model.tag_named(loaded.tag).declared.model;
  for (event_source* source :
       std::array<event_source*, 4>{&loaded.data, &loaded.mc, &loaded.tag_data, &loaded.tag_mc}) {
    if (!source->open || (!on_both_sides && (source == &loaded.tag_data || source == &loaded.tag_mc))) continue;
    loaded_events events = *source->loaded;
    if (source == &loaded.data) events.notes.insert(events.notes.end(), notes.begin(), notes.end());
    events.table.background = values_of(shape, "background", events, process, team);
    *source = source_of(std::move(events));
  }
  loaded.background = {};
  loaded.origin.corrections = std::make_shared<known_corrections>();
  loaded.origin.corrections->mc = loaded.mc.loaded;
  return loaded;
}

AMP_INLINE std::vector<sample> load_with_columns(const amplitude_model& model, const std::vector<sample>& samples,
                                                 std::size_t threads) {
  std::vector<sample> all = load(model, samples, threads);
  for (sample& group : all) {
    group = model.columns() != nullptr ? model.columns()->with_backgrounds(std::move(group), model, threads)
                                       : with_background_column(std::move(group), model, threads);
  }
  return all;
}

AMP_INLINE bool wants_floor(const sample& group) {
  return !group.plain_weights && std::ranges::any_of(group.data.loaded->table.weights, [](double w) { return w < 0; });
}

AMP_INLINE std::string purity_name(const sample& group, std::size_t k) {
  return group.purity.name.empty() ? fmt::format("sample{}.purity", k + 1) : group.purity.name;
}

AMP_INLINE amplitude_model model_for(const std::vector<sample>& samples, const amplitude_model& model) {
  constexpr double least_purity = 1e-3;
  std::vector<parameter> floating;
  std::vector<std::string> tags;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    parameter p = samples[k].purity;
    if (!(p.value > 0 && p.value <= 1)) {
      throw input_error(
          fmt::format("{}: the purity is {}, and must be above 0 and at most 1", samples[k].data.name, p.value));
    }
    p.name = purity_name(samples[k], k);
    if (p.is_floating) floating.push_back(p.bounded(std::max(p.low, least_purity), std::min(p.high, 1.0)));
    tags.push_back(samples[k].tag);
  }
  const auto conjugates = static_cast<std::size_t>(std::ranges::count(samples, true, &sample::conjugate));
  if (model.columns() != nullptr) model.columns()->check(samples);
  return model.with_sample_parameters(floating).use_tags(tags).split_yields(conjugates > 0 &&
                                                                            conjugates < samples.size());
}

}  // namespace detail

AMP_INLINE std::vector<sample> load(const amplitude_model& model, std::vector<sample> samples, std::size_t threads) {
  detail::thread_team team(threads);
  detail::repeat_watch watch;
  samples = watched_by(watch, std::move(samples));
  for (sample& group : samples) {
    const bool paired = detail::has_pairs(group, model);
    if (paired && !group.tag_data.open)
      throw input_error("the tag '" + group.tag + "' needs the tags' own events (--tag-data)");
    group = paired ? group.tag_data.code()().load(model, group, team)
                   : detail::loaded(detail::seen_in(group, model), group, team);
  }
  watch.require_none();
  return samples;
}

AMP_INLINE std::vector<sample> by_flavour(const amplitude_model& model, std::vector<sample> samples,
                                          std::size_t threads) {
  using namespace detail;
  const bool has_one_final_state = model.process().mixes && conjugate_indices(model.process());
  const bool differs = !has_one_final_state && violates_cp(amplitude_model(model).use_tags({}));
  const auto may_have_both = [&](const sample& group) {
    return group.tag.empty() ? differs && group.data.open : is_b_decay(group.tag, model);
  };
  if (contains(samples, true, &sample::conjugate) || std::ranges::none_of(samples, may_have_both)) return samples;
  thread_team team(threads);
  repeat_watch watch;
  samples = watched_by(watch, std::move(samples));
  for (std::size_t k = 0, given = samples.size(); k < given; ++k) {
    if (!may_have_both(samples[k])) continue;
    sample twin = samples[k];
    const auto divide = [&](event_source& own, event_source& conjugate, optional_columns wanted) {
      wanted.is_from_b = !twin.tag.empty();
      own = source_of(loaded_events::of(own, model.process(), wanted, team));
      const auto both = flavours_of(*own.loaded, model.process());
      if (both) std::tie(own, conjugate) = std::tie(both->front(), both->back());
      return both.has_value();
    };
    twin.conjugate = !twin.data.open || divide(samples[k].data, twin.data, columns_of(twin, model));
    if (twin.mc.open) divide(samples[k].mc, twin.mc, columns_of(twin));
    if (auto* estimate = std::get_if<kernel_estimate>(&twin.background))
      divide(std::get<kernel_estimate>(samples[k].background).events, estimate->events, {.weight = true});
    if (twin.conjugate && twin.data.open && !twin.tag.empty()) twin.data = with_note_on_charges(*twin.data.loaded);
    if (twin.conjugate) samples.push_back(std::move(twin));
  }
  watch.require_none();
  return samples;
}

}  // namespace amp
