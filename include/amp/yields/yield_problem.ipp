#pragma once

#include <algorithm>
#include <cmath>

#include <amp/inference/conclusion.hpp>
#include <amp/yields/total_significance.hpp>
#include <amp/yields/yield_function.hpp>
#include <amp/yields/yield_problem.hpp>

namespace amp {
namespace detail {

/// Each cell of a template is a source of its own, so that whatever else depends on it stays correlated. Without any
/// noise, the fit's total covariance is all that is known.
inline void add_values(yield_fit& result, const template_noise& noise) {
  fit_summary without_cells = result;
  if (!noise.shifts.empty()) without_cells.monte_carlo_covariance = {};
  for (const measurement& each : without_cells.floating_values())
    result.values.push_back({result.floating[result.values.size()], each});
  real_matrix response = result.inverse_hessian;
  if (noise.bias_slope.rows() > 0) response = product(correction_gain(noise.bias_slope, response), response);
  for (const auto& [identity, gradients] : noise.shifts) {
    const real_matrix shifts = product(response, gradients);
    for (std::size_t i = 0; i < shifts.rows(); ++i) {
      for (std::size_t j = 0; j < shifts.cols(); ++j)
        result.values[i].value.shifts[source_of_cell(identity, j)] = -shifts(i, j);
    }
  }
  add_derived(result);
}

}  // namespace detail

AMP_INLINE yield_problem::yield_problem(const yield_model& model, const std::vector<table_source>& tables)
    : problem(model.parameters()), model_(model) {
  if (!tables.empty()) take_data(tables);
}

AMP_INLINE yield_problem::yield_problem(const yield_likelihood& function) : yield_problem(function.model()) {
  likelihood_ = function;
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
  likelihood_ = static_cast<yield_likelihood&>(own).tilted({});
  take_states(detail::with_sensible_start(*likelihood_).parameters());
  problem::move_to_minimum(*function(options), options);
}

AMP_INLINE void yield_problem::adopt(const fit_summary& minimum, fit_function& own, const fit_options& /*options*/) {
  take_states(minimum.parameters);
  auto& function = static_cast<detail::yield_function&>(own);
  yield_fit found{minimum, function.with(model(), function.threads())};
  found.parameters = parameters();
  for (const std::string& name : found.likelihood.walled_shapes({}))
    found.notes.push_back("the shape of '" + name + "' is kept from going negative, where its errors are no interval");
  if (found.converged) {
    const bool has_own_noise = !found.is_part && found.monte_carlo_covariance.rows() > 0;
    detail::add_values(found, has_own_noise ? function.noise_at(found.likelihood.start()) : detail::template_noise{});
  }
  take(found);
}

AMP_INLINE void yield_problem::hide_values() {
  last_fit() != nullptr ? take(detail::shown_fit(result())) : problem::hide_values();
}

AMP_INLINE std::vector<searched_parameter> yield_problem::searched(const std::vector<std::string>& names) const {
  const auto index_of_floating = [&](const std::string& name) { return detail::index_in(result().floating, name); };
  return detail::searched_among(result(), detail::mapped(names, index_of_floating));
}

AMP_INLINE sideband_factors yield_problem::sideband(const std::string& yield) const {
  const detail::template_sideband templates(result(), yield);
  return {templates.pooling_factor(), templates.chi2_of_lone_event()};
}

AMP_INLINE yield_fit fit(const yield_likelihood& function, const fit_options& options) {
  return detail::completed(static_cast<const yield_problem&>(*fit(yield_problem(function), options).fitted).result());
}

}  // namespace amp
