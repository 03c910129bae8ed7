// The samples of a model with further columns: the checks of their data, and their backgrounds' shapes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/flavour_split.hpp>
#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/ordered_functions.hpp>
#include <amp/amplitude/sample.hpp>
#include <amp/columns/event_density.hpp>
#include <amp/columns/time_unit.hpp>
#include <amp/events/particle_codes.hpp>
#include <amp/model/flavour_amplitudes.hpp>

namespace amp::detail {

/// Refuses values that cannot be meant, each by its row.
class column_checks {
 public:
  column_checks(const column_plan& plan, const loaded_events& data, const amplitude_model& model)
      : plan_(plan), data_(data), model_(model) {}

  /// Of all rows, before any is left out.
  void of_units() const {
    require_unit("time", 100 * lifetime(), lifetime() / 50);
    const real_vector& times = data_.table["time"];
    if (plan_.times->two_sided && plan_.times->range->first < 0 && times.size() > 50 && std::ranges::min(times) >= 0)
      refuse(0, "no time of the sample is negative, and the model's are two-sided");
    require_late_times();
  }

  /// Of the rows that are fitted.
  void of_values() const {
    if (const std::string& name = plan_.request.probability; !name.empty())
      require(name, [](double x) { return x >= 0 && x <= 1; }, "must be a probability from 0 to 1");
    if (!plan_.times) return;
    if (plan_.times->resolution.empty() && !plan_.times->two_sided)
      require("time", [](double x) { return x >= 0; }, "the model has no resolution that could make it negative");
    if (plan_.has_time_errors()) {
      require("time_error", [](double x) { return x > 0; }, "must be positive");
      require_unit("time_error", 20 * lifetime(), lifetime() / 1000);
    }
    if (contains(plan_.columns, "mistag")) of_mistags();
    if (contains(plan_.columns, "category")) {
      const auto count = static_cast<double>(std::get<category_mistags>(plan_.times->mistag).mistags.size());
      require(
          "category", [&](double x) { return x >= 0 && x < count && x == std::floor(x); },
          fmt::format("must be a whole number from 0 to {}", count - 1));
    }
    of_tags();
  }

 private:
  [[nodiscard]] double lifetime() const { return model_[plan_.times->mixing.lifetime.name].value; }

  void require_late_times() const {
    const real_vector& times = data_.table["time"];
    const real_vector* chances = plan_.request.probability.empty() ? nullptr : &data_.table[plan_.request.probability];
    std::size_t latest = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t e = 0; e < times.size(); ++e) {
      if (std::abs(times[e]) > std::abs(times[latest])) latest = e;
      if (times[e] < plan_.times->range->first || times[e] > plan_.times->range->second) continue;
      const double weight = data_.weight(e) * (chances != nullptr ? std::clamp((*chances)[e], 0.0, 1.0) : 1);
      sum += weight;
      squares += weight * data_.weight(e);
    }
    if (sum > 0 && ends_too_early(std::abs(times[latest]), sum * sum / squares, plan_, model_))
      refuse(latest, fmt::format("'time' is {}, and none is further from 0, so it seems to be in another unit than the "
                                 "lifetime, {}; divide a length in mm by 0.2998 βγ for ps, or give a cut as the range",
                                 times[latest], lifetime()));
  }

  /// A parent that is none of the known mesons may have the code of any.
  void of_tags() const {
    std::vector<double> codes{421, 511, 531};
    const particle_properties& parent = model_.process().parent;
    const auto own = std::ranges::find_if(codes, [&](double code) { return particle_with_code(code)->is(parent); });
    if (own != codes.end()) codes = std::vector{*own};
    require(
        "flavour", [&](double x) { return x == 0 || std::abs(x) == 1 || contains(codes, std::abs(x)); },
        fmt::format("must be +1, -1, the PDG code ±{} of {}, or 0 for no tag", fmt::join(codes, " or ±"), parent.name));
    const real_vector& tags = data_.table["flavour"];
    if (std::ranges::min(tags) == 0 && std::ranges::max(tags) == 1)
      refuse(index_in(tags, 0.0), "'flavour' is only ever 0 or 1; the other flavour is -1, and 0 means no tag");
  }

  void of_mistags() const {
    require("mistag", [](double x) { return x >= 0 && x <= 1; }, "must lie between 0 and 1");
    const real_vector& values = data_.table["mistag"];
    const auto count = [&](auto holds) { return std::ranges::count_if(values, holds); };
    if (count([](double x) { return x > 0.5; }) > 4 * count([](double x) { return x < 0.5; }) + 10)
      require(
          "mistag", [](double x) { return x <= 0.5; },
          "most are above 0.5, as the chances of a right tag would be; give 1 less those");
    // No tagger is so often worse than a guess, unless its estimates are on another scale that the calibration undoes.
    const auto& calibration = std::get<calibrated_mistag>(plan_.times->mistag);
    const auto is_worse = [mean = calibration.mean, p0 = model_[calibration.p0.name].value,
                           p1 = model_[calibration.p1.name].value](double x) {
      return x > 0.55 && p0 + p1 * (x - mean) > 0.55;
    };
    if (count(is_worse) > count([](double x) { return x != 0.5; }) / 20 + 10)
      require("mistag", std::not_fn(is_worse), "many are above 0.5, as dilutions D would be; give (1 - D)/2");
  }

  [[noreturn]] void refuse(std::size_t e, const std::string& cause) const {
    throw error_at_row(data_.name, data_.row(e), cause);
  }

  void require(const std::string& name, const std::predicate<double> auto& holds, const std::string& rule) const {
    const real_vector& values = data_.table[name];
    if (const auto bad = std::ranges::find_if_not(values, holds); bad != values.end())
      refuse(bad - values.begin(), fmt::format("'{}' is {}, and {}", name, *bad, rule));
  }

  /// No value may be above `greatest` if it is fitted, and the typical one must be above `least` too.
  void require_unit(const std::string& name, double greatest, double least) const {
    const real_vector sizes = mapped(data_.table[name], [](double x) { return std::abs(x); });
    const double typical = quantiles_of(sizes, 1)[0];
    const auto [low, high] = *plan_.times->range;
    const bool is_typical_wrong = typical > greatest || (typical < least && sizes.size() > 3);
    const auto is_wrong = [&](double x) {
      return std::abs(x) > greatest ? is_typical_wrong || name != "time" || (x >= low && x <= high)
                                    : is_typical_wrong && std::abs(x) < least && typical < least;
    };
    const char* cause = is_typical_wrong
                            ? "seems to be in another unit than the lifetime"
                            : "seems to mark a missing value, so cut such rows: it is far above the lifetime";
    require(name, std::not_fn(is_wrong),
            fmt::format("{}, {}; the sample's median is {:.3g}", cause, lifetime(), typical));
  }

  const column_plan& plan_;
  const loaded_events& data_;
  const amplitude_model& model_;
};

/// A density that is normalised over a column's range cannot follow a cut on it.
inline void require_whole_ranges(const column_plan& plan, const sample& group) {
  std::vector<std::string> names = (group.efficiency * group.selection).columns();
  append(names, group.data.loaded->region.columns);
  for (const std::string& name : names) {
    if (plan.is_fitted(name))
      throw input_error(fmt::format(
          "{}: the column '{}' is fitted, so no cut, veto or efficiency may read it; give its range{} in the model",
          group.data.name, name, name == "time" ? " or its acceptance" : ""));
  }
}

/// Whatever stands for no tag in the columns of the tagger, it becomes the mistag 0.5 and the category 0.
inline event_source with_plain_untagged(const column_plan& plan, const event_source& data) {
  const bool has_tagger = contains(plan.columns, "mistag") || contains(plan.columns, "category");
  if (!has_tagger || !contains(data.loaded->table["flavour"], 0.0)) return data;
  loaded_events events = *data.loaded;
  const real_vector& tags = data.loaded->table["flavour"];
  for (auto& [name, values] : events.table.columns) {
    if (name != "mistag" && name != "category") continue;
    for (std::size_t e = 0; e < values.size(); ++e) {
      if (tags[e] == 0) values[e] = name == "mistag" ? 0.5 : 0;
    }
  }
  return source_of(std::move(events));
}

/// See column_density::selected. The tags become ±1 or 0.
inline sample within_ranges(const column_plan& plan, sample group, const amplitude_model& model) {
  plan.check_values(model);
  require_whole_ranges(plan, group);
  const loaded_events& all = *group.data.loaded;
  if (!plan.times && !all.is_folded && flavours_of(all, model.process()))
    throw input_error(all.name + ": its column 'flavour' has both flavours; divide the samples with by_flavour");
  observables ranges = plan.axes;
  if (plan.times) {
    column_checks(plan, all, model).of_units();
    ranges.push_back({"time", plan.times->range->first, plan.times->range->second});
  }
  for (const observable& axis : ranges) {
    const loaded_events& before = *group.data.loaded;
    const real_vector& values = before.table[axis.name];
    const real_vector inside = mapped(values, [&](double x) { return x >= axis.low && x <= axis.high ? 1.0 : 0.0; });
    const auto outside = static_cast<std::size_t>(std::ranges::count(inside, 0));
    if (outside == values.size())
      throw error_at_row(
          before.name, before.row(0),
          fmt::format("'{}' is {}, and no event is within its range {}:{}", axis.name, values[0], axis.low, axis.high));
    if (outside == 0) continue;
    loaded_events kept = where_positive(before, inside);
    kept.notes.push_back(fmt::format("{} of the {} events of {} are left out, since '{}' is outside its range {}:{}",
                                     outside, before.size(), before.name, axis.name, axis.low, axis.high));
    group.data = source_of(std::move(kept));
  }
  if (plan.times) group.data = with_plain_untagged(plan, group.data);
  column_checks(plan, *group.data.loaded, model).of_values();
  if (plan.times &&
      std::ranges::any_of(group.data.loaded->table["flavour"], [](double x) { return std::abs(x) > 1; })) {
    loaded_events tagged = *group.data.loaded;
    for (double& tag : tagged.table.columns[index_in(tagged.table.columns, "flavour", &data_column::name)].values)
      tag = std::clamp(tag, -1.0, 1.0);
    group.data = source_of(std::move(tagged));
  }
  return group;
}

/// What the model's yields say of the share of component k, with room for a fit that finds more.
inline parameter purity_beside(const column_plan& plan, const sample& group, const amplitude_model& model,
                               std::size_t k) {
  quantity_values values = plan.values_at(model, model.values());
  const composition parts(plan, group, model);
  const real_vector yields = mapped(parts.yields, [&](const quantity& each) { return values(each).value; });
  return std::clamp(1 - 1.5 * yields[k] / std::accumulate(yields.begin(), yields.end(), 0.0), 0.01, 0.99);
}

/// See column_density::with_backgrounds. Each is estimated as a sample's one background is.
inline sample with_shape_columns(const column_plan& plan, sample group, const amplitude_model& model,
                                 std::size_t threads) {
  if (plan.components.size() == 1 || !group.origin.backgrounds.empty()) return group;
  const amplitude_model own = group.conjugate ? model.conjugate() : model;
  const sample given = group;
  loaded_events data = *group.data.loaded;
  loaded_events mc = *group.mc.loaded;
  for (std::size_t k = 1; k < plan.components.size(); ++k) {
    sample alone = given;
    alone.purity = purity_beside(plan, given, model, k);
    alone.background = plan.components[k].phase_space;
    follow_order(*given.data.loaded, own.process(), {}, alone.background);
    alone = with_background_column(std::move(alone), own, threads);
    const bool is_flat = alone.origin.backgrounds.empty();
    group.origin.backgrounds.push_back(is_flat ? background_estimate{1} : alone.origin.backgrounds[0]);
    for (auto [to, from] : {std::pair{&data, alone.data.loaded.get()}, {&mc, alone.mc.loaded.get()}}) {
      to->table.columns.push_back({shape_column(k), is_flat ? real_vector(to->size(), 1) : from->table.background});
      for (const std::string& note : from->notes) find_or_add(to->notes, note);
    }
  }
  group.selection = {};
  group.data = source_of(std::move(data));
  group.mc = source_of(std::move(mc));
  return group;
}

/// The sample as if component k were its only background.
inline sample with_only_background(const column_plan& plan, sample group, const amplitude_model& model, std::size_t k) {
  group.purity = purity_beside(plan, group, model, k);
  const background_estimate& estimate = group.origin.backgrounds[k - 1];
  std::tie(group.origin.kernel_events, group.origin.histogram) = std::tie(estimate.events, estimate.histogram);
  loaded_events mc = *group.mc.loaded;
  mc.table.background = mc.table[shape_column(k)];
  group.mc = source_of(std::move(mc));
  group.background = {};
  return group;
}

/// Summed over times and tags the signal is c₀|A|² + c₁|Ā|² + Re((c₂ − i c₃) conj(A) Ā). Each c is the derivative of
/// Σ ln(an event's normalisation) by the mean of its product.
inline resolved_tag summed_over_times(const column_plan& plan, const sample& group, const amplitude_model& model,
                                      const real_vector& signal_by_row, thread_team& team) {
  const event_density density(plan, group, model);
  const loaded_events& mc = *group.mc.loaded;
  real_vector sums(4);
  for (std::size_t e = 0;
       const auto& [own, other] : flavour_amplitudes_at(mc, group.conjugate ? model.conjugate() : model, team)) {
    const std::complex<double> crossed = std::conj(own) * other;
    add_scaled(sums, mc.weight(e++), std::array{std::norm(own), std::norm(other), crossed.real(), crossed.imag()});
  }
  quantity_values values = plan.values_at(model, model.values(), {}, derivative_order::gradient);
  for (std::size_t k = 0; k < 4; ++k) values.define(density.means[k], {sums[k], {k}, {1}});
  const bound_graph bound(density.graph, values, false);
  graph_evaluator<> evaluator(bound);
  for_each_evaluated(bound, *group.data.loaded, evaluator, [&](const event_block& block, std::size_t first) {
    column seed{};
    for (std::size_t lane = 0; lane < block.size; ++lane)
      seed.lanes[lane] = signal_by_row[first + lane] / evaluator.value(density.time_integral).lanes[lane];
    evaluator.backward(density.time_integral, seed);
  });
  real_vector c(4);
  for (std::size_t v = 0; const double slope : evaluator.take_scalar_slopes()) {
    bound.moving[v]->add_to(slope, bound.moving[v]->indices, c, nullptr);
    ++v;
  }
  const double r = std::sqrt(std::max(c[1] / c[0], 1e-30));
  return {.name = "time",
          .r = {.constant = r},
          .coherence = {.constant = std::min(std::hypot(c[2], c[3]) / (2 * c[0] * r), 1.0)},
          .delta = {.constant = std::atan2(c[3], c[2])}};
}

/// See column_density::integrated.
inline sample of_momenta_alone(const column_plan& plan, sample group, const amplitude_model& model, thread_team& team) {
  const std::vector<real_vector> rows = composition(plan, group, model).by_row(*group.data.loaded, model);
  if (plan.times)
    group.origin.as_tagged = std::make_shared<const resolved_tag>(summed_over_times(plan, group, model, rows[0], team));
  if (rows.size() == 1) return group;
  const real_vector yields =
      mapped(rows, [](const real_vector& own) { return std::accumulate(own.begin(), own.end(), 0.0); });
  real_vector scales(rows.size());
  for (std::size_t k = 1; k < rows.size(); ++k) scales[k] = std::max(yields[k], 1e-9) / mean_shape(*group.mc.loaded, k);
  for (event_source* source : {&group.data, &group.mc}) {
    loaded_events events = *source->loaded;
    events.table.background.assign(events.size(), 0);
    for (std::size_t k = 1; k < rows.size(); ++k)
      add_scaled(events.table.background, scales[k], events.table[shape_column(k)]);
    *source = source_of(std::move(events));
  }
  group.purity = yields[0] / std::accumulate(yields.begin(), yields.end(), 0.0);
  group.background = {};
  return group;
}

}  // namespace amp::detail
