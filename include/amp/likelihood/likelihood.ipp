#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <amp/core/limits.hpp>
#include <amp/likelihood/likelihood.hpp>
#include <amp/likelihood/sample_term.hpp>

namespace amp {

struct likelihood::state {
  amplitude_model model;
  /// Of the model and, if a sample needs it, of its conjugate. The two have the same shape.
  std::vector<std::shared_ptr<const detail::model_expansion>> expansions;
  std::vector<detail::sample_term> samples;
  detail::parallel_summer summer;
  std::vector<std::string> notes;
  std::vector<sample_summary> summaries;

  state(amplitude_model of, decltype(expansions) expanded, std::size_t threads)
      : model(std::move(of)), expansions(std::move(expanded)), summer(expansions[0]->basis, threads) {}

  state(const amplitude_model& of, bool with_conjugate, std::size_t threads) : state(of, {expand(of)}, threads) {
    if (with_conjugate) expansions.push_back(expand(of.conjugate()));
  }

  static std::shared_ptr<const detail::model_expansion> expand(const amplitude_model& of) {
    detail::limits::require(of.floating_parameters().size(), detail::limits::floating_parameters,
                            "floating parameters");
    return std::make_shared<const detail::model_expansion>(of, of.floating_parameters());
  }

  [[nodiscard]] const std::vector<std::size_t>& floating() const { return expansions[0]->floating.parameters(); }

  /// One for each expansion.
  struct points {
    std::vector<detail::model_point> each;
    const detail::model_point& operator[](const detail::sample_term& term) const {
      return each[term.conjugate ? 1 : 0];
    }
  };

  [[nodiscard]] points point(const real_vector& x, derivative_order order) const {
    if (x.size() != floating().size()) throw input_error("a likelihood takes one number for each floating parameter");
    std::vector<double> values = model.values();
    for (std::size_t i = 0; i < x.size(); ++i) values[floating()[i]] = x[i];
    points all;
    for (const auto& expansion : expansions) all.each.emplace_back(*expansion, values, order);
    return all;
  }

  [[nodiscard]] bool has_constraints() const {
    return std::ranges::any_of(floating(), [&](std::size_t p) { return model.parameters()[p].constraint.has_value(); });
  }

  [[nodiscard]] detail::weight_totals data_totals() const {
    detail::weight_totals totals;
    for (const auto& term : samples) totals += term.data->totals;
    return totals;
  }
};

AMP_INLINE likelihood::likelihood(const amplitude_model& model, const std::vector<sample>& samples,
                                  const likelihood_options& options)
    : state_(std::make_unique<state>(model.with_sample_parameters(detail::floating_purities(samples)),
                                     std::ranges::any_of(samples, &sample::conjugate), options.threads)) {
  if (samples.empty()) throw input_error("a likelihood needs at least one sample");
  const double allowed_error = 5e-4 / static_cast<double>(samples.size());  // half of the promised 1e-3
  const amplitude_model& whole = state_->model;
  for (sample group : samples) {
    // A sample that needs no function of its events is streamed.
    const auto* function = std::get_if<event_function>(&group.background);
    const bool has_shape =
        group.has_background() && group.background.index() != 0 && (function == nullptr || !function->is_constant());
    if (has_shape || group.efficiency || group.selection)
      group = detail::load_with_columns(model, {group}, options.threads)[0];
    detail::factor_argument purity{.constant = group.purity.value};
    if (group.purity.is_floating) purity.parameter = whole.index_of(detail::purity_name(group, state_->samples.size()));
    state_->samples.push_back(detail::sample_term::read(group, purity, *state_->expansions[group.conjugate ? 1 : 0],
                                                        group.conjugate ? whole.conjugate() : whole, allowed_error,
                                                        state_->summer.team(), state_->notes));
    detail::sample_term& term = state_->samples.back();
    if (!options.compress) term.norm.stop_compressing();
    state_->summaries.push_back({group.data.name, group.mc.name, term.data->totals.events, term.data->totals.weight,
                                 term.norm.totals().events,
                                 purity.parameter ? whole.parameters()[*purity.parameter] : group.purity,
                                 term.has_background_column, group.conjugate});
  }
  while (!likelihood::confirm(start())) {
  }
}

AMP_INLINE likelihood::likelihood(std::unique_ptr<state> ready) : state_(std::move(ready)) {}
AMP_INLINE likelihood::likelihood(likelihood&& other) noexcept = default;
AMP_INLINE likelihood& likelihood::operator=(likelihood&& other) noexcept = default;
AMP_INLINE likelihood::~likelihood() = default;

AMP_INLINE const amplitude_model& likelihood::model() const { return state_->model; }

AMP_INLINE const std::vector<std::string>& likelihood::notes() const { return state_->notes; }

AMP_INLINE std::vector<sample_summary> likelihood::samples() const { return state_->summaries; }

AMP_INLINE std::vector<parameter> likelihood::parameters() const {
  std::vector<parameter> floating;
  for (const std::size_t p : state_->floating()) floating.push_back(model().parameters()[p]);
  return floating;
}

AMP_INLINE std::size_t likelihood::data_events() const { return state_->data_totals().events; }

AMP_INLINE std::size_t likelihood::threads() const { return state_->summer.team().size(); }

AMP_INLINE bool likelihood::has_weighted_data() const {
  const auto totals = state_->data_totals();
  return totals.weight != static_cast<double>(totals.events) || totals.squared_weight != totals.weight;
}

AMP_INLINE double likelihood::unit() const {
  const auto totals = state_->data_totals();
  return totals.squared_weight / totals.weight;
}

AMP_INLINE bool likelihood::is_compressed() const {
  return std::ranges::any_of(state_->samples, [](const auto& term) { return term.norm.is_compressed(); });
}

AMP_INLINE evaluation likelihood::evaluate(const real_vector& x, derivative_order order) {
  const auto at = state_->point(x, order);
  evaluation total = evaluation::zero(x.size(), order);

  for (auto& term : state_->samples) term.add_to(total, at[term], state_->summer);
  if (state_->has_constraints()) total.add_constraints(parameters(), x, unit());
  return total;
}

AMP_INLINE real_matrix likelihood::gradient_covariance(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::hessian);
  evaluation total = evaluation::zero(x.size(), derivative_order::hessian);
  for (auto& term : state_->samples) total.information += term.gradient_covariance(at[term], state_->summer);
  total.add_constraints(parameters(), x, square(unit()));
  return total.information;
}

AMP_INLINE real_matrix likelihood::monte_carlo_covariance(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::hessian);
  // Samples that share their Monte Carlo events move together, so their influences add before they are squared.
  std::vector<std::pair<const detail::sample_term*, real_matrix>> influences;
  for (auto& term : state_->samples) {
    const auto shared = std::ranges::find_if(influences, [&](const auto& known) {
      return known.first->conjugate == term.conjugate && known.first->norm.totals() == term.norm.totals();
    });
    (shared != influences.end() ? *shared : influences.emplace_back(&term, real_matrix())).second +=
        term.influence(at[term], state_->summer);
  }
  real_matrix total;
  for (const auto& [term, influence] : influences)
    total += detail::congruence(term->norm.spread(at[*term].request(), state_->summer), influence);
  return total;
}

AMP_INLINE bool likelihood::confirm(const real_vector& x) {
  if (!is_compressed()) return true;
  const auto at = state_->point(x, derivative_order::value);
  bool holds = true;
  for (auto& term : state_->samples) holds &= term.norm.confirm(at[term].request(), at[term].values, state_->summer);
  return holds;
}

AMP_INLINE double likelihood::mean_intensity(const real_vector& x) {
  const auto at = state_->point(x, derivative_order::value);
  auto& term = state_->samples.front();
  return static_cast<double>(term.norm.sums(at[term].request(), at[term].values, state_->summer).value) /
         term.norm.totals().weight;
}

AMP_INLINE likelihood likelihood::copy(std::size_t threads) const {
  auto other = std::make_unique<state>(model(), state_->expansions, threads);
  other->samples = state_->samples;
  return likelihood(std::move(other));
}

AMP_INLINE likelihood likelihood::with_data(const amplitude_model& model, const std::vector<event_source>& data) const {
  if (data.size() != state_->samples.size() || model.floating_parameters() != state_->floating()) {
    throw input_error("new data need the same samples and the same floating parameters");
  }
  likelihood other = copy(1);
  other.state_->model = model;
  for (auto source = data.begin(); auto& term : other.state_->samples) {
    const amplitude_model own = term.conjugate ? model.conjugate() : model;
    detail::event_reader reader(*source++, own.process(), {.weight = true, .background = term.has_background_column});
    if (term.has_background_column && !reader.has().background)
      throw input_error(reader.name() + ": the column 'background' is missing");
    term.data = detail::sample_term::read_data(reader, *state_->expansions[term.conjugate ? 1 : 0], own,
                                               other.state_->summer.team());
  }
  return other;
}

AMP_INLINE std::optional<likelihood> likelihood::thinned(std::size_t events, std::size_t offset) const {
  const std::size_t stride = data_events() / events;
  const auto is_slow = [](const detail::sample_term& term) { return term.norm.loops_over_events(); };
  if (stride < 5 || std::ranges::any_of(state_->samples, is_slow)) return {};
  likelihood rough = copy(1);
  for (auto& term : rough.state_->samples)
    term = term.with_caches([&](const detail::event_cache& all) { return all.thinned(stride, offset); });
  return rough;
}

AMP_INLINE likelihood likelihood::with_shapes_held(const real_vector& x) const {
  const auto at = state_->point(x, derivative_order::value);
  amplitude_model held = model();
  for (const std::size_t p : state_->floating()) {
    const parameter& floating = model().parameters()[p];
    if (floating.role == parameter_role::shape) held.fix(floating.name, at.each[0].values[p]);
  }
  auto other = std::make_unique<state>(held, at.each.size() > 1, threads());
  for (auto term : state_->samples) {
    const detail::amplitude_basis& basis = at[term].expansion->basis;
    if (basis.has_floating_shapes()) {
      term = term.with_caches(
          [&](const detail::event_cache& events) { return detail::with_shapes_held(events, basis, at[term].shapes); });
      term.norm = term.norm.with_shapes_held(basis, at[term].shapes);
    }
    other->samples.push_back(std::move(term));
  }
  return likelihood(std::move(other));
}

}  // namespace amp
