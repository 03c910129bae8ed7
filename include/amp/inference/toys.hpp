// Ensembles of simulated samples, each fitted as the data are, and their pulls.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/inference/problem.hpp>

namespace amp {

/// One quantity, over the toys that converged.
struct pull_summary {
  std::string name;
  double truth = 0;
  real_vector values = {};  ///< A phase is within π of the truth.
  real_vector errors = {};  ///< The total ones; of an asymmetric interval, its side towards the truth.
  double mean = 0;          ///< Of the pulls, (value − truth)/error.
  double mean_error = 0;
  double width = 0;  ///< Their standard deviation.
  double width_error = 0;
  double bias = 0;    ///< The mean of value − truth,
  double spread = 0;  ///< and its standard deviation.
  /// The share of the toys whose quoted interval holds the truth. It should be 68.3 %.
  double coverage = NAN;

  /// Without those whose error is 0, as on a bound.
  [[nodiscard]] AMP_INLINE real_vector pulls() const;
};

/// The pulls of an ensemble of toys.
struct pull_study {
  std::size_t count = 0;
  std::size_t events = 0;                ///< Of one toy, without any sideband.
  std::vector<std::size_t> failed = {};  ///< The toys, from 0, whose fits did not converge.
  std::vector<pull_summary> parameters = {};
  std::vector<pull_summary> fractions = {};
  std::vector<pull_summary> groups = {};
  std::vector<pull_summary> derived = {};
  std::vector<std::string> notes = {};

  /// Otherwise the pulls say little.
  [[nodiscard]] bool mostly_converged() const { return 2 * failed.size() < count; }
  /// A parameter, the fraction of a term or a group, or a derived quantity.
  [[nodiscard]] AMP_INLINE const pull_summary& operator[](const std::string& name) const;
};

/// The truth is the problem at its current parameters. Toy k depends on the seed and on k alone. The mean of each
/// constraint is drawn anew for each toy, as a measurement of the truth would be.
AMP_INLINE pull_study toys(const problem& truth, std::size_t count, const toy_options& options = {});

namespace detail {

/// The same. It leaves `truth` as the toys were made from it.
AMP_INLINE pull_study toys_of(problem& truth, std::size_t count, const toy_options& options);

/// One toy of a problem that is prepared for them, with the means of its constraints drawn.
AMP_INLINE std::unique_ptr<problem> drawn_toy(const problem& truth, random_stream& random);

/// From the parameters as they stand and, by default, from random points only if that fails.
AMP_INLINE solution fit_from_truth(const problem& toy, fit_options options);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/toys.ipp>
#endif
