#pragma once

#include <algorithm>
#include <atomic>
#include <numeric>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/core/measurement.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/core/statistics.hpp>

namespace amp {
namespace detail {

inline double quadrature_sum(const measurement& x, const std::predicate<const std::string&> auto& counts) {
  double sum = 0;
  for (const auto& [source, shift] : x.shifts) sum += counts(source.name) ? shift * shift : 0;
  return std::sqrt(sum);
}

}  // namespace detail

AMP_INLINE double measurement::systematic() const {
  return detail::quadrature_sum(*this, [](const std::string& name) { return !name.empty(); });
}

AMP_INLINE double measurement::total_error() const { return std::sqrt(covariance(*this, *this)); }

AMP_INLINE double measurement::error_from(const std::string& source) const {
  return detail::quadrature_sum(*this, [&](const std::string& name) { return name == source; });
}

AMP_INLINE std::vector<std::string> measurement::systematic_sources() const {
  std::vector<std::string> names;
  for (const auto& [source, shift] : shifts) {
    if (!source.name.empty() && (names.empty() || names.back() != source.name)) names.push_back(source.name);
  }
  return names;
}

AMP_INLINE measurement measurement::without_systematics() const {
  measurement result = *this;
  std::erase_if(result.shifts, [](const auto& entry) { return !entry.first.name.empty(); });
  return result;
}

AMP_INLINE measurement measurement::as_systematic(const std::string& source) const {
  measurement result = value;
  for (const auto& [from, shift] : shifts)
    result.shifts[{from.name.empty() ? source : from.name, from.origin, from.direction}] += shift;
  return result;
}

AMP_INLINE measurement& measurement::follow(const measurement& other, double slope) {
  for (const auto& [source, shift] : other.shifts) shifts[source] += slope * shift;
  return *this;
}

AMP_INLINE measurement measured(double value, double error) {
  if (!(std::isfinite(value + error) && error >= 0))
    throw input_error(fmt::format("{} ± {} is no measurement", value, error));
  static std::atomic<std::uint64_t> made = 0;
  measurement result = value;
  if (error > 0) result.shifts[{"", ++made}] = error;
  return result;
}

AMP_INLINE std::vector<measurement> measured(const real_vector& values, const real_matrix& covariance) {
  if (covariance.rows() != values.size() || covariance.cols() != values.size())
    throw input_error("a covariance needs a row and a column for each value");
  const detail::scaled_eigensystem spectrum(covariance);
  bool is_valid = detail::all_finite(covariance.entries()) && spectrum.exceeds(-1e-9);
  for (std::size_t k = 0; k < covariance.entries().size(); ++k) {
    const std::size_t i = k / values.size();
    const std::size_t j = k % values.size();
    is_valid =
        is_valid && std::abs(covariance(i, j) - covariance(j, i)) * spectrum.scales[i] * spectrum.scales[j] < 1e-6;
  }
  if (!is_valid) throw input_error("a covariance must be symmetric, and have no negative eigenvalue");
  std::size_t origin = boost::hash_value(values);
  boost::hash_range(origin, covariance.entries().begin(), covariance.entries().end());
  std::vector<measurement> all(values.begin(), values.end());
  for (std::size_t e = 0; e < values.size(); ++e) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double shift = spectrum.vectors(i, e) * std::sqrt(std::max(spectrum.values[e], 0.0)) / spectrum.scales[i];
      if (shift != 0) all[i].shifts[{"", origin, e}] = shift;
    }
  }
  return all;
}

AMP_INLINE measurement systematic_factor(const std::string& source, double relative_error) {
  if (source.empty() || !(std::abs(relative_error) < 1))
    throw input_error(fmt::format("the systematic error '{}' needs a name and a size below 1, not per cent; it is {}",
                                  source, relative_error));
  measurement result = 1;
  if (relative_error != 0) result.shifts[{source}] = relative_error;
  return result;
}

AMP_INLINE measurement operator+(const measurement& a, const measurement& b) {
  return measurement(a.value + b.value).follow(a, 1).follow(b, 1);
}

AMP_INLINE measurement operator-(const measurement& a, const measurement& b) {
  return measurement(a.value - b.value).follow(a, 1).follow(b, -1);
}

AMP_INLINE measurement operator*(const measurement& a, const measurement& b) {
  return measurement(a.value * b.value).follow(a, b.value).follow(b, a.value);
}

AMP_INLINE measurement operator/(const measurement& a, const measurement& b) {
  return measurement(a.value / b.value).follow(a, 1 / b.value).follow(b, -a.value / (b.value * b.value));
}

AMP_INLINE double covariance(const measurement& a, const measurement& b) {
  double sum = 0;
  for (const auto& [source, shift] : a.shifts) {
    if (const auto other = b.shifts.find(source); other != b.shifts.end()) sum += shift * other->second;
  }
  return sum;
}

AMP_INLINE double correlation(const measurement& a, const measurement& b) {
  const double shared = covariance(a, b);
  return shared == 0 ? 0 : shared / (a.total_error() * b.total_error());
}

AMP_INLINE weighted_average average(const std::vector<measurement>& values) {
  real_matrix errors(values.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < values.size(); ++j) errors(i, j) = covariance(values[i], values[j]);
  }
  const detail::scaled_eigensystem spectrum(errors);
  if (values.empty() || !spectrum.exceeds(1e-10))
    throw input_error("an average needs measurements that each have an error of their own");
  const real_matrix inverse = spectrum.inverse();
  weighted_average result{0.0, detail::times(inverse, real_vector(values.size(), 1)), 0, 0};
  const double total = std::accumulate(result.weights.begin(), result.weights.end(), 0.0);
  for (std::size_t i = 0; i < values.size(); ++i)
    result.value = result.value + (result.weights[i] /= total) * values[i];
  real_vector residuals(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) residuals[i] = values[i].value - result.value.value;
  result.chi2 = detail::inner(residuals, detail::times(inverse, residuals));
  result.p_value = detail::chi2_probability(result.chi2, static_cast<double>(values.size()) - 1);
  return result;
}

}  // namespace amp
