// The studies of an amplitude fit, from its result and its samples. Each is the study of the same name for any problem.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <amp/analysis/amplitude_problem.hpp>
#include <amp/analysis/variations.hpp>
#include <amp/inference/hypotheses.hpp>
#include <amp/inference/profile_scan.hpp>
#include <amp/inference/significance.hpp>
#include <amp/inference/upper_limit.hpp>

namespace amp {

/// A fit to these samples, in the form that the studies of any problem take.
inline solution solution_of(const fit_result& result, const std::vector<sample>& samples) {
  return {result, std::make_shared<const amplitude_problem>(result, samples)};
}

/// The way back, for the solution of an amplitude_problem.
inline fit_result result_of(const solution& best) {
  fit_result result = dynamic_cast<const amplitude_problem&>(*best.fitted).result();
  static_cast<fit_summary&>(result) = best;
  return result;
}

/// Of each term that is on, each candidate and each group.
inline significance_table significance(const fit_result& nominal, const std::vector<sample>& samples,
                                       const fit_options& options = {}) {
  return significance(solution_of(nominal, samples), {}, options);
}

/// Of hypotheses that are terms or groups. `nominal` is the fit with the first.
inline hypothesis_comparison compare(const fit_result& nominal, const std::vector<sample>& samples,
                                     const std::vector<std::string>& names, std::size_t toys = 200,
                                     const fit_options& options = {}) {
  return compare(solution_of(nominal, samples), names, toys, options);
}

/// Where the stepwise search of an amplitude model ended.
using search_result = stepwise_result<fit_result>;

/// Adds and removes terms until just those that reach the threshold are on.
inline search_result stepwise_search(const fit_result& nominal, const std::vector<sample>& samples,
                                     double threshold = 5, const fit_options& options = {}) {
  const stepwise_result<solution> found = stepwise_search(solution_of(nominal, samples), threshold, options);
  return {found.steps, result_of(found.fit), found.significance};
}

/// A scan, and the fit that it started from.
struct scan_result : profile_scan {
  fit_result fit;

  /// The fit, and every point.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it adds the fit to the verdict
  [[nodiscard]] bool converged() const { return fit.converged && profile_scan::converged(); }
};

/// Lets one or two parameters float, fits, and scans them. An axis may be the fraction of a term or a group too. If
/// that fit does not converge, nothing is scanned.
inline scan_result scan(const amplitude_model& model, const std::vector<sample>& samples,
                        const std::vector<scan_axis>& axes, const fit_options& options = {}) {
  amplitude_problem freed(model, samples);
  const std::vector<std::string> notes = detail::free_for_profile(freed, detail::mapped(axes, &scan_axis::parameter));
  freed.load(options.threads);
  solution best = fit(freed, options);
  best.notes.insert(best.notes.begin(), notes.begin(), notes.end());
  return {best.converged ? scan(best, axes, options) : profile_scan{}, result_of(best)};
}

/// Of every floating parameter. That of solution_of(result, samples) adds the fractions.
inline std::vector<interval> asymmetric_errors(const fit_result& result, const std::vector<sample>& samples,
                                               const fit_options& options = {}) {
  return detail::parameter_intervals(solution_of(result, samples), options);
}

/// On the fraction of a term or a group that is on, or on a floating parameter.
inline upper_limit_result upper_limit(const fit_result& result, const std::vector<sample>& samples,
                                      const std::string& name, const limit_options& limit = {},
                                      const fit_options& options = {}) {
  return upper_limit(solution_of(result, samples), name, limit, options);
}

/// The pulls of toys, and the model that they were made from.
struct toy_study : pull_study {
  amplitude_model truth;
};

/// The truth is the model at its current parameters. toy_samples.hpp says how a toy's events are drawn.
inline toy_study toys(const amplitude_model& truth, const std::vector<sample>& samples, std::size_t count,
                      const toy_options& options = {}) {
  amplitude_problem prepared(truth, samples);
  const pull_study pulls = detail::toys_of(prepared, count, options);
  return {pulls, prepared.model()};
}

/// The refits under these variations, and the errors that follow.
inline systematics_table systematics(const fit_result& nominal, const std::vector<sample>& samples,
                                     const std::vector<variation_group>& groups, const fit_options& options = {}) {
  return systematics(solution_of(nominal, samples), {groups.begin(), groups.end()}, options);
}

/// Each term's and each group's fit fraction times the branching fraction of the whole decay. A resonance's own
/// branching fraction is still part of it.
inline std::vector<named_measurement> intermediate_branching_fractions(
    const measurement& whole, const fraction_table& fractions, const systematics_table* of_fractions = nullptr) {
  std::vector<named_measurement> all;
  for (const auto* list : {&fractions.terms, &fractions.groups}) {
    for (const fraction& each : *list) all.push_back({each.name, measured(each.value, each.total_error)});
  }
  if (of_fractions != nullptr) of_fractions->add_to(all);
  for (named_measurement& each : all) each.value = whole * each.value;
  return all;
}

}  // namespace amp
