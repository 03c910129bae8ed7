// A number with errors that knows where they come from, so that arithmetic keeps every correlation. The propagation is
// linear: a result holds the shift that one standard deviation of each independent source gives it.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/matrix.hpp>

namespace amp {

/// One independent cause of errors.
struct error_source {
  std::string name;           ///< Its row in a table of systematic errors. Empty for a statistical error.
  std::uint64_t origin = 0;   ///< Tells independent sources of one name apart,
  std::size_t direction = 0;  ///< as this does those of one covariance.

  auto operator<=>(const error_source&) const = default;
};

/// A number, with its shift under each independent source of error. Arithmetic keeps every correlation.
struct measurement {
  double value = 0;
  std::map<error_source, double> shifts = {};

  measurement() = default;
  /// A plain number is exact.
  measurement(double exact) : value(exact) {}

  [[nodiscard]] double statistical() const { return error_from(""); }
  [[nodiscard]] AMP_INLINE double systematic() const;
  [[nodiscard]] AMP_INLINE double total_error() const;
  /// Of all sources of this name together.
  [[nodiscard]] AMP_INLINE double error_from(const std::string& source) const;
  [[nodiscard]] AMP_INLINE std::vector<std::string> systematic_sources() const;
  [[nodiscard]] AMP_INLINE measurement without_systematics() const;
  /// Its statistical error as a systematic one of this name, as that of an efficiency is in a branching fraction.
  [[nodiscard]] AMP_INLINE measurement as_systematic(const std::string& source) const;

  /// Adds `slope` times the shifts of another.
  AMP_INLINE measurement& follow(const measurement& other, double slope);
};

/// With a statistical error that is independent of all others.
AMP_INLINE measurement measured(double value, double error);
/// The same for correlated numbers. The same numbers, as from one fit, have the same sources each time.
AMP_INLINE std::vector<measurement> measured(const real_vector& values, const real_matrix& covariance);

/// 1 with this relative error, to multiply by. All factors of one name are fully correlated, so that three tracks are
/// `pow(systematic_factor("tracking", 0.01), 3)`.
AMP_INLINE measurement systematic_factor(const std::string& source, double relative_error);

/// @{
/// The errors are propagated linearly.
AMP_INLINE measurement operator+(const measurement& a, const measurement& b);
AMP_INLINE measurement operator-(const measurement& a, const measurement& b);
AMP_INLINE measurement operator*(const measurement& a, const measurement& b);
AMP_INLINE measurement operator/(const measurement& a, const measurement& b);

measurement pow(const std::same_as<measurement> auto& base, double exponent) {
  return measurement(std::pow(base.value, exponent)).follow(base, exponent * std::pow(base.value, exponent - 1));
}
measurement sqrt(const std::same_as<measurement> auto& x) { return pow(x, 0.5); }
/// @}

/// Of the total errors.
AMP_INLINE double covariance(const measurement& a, const measurement& b);
/// The covariance over the two total errors.
AMP_INLINE double correlation(const measurement& a, const measurement& b);

/// A row of a table of results.
struct named_measurement {
  std::string name;
  measurement value;
};

/// The result of `average`, and how well its inputs agree.
struct weighted_average {
  measurement value;
  real_vector weights;  ///< They sum to 1. With strong correlations some are negative.
  double chi2;
  double p_value;
};

/// The best linear unbiased estimate (Lyons, Gibaut and Clifford, Nucl. Instrum. Meth. A 270 (1988) 110).
AMP_INLINE weighted_average average(const std::vector<measurement>& values);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/core/measurement.ipp>
#endif
