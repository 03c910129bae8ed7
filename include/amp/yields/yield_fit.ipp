#pragma once

#include <fmt/format.h>

#include <amp/inference/conclusion.hpp>
#include <amp/yields/sparse_templates.hpp>
#include <amp/yields/yield_problem.hpp>
#include <amp/yields/yield_search.hpp>

namespace amp {
namespace detail {

AMP_INLINE void add_derived(yield_fit& result) {
  for (const auto& [name, value] : result.model().results()) result.values.push_back({name, result.measure(value)});
}

inline void add_goodness(yield_fit& result) {
  result.chi2 = 0;
  result.degrees_of_freedom = 0;
  for (const parameter& p : result.likelihood.parameters()) result.degrees_of_freedom -= p.constraint ? 0 : 1;
  for (std::string last_part; const yield_projection& view : project(result.likelihood, false)) {
    result.chi2 += view.chi2;
    // The projections of one spectrum share their total.
    result.degrees_of_freedom += static_cast<double>(view.pulls.size()) - (view.part == last_part ? 1 : 0);
    last_part = view.part;
    if (p_value_of(view) < bad_p_value)
      result.notes.push_back(fmt::format("the fit describes '{}' badly: χ² = {:.1f} in {} bins{}", view.part, view.chi2,
                                         view.pulls.size(), view.labels.empty() ? " of " + view.axis.name : ""));
  }
  result.p_value = chi2_probability(result.chi2, result.degrees_of_freedom);
}

AMP_INLINE yield_fit completed(yield_fit plain) {
  if (!std::isfinite(plain.nll)) require_possible_data(plain.likelihood);
  if (!plain.converged) return plain;
  if (!plain.is_part && plain.input_shifts.empty()) add_input_shifts(plain, plain.likelihood, plain.likelihood.start());
  plain.values.resize(plain.floating.size());
  for (const auto& [source, shifts] : plain.input_shifts) {
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      if (shifts[i] != 0) plain.values[i].value.shifts[source] = shifts[i];
    }
  }
  add_derived(plain);
  add_goodness(plain);
  return plain;
}

AMP_INLINE yield_fit shown_fit(const yield_fit& truth) {
  if (!has_secrets(truth.parameters)) return truth;
  yield_fit shown = truth;
  static_cast<fit_summary&>(shown) = shown_fit(static_cast<const fit_summary&>(truth));
  shown.likelihood = truth.likelihood.with(shown_model(truth.model()));
  if (shown.values.empty()) return shown;
  shown.values.resize(shown.floating.size());
  for (named_measurement& each : shown.values) each.value.value = shown.value(each.name);
  add_derived(shown);
  return shown;
}

}  // namespace detail

AMP_INLINE measurement yield_fit::operator[](const std::string& name) const {
  if (!converged) throw input_error("the fit did not converge: " + verdict);
  if (model().has_parameter(name) && !model()[name].is_floating) return value(name);
  return detail::entry_named(name, "parameter or derived quantity", {&values}).value;
}

AMP_INLINE measurement yield_fit::measure(const quantity& q) const {
  if (!converged) throw input_error("the fit did not converge: " + verdict);
  auto here = model().at({}, derivative_order::gradient);
  const detail::jet& found = here(q);
  measurement result = found.value;
  for (std::size_t k = 0; k < found.indices.size(); ++k) {
    result.follow(values[found.indices[k]].value, found.gradient[k]);
    if (const double error = error_on_bound(floating[found.indices[k]]); error > 0)
      result.follow(measured(0, error), found.gradient[k]);
  }
  for (const error_source& source : detail::sources_of(q)) {
    const auto moved = [&](double deviations) {
      return model().at({}, derivative_order::value, {source, deviations})(q).value;
    };
    result.shifts[source] += (moved(1e-3) - moved(-1e-3)) / 2e-3;
  }
  if (monte_carlo_covariance.rows() > 0) detail::add_noise_of_windows(result, q, model());
  return result;
}

AMP_INLINE double yield_fit::data_error(const quantity& q) const {
  auto here = model().at({}, derivative_order::gradient);
  const detail::jet& found = here(q);
  return std::sqrt(std::abs(
      detail::inner(found.gradient, detail::times(detail::submatrix(covariance, found.indices), found.gradient))));
}

AMP_INLINE yield_fit fit(const yield_model& model, const std::vector<table_source>& data, const fit_options& options) {
  return fit(yield_likelihood(model, data, options.threads), options);
}

}  // namespace amp
