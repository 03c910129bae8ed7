#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <amp/amplitude/amplitude_starts.hpp>
#include <amp/amplitude/density_wall.hpp>
#include <amp/amplitude/device_check.hpp>
#include <amp/amplitude/gauge.hpp>
#include <amp/amplitude/likelihood.hpp>
#include <amp/amplitude/likelihood_estimates.ipp>
#include <amp/amplitude/likelihood_state.ipp>
#include <amp/amplitude/sparse_terms.hpp>
#include <amp/amplitude/wide_bins.hpp>
#include <amp/events/repeat_watch.hpp>

namespace amp {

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
    own.state_->summer.mimics_device = true;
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
