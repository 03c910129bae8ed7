#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include <amp/amplitude/amplitude_starts.hpp>
#include <amp/amplitude/density_wall.hpp>
#include <amp/amplitude/device_check.hpp>
#include <amp/amplitude/gauge.hpp>
#include <amp/amplitude/interpolated_factors.hpp>
#include <amp/amplitude/kernel_correction.hpp>
#include <amp/amplitude/likelihood.hpp>
#include <amp/amplitude/pair_code.ipp>
#include <amp/amplitude/pair_loading.hpp>
#include <amp/amplitude/sample_influence.hpp>
#include <amp/amplitude/sparse_terms.hpp>
#include <amp/amplitude/wide_bins.hpp>
#include <amp/core/limits.hpp>
#include <amp/events/repeat_watch.hpp>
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
    correction = origin.histogram ? correction_from(*origin.histogram, *group.mc.loaded, sizes, k + 1, model.process())
                                  : correction_from(*origin.kernel_events, *group.mc.loaded, sizes, k + 1);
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

  /// Of integrating widths anew at each step, in events.
  [[nodiscard]] std::size_t integration_cost() const {
    const auto integrates = [](const auto& view) { return view->expansion.basis.shapes().integrates(); };
    return held.values.empty() && std::ranges::any_of(views, integrates) ? 300'000 : 0;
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

AMP_INLINE likelihood::likelihood(const amplitude_model& model, const std::vector<sample>& samples,
                                  const likelihood_options& options)
    : state_(std::make_unique<state>(detail::model_for(samples, model), options.threads, options.processes)) {
  if (samples.empty()) throw input_error("a likelihood needs at least one sample");
  const double allowed_error = options.compress ? detail::usual_error / static_cast<double>(samples.size()) : 0;
  std::map<state::view_key, std::size_t> views;
  detail::repeat_watch watch;
  for (std::size_t k = 0; const sample& given : watched_by(watch, samples))
    state_->add(detail::ready_to_read(given, k++, state_->model, options), allowed_error, views);
  watch.require_none(options.processes);
  state_->refuse_exchanged_flavours();
  for (const auto& view : state_->views) {
    if (options.compress) state_->interpolators.emplace_back(view->expansion.basis.shapes());
  }
  while (!likelihood::confirm(start())) {
  }
  use(options.device);
}

AMP_INLINE void likelihood::use(const compute_device& device) {
  detail::device_summer summer = state_->summer.on_device;
  summer.device = device;
  for (std::size_t k = 0; device && k < state_->samples.size(); ++k) {
    const detail::sample_term& term = state_->samples[k];
    const detail::model_view& view = *state_->views[term.view];
    if (const std::string what = term.beyond_a_device(view.expansion.basis, view.model); !what.empty())
      throw input_error("a device cannot sum " + what + "; use the CPU");
    if (!term.is_taken_by(summer, state_->point(start(), derivative_order::value)[term]))
      detail::find_or_add<std::string>(
          state_->notes,
          "the floating shapes cannot be interpolated at the start, and where that is so the CPU makes the sums");
  }
  state_->summer.on_device = summer;
  check_device(start());
}

AMP_INLINE bool likelihood::is_on_device() const { return static_cast<bool>(state_->summer.on_device.device); }

/// Each evaluation has a copy of its own, since one may adapt a grid.
AMP_INLINE void likelihood::check_device(const real_vector& x) const {
  using enum derivative_order;
  if (!likelihood::is_on_device()) return;
  const auto on_cpu = [&](const real_vector& at) {
    likelihood own = copy(likelihood::threads());
    own.state_->summer.on_device.device = {};
    return own.evaluate(at, hessian);
  };
  detail::device_check check(on_cpu, x, likelihood::data_weight());
  for (const derivative_order order : {value, gradient, hessian}) {
    const std::string fault = check.fault_in(copy(1).evaluate(x, order));
    if (!fault.empty())
      throw input_error(fmt::format("the device {} gives wrong sums: {}; use the CPU",
                                    state_->summer.on_device.device.queue()->name(), fault));
  }
}

AMP_INLINE likelihood::likelihood(std::unique_ptr<state> ready) : state_(std::move(ready)) {}
AMP_INLINE likelihood::likelihood(likelihood&& other) noexcept = default;
AMP_INLINE likelihood& likelihood::operator=(likelihood&& other) noexcept = default;
AMP_INLINE likelihood::~likelihood() = default;

AMP_INLINE const amplitude_model& likelihood::model() const { return state_->model; }

AMP_INLINE std::vector<std::string> likelihood::notes() const {
  std::vector<std::string> all = state_->notes;
  if (const auto& queue = state_->summer.on_device.device.queue())
    all.push_back("the sums over events are made on " + queue->name() + ", and checked against the CPU's");
  return all;
}

AMP_INLINE std::vector<sample_summary> likelihood::samples() const {
  std::vector<sample_summary> all = state_->summaries;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const detail::weight_totals& data = state_->samples[k].data->totals;
    std::tie(all[k].events, all[k].weight, all[k].squared_weight) =
        std::tie(data.events, data.weight, data.squared_weight);
  }
  return all;
}

AMP_INLINE std::vector<parameter> likelihood::parameters() const {
  std::vector<parameter> floating;
  for (const std::size_t p : state_->floating) floating.push_back(model().parameters()[p]);
  return floating;
}

AMP_INLINE std::size_t likelihood::data_events() const { return state_->data_totals().events; }
AMP_INLINE double likelihood::data_weight() const { return state_->data_totals().weight; }

AMP_INLINE std::size_t likelihood::threads() const { return state_->summer.team().size(); }

AMP_INLINE process_group likelihood::processes() const { return state_->processes; }

AMP_INLINE bool likelihood::has_weighted_data() const {
  const auto totals = state_->data_totals();
  return totals.weight != static_cast<double>(totals.events) || totals.squared_weight != totals.weight;
}

AMP_INLINE double likelihood::unit() const {
  const auto totals = state_->data_totals();
  return totals.squared_weight / totals.weight;
}

AMP_INLINE bool likelihood::is_compressed() const {
  return std::ranges::any_of(state_->sides(), [](const auto* side) { return side->norm.is_compressed(); });
}

AMP_INLINE std::vector<std::string> likelihood::normalisations() const {
  return detail::mapped(state_->samples,
                        [](const detail::sample_term& term) { return std::string(term.norm.method()); });
}

AMP_INLINE evaluation likelihood::evaluate(const real_vector& x, derivative_order order) {
  auto at = state_->point(x, order);
  state_->interpolate_factors(at);
  evaluation total = state_->sum_at(at, order);
  if (state_->unthinned.empty()) state_->last_x = x;
  for (std::size_t i = 0; i < state_->anchor.size(); ++i) {
    total.value += state_->tilt.gradient[i] * (x[i] - state_->anchor[i]);
    if (!total.gradient.empty()) total.gradient[i] += state_->tilt.gradient[i];
  }
  total.value += state_->tilt.value;
  for (double& slope : total.log_norm_gradient) slope /= data_weight();
  if (!model().structure().spin_state.empty() && !detail::is_physical_within_bounds(model()))
    detail::add_density_wall(total, model().structure(), at.each.front().values, detail::floating_set(state_->floating),
                             data_weight());
  if (state_->has_constraints()) total.add_constraints(parameters(), x, unit());
  return total;
}

AMP_INLINE real_matrix likelihood::gradient_covariance(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::hessian);
  evaluation total = evaluation::zero(x.size(), derivative_order::hessian);
  for (auto& term : state_->samples) {
    total.information += term.tag.empty() ? term.gradient_covariance(at[term], state_->summer)
                                          : term.pairs->gradient_covariance(state_->as_pairs(term, at));
  }
  total.add_constraints(parameters(), x, square(unit()));
  return total.information;
}

AMP_INLINE std::vector<evaluation> likelihood::mean_intensities(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::gradient);
  std::vector<evaluation> all;
  for (detail::sample_term& term : state_->samples) {
    evaluation& mean = all.emplace_back(evaluation{NAN, real_vector(x.size())});
    if (!term.tag.empty()) continue;
    const detail::quadratic_form norm(at[term], term.norm.sums(request_at(at[term]), at[term].values, state_->summer));
    mean.value = norm.value / term.norm.totals().weight;
    detail::add_scaled(mean.gradient, mean.value, norm.log_gradient());
  }
  return all;
}

AMP_INLINE std::vector<evaluation> likelihood::signal_events(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::gradient);
  return detail::mapped(state_->samples, [&](const detail::sample_term& term) {
    if (term.columns) return term.columns->yields(at[term]).front();
    evaluation events{term.purity.value(at[term].values) * term.data->totals.weight, real_vector(x.size())};
    if (const int i = term.purity_index(at[term]); i >= 0) events.gradient[i] = term.data->totals.weight;
    return events;
  });
}

AMP_INLINE real_matrix likelihood::covariance_with_intensities(const real_vector& x) {
  return detail::covariance_of(state_->influences(x, true), x.size() + state_->samples.size());
}

AMP_INLINE real_matrix likelihood::monte_carlo_covariance(const real_vector& x) {
  if (known_near(x) != nullptr) return state_->kept->covariance;
  return detail::covariance_of(state_->influences(x, false), x.size());
}

AMP_INLINE void likelihood::keep_curvatures() {
  constexpr double share = 0.3;  // of a parameter's own size, or of a radian
  const evaluation at = evaluate(start(), derivative_order::hessian);
  real_vector reach = at.scales;
  for (std::size_t i = 0; const parameter& p : parameters()) {
    reach[i] = share * (p.role == parameter_role::phase ? 1 : std::min(std::abs(p.value), reach[i]));
    ++i;
  }
  state_->kept = std::make_shared<const detail::kept_curvatures>(
      detail::kept_curvatures{at, monte_carlo_covariance(start()), start(), reach});
}

AMP_INLINE const evaluation* likelihood::known_near(const real_vector& x) const {
  return state_->kept && state_->kept->holds_at(x) ? &state_->kept->with_hessian : nullptr;
}

AMP_INLINE std::string likelihood::sparseness(const real_vector& x, const std::vector<std::string>& rough) {
  const auto at = state_->point(x, derivative_order::value);
  std::vector<std::size_t> indices;
  for (const std::string& name : rough) {
    if (model().has_parameter(name)) indices.push_back(model().index_of(name));
  }
  for (std::size_t k = 0; auto& term : state_->samples) {
    std::string cause = detail::sparseness_of(term, at[term], state_->views[term.view]->model,
                                              state_->summaries[k++].mc, indices, state_->summer);
    for (const detail::background_term& each : term.backgrounds) {
      if (cause.empty() && each.histogram) cause = detail::sparseness_of(*each.histogram);
    }
    if (cause.empty() && term.columns)
      cause = term.columns->sparseness({term, state_->point(x, derivative_order::gradient)[term], state_->summer});
    if (!cause.empty()) return cause;
  }
  const auto has_bands = [](const detail::sample_term& term) {
    return std::ranges::any_of(term.backgrounds, [](const detail::background_term& each) {
      return each.histogram && each.histogram->groups.size() > 1;
    });
  };
  if (std::ranges::none_of(state_->samples, has_bands)) return {};
  return detail::too_wide_bins(state_->influences(x, false), evaluate(x, derivative_order::hessian).hessian, unit(),
                               parameters());
}

AMP_INLINE bool likelihood::settle(const real_vector& x, bool is_final) {
  if (!is_final) return false;
  bool moved = false;
  for (auto& term : state_->samples) {
    if (term.columns) moved |= state::follow_yields(term, state_->point(x, derivative_order::value)[term]);
    if (const int index = state_->followed_purity(term, parameters()); index >= 0)
      moved |= std::abs(std::exchange(term.backgrounds[0].share, 1 - x[index]) - (1 - x[index])) > 1e-5;
  }
  return moved;
}

AMP_INLINE bool likelihood::settles() {
  const auto is_corrected = [](const detail::background_term& each) {
    return each.events(detail::estimate_events::observed) != nullptr;
  };
  return std::ranges::any_of(state_->samples, [&](const detail::sample_term& term) {
    return (term.columns && std::ranges::any_of(term.backgrounds, is_corrected)) ||
           state_->followed_purity(term, parameters()) >= 0;
  });
}

AMP_INLINE bool likelihood::confirm(const real_vector& x) {
  if (!state_->held.values.empty()) return true;  // an estimate
  check_device(x);
  if (!state_->interpolators.empty() && !state_->confirm_factors(x, detail::usual_error * unit())) return false;
  if (!processes().any(is_compressed())) return true;
  const auto at = state_->point(x, derivative_order::value);
  bool holds = true;
  for (auto& term : state_->samples) {
    holds &= term.confirm(at[term], term.takes_exact_shapes(), state_->summer);
    for (auto& tag : term.tag) holds &= tag.confirm(at[tag], true, state_->summer);
  }
  return holds;
}

AMP_INLINE void likelihood::centre_on(const real_vector& x) {
  if (!is_compressed()) return;
  const auto at = state_->point(x, derivative_order::value);
  for (auto* side : state_->sides()) side->norm.centre_on(at[*side], state_->summer.team());
}

AMP_INLINE void likelihood::tolerate(double error) {
  for (auto* side : state_->sides()) side->norm.tolerate(error / (detail::usual_error * unit()));
}

AMP_INLINE bool likelihood::thin(bool is_on) {
  if (!state_->unthinned.empty()) {
    state_->samples = std::exchange(state_->unthinned, {});
    state_->held = {};
  }
  if (!is_on || !state_->held.values.empty()) return false;  // it is an estimate already
  auto fewer = state_->cheaper(&detail::sample_term::thinned, true);
  if (fewer.empty()) return false;
  state_->unthinned = std::exchange(state_->samples, std::move(fewer));
  state_->held = {state_->values_at(state_->last_x), derivative_order::gradient};
  return true;
}

AMP_INLINE double likelihood::mean_intensity(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::value);
  double total = 0;
  for (auto& term : state_->samples) {
    const detail::model_point own =
        term.tag.empty() && !model().process().mixes ? at[term] : at[term].with_flavours_scaled(1, 0);
    total += static_cast<double>(term.norm.sums(request_at(own), own.values, state_->summer).value) /
             term.norm.totals().weight;
  }
  return total / static_cast<double>(state_->samples.size());
}

AMP_INLINE likelihood likelihood::copy(std::size_t threads) const {
  auto other = std::make_unique<state>(model(), threads, processes());
  other->views = state_->views;
  other->samples = state_->samples;
  other->summaries = state_->summaries;
  other->kept = state_->kept;
  other->held = state_->held;
  other->last_x = state_->last_x;
  other->tilt = state_->tilt;
  other->anchor = state_->anchor;
  other->interpolators = state_->interpolators;
  other->summer.on_device = state_->summer.on_device;
  return likelihood(std::move(other));
}

AMP_INLINE likelihood likelihood::with_data(const amplitude_model& model, const std::vector<sample_data>& data) const {
  if (data.size() != state_->samples.size() || model.floating_parameters() != state_->floating) {
    throw input_error("new data need the same samples and the same floating parameters");
  }
  likelihood other = copy(1);
  other.state_->model = model;
  detail::thread_team& team = other.state_->summer.team();
  const auto replace = [&](detail::sample_term& side, event_source source, bool of_pairs) {
    const detail::model_view& view = *state_->views[side.view];
    const detail::optional_columns wanted{.weight = true, .background = side.has_background_column};
    // Events in memory come in full blocks, so the two sides of pairs stay in step.
    if (of_pairs) source = detail::source_of(detail::loaded_events::of(source, view.model.process(), wanted, team));
    detail::event_reader reader(source, view.model.process(), wanted);
    if (side.columns) reader.inputs = side.columns->data_inputs();
    if (side.has_background_column && !reader.has().background)
      throw input_error(reader.name() + ": the column 'background' is missing");
    side.data = detail::sample_term::read_data(reader, view.expansion, view.model, team);
  };
  for (auto given = data.begin(); auto& term : other.state_->samples) {
    const auto& [events, tags, corrections, templates] = *given++;
    term.redrawn = templates;
    replace(term, events, !term.tag.empty());
    other.state_->read_corrections(term, corrections);
    if (term.tag.empty()) continue;
    if (tags.open) replace(term.tag[0], tags, true);
    if (!tags.open || term.tag[0].data->totals.events != term.data->totals.events)
      throw input_error(events.name + ": new pairs need a tag for each event");
  }
  return other;
}

AMP_INLINE std::optional<likelihood> likelihood::with_fewer_terms(const amplitude_model& fewer,
                                                                  std::size_t threads) const {
  using namespace detail;
  const auto is_kept = [](const parameter& p, const parameter& now) { return p.is_floating || p.value == now.value; };
  const auto has_tag = [](const sample_summary& each) { return !each.tag.empty(); };
  if (&fewer.structure() != &model().structure() || fewer.structure().by_helicities() || fewer.process().mixes ||
      !std::ranges::equal(model().parameters(), fewer.parameters(), is_kept) ||
      !std::ranges::includes(model().active_terms(), fewer.active_terms()) ||
      std::ranges::any_of(state_->summaries, has_tag))
    return {};
  auto other = std::make_unique<state>(fewer, threads, processes());
  other->views.resize(state_->views.size());
  other->notes = state_->notes;
  other->summer.on_device.device = state_->summer.on_device.device;
  other->summaries = state_->summaries;
  for (std::size_t k = 0; const sample_term& term : state_->samples) {
    auto& view = other->views[term.view];
    if (!view)
      view = std::make_shared<const model_view>(seen_in({.conjugate = state_->summaries[k].conjugate}, fewer), false);
    const model_expansion& all = state_->views[term.view]->expansion;
    if (all.basis.has_floating_shapes() || view->expansion.basis.has_floating_shapes()) return {};
    std::vector<std::size_t> components;
    for (std::size_t c = 0; c < all.components(); ++c) {
      if (contains(view->expansion.terms, all.terms[all.term_of_component[c]])) components.push_back(c);
    }
    other->samples.push_back(term.of_components(components));
    ++k;
  }
  return likelihood(std::move(other));
}

AMP_INLINE std::unique_ptr<fit_function> likelihood::subsample(std::size_t events, std::size_t offset) const {
  const auto share = [&](const detail::sample_term& term) {
    return term.subsampled(events * term.data->totals.events / data_events(), offset);
  };
  auto fewer = state_->cheaper(share, false);
  if (fewer.empty()) return {};
  likelihood rough = copy(1);
  rough.state_->samples = std::move(fewer);
  if (rough.state_->held.values.empty()) rough.state_->held = {model().values()};
  constexpr std::size_t worth_a_launch = 100'000;
  if (events < worth_a_launch) rough.state_->summer.on_device.device = {};
  return std::make_unique<likelihood>(std::move(rough));
}

AMP_INLINE bool likelihood::condenses() const {
  constexpr std::size_t least_gain = 3;
  if (!processes().is_alone() || is_on_device() || !state_->held.values.empty()) return false;
  std::size_t before = state_->integration_cost();
  std::size_t after = 0;
  for (const detail::sample_term& term : state_->samples) {
    if (!term.tag.empty()) return false;
    before += term.cost(true);
    after += term.condensed_cost(state_->condensed_events(term));
  }
  return before > least_gain * after;
}

AMP_INLINE std::unique_ptr<fit_function> likelihood::condensed_at(const real_vector& x) const {
  if (!condenses()) return {};
  likelihood rough = copy(threads());
  const auto at = state_->point(x, derivative_order::value);
  for (detail::sample_term& term : rough.state_->samples)
    term = term.condensed(state_->condensed_events(term), at[term], rough.state_->summer);
  if (state_->integration_cost() == 0 && rough.condenses()) return {};
  state& own = *rough.state_;
  own.kept = nullptr;
  own.held = {own.values_at(x), derivative_order::gradient};
  if (std::ranges::all_of(own.samples, [](const auto& term) { return term.linear != nullptr; })) return rough.clone(1);
  evaluation lack = copy(threads()).evaluate(x, derivative_order::gradient);
  const evaluation estimated = rough.evaluate(x, derivative_order::gradient);
  lack.value -= estimated.value;
  detail::add_scaled(lack.gradient, -1, estimated.gradient);
  std::tie(own.tilt, own.anchor) = std::tie(lack, x);
  return std::isfinite(lack.value) ? rough.clone(1) : nullptr;
}

AMP_INLINE std::unique_ptr<detail::start_plan> likelihood::starts(const fit_options& options) {
  return std::make_unique<detail::amplitude_starts>(*this, options.seed);
}

AMP_INLINE real_vector likelihood::preferred_point(const real_vector& x) const {
  return state_->transformed(x, [](amplitude_model& moved) {
    detail::to_standard_asymmetries(moved);
    if (moved.columns() != nullptr) moved.columns()->to_preferred_form(moved);
    if (moved.structure().by_helicities()) detail::spin_gauge(moved).align_parity_parts(true);
  });
}

AMP_INLINE real_vector likelihood::conventional_side(const real_vector& x) const {
  if (model().columns() == nullptr) return x;
  return state_->transformed(x, [](amplitude_model& moved) { moved.columns()->to_conventional_side(moved); });
}

AMP_INLINE std::vector<std::string> likelihood::notes_on_walls(const real_vector& x) const {
  return detail::mapped(state_->walls(x, derivative_order::gradient), &detail::holding_wall::note);
}

AMP_INLINE evaluation likelihood::without_walls(const real_vector& x) {
  evaluation total = evaluate(x, derivative_order::hessian);
  for (const auto& [note, penalty] : state_->walls(x, derivative_order::hessian)) {
    total.value -= penalty.value;
    detail::add_scaled(total.gradient, -1, penalty.gradient);
    for (std::size_t i = 0; i < x.size(); ++i) detail::add_scaled(total.hessian.col(i), -1, penalty.hessian.col(i));
  }
  return total;
}

AMP_INLINE real_vector likelihood::standard_form(const real_vector& x) const {
  return state_->transformed(x, detail::to_standard_form);
}

AMP_INLINE likelihood likelihood::with_shapes_fixed(const real_vector& x) const {
  const auto at = state_->point(x, derivative_order::value);
  const auto fixed_at_x = [&](amplitude_model fixed) {
    for (std::size_t i = 0; const parameter& p : parameters()) {
      if (p.role == parameter_role::shape) fixed.fix(p.name, x[i]);
      ++i;
    }
    return fixed.with_widths_fixed(at.each.front().values);
  };
  auto other = std::make_unique<state>(fixed_at_x(model()), threads(), processes());
  for (const auto& view : state_->views)
    other->views.push_back(view->is_fixed ? view
                                          : std::make_shared<const detail::model_view>(fixed_at_x(view->model), false));
  other->samples = state_->samples;
  other->summer.on_device.device = state_->summer.on_device.device;
  const auto fix_shapes = [&](detail::sample_term& side) {
    const detail::model_point& point = at[side];
    const detail::amplitude_basis& basis = point.expansion->basis;
    if (!basis.has_floating_shapes()) return;
    side = side.with_caches([&](const detail::event_cache& events) {
      return detail::with_shapes_fixed(events, basis, point.shapes, other->views[side.view]->expansion.basis);
    });
    side.norm = side.norm.with_shapes_fixed(basis, point.shapes);
  };
  for (auto& term : other->samples) {
    fix_shapes(term);
    if (!term.tag.empty()) fix_shapes(term.tag[0]);
  }
  return likelihood(std::move(other));
}

}  // namespace amp
