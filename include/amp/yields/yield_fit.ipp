#pragma once

#include <fmt/format.h>

#include <amp/yields/yield_fit.hpp>
#include <amp/yields/yield_search.hpp>

namespace amp {
namespace detail {

inline yield_fit outcome_of(yield_search search, std::size_t threads) {
  const local_result& best = search.run();
  yield_likelihood& function = search.function();
  yield_fit result{search.results().summary(best, function),
                   function.with(moved_to(function.model(), best.x), threads)};
  result.parameters = result.model().parameters();
  for (const std::string& name : search.held_yields())
    result.notes.push_back(name + " is kept from going negative, since the density would be negative too");
  if (const double missing = result.converged ? negative_events(result.likelihood) : 0;
      missing >= most_negative_events) {
    result.converged = false;
    result.verdict = fmt::format(
        "the fitted density is negative, by {:.2g} events in all; try a background with fewer parameters, or a "
        "narrower range",
        missing);
    result.covariance = result.inverse_hessian = real_matrix(best.x.size(), best.x.size(), NAN);
  }
  if (!result.converged) return result;
  for (const measurement& each : result.floating_values())
    result.values.push_back({result.floating[result.values.size()], each});
  return result;
}

/// An input that moves by one standard deviation moves the minimum by −H⁻¹ times the change of the gradient.
inline void add_errors_of_inputs(yield_fit& result) {
  const real_vector x = result.likelihood.start();
  for (const error_source& source : result.model().sources()) {
    real_vector change = result.likelihood.gradient_at(x, {source, -1});
    add_scaled(change, -1, result.likelihood.gradient_at(x, {source, 1}));
    const real_vector shifts = times(result.inverse_hessian, change);
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      if (!std::isfinite(shifts[i]))
        throw input_error("the likelihood is not finite with the inputs moved by their error from '" + source.name +
                          "'");
      if (shifts[i] != 0) result.values[i].value.shifts[source] = shifts[i] / 2;
    }
  }
}

inline void add_derived(yield_fit& result) {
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
    if (describes_badly(view))
      result.notes.push_back(fmt::format("the fit describes '{}' badly: χ² = {:.1f} in {} bins{}", view.part, view.chi2,
                                         view.pulls.size(), view.labels.empty() ? " of " + view.axis.name : ""));
  }
  result.p_value = chi2_probability(result.chi2, result.degrees_of_freedom);
}

AMP_INLINE yield_fit plain_fit(const yield_likelihood& function, const fit_options& options) {
  yield_fit result = outcome_of({function, options, false}, options.threads);
  if (result.converged) add_derived(result);
  return result;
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
  for (std::size_t k = 0; k < found.places.size(); ++k) result.follow(values[found.places[k]].value, found.gradient[k]);
  for (const error_source& source : detail::sources_of(q)) {
    const auto moved = [&](double deviations) {
      return model().at({}, derivative_order::value, {source, deviations})(q).value;
    };
    result.shifts[source] += (moved(1e-3) - moved(-1e-3)) / 2e-3;
  }
  return result;
}

AMP_INLINE yield_fit fit(const yield_likelihood& function, const fit_options& options) {
  using namespace detail;
  yield_fit result = outcome_of({function, options, true}, options.threads);
  if (!std::isfinite(result.nll)) require_possible_data(result.likelihood);
  if (!result.converged) return result;
  add_errors_of_inputs(result);
  add_derived(result);
  add_goodness(result);
  return result;
}

AMP_INLINE yield_fit fit(const yield_model& model, const std::vector<table_source>& data, const fit_options& options) {
  return fit(yield_likelihood(model, data, options.threads), options);
}

}  // namespace amp
