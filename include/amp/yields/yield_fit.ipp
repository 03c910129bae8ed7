#pragma once

#include <fmt/format.h>

#include <amp/inference/conclusion.hpp>
#include <amp/yields/rough_errors.hpp>
#include <amp/yields/sparse_templates.hpp>
#include <amp/yields/template_bias.hpp>
#include <amp/yields/yield_fit.hpp>
#include <amp/yields/yield_search.hpp>

namespace amp {
namespace detail {

/// Each cell of a template is a source of its own, so that whatever else depends on it stays correlated.
inline void add_values(yield_fit& result, const template_noise& noise) {
  result.monte_carlo_covariance = {};
  for (const measurement& each : result.floating_values())
    result.values.push_back({result.floating[result.values.size()], each});
  result.monte_carlo_covariance = covariance_from(noise, result.inverse_hessian);
  for (const auto& [identity, gradients] : noise.shifts) {
    const real_matrix shifts = product(result.inverse_hessian, gradients);
    for (std::size_t i = 0; i < shifts.rows(); ++i) {
      for (std::size_t j = 0; j < shifts.cols(); ++j)
        result.values[i].value.shifts[source_of_cell(identity, j)] = -shifts(i, j);
    }
  }
}

/// The parameters of smooth shapes whose errors are under 2 % of the change that one event would notice. Their
/// profiles are parabolas.
inline std::vector<std::size_t> finely_measured(const yield_fit& result, const local_result& best) {
  const std::vector<moving_shape> shapes = moving_shapes(result.model());
  real_vector events(best.x.size());
  for (const moving_shape& each : shapes) {
    for (const std::size_t i : each.indices) events[i] += each.yield_at(result.model(), {}) / result.likelihood.unit();
  }
  for (const std::size_t i : kinked_indices(shapes)) events[i] = 0;
  std::vector<std::size_t> indices;
  for (const parameter& p : result.likelihood.parameters()) {
    const std::size_t i = std::ranges::find(result.floating, p.name) - result.floating.begin();
    const bool is_free = std::min(room_of(p, -1), room_of(p, 1)) > 2 * result.total_error(p.name);
    if (is_free && result.inverse_hessian(i, i) * best.at.hessian(i, i) < square(0.02) * events[i])
      indices.push_back(i);
  }
  return indices;
}

/// The search has seen to the minimum. So a profile that goes below it has a yield that runs away, which is then
/// bounded, or a peak on a few events, which widens the interval and leaves the covariance alone.
inline void check_errors_of(yield_fit& result, const local_result& best, std::vector<std::size_t> skipped) {
  skipped.insert(skipped.end(), best.flat.begin(), best.flat.end());
  for (const std::size_t i : finely_measured(result, best)) skipped.push_back(i);
  const auto all_converged = [](const error_check& check) {
    return std::ranges::all_of(check.intervals, &interval::converged);
  };
  const error_check first(result.likelihood, result, best.x, {skipped});
  if (!first.lower_point && all_converged(first))
    return quote_intervals(result, first.intervals, result.likelihood, best.x);
  yield_likelihood bounded = result.likelihood.with(with_positive_yields(result.model()), result.likelihood.threads());
  result.intervals = error_check(bounded, result, best.x, {skipped, false}).intervals;
}

/// The minima that the fit passed over are left out of its list, so that no study starts from them.
inline void list_minima(yield_fit& result, const start_results& found, const local_result& chosen) {
  const local_result& best = found.best();
  result.minima.clear();
  double passed_over = 0;
  for (const auto& [end, count] : found.minima()) {
    if (found.same(end->at.value, best.at.value)) {
      result.minima.push_back({chosen.at.value, count, chosen.x});
    } else if (end->at.value < best.at.value) {
      passed_over = std::max(passed_over, end->handicap < HUGE_VAL ? (best.at.value - end->at.value) / found.unit : 0);
    } else if (end->handicap < HUGE_VAL) {
      result.minima.push_back({end->at.value, count, end->x});
    }
  }
  if (passed_over > 0.5)
    result.notes.push_back(fmt::format(
        "a minimum that is lower by {:.1f} was passed over: its peak is negative, or far from its starting width",
        passed_over));
}

/// Takes back the bound of each bounded yield that has not ended on it.
inline void note_added_bounds(yield_fit& result, const std::vector<std::string>& bounded_yields,
                              const yield_model& given) {
  yield_model model = result.model();
  for (const std::string& name : bounded_yields) {
    if (std::ranges::count(result.on_bound, name) == 0) {
      model.release(name, given[name].low, given[name].high);
    } else {
      result.notes.push_back(name + " is kept from going negative, since the density would be negative too");
    }
  }
  for (const std::string& name : result.on_bound) {
    if (std::ranges::count(bounded_yields, name) == 0 &&
        (model[name].low != given[name].low || model[name].high != given[name].high))
      result.notes.push_back(
          name +
          " is kept from making its peak under half as wide as it started, since it would shrink onto a few events");
  }
  result.likelihood = result.likelihood.with(model, result.likelihood.threads());
  result.parameters = model.parameters();
  for (const std::string& name : result.likelihood.walled_shapes({}))
    result.notes.push_back("the shape of '" + name + "' is kept from going negative, where its errors are no interval");
}

inline yield_fit outcome_of(const yield_likelihood& given, const fit_options& options) {
  auto [function, found, bounded_yields] = find_minimum(given, options);
  local_result best = found.best();
  auto objection =
      best.handicap == HUGE_VAL && all_finite(best.x) ? minimum_judge(function).objection_to(best) : std::nullopt;
  if (!objection && best.status == outcome::converged && options.monte_carlo_errors && !best.x.empty()) {
    objection = sparse_template_at(function, best.x);
    if (!objection) objection = minimum_judge(function).escape_at(best);
  }
  if (objection) best.status = outcome::stalled;
  template_noise noise =
      best.status == outcome::converged && !best.x.empty() ? allow_for_templates(best, function) : template_noise{};
  best = with_hessian_for_errors(best, function);
  std::vector<std::size_t> rough;
  for (const std::size_t i : kinked_indices(moving_shapes(function.model()))) {
    if (best.status == outcome::converged && see_through_kinks(best, function, i)) rough.push_back(i);
  }
  yield_fit result{found.summary(best, function), function.with(moved_to(function.model(), best.x), options.threads)};
  if (objection) result.verdict = *objection;
  list_minima(result, found, best);
  note_added_bounds(result, bounded_yields, given.model());
  if (!result.converged) return result;
  for (const std::size_t i : best.flat) {
    for (real_matrix* each : {&result.covariance, &result.inverse_hessian}) scale_row_and_column(*each, i, 0);
    result.notes.push_back(result.floating[i] + " is undetermined, since its shape has no events");
  }
  result.rough = entries_at(result.floating, rough);
  for (const std::string& name : result.rough)
    result.notes.push_back("the likelihood has kinks in " + name + ", whose error is that of a parabola through them");
  follow_correction(noise, result.covariance, result.inverse_hessian);
  if (!options.monte_carlo_errors) noise = {};
  result.monte_carlo_covariance = covariance_from(noise, result.inverse_hessian);
  if (options.check_errors && !best.x.empty()) check_errors_of(result, best, rough);
  add_values(result, noise);
  if (rough.empty()) add_note_on_second_minimum(result);
  return result;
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
    if (p_value_of(view) < bad_p_value)
      result.notes.push_back(fmt::format("the fit describes '{}' badly: χ² = {:.1f} in {} bins{}", view.part, view.chi2,
                                         view.pulls.size(), view.labels.empty() ? " of " + view.axis.name : ""));
  }
  result.p_value = chi2_probability(result.chi2, result.degrees_of_freedom);
}

AMP_INLINE yield_fit plain_fit(const yield_likelihood& function, const fit_options& options) {
  yield_fit result = outcome_of(function, options);
  append(result.notes, function.notes());
  if (result.converged) add_derived(result);
  return result;
}

AMP_INLINE yield_fit part_of_joint_fit(const fit_summary& minimum, const yield_likelihood& function) {
  yield_fit result{minimum, function};
  if (!result.converged) return result;
  for (const measurement& each : result.floating_values())
    result.values.push_back({result.floating[result.values.size()], each});
  add_derived(result);
  return result;
}

AMP_INLINE yield_fit completed(yield_fit plain) {
  if (!std::isfinite(plain.nll)) require_possible_data(plain.likelihood);
  if (!plain.converged) return plain;
  if (!plain.is_part) add_input_shifts(plain, plain.likelihood, plain.likelihood.start());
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

AMP_INLINE yield_fit fit(const yield_likelihood& function, const fit_options& options) {
  return detail::completed(detail::plain_fit(function, options));
}

AMP_INLINE yield_fit fit(const yield_model& model, const std::vector<table_source>& data, const fit_options& options) {
  return fit(yield_likelihood(model, data, options.threads), options);
}

}  // namespace amp
