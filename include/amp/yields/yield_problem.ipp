#pragma once

#include <algorithm>
#include <cmath>

#include <amp/yields/template_bias.hpp>
#include <amp/yields/total_significance.hpp>
#include <amp/yields/yield_problem.hpp>
#include <amp/yields/yield_starts.hpp>

namespace amp {
namespace detail {

/// A yield likelihood for the search and the errors of any problem, as in a joint fit or a profile.
class yield_function final : public yield_likelihood {
 public:
  explicit yield_function(yield_likelihood plain) : yield_likelihood(std::move(plain)) {}

  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t count) const override {
    return std::make_unique<yield_function>(copy(count));
  }
  std::unique_ptr<start_plan> starts(const fit_options& options) override {
    return std::make_unique<yield_starts>(*this, options.seed);
  }

  std::string sparseness(const real_vector& x, const std::vector<std::string>& /*rough*/) override {
    return sparse_template_at(*this, x).value_or("");
  }

  real_matrix monte_carlo_covariance(const real_vector& x) override {
    real_matrix total;
    for (const auto& [identity, shifts] : noise_of(moved_to(model(), x)).shifts)
      total += product(shifts, transposed(shifts));
    return total;
  }

  /// Adds the term against the templates' bias, once. Its own data need not determine every parameter.
  bool settle(const real_vector& x, bool /*is_final*/) override {
    if (std::exchange(is_settled_, true)) return false;
    const template_noise noise = noise_of(moved_to(model(), x));
    if (noise.shifts.empty()) return false;
    yield_likelihood plain = tilted({});
    local_result here{outcome::converged, x, plain.evaluate(x, derivative_order::hessian)};
    here.at.hessian = here.at.information;
    for (std::size_t i = 0; i < x.size(); ++i) here.at.hessian(i, i) = here.at.hessian(i, i) * (1 + 1e-6) + 1e-100;
    static_cast<yield_likelihood&>(*this) = plain.tilted(tilt_against(noise, here, plain));
    return true;
  }

 private:
  bool is_settled_ = false;
};

}  // namespace detail

AMP_INLINE yield_problem::yield_problem(const yield_model& model, const std::vector<table_source>& tables)
    : problem(model.parameters()), model_(model) {
  if (!tables.empty()) take_data(tables);
}

AMP_INLINE yield_problem::yield_problem(const yield_fit& result) : yield_problem(result.model()) { take(result); }

AMP_INLINE void yield_problem::take(const yield_fit& result) {
  likelihood_ = result.likelihood;
  keep(std::make_shared<yield_fit>(result));
}

AMP_INLINE void yield_problem::set_model(const yield_model& changed) {
  model_ = changed;
  parameters_ = changed.parameters();
  if (likelihood_) take_data({likelihood_->tables().begin(), likelihood_->tables().end()});
}

AMP_INLINE void yield_problem::take_data(const std::vector<table_source>& tables) {
  likelihood_ = yield_likelihood(model(), tables, 1);
}

AMP_INLINE std::unique_ptr<fit_function> yield_problem::function(const fit_options& options) const {
  if (!likelihood_) throw input_error("the model needs data for " + detail::joined(detail::part_names(model_), ", "));
  return std::make_unique<detail::yield_function>(likelihood_->with(model(), options.threads));
}

/// A fixed one that only a derived quantity has counts too, since it can be set and varied.
AMP_INLINE std::vector<bool> yield_problem::in_use() const {
  std::vector<bool> used = detail::mapped(parameters(), [](const parameter& p) { return !p.is_floating; });
  for (const std::size_t p : model().floating_parameters()) used[p] = true;
  return used;
}

AMP_INLINE std::vector<derived_value> yield_problem::quantities(const derived_options& options) const {
  const yield_model here = model();
  detail::quantity_values values = here.at({}, derivative_order::gradient);
  return detail::mapped(here.results(), [&](const derived& each) {
    const detail::jet& found = values(each.value);
    derived_value value{each.name, found.value, real_vector(here.floating_parameters().size())};
    for (std::size_t k = 0; k < found.indices.size(); ++k) value.gradient[found.indices[k]] = found.gradient[k];
    if (options.with_errors) value.error = result()[each.name].statistical();
    return value;
  });
}

AMP_INLINE toy_setup yield_problem::prepare_toys(const toy_options& options) {
  const yield_model truth = model();
  // It refuses yields that no count could hold.
  simulator_ = detail::simulator_of(truth, likelihood_ ? likelihood_->tables() : std::vector<data_table>{});
  redraws_templates_ = options.fit.monte_carlo_errors;
  double events = 0;
  for (const fitted_part& part : truth.parts()) {
    for (const named_quantity& each : detail::expected_of(part))
      events += std::holds_alternative<gaussian_values>(part) ? 0 : truth.value_of(each.value);
  }
  toy_setup setup{.events = static_cast<std::size_t>(std::max(std::round(events), 0.0)), .needs_search = true};
  if (likelihood_ && likelihood_->has_weighted_data())
    setup.notes.emplace_back("the data have weights, and the toys have none");
  return setup;
}

AMP_INLINE std::unique_ptr<problem> yield_problem::simulated(random_stream& random) const {
  auto toy = std::make_unique<yield_problem>(*this);
  std::vector<data_table> tables = (simulator_ ? simulator_ : detail::simulator_of(model()))(random);
  if (redraws_templates_) toy->model_ = model_.with_samples_redrawn(random.bits());
  toy->likelihood_ = yield_likelihood(toy->model(), std::move(tables), 1);
  return toy;
}

AMP_INLINE void yield_problem::move_to_minimum(fit_function& own, const fit_options& options) {
  take(detail::plain_fit(static_cast<yield_likelihood&>(own), options));
}

AMP_INLINE void yield_problem::adopt(const fit_summary& minimum, fit_function& own, const fit_options& /*options*/) {
  take_states(minimum.parameters);
  fit_summary whole = minimum;
  whole.parameters = parameters();
  take(detail::part_of_joint_fit(whole, static_cast<yield_likelihood&>(own).with(model())));
}

AMP_INLINE std::vector<searched_parameter> yield_problem::searched(const std::vector<std::string>& names) const {
  const auto index_of_floating = [&](const std::string& name) { return detail::index_in(result().floating, name); };
  return detail::searched_among(result(), detail::mapped(names, index_of_floating));
}

AMP_INLINE sideband_factors yield_problem::sideband(const std::string& yield) const {
  const detail::template_sideband templates(result(), yield);
  return {templates.pooling_factor(), templates.chi2_of_lone_event()};
}

}  // namespace amp
