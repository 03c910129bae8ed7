// What a likelihood holds, and how it reads its samples.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include <amp/amplitude/interpolated_factors.hpp>
#include <amp/amplitude/kernel_correction.hpp>
#include <amp/amplitude/likelihood.hpp>
#include <amp/amplitude/pair_code.ipp>
#include <amp/amplitude/pair_loading.hpp>
#include <amp/amplitude/sample_influence.hpp>
#include <amp/core/limits.hpp>
#include <amp/model/flavours.hpp>

namespace amp {

namespace detail {

/// Of the NLL, from interpolating the Monte Carlo, and again the data. Together they make the promised 1e-3.
inline constexpr double usual_error = 5e-4;

/// The model as some samples see it: conjugated, beside a tag, or of both flavours.
struct model_view {
  amplitude_model model;
  bool is_fixed;  ///< It is a tag's own model, which the fit leaves as it is.
  model_expansion expansion;

  model_view(amplitude_model seen, bool fixed)
      : model(std::move(seen)),
        is_fixed(fixed),
        expansion(model, fixed ? std::vector<std::size_t>{} : model.floating_parameters()) {}
};

/// Those at one point, which stand for those within `reach` of it.
struct kept_curvatures {
  evaluation with_hessian;
  real_matrix covariance;  ///< Of the Monte Carlo.
  real_vector centre;
  real_vector reach;

  [[nodiscard]] bool holds_at(const real_vector& x) const {
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!(std::abs(x[i] - centre[i]) < reach[i])) return false;
    }
    return true;
  }
};

/// A sample with its backgrounds as columns, and as this process's share.
struct ready_sample {
  sample group;
  std::vector<correction_events> corrections;
  std::shared_ptr<const column_term> columns = {};
  event_source floor = {};  ///< Of those columns.
};

/// Every process reads all the data first. The Monte Carlo is streamed unless a function needs it.
inline ready_sample ready_with_columns(sample group, const amplitude_model& model, const likelihood_options& options) {
  const column_density& density = *model.columns();
  if (density.has_backgrounds() || group.efficiency || group.selection || group.data.may_cut_phase_space) {
    group = load_with_columns(model, {group}, options.threads)[0];
  } else {
    thread_team team(options.threads);
    group.data = source_of(loaded_events::of(group.data, model.process(), columns_of(group, model), team));
    group = wants_floor(group) ? load_with_columns(model, {group}, options.threads)[0]
                               : density.selected(std::move(group), model);
  }
  ready_sample ready{group, {}, density.term(group, model)};
  ready.corrections = ready.columns->corrections(group);
  ready.floor = ready.columns->floor_events(group);
  for (event_source* events : {&ready.group.data, &ready.group.mc, &ready.floor}) {
    if (events->open) *events = shared_among(options.processes, *events);
  }
  return ready;
}

/// Of sample k. Every process keeps all of a sample of pairs.
inline ready_sample ready_to_read(sample group, std::size_t k, const amplitude_model& model,
                                  const likelihood_options& options) {
  if (model.columns() != nullptr) return ready_with_columns(std::move(group), model, options);
  const bool paired = has_pairs(group, model);
  const auto share = [&](event_source& source) { source = paired ? source : shared_among(options.processes, source); };
  const auto* function = std::get_if<event_function>(&group.background);
  const bool has_shape =
      group.has_background() && !is_column(group.background) && (function == nullptr || !function->is_constant());
  share(group.data);
  const bool is_estimated = (has_shape && function == nullptr) || group.origin.kernel_events || group.origin.histogram;
  if (!is_estimated) share(group.mc);  // an estimate needs them all
  // A sample that needs no function of its events is streamed.
  if (has_shape || is_estimated || group.efficiency || group.selection || group.data.may_cut_phase_space || paired)
    group = load_with_columns(model, {group}, options.threads)[0];
  correction_events correction;
  if (const sample_origin& origin = group.origin;
      (origin.kernel_events || origin.histogram) && group.has_background()) {
    const auto sizes =
        correction_sizes::of(static_cast<double>(group.data.processes.sum(group.data.loaded->size())), group.purity);
    const auto draw = [&] {
      return origin.histogram ? correction_from(*origin.histogram, *group.mc.loaded, sizes, k + 1, model.process())
                              : correction_from(*origin.kernel_events, *group.mc.loaded, sizes, k + 1);
    };
    const bool is_known =
        origin.kernel_events && origin.corrections && origin.corrections->mc.lock() == group.mc.loaded;
    correction = is_known ? *origin.corrections->by_sizes_and_draw.find_or_make(
                                {sizes.least, sizes.most, static_cast<double>(k)}, draw)
                          : draw();
    std::ranges::for_each(correction, share);
  }
  share(group.mc);
  return {group, {correction}};
}

}  // namespace detail

struct likelihood::state {
  amplitude_model model;
  std::vector<std::size_t> floating;
  std::vector<std::shared_ptr<const detail::model_view>> views;
  std::vector<detail::sample_term> samples;
  std::vector<detail::sample_term> unthinned;  ///< While `samples` are thinned.
  detail::parallel_summer summer;
  std::vector<std::string> notes;
  std::vector<sample_summary> summaries;
  process_group processes;
  std::shared_ptr<const detail::kept_curvatures> kept;
  std::vector<detail::factor_interpolator> interpolators;  ///< By view; none if the factors are exact.
  detail::held_widths held;                                ///< It has values just if this is an estimate.
  real_vector last_x;                                      ///< That was evaluated.
  evaluation tilt;                                         ///< What an estimate lacks at `anchor`, to first order.
  real_vector anchor;

  state(amplitude_model of, std::size_t threads, process_group sharing)
      : model(std::move(of)), floating(model.floating_parameters()), summer(threads), processes(std::move(sharing)) {
    detail::limits::require(floating.size(), detail::limits::floating_parameters, "floating parameters");
  }

  /// The same model, tag and state share a view.
  using view_key = std::tuple<bool, std::string, c_parity, bool>;

  void add(const detail::ready_sample& ready, double allowed_error, std::map<view_key, std::size_t>& known) {
    using namespace detail;
    const sample& group = ready.group;
    const bool paired = has_pairs(group, model);
    const bool other_decay = paired && model.tag_named(group.tag).declared.model;
    const auto seen = [&](bool fixed) {
      if (!paired) return fitted_in(group, model);
      const amplitude_model own = group.conjugate ? model.conjugate() : model;
      return both_flavours(fixed ? model_of_tag(own, model.tag_named(group.tag).declared) : own);
    };
    factor_argument purity{.constant = group.purity.value};
    if (group.purity.is_floating) purity.parameter = model.index_of(purity_name(group, samples.size()));
    const auto read = [&](const sample& side, bool fixed) {
      const auto [index, is_new] =
          known.try_emplace({group.conjugate, group.tag, group.pair_state, fixed}, views.size());
      if (is_new) views.push_back(std::make_shared<const model_view>(seen(fixed), fixed));
      const model_view& view = *views[index->second];
      sample_term term = sample_term::read(side, purity, view.expansion, view.model, paired, allowed_error,
                                           summer.team(), notes, ready.columns);
      term.view = index->second;
      return term;
    };
    sample_term term = read(group, false);
    term.is_evenly_simulated = is_evenly_simulated(group, model);
    const parameter& share = purity.parameter ? model.parameters()[*purity.parameter] : group.purity;
    term.backgrounds[0].share = 1 - (share.constraint ? std::min(share.constraint->mean, 1.0) : share.value);
    if (paired) {
      term.pairs = &group.tag_data.code()();
      term.pair_state = group.pair_state;
      term.tag.push_back(read(tag_side(group, model), other_decay));
      if (!group.tag_mc.open) std::tie(term.tag[0].mc, term.tag[0].norm) = std::tie(term.mc, term.norm);
      term.tag[0].partners = tag_side(group, model).mc.loaded;
    }
    term.backgrounds.resize(std::max<std::size_t>(group.origin.backgrounds.size(), 1));
    read_corrections(term, ready.corrections);
    read_histograms(term, group);
    if (ready.floor.open) {
      term.read_floor(ready.floor, views[term.view]->expansion, views[term.view]->model, summer.team());
      notes.push_back(floor_note(group.data.name, term.data->totals));
    }
    if (term.columns) follow_yields(term, {views[term.view]->expansion, model.values(), derivative_order::value});
    summaries.push_back({group.data.name, group.mc.name, 0, 0, term.norm.totals().events, share,
                         term.has_background_column, group.conjugate, group.tag, group.pair_state});
    if (group.origin.mc_is_simulated) summaries.back().mean_efficiency = term.norm.totals().weight;
    summaries.back().is_extended = term.columns && model.columns()->is_extended();
    samples.push_back(std::move(term));
  }

  void read_histograms(detail::sample_term& term, const sample& group) {
    using namespace detail;
    for (std::size_t b = 0; b < term.backgrounds.size(); ++b) {
      auto& histogram = term.backgrounds[b].histogram;
      if (group.has_background()) histogram = group.origin.histogram;
      if (term.columns && b < group.origin.backgrounds.size()) histogram = group.origin.backgrounds[b].histogram;
      if (!histogram) continue;
      read_estimate(term, b, estimate_events::of_bins,
                    term.columns ? term.columns->representatives(group, b) : source_of(histogram->representatives));
    }
  }

  /// The index in x of a free purity that the correction of a kernel estimate follows, or −1.
  [[nodiscard]] int followed_purity(const detail::sample_term& term, const std::vector<parameter>& in_x) const {
    const int index = views[term.view]->expansion.floating.index_of(term.purity.parameter);
    return term.events(detail::estimate_events::observed) == nullptr || index < 0 || in_x[index].constraint ? -1
                                                                                                            : index;
  }

  /// Gives each background its share of the yields. True if that of a corrected estimate has moved.
  static bool follow_yields(detail::sample_term& term, const detail::model_point& point) {
    const real_vector yields = detail::mapped(term.columns->yields(point), &evaluation::value);
    const double total = std::accumulate(yields.begin(), yields.end(), 0.0);
    bool moved = false;
    for (std::size_t b = 0; b + 1 < yields.size(); ++b) {
      const double share = yields[b + 1] / total;
      moved |= std::abs(std::exchange(term.backgrounds[b].share, share) - share) > 1e-5 &&
               term.backgrounds[b].events(detail::estimate_events::observed) != nullptr;
    }
    return moved;
  }

  /// One file's labels may be those of either flavour. If each flavour has the other's, every asymmetry would change
  /// sign.
  void refuse_exchanged_flavours() const {
    std::array<std::string, 2> mislabelled;
    for (std::size_t k = 0; k < samples.size(); ++k) {
      if (samples[k].has_conjugate_labels) mislabelled[summaries[k].conjugate ? 1 : 0] = summaries[k].data;
    }
    if (!mislabelled[0].empty() && !mislabelled[1].empty())
      throw input_error(fmt::format("by their labels {} is of the conjugate decay and {} is not; exchange them",
                                    mislabelled[0], mislabelled[1]));
  }

  void read_estimate(detail::sample_term& term, std::size_t background, detail::estimate_events which,
                     const event_source& events) {
    using namespace detail;
    const auto read = [&](sample_term& side, const event_source& own) {
      side.read_events(background, which, own, views[side.view]->expansion, views[side.view]->model, summer.team());
    };
    if (term.tag.empty()) return read(term, events);
    const paired_events sides = term.has_estimate_on_both_sides() && which != estimate_events::of_bins
                                    ? term.pairs->paired_among_themselves(*events.loaded)
                                    : term.pairs->paired_with(*events.loaded, *term.tag[0].partners);
    read(term, source_of(sides[0]));
    read(term.tag[0], source_of(sides[1]));
  }

  void read_corrections(detail::sample_term& term, const std::vector<detail::correction_events>& means) {
    for (std::size_t b = 0; b < means.size(); ++b) {
      if (!means[b][0].open) continue;
      read_estimate(term, b, detail::estimate_events::observed, means[b][0]);
      read_estimate(term, b, detail::estimate_events::drawn, means[b][1]);
    }
  }

  /// The samples, and the tags of those that are pairs.
  [[nodiscard]] std::vector<detail::sample_term*> sides() {
    std::vector<detail::sample_term*> all;
    for (auto& term : samples) {
      all.push_back(&term);
      if (!term.tag.empty()) all.push_back(term.tag.data());
    }
    return all;
  }

  /// One for each view.
  struct points {
    std::vector<detail::model_point> each;
    const detail::model_point& operator[](const detail::sample_term& term) const { return each[term.view]; }
  };

  [[nodiscard]] std::vector<double> values_at(const real_vector& x) const {
    std::vector<double> values = model.values();
    for (std::size_t i = 0; i < x.size(); ++i) values[floating[i]] = x[i];
    return values;
  }

  [[nodiscard]] bool is_estimate() const { return !held.values.empty(); }

  /// Of integrating widths anew at each step, in events.
  [[nodiscard]] std::size_t integration_cost() const {
    const auto integrates = [](const auto& view) { return view->expansion.basis.shapes().integrates(); };
    return !is_estimate() && std::ranges::any_of(views, integrates) ? 300'000 : 0;
  }

  [[nodiscard]] points point(const real_vector& x, derivative_order order) const {
    if (x.size() != floating.size()) throw input_error("a likelihood takes one number for each floating parameter");
    const std::vector<double> values = values_at(x);
    points all;
    for (const auto& view : views)
      all.each.emplace_back(view->expansion, view->is_fixed ? view->model.values() : values,
                            view->is_fixed ? derivative_order::value : order, held);
    return all;
  }

  /// Of the masses of the events at which a view's factors are evaluated one by one. None if those are too few to repay
  /// the nodes of polynomials.
  [[nodiscard]] std::optional<detail::mass_ranges> ranges_to_interpolate(std::size_t view) {
    constexpr std::size_t least_events = 10'000;
    if (view >= interpolators.size() || !interpolators[view].has_factors() || summer.on_device.device) return {};
    std::size_t events = 0;
    detail::mass_ranges ranges;
    for (const detail::sample_term* side : sides()) {
      if (side->view != view || (!side->takes_exact_shapes() && side->norm.has_grid())) continue;
      events += side->cost();
      ranges += side->norm.ranges();
    }
    return events < least_events || ranges.each.empty() ? std::nullopt : std::optional(ranges);
  }

  /// False if nothing is interpolated.
  bool interpolate_factors(points& at) {
    bool any = false;
    for (std::size_t v = 0; detail::model_point & point : at.each) {
      if (const auto ranges = ranges_to_interpolate(v))
        point.shapes.stand_in = interpolators[v].at(*ranges, point.values, point.shapes.order, held);
      any = any || point.shapes.stand_in;
      ++v;
    }
    return any;
  }

  /// Without the constraints and walls.
  evaluation sum_at(const points& at, derivative_order order) {
    evaluation total = evaluation::zero(floating.size(), order);
    for (auto& term : samples)
      term.tag.empty() ? term.add_to(total, at[term], summer) : term.pairs->add_to(as_pairs(term, at), total);
    return total;
  }

  /// Against the exact ones, which take over if they differ.
  bool confirm_factors(const real_vector& x, double allowed_error) {
    points at = point(x, derivative_order::value);
    if (!processes.any(interpolate_factors(at))) return true;
    const double interpolated = sum_at(at, derivative_order::value).value;
    const double error = interpolated - sum_at(point(x, derivative_order::value), derivative_order::value).value;
    if (std::abs(error) > allowed_error) interpolators.clear();
    return !interpolators.empty();
  }

  [[nodiscard]] real_vector transformed(const real_vector& x, void (*change)(amplitude_model&)) const {
    amplitude_model moved = model;
    for (std::size_t i = 0; i < x.size(); ++i) moved.set(model.parameters()[floating[i]].name, x[i]);
    change(moved);
    return detail::entries_at(moved.values(), floating);
  }

  [[nodiscard]] std::vector<detail::holding_wall> walls(const real_vector& x, derivative_order order) const {
    std::vector<detail::holding_wall> all;
    for (const auto& term : samples) {
      if (term.columns) detail::append(all, term.columns->walls(point(x, order)[term]));
    }
    return all;
  }

  detail::pairs_at as_pairs(detail::sample_term& term, const points& at) {
    return {term, at[term], at[term.tag[0]], summer, model.structure().mixing_of_pairs};
  }

  /// Of the Monte Carlo and background samples on the gradient, and then, if asked, on each sample's ln ⟨|M|²⟩.
  std::vector<detail::influence_list> influences(const real_vector& x, bool on_intensities) {
    const auto at = point(x, derivative_order::gradient);
    const std::size_t size = x.size() + (on_intensities ? samples.size() : 0);
    std::vector<detail::influence_list> lists;
    for (std::size_t k = 0; k < samples.size(); ++k) {
      if (samples[k].columns) {
        const auto with_hessian = point(x, derivative_order::hessian);
        samples[k].columns->add_influences(lists, {samples[k], with_hessian[samples[k]], summer}, size, x.size() + k);
      } else if (samples[k].tag.empty()) {
        detail::sample_influence(samples[k], at[samples[k]], summer).add_to(lists, size, x.size() + k);
      } else {
        const auto with_hessian = point(x, derivative_order::hessian);
        samples[k].pairs->add_influences(as_pairs(samples[k], with_hessian), lists, size);
      }
    }
    return lists;
  }

  /// Each sample as `change` makes it. None unless that halves their cost, with the widths held.
  [[nodiscard]] std::vector<detail::sample_term> cheaper(const std::invocable<detail::sample_term> auto& change,
                                                         bool stays_near) const {
    if (std::ranges::any_of(samples, [](const auto& term) { return !term.tag.empty(); })) return {};
    std::vector<detail::sample_term> changed = detail::mapped(samples, change);
    const auto total = [&](const std::vector<detail::sample_term>& terms) {
      const std::vector<std::size_t> each =
          detail::mapped(terms, [&](const detail::sample_term& term) { return term.cost(stays_near); });
      return processes.sum(std::accumulate(each.begin(), each.end(), std::size_t{0}));
    };
    const std::size_t before = total(samples) + integration_cost();
    return before < 2 * total(changed) ? std::vector<detail::sample_term>{} : changed;
  }

  /// The sample's share of the events that show the curvature by so many parameters to a few per cent.
  [[nodiscard]] std::size_t condensed_events(const detail::sample_term& term) const {
    const std::size_t all = std::max<std::size_t>(4000, 100 * floating.size());
    return std::max(all * term.data->totals.events / data_totals().events, all / 4);
  }

  [[nodiscard]] bool has_constraints() const {
    return std::ranges::any_of(floating, [&](std::size_t p) { return model.parameters()[p].constraint.has_value(); });
  }

  [[nodiscard]] detail::weight_totals data_totals() const {
    detail::weight_totals totals;
    for (const auto& term : samples) totals += term.data->totals;
    return totals;
  }
};

}  // namespace amp
