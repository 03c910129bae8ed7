#pragma once

#include <amp/amplitude/density_wall.hpp>
#include <amp/amplitude/flavour_rates.hpp>
#include <amp/amplitude/gauge.hpp>
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/anchored_function.hpp>
#include <amp/inference/minimise.hpp>

namespace amp {
namespace detail {

/// The NLL of a joint fit as one mode's parameters see it: that mode's own, and the others' as a parabola.
inline anchored_function within_joint_fit(const fit_result& part, const likelihood& own) {
  const real_vector x = entries_at(part.model.values(), part.model.floating_parameters());
  return {own.clone(own.threads()),
          x,
          {part.nll, real_vector(x.size()), scaled_eigensystem(part.inverse_hessian).pseudo_inverse()}};
}

}  // namespace detail

AMP_INLINE fit_result detail::result_at(const fit_summary& minimum, const amplitude_model& model, likelihood& function,
                                        const fit_options& options) {
  fit_result result{minimum, model, function.samples()};
  result.model.take_states(minimum.parameters);
  const auto values_of = [](const fit_result& at) {
    return entries_at(at.model.values(), at.model.floating_parameters());
  };
  if (result.converged && has_both_flavours(result.samples) && !model.process().mixes) {
    add_rates(result, function, values_of(result), options.monte_carlo_errors);
    for (const close_point& each : result.close_points) {
      fit_result there = result_around(each, result);
      add_rates(there, function, values_of(there), options.monte_carlo_errors && each.is_minimum);
      result.close_rates.emplace_back(there.rates, there.rate_covariance);
    }
  }
  if (result.converged && model.columns() != nullptr) {
    for (const std::string& note : function.notes_on_walls(values_of(result))) find_or_add(result.notes, note);
    append(result.notes, model.columns()->notes_on(result));
  }
  mark_limits_at_wall(result, result.model);
  if (!result.is_part) to_standard_form(result.model);
  result.parameters = result.model.parameters();
  if (!result.converged || !options.check_errors || !options.truth.empty() || !may_have_fraction_rises(result))
    return result;
  if (result.is_part) {
    anchored_function whole = within_joint_fit(result, function);
    find_fraction_rises(result, whole, options.seed);
  } else {
    find_fraction_rises(result, function, options.seed);
  }
  return result;
}

AMP_INLINE fit_result fit(likelihood& function, const fit_options& options) {
  if (options.device && !function.is_on_device()) function.use(options.device);
  return detail::result_at(detail::minimise(function, options), function.model(), function, options);
}

AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options) {
  model.check_masses();
  const std::vector<std::string> notes = detail::ensure_reference(model);
  detail::restrict_ranges(model);
  likelihood function(model, samples,
                      {.threads = options.threads, .processes = options.processes, .device = options.device});
  fit_result result = fit(function, options);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace amp
