// The options and the outcome of a fit, whatever its model.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <amp/core/compute_device.hpp>
#include <amp/core/config.hpp>
#include <amp/core/matrix.hpp>
#include <amp/core/measurement.hpp>
#include <amp/core/parameter.hpp>
#include <amp/core/process_group.hpp>
#include <amp/inference/monitor.hpp>

namespace amp {

/// How a fit searches, and which errors it finds.
struct fit_options {
  /// The first start is the model as it stands, and the others are random. For an amplitude model 0 makes 20, and then
  /// more, up to 100, until the lowest minimum has been found three times.
  std::size_t starts = 0;
  std::uint64_t seed = 1;
  std::size_t threads = 0;         ///< 0 for every CPU that the process may use. No result depends on it.
  std::size_t least_starts = 20;   ///< Takes the place of the 20 above; the most is five times as many.
  bool monte_carlo_errors = true;  ///< False takes the Monte Carlo and background samples as exact.
  work_monitor monitor = {};
  process_group processes = {};  ///< They share the events of an amplitude fit: see likelihood_options.
  bool check_errors = true;      ///< False takes the Hessian's errors on trust.
  /// For a toy, the parameters that it was drawn with. A pull needs only that side of an interval which faces the
  /// truth.
  std::vector<parameter> truth = {};
  compute_device device = {};  ///< Where an amplitude fit makes its sums over events, such as "opencl".
};

/// A minimum, and how many starts ended in it.
struct local_minimum {
  double nll;
  std::size_t count;        ///< The starts that ended there.
  real_vector values = {};  ///< Of the floating parameters, as the minimiser left them.
};

/// A point within ½ of the lowest NLL of which the covariance knows nothing: another minimum, or one far out on a
/// parameter's profile. A fit's intervals cover it.
struct close_point {
  double nll;
  real_vector offsets;     ///< Of the floating parameters, from the fit's values.
  double reach;            ///< The share of its own errors that is within ½ of the lowest NLL too.
  real_matrix covariance;  ///< Its own total one.
  real_matrix inverse_hessian;
  /// Otherwise the covariance is the fit's with the profile's parameter fixed, and goes with the slopes at the fit.
  bool is_minimum = true;
};

/// What a name stands for. A fraction is that of a term, and a group that of several. An asymmetry is that of the rate
/// of a term between two flavours, from −1 to 1.
enum class quantity_kind { parameter, fraction, group, other, asymmetry };

namespace detail {

/// The name of a term's asymmetry, or without a term that of the total.
inline std::string asymmetry_name(const std::string& term) { return term + (term.empty() ? "" : ".") + "cp_asymmetry"; }

inline std::string term_of_asymmetry(const std::string& name) {
  return name.find('.') == std::string::npos ? "" : name.substr(0, name.rfind('.'));
}

}  // namespace detail

/// value − lower to value + upper.
struct interval {
  std::string parameter;  ///< Or a derived quantity.
  double value = 0;
  double lower = 0;
  double upper = 0;
  /// Whether that side ends before the profile has risen by ½: on a bound, at a magnitude of 0, after half a turn of a
  /// phase, or after 100 parabolic errors.
  bool lower_is_limit = false;
  bool upper_is_limit = false;
  bool converged = true;
  quantity_kind kind = quantity_kind::parameter;
  double derived_error = 0;  ///< The total error of a derived quantity.
};

/// What every fit gives: its verdict, its parameters and their errors.
struct fit_summary {
  /// amp's own verdict: the likelihood is finite, no direction is flat, the Hessian is positive definite, the
  /// estimated distance to the minimum is below 1e-5, and the errors can be trusted.
  bool converged = false;
  std::string verdict = {};  ///< "converged", or the reason why not.
  double nll = 0;            ///< The value that was minimised, constraints included.
  double edm = 0;
  std::size_t evaluations = 0;
  std::size_t starts = 0;
  std::vector<local_minimum> minima = {};  ///< Of the starts that converged, lowest first.
  std::vector<parameter> parameters = {};  ///< At the minimum, the fixed ones too.
  std::vector<std::string> floating = {};
  /// Of `floating`: H⁻¹, or a sandwich for weighted data. NaN if the fit did not converge.
  real_matrix covariance = {};
  /// What the finite size of the other samples adds to it: the Monte Carlo, a kernel estimate's events, and a yield
  /// fit's templates. Empty if there are none, or it was not asked for.
  real_matrix monte_carlo_covariance = {};
  real_matrix inverse_hessian = {};
  std::vector<std::string> on_bound = {};
  std::vector<std::string> notes = {};  ///< What the user should know before trusting the numbers.
  /// Of the parameters whose profile is not the parabola of their total error, or has a close minimum. These are then
  /// the errors to quote.
  std::vector<interval> intervals = {};
  bool is_part = false;                 ///< It is one mode's part of a joint fit, and so no minimum of its own samples.
  std::vector<std::string> rough = {};  ///< The parameters in which the likelihood has kinks within their errors.
  /// For each measurement that the model takes as a fixed input, how far its error moves the floating parameters.
  std::map<error_source, real_vector> input_shifts = {};
  double unit = 1;  ///< Σw²/Σw of the data's weights.
  std::vector<close_point> close_points = {};

  [[nodiscard]] AMP_INLINE const parameter& parameter_named(const std::string& name) const;
  [[nodiscard]] double value(const std::string& name) const { return parameter_named(name).value; }
  /// 0 for a fixed parameter.
  [[nodiscard]] AMP_INLINE double error(const std::string& name) const;
  [[nodiscard]] AMP_INLINE double monte_carlo_error(const std::string& name) const;
  /// The whole statistical error, which is the one to quote: both of the above, in quadrature.
  [[nodiscard]] AMP_INLINE double total_error(const std::string& name) const;
  [[nodiscard]] AMP_INLINE real_matrix total_covariance() const;
  /// Null where the total error holds to both sides.
  [[nodiscard]] AMP_INLINE const interval* interval_of(const std::string& name) const;
  /// A parameter on a bound has an error of 0 where the NLL rises along a straight line, as for a count of no events.
  /// This is then the length of its interval, and otherwise 0.
  [[nodiscard]] AMP_INLINE double error_on_bound(const std::string& name) const;
  /// What those add to the variance of a quantity with this gradient.
  [[nodiscard]] AMP_INLINE double variance_on_bounds(const real_vector& gradient) const;
  /// For a change of coordinates.
  std::array<real_matrix*, 3> covariances() { return {&covariance, &inverse_hessian, &monte_carlo_covariance}; }
  /// The floating parameters with their total errors, correlated as the total covariance says. The errors of the
  /// model's inputs are their systematic errors.
  [[nodiscard]] AMP_INLINE std::vector<measurement> floating_values() const;
  /// What a change of these floating parameters by their errors does to the NLL, over what it would do to that of
  /// unweighted data. A difference of the NLL is divided by it before it is read as a χ²/2. It is 1 without weights.
  [[nodiscard]] AMP_INLINE double nll_scale(const std::vector<std::string>& names) const;
  /// The same for their total errors.
  [[nodiscard]] AMP_INLINE double total_nll_scale(const std::vector<std::string>& names) const;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/inference/fit_summary.ipp>
#endif
