// CP asymmetries from a fit to samples of both flavours: A = (Γ̄ − Γ)/(Γ̄ + Γ), where Γ̄ is of the conjugate samples.
//
// A flavour's rate to a term is Γ_t = ∫|M_t|² Σ_samples R, where R is a sample's signal events over the mean of |M|²
// times the efficiency. So the event counts set each flavour's scale, and no term has to be assumed symmetric.
#pragma once

#include <string>
#include <vector>

#include <amp/analysis/fractions.hpp>

namespace amp {

/// The asymmetries that are taken out of the measured ones, and how the rates are integrated.
struct cp_options {
  /// Asymmetries between the flavours that are not the decay's, with the sign of A. One with a constraint has that
  /// error. The detection's is the part that the samples' efficiencies do not hold.
  parameter production_asymmetry = 0;
  parameter detection_asymmetry = 0;
  /// Of each sample, the share of flat phase space that is accepted. By default it is known where every sample has
  /// its efficiency as a function, and otherwise taken to be the same for both flavours.
  std::vector<measurement> mean_efficiencies = {};
  integration_options integration = {};
};

/// The errors are the whole statistical ones.
struct cp_table {
  measurement total;
  std::vector<named_measurement> asymmetries;  ///< Of each term that is on, and then of each group.
  fraction_table fractions;
  fraction_table conjugate_fractions;
  std::vector<named_measurement> averaged_fractions;  ///< (Γ̄_t + Γ_t)/(Γ̄ + Γ)
  measurement production_asymmetry;
  measurement detection_asymmetry;
  std::vector<std::string> notes;
  /// Of the asymmetries that a close minimum widens, by their terms' names. That of the total has no name.
  std::vector<interval> intervals = {};

  /// The asymmetry of a term or a group.
  [[nodiscard]] AMP_INLINE const measurement& operator[](const std::string& name) const;
};

/// Needs a converged fit that has samples of both flavours without a tag. Tagged ones are not counted.
AMP_INLINE cp_table cp_asymmetries(const fit_result& result, const cp_options& options = {});

namespace detail {

/// The same as derived quantities, "cp_asymmetry" and each "TERM.cp_asymmetry". Without a converged fit they are NaN.
AMP_INLINE std::vector<derived_value> asymmetry_quantities(const amplitude_model& model, const fit_result* result,
                                                           const cp_options& options);

/// One of those at other parameters, for its profile. `function` outlives it.
AMP_INLINE quantity_source asymmetry_source(const std::string& name, const fit_result& result,
                                            const likelihood& function, const cp_options& options);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/cp_asymmetries.ipp>
#endif
