// A signal's significance is that of the likelihood ratio of the fits with and without it. By Wilks' theorem 2 ΔNLL is
// a χ² whose degrees of freedom are the parameters that the signal brings. Its tail is quoted as the standard
// deviations of a two-sided Gaussian test.
//
// The theorem fails where a mass or width floats only with the signal. The significance is then local, and toys without
// the signal give the global one.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// How often toys without a signal gain as much from one, anywhere in the ranges that were searched.
struct global_significance {
  std::size_t toys = 0;       ///< Those whose fits converged.
  std::size_t exceeding = 0;  ///< Those that gain at least as much as the data.
  double p_value = 1;         ///< (exceeding + 1)/(toys + 1).
  double value = 0;           ///< In standard deviations. It is a lower bound if no toy exceeds the data.
};

/// Of a term, a group, a yield, or any other quantity that is 0 without a signal.
struct term_significance {
  std::string name;
  bool in_model = true;  ///< False for a candidate.
  double value = 0;      ///< In standard deviations, with the Monte Carlo taken as exact. 0 for a negative yield.
  double nll = 0;        ///< Of the fit without the signal, or with the candidate.
  double delta_nll = 0;  ///< What the signal gains, over fit_summary::nll_scale.
  std::size_t degrees_of_freedom = 0;
  bool converged = false;
  std::size_t starts = 0;  ///< Of the refit; 0 for a parameter, whose profile is followed instead.
  std::size_t hits = 0;    ///< The starts that found this minimum.
  /// The one to quote. It allows for the size of the Monte Carlo and background samples, and for looking elsewhere.
  double total = 0;
  double local = 0;                                ///< The same without looking elsewhere.
  std::vector<std::string> searched = {};          ///< The masses and widths that float only with the signal.
  std::optional<global_significance> global = {};  ///< Only if toys were asked for, and something was searched.
  std::string description = {};
};

/// The significances that were asked for.
struct significance_table {
  std::vector<term_significance> terms;  ///< In the model's order: the terms, and then the others.
  std::vector<std::string> notes;

  [[nodiscard]] AMP_INLINE const term_significance& operator[](const std::string& term) const;
  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// Which significances are wanted.
struct significance_options {
  /// Terms, groups, floating parameters or derived quantities. By default every term, candidate, group and yield.
  std::vector<std::string> names = {};
  std::size_t toys = 0;  ///< For the global significance of each signal whose mass or width floats.
};

/// A term or a group is switched, and the model refitted. By default a refit makes 40 starts, and then more, up to 200,
/// until its lowest minimum has been found three times. For the reference term, another takes over. Anything else is
/// pinned at 0.
AMP_INLINE significance_table significance(const solution& nominal, const significance_options& wanted = {},
                                           const fit_options& options = {});

/// One change that a stepwise search has made.
struct search_step {
  std::string term;
  bool added;           ///< Or removed.
  double significance;  ///< The total one.
  double nll;           ///< After the step.
};

/// Where a stepwise search ended. `Fit` is the type of the fit that it started from.
template <class Fit>
struct stepwise_result {
  std::vector<search_step> steps;
  Fit fit;  ///< Of the final model.
  significance_table significance;
};

/// Adds the most significant candidate while one reaches the threshold, and otherwise removes the least significant
/// term while one does not. It stops early at a fit that does not converge, or at a model that it has had before.
AMP_INLINE stepwise_result<solution> stepwise_search(const solution& nominal, double threshold = 5,
                                                     const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/significance.ipp>
#endif
