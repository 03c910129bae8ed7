// Systematic errors from refits under variations (BESIII, JHEP 08 (2022) 196, section 4.4 and Table 8).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/analysis/fractions.hpp>
#include <amp/analysis/toys.hpp>
#include <amp/analysis/variations.hpp>

namespace amp {

/// A floating parameter or a term's fraction.
struct systematic_row {
  std::string name;
  double value = 0;
  double statistical = 0;   ///< The total statistical error.
  real_vector groups = {};  ///< The error from each group, in the quantity's own unit.
  double total = 0;         ///< Their sum in quadrature.
};

struct refit_outcome {
  std::string name;
  std::size_t group;
  bool applies = true;
  bool converged = false;
  double nll = 0;
  real_vector shifts = {};  ///< Of the parameters and then the fractions. NaN for one that the refit does not have.
};

struct systematics_table {
  std::vector<std::string> groups;
  std::vector<systematic_row> parameters;
  std::vector<systematic_row> fractions;
  std::vector<refit_outcome> refits;
  std::optional<toy_study> toys;  ///< The last that a variation asked for.
  std::vector<std::string> notes;

  /// A parameter, or the fraction of a term.
  [[nodiscard]] AMP_INLINE const systematic_row& operator[](const std::string& name) const;
  /// False if a refit did not converge. Its shifts are then missing from the errors.
  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// Every refit starts at the nominal minimum, and makes random starts as a fit does. A variation that names what the
/// model lacks is an error before any refit. One that does not apply is listed in a note.
AMP_INLINE systematics_table systematics(const fit_result& nominal, const std::vector<sample>& samples,
                                         const std::vector<variation_group>& groups, const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/systematics.ipp>
#endif
