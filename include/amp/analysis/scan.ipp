#pragma once

#include <functional>

#include <amp/analysis/refits.hpp>
#include <amp/analysis/scan.hpp>
#include <amp/fit/starts.hpp>

namespace amp {
namespace detail {

inline likelihood likelihood_at(const fit_result& best, const std::vector<sample>& samples,
                                const fit_options& options) {
  amplitude_model model = best.model;
  prepare_for_fit(model);
  return {model, samples, {.threads = options.threads}};
}

}  // namespace detail

AMP_INLINE scan_result scan(amplitude_model model, const std::vector<sample>& samples,
                            const std::vector<scan_axis>& axes, const fit_options& options) {
  using namespace detail;
  std::vector<sample> groups = samples;
  std::vector<std::string> names;
  for (const auto& axis : axes) {
    names.push_back(axis.parameter);
    for (std::size_t k = 0; k < groups.size(); ++k)
      groups[k].purity.is_floating |= purity_name(groups[k], k) == axis.parameter;
  }
  model = model_for(groups, model);
  auto notes = prepare_for_fit(model);
  for (const auto& name : names) model.release(name);
  prepare_for_fit(model);
  std::vector<parameter> floating;
  for (const std::size_t p : model.floating_parameters()) floating.push_back(model.parameters()[p]);
  check_axes(floating, axes);
  groups = load_with_columns(model, groups, options.threads);
  scan_result result{{}, fit(model, groups, options)};
  result.fit.notes.insert(result.fit.notes.begin(), notes.begin(), notes.end());
  if (!result.fit.converged) return result;

  likelihood function = likelihood_at(result.fit, groups, options);
  const start_points random(function, options.seed);
  static_cast<profile_scan&>(result) = scan_of(function, result.fit, axes, options, std::cref(random));
  return result;
}

AMP_INLINE std::vector<interval> asymmetric_errors(const fit_result& result, const std::vector<sample>& samples,
                                                   const fit_options& options) {
  detail::require_converged(result);
  return detail::intervals_of(detail::likelihood_at(result, samples, options), result, result.floating, options);
}

}  // namespace amp
