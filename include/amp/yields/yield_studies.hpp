// What follows a yield fit. Each study takes its data from the fit, which must have converged.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/analysis/profile_scan.hpp>
#include <amp/analysis/pulls.hpp>
#include <amp/yields/yield_fit.hpp>

namespace amp {

/// Of every floating parameter that the data determine, and in which the likelihood has no kinks.
AMP_INLINE std::vector<interval> asymmetric_errors(const yield_fit& best, const fit_options& options = {});

/// Of one or two floating parameters.
AMP_INLINE profile_scan scan(const yield_fit& best, const std::vector<scan_axis>& axes,
                             const fit_options& options = {});

struct yield_significance {
  std::string name;
  double value;  ///< In standard deviations; 0 for a negative yield.
  double delta_nll;
  std::size_t degrees_of_freedom;  ///< The yield, and the parameters that mean nothing without it.
  bool converged;
  double total_value = 0;  ///< The one to quote: `value`, allowing for the templates' size and for looking elsewhere.
};

/// By refitting with this parameter at 0.
AMP_INLINE yield_significance significance(const yield_fit& best, const std::string& name);

struct limit_options {
  double confidence = 0.9;
  double relative_error = 0;  ///< The systematic error of the efficiency, and of whatever else multiplies the yield.
};

struct upper_limit_result {
  std::string name;
  limit_options options;
  double value = 0;
  double statistical_value = 0;  ///< Without the systematic error.
  real_vector points = {};       ///< Of the parameter, from 0.
  real_vector likelihood = {};   ///< The profile there, with a maximum of 1,
  real_vector smeared = {};      ///< and the same after the smearing.
  bool converged = true;
};

/// As BESIII's limits: with L the profile likelihood, and G a Gaussian around 1 with the relative error,
/// ∫ L(x ε) G(ε) dε is integrated from x = 0 up to the confidence.
AMP_INLINE upper_limit_result upper_limit(const yield_fit& best, const std::string& name,
                                          const limit_options& limit = {});

/// Other models of the same data. The largest change among them is the group's systematic error.
struct yield_variation {
  std::string name;
  std::vector<yield_terms> models;
};

/// The fit, with a systematic error for each group in its `values`. A refit that fails is an input_error.
AMP_INLINE yield_fit systematics(yield_fit nominal, const std::vector<yield_variation>& groups,
                                 const fit_options& options = {});

/// The truth is the model at its current parameters. Toy k depends on the seed and on k alone, and the mean of each
/// constraint and the events of each template are drawn anew for it.
AMP_INLINE pull_study toys(const yield_model& truth, std::size_t count, const fit_options& options = {});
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
