// Hypotheses that are not nested, such as the spins and parities of one state. Their ΔNLL is no χ², so toys of each
// give its distribution.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// The ΔNLL of the toys of one hypothesis, where both their fits converged.
struct toy_distribution {
  real_vector values = {};
  double mean = NAN;
  double spread = NAN;  ///< Their standard deviation.
};

/// One hypothesis against the nominal one. ΔNLL is its own NLL less the nominal one's, each at its minimum.
struct alternative_hypothesis {
  std::string name;
  double delta_nll = NAN;  ///< Of the data.
  bool converged = false;  ///< Its fit to the data, and most of the toys.
  toy_distribution if_nominal = {};
  toy_distribution if_true = {};
  std::size_t exceeding = 0;  ///< Of its own toys, those whose ΔNLL is at least the data's.
  double p_value = NAN;       ///< (exceeding + 1)/(toys + 1).
  /// How far the data's ΔNLL lies above the mean of its own toys, in their standard deviations. That is the
  /// significance of its rejection, if their tail is Gaussian.
  double significance = NAN;
  /// The same distance from the nominal hypothesis' toys. If it is far below 0, the data reject that one.
  double nominal_deviation = NAN;
};

/// The result of `compare`.
struct hypothesis_comparison {
  std::string nominal;
  std::size_t toys = 0;  ///< Of each hypothesis.
  std::vector<alternative_hypothesis> alternatives = {};
  std::vector<std::string> notes = {};

  [[nodiscard]] AMP_INLINE bool converged() const;
  [[nodiscard]] AMP_INLINE const alternative_hypothesis& operator[](const std::string& name) const;
};

/// Each name is a term or a group. Its hypothesis is the model with it on, and the others off. The first is the nominal
/// one, and `nominal` should be its fit. Toys are drawn from each hypothesis as it was fitted to the data.
AMP_INLINE hypothesis_comparison compare(const solution& nominal, const std::vector<std::string>& names,
                                         std::size_t toys = 200, const fit_options& options = {});

namespace detail {

/// Switches hypothesis k on, and the others off.
AMP_INLINE void assume(problem& model, const std::vector<std::string>& names, std::size_t k);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/hypotheses.ipp>
#endif
