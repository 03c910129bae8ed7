// A term's significance is that of the likelihood ratio of the fits with and without it. By Wilks' theorem 2 ΔNLL is a
// χ² whose degrees of freedom are the parameters that the term brings. Its tail is quoted as the standard deviations of
// a two-sided Gaussian test. A mass or width that floats only with the term makes that too large, by the look-elsewhere
// effect.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/fit/fit.hpp>

namespace amp {

struct term_significance {
  std::string name;
  bool in_model;  ///< False for a candidate.
  double value = 0;
  double nll = 0;        ///< Of the fit without the term, or with the candidate.
  double delta_nll = 0;  ///< What the term gains, over fit_result::nll_scale.
  std::size_t degrees_of_freedom = 0;
  bool converged = false;
  std::size_t starts = 0;
  std::size_t hits = 0;  ///< The starts that found this minimum.
  double total = 0;  ///< The one to quote: `value`, allowing for the size of the Monte Carlo and background samples.
};

struct significance_table {
  std::vector<term_significance> terms;  ///< In the model's order.
  std::vector<std::string> notes;

  [[nodiscard]] AMP_INLINE const term_significance& operator[](const std::string& term) const;
  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// Of each term that is on, and of each candidate. By default a refit makes 40 starts, and then more, up to 200, until
/// its lowest minimum has been found three times. For the reference term, another takes over.
AMP_INLINE significance_table significance(const fit_result& nominal, const std::vector<sample>& samples,
                                           const fit_options& options = {});

struct search_step {
  std::string term;
  bool added;           ///< Or removed.
  double significance;  ///< The total one.
  double nll;           ///< After the step.
};

struct search_result {
  std::vector<search_step> steps;
  fit_result fit;  ///< Of the final model.
  significance_table significance;
};

/// Adds the most significant candidate while one reaches the threshold, and otherwise removes the least significant
/// term while one does not. It stops early at a fit that does not converge, or at a model that it has had before.
AMP_INLINE search_result stepwise_search(const fit_result& nominal, const std::vector<sample>& samples,
                                         double threshold = 5, const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/significance.ipp>
#endif
