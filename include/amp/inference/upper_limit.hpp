// Bayesian upper limits, as BESIII's. With L the profile likelihood, and G a Gaussian around 1 with the relative error,
// ∫ L(x ε) G(ε) dε is integrated from x = 0 up to the confidence. So the prior is flat in x.
#pragma once

#include <string>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// What kind of limit is wanted.
struct limit_options {
  double confidence = 0.9;
  double relative_error = 0;  ///< The systematic error of the efficiency, and of whatever else multiplies the quantity.
};

/// A limit, and the likelihood that it comes from.
struct upper_limit_result {
  std::string name;
  limit_options options;
  double value = 0;
  double statistical_value = 0;  ///< Without the systematic error.
  real_vector points = {};       ///< Of the quantity, from 0.
  real_vector likelihood = {};   ///< The profile there, with a maximum of 1,
  real_vector smeared = {};      ///< and the same after the smearing.
  bool converged = true;
  quantity_kind kind = quantity_kind::parameter;
  std::vector<std::string> notes = {};
};

/// On each of these floating parameters or derived quantities. The fraction of a term or a group has its name.
AMP_INLINE std::vector<upper_limit_result> upper_limits(const solution& best, const std::vector<std::string>& names,
                                                        const limit_options& limit = {},
                                                        const fit_options& options = {});

/// On one of them.
inline upper_limit_result upper_limit(const solution& best, const std::string& name, const limit_options& limit = {},
                                      const fit_options& options = {}) {
  return upper_limits(best, {name}, limit, options)[0];
}

namespace detail {

AMP_INLINE void check_limit_options(const limit_options& limit);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/upper_limit.ipp>
#endif
