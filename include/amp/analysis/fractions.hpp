// Fit fractions and interference over flat phase space (BESIII, JHEP 08 (2022) 196, Eqs. 31–32). With M = Σ_t M_t,
//
//   F_t = ∫|M_t|² / ∫|M|²,   I_tu = ∫2 Re(conj(M_t) M_u) / ∫|M|².
//
// Together they sum to 1. They never see a sample, so they do not depend on an efficiency.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/inference/problem.hpp>

namespace amp {

/// How precisely, and with which random numbers, phase space is integrated.
struct integration_options {
  /// The standard error to reach in every fraction. After a fit, 1 % of the statistical error is enough too, and
  /// beyond three bodies 5 %.
  double precision = 2e-5;
  std::size_t most_events = 8'000'000;  ///< It stops here, with a larger error, in any case.
  std::uint64_t seed = 1;
  std::size_t threads = 0;
  std::size_t draws = 0;  ///< After a fit, the parameter sets to draw from its covariance, for `sampled_error`.
  work_monitor monitor = {};
};

/// A fraction of 1.
struct fraction {
  std::string name;  ///< "TERM", or "TERM,TERM" for interference.
  double value = 0;
  /// After a fit, from the covariance of every floating parameter, shapes included. Otherwise the integration's.
  double error = 0;
  double integration_error = 0;
  double monte_carlo_error = 0;  ///< After a fit, from the finite size of its Monte Carlo samples.
  double sampled_error = 0;      ///< With `draws`: half the central 68 % of the fraction's values.
  double total_error = 0;        ///< `error` and `monte_carlo_error` in quadrature.
  /// Of a small fraction, the interval to quote: value − lower_error to value + upper_error. Otherwise both are 0. It
  /// is the fraction's root that has a Gaussian error, as the coupling's magnitude has. Any fraction has one where a
  /// close point widens it.
  double lower_error = 0;
  double upper_error = 0;
  real_vector slopes = {};  ///< After a fit, by its floating parameters.
};

/// The fit fractions of a model, and their interference.
struct fraction_table {
  std::vector<fraction> terms;         ///< Those that are on.
  std::vector<fraction> interference;  ///< Each pair of them, row by row.
  std::vector<fraction> groups;        ///< ∫|Σ M_t|² / ∫|M|², over the terms of each named group.
  /// Of each group whose terms all start with two states that have spin: the share of helicity 0 in its ∫|Σ M_t|².
  std::vector<fraction> longitudinal;
  /// The terms that are backgrounds, as shares of all. The other lists leave them out, and are shares of the signal.
  std::vector<fraction> backgrounds;
  fraction total;                       ///< The sum of `terms`.
  fraction mean_intensity = {};         ///< ∫|M|² of the signal, in a unit that depends on the channel alone.
  std::vector<std::string> notes = {};  ///< Without a fit: the poles outside their range, on which fractions depend.
  /// Of each term of a weak decay of spin ½: the α of 1 + α P cos θ, where θ is the angle between the polarisation and
  /// the daughter that is a fermion. A fit that cannot measure them has none.
  std::vector<fraction> decay_asymmetries = {};

  /// Looks among the terms, the interference, the groups and the backgrounds.
  [[nodiscard]] AMP_INLINE const fraction& operator[](const std::string& name) const;
};

/// Over flat phase space, at the model's parameters. The errors are those of the integration.
AMP_INLINE fraction_table fractions(const amplitude_model& model, const integration_options& options = {});
/// The same at a fit's minimum, with the errors that follow from its covariance.
AMP_INLINE fraction_table fractions(const fit_result& result, const integration_options& options = {});

namespace detail {

/// The fractions at other values of a model's floating parameters, with errors if there is a covariance. With fixed
/// shapes it integrates nothing, and otherwise little, on points of the given seed. Several threads may call it.
using fraction_function =
    std::function<fraction_table(const amplitude_model& at, const real_matrix* covariance, std::uint64_t seed)>;
AMP_INLINE fraction_function repeated_fractions(const amplitude_model& model, const integration_options& options);

/// Whether it has a fraction of several couplings, and a coupling that is poorly known.
AMP_INLINE bool may_have_fraction_rises(const fit_result& result);
/// Sets fit_result::fraction_rises. `function` is the likelihood whose minimum that is.
AMP_INLINE void find_fraction_rises(fit_result& result, objective& function, std::uint64_t seed);

/// One entry of the table as a function of the floating parameters, for its profile. A longitudinal share is called
/// "GROUP.longitudinal", a decay asymmetry "TERM.decay_asymmetry", and `mean_intensity` has no name.
AMP_INLINE quantity_source fraction_source(const amplitude_model& model, const std::string& name,
                                           const integration_options& options);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/fractions.ipp>
#endif
