// What follows a yield fit. Each study takes its data from the fit, which must have converged. All but the sWeights are
// the study of the same name for any problem.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <amp/inference/profile_scan.hpp>
#include <amp/inference/significance.hpp>
#include <amp/inference/systematics.hpp>
#include <amp/inference/upper_limit.hpp>
#include <amp/yields/yield_problem.hpp>

namespace amp {

/// The fit, in the form that the studies of any problem take.
inline solution solution_of(const yield_fit& best) { return {best, std::make_shared<const yield_problem>(best)}; }

/// Of the floating parameters. That of solution_of(best) adds the derived quantities.
inline std::vector<interval> asymmetric_errors(const yield_fit& best, const fit_options& options = {}) {
  return detail::parameter_intervals(solution_of(best), options);
}

/// Of one or two floating parameters or derived quantities.
inline profile_scan scan(const yield_fit& best, const std::vector<scan_axis>& axes, const fit_options& options = {}) {
  return scan(solution_of(best), axes, options);
}

/// The significance of a yield.
using yield_significance = term_significance;

/// By refitting with this parameter or derived quantity at 0.
inline yield_significance significance(const yield_fit& best, const std::string& name) {
  return significance(solution_of(best), {.names = {name}})[name];
}

/// On a floating parameter or a derived quantity.
inline upper_limit_result upper_limit(const yield_fit& best, const std::string& name, const limit_options& limit = {}) {
  return upper_limit(solution_of(best), name, limit);
}

/// Other models of the same data. The largest change among them is the group's systematic error.
struct yield_variation {
  std::string name;
  std::vector<yield_terms> models;

  /// For the `systematics` of any problem. In a joint fit a model replaces that of the mode whose parts have its names.
  AMP_INLINE operator systematic_group() const;
};

/// The fit, with a systematic error for each group in its `values`. If a refit fails, a note says so and the result has
/// not `converged`.
AMP_INLINE yield_fit systematics(yield_fit nominal, const std::vector<yield_variation>& groups,
                                 const fit_options& options = {});

/// The truth is the model at its current parameters. The events of each template are drawn anew for each toy.
inline pull_study toys(const yield_model& truth, std::size_t count, const fit_options& options = {}) {
  return toys(yield_problem(truth), count, {.fit = options});
}
/// Of a fitted model, with the errors and the sidebands of its data.
AMP_INLINE pull_study toys(const yield_fit& truth, std::size_t count, const fit_options& options = {});

/// The sWeights of a spectrum (Pivk and Le Diberder, Nucl. Instrum. Meth. A 555 (2005) 356): a column for each
/// component, and a row for each row of its data, which is 0 outside the ranges. By default it is the first spectrum.
///
/// A component of fixed yield is subtracted like any other. The weights hold for variables that, within each
/// component, are independent of the observables.
AMP_INLINE data_table sweights(const yield_fit& best, const std::string& spectrum_name = "");

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_studies.ipp>
#endif
