// Systematic errors from refits under variations (BESIII, JHEP 08 (2022) 196, section 4.4 and Table 8).
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <amp/inference/toys.hpp>

namespace amp {

/// One refit. `apply` changes a copy of the fitted problem, and returns false where the change does not apply.
struct problem_change {
  std::string name;
  std::function<bool(problem&)> apply;
  std::string parameter = {};  ///< Set if all it does is to move this one.
};

/// One source of error: the largest shift among its changes, or the bias of some toys. Any `vary::` converts to it.
struct systematic_source {
  std::vector<problem_change> changes;
  std::size_t toys = 0;
  bool are_draws = false;  ///< The changes are random, and the error is the standard deviation of their shifts.
};

/// A column of the table. Its sources add in quadrature.
struct systematic_group {
  std::string name;
  std::vector<systematic_source> sources;
};

/// The systematic errors of a floating parameter, a fraction or another derived quantity.
struct systematic_row {
  std::string name;
  double value = 0;
  double statistical = 0;   ///< The total statistical error.
  real_vector groups = {};  ///< The error from each group, in the quantity's own unit.
  double total = 0;         ///< Their sum in quadrature.
  parameter_role role = parameter_role::shape;
};

/// What one refit gave.
struct refit_outcome {
  std::string name;
  std::size_t group;
  bool applies = true;
  bool converged = false;
  double nll = 0;
  real_vector shifts = {};  ///< In the order of systematics_table::rows. NaN for one that the refit does not have.
  std::size_t source = 0;   ///< Its index in its group.
  bool is_draw = false;     ///< As in its source.
};

/// The systematic errors of a fit, and the refits behind them.
struct systematics_table {
  std::vector<std::string> groups;  ///< Of variations.
  std::vector<systematic_row> parameters;
  std::vector<systematic_row> fractions;  ///< Of terms, and of groups of terms.
  std::vector<systematic_row> derived;
  std::vector<refit_outcome> refits;
  std::optional<pull_study> toys;  ///< The last that a variation asked for.
  std::vector<std::string> notes;

  /// The parameters, the fractions and the other derived quantities.
  [[nodiscard]] AMP_INLINE std::vector<systematic_row> rows() const;
  [[nodiscard]] AMP_INLINE const systematic_row& operator[](const std::string& name) const;
  /// False if a refit did not converge. Its shifts are then missing from the errors.
  [[nodiscard]] AMP_INLINE bool converged() const;
  /// Gives each of these that has a row the shifts of each source, as a systematic error of its group's name.
  AMP_INLINE void add_to(std::vector<named_measurement>& values) const;
};

/// Every refit starts at the nominal minimum, and searches as a fit does. A variation that names what the model lacks
/// is an error before any refit. One that does not apply is listed in a note.
AMP_INLINE systematics_table systematics(const solution& nominal, const std::vector<systematic_group>& groups,
                                         const fit_options& options = {});

namespace detail {

/// The same change, of just one mode of a joint fit.
AMP_INLINE problem_change within_mode(const std::string& mode, const problem_change& change);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/systematics.ipp>
#endif
