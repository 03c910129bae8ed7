// The likelihoods of Poisson counts and of values with Gaussian errors. Each is 0 where the data are as expected, so
// that twice its minimum is a χ².
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <amp/core/data_table.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/yields/likelihood_part.hpp>
#include <amp/yields/model_checks.hpp>

namespace amp::detail {

/// The table with a row for each expected value, in their order.
inline data_table in_order_of(const std::vector<named_quantity>& expected, data_table table) {
  // A file's cells have lost their outer spaces.
  const auto bare = [](const std::string& name) { return boost::trim_copy(name); };
  for (std::string& label : table.labels) {
    const auto alike =
        std::ranges::find(expected, bare(label), [&](const named_quantity& each) { return bare(each.name); });
    if (alike != expected.end() && std::ranges::count(expected, label, &named_quantity::name) == 0) label = alike->name;
  }
  for (std::size_t r = 0; r < table.labels.size(); ++r) {
    if (std::ranges::count(expected, table.labels[r], &named_quantity::name) == 0)
      throw table.error_at(r, unknown_name("expected value", table.labels[r], names_in(expected)).what());
    if (std::count(table.labels.data(), &table.labels[r], table.labels[r]) != 0)
      throw table.error_at(r, "'" + table.labels[r] + "' has a row already");
  }
  if (table.labels.empty() && table.size() != expected.size())
    throw input_error(
        fmt::format("{}: it has {} rows, and the model expects {}", table.source, table.size(), expected.size()));
  if (table.labels.empty()) return table;
  data_table sorted{table.columns, names_in(expected), table.source, std::vector<std::size_t>(table.size()),
                    table.notes};
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const std::size_t r = std::ranges::find(table.labels, expected[k].name) - table.labels.begin();
    if (r == table.size()) throw input_error(table.source + ": it has no row for '" + expected[k].name + "'");
    for (std::size_t c = 0; c < table.columns.size(); ++c) sorted.columns[c].values.at(k) = table.columns[c].values[r];
    sorted.rows.at(k) = table.rows.empty() ? r + 1 : table.rows[r];
  }
  return sorted;
}

/// −ln P(n | mean), less its least value.
inline double poisson_deviance(double n, double mean) {
  if (n == 0) return mean;
  return mean > 0 ? mean - n - n * std::log(mean / n) : HUGE_VAL;
}

/// The background b ≥ 0 that makes n ~ Poisson(signal + b) and sideband ~ Poisson(ratio b) most likely.
inline double likeliest_background(double n, double sideband, double ratio, double signal) {
  if (n == 0) return sideband / (1 + ratio);
  const double linear = n + sideband - (1 + ratio) * signal;
  const double root = std::sqrt(linear * linear + 4 * (1 + ratio) * sideband * signal);
  if (linear > 0) return (linear + root) / (2 * (1 + ratio));
  return sideband > 0 ? 2 * sideband * signal / (root - linear) : 0;
}

class poisson_part final : public likelihood_part {
 public:
  poisson_part(const counts& part, const data_table& ordered)
      : expected_(part.expected),
        ratio_(part.sideband),
        may_cross_zero_(part.may_cross_zero),
        counts_(ordered["count"]),
        sidebands_(ratio_ > 0 ? ordered["sideband"] : real_vector(counts_.size())) {
    for (std::size_t r = 0; r < counts_.size(); ++r) {
      for (const double n : {counts_[r], sidebands_[r]}) {
        if (n < 0 || n != std::floor(n)) throw ordered.error_at(r, fmt::format("{} is no count", n));
      }
    }
  }

  void add_to(evaluation& total, const part_request& request) const override {
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      const jet& signal = request.values(expected_[k].value);
      const double n = counts_[k];
      const double b = ratio_ > 0 ? likeliest_background(n, sidebands_[k], ratio_, signal.value) : 0;
      const double mean = signal.value + b;
      total.value += poisson_deviance(n, mean) + poisson_deviance(sidebands_[k], ratio_ * b);
      // Below 0 an empty row goes on as a parabola, since the other rows could gain from it without end.
      constexpr double variance_below_zero = 4;
      const double below = may_cross_zero_ && n == 0 ? std::min(mean, 0.0) : 0;
      total.value += square(below) / (2 * variance_below_zero);
      // At its own minimum b adds no slope, but it takes up part of the curvature.
      add_derivatives(total, n > 0 ? 1 - n / mean : 1 + below / variance_below_zero, signal);
      if (total.hessian.rows() == 0) continue;
      double curvature = n > 0 ? n / square(mean) : 0;
      if (below < 0) curvature = 1 / variance_below_zero;
      if (b > 0 && n > 0) curvature *= sidebands_[k] / (sidebands_[k] + curvature * b * b);
      add_outer(total.hessian, curvature, signal, signal);
      const double expected_curvature = 1 / std::max(mean + (ratio_ > 0 ? b / ratio_ : 0), 1e-3);
      add_outer(total.information, request.with_variances ? curvature : expected_curvature, signal, signal);
      for (std::size_t i = 0; i < signal.indices.size(); ++i) {
        double& scale = total.scales[signal.indices[i]];
        scale = std::min(scale, std::max(std::abs(mean), 1.0) / std::abs(signal.gradient[i]));
      }
    }
  }

 private:
  std::vector<named_quantity> expected_;
  double ratio_;
  bool may_cross_zero_;
  real_vector counts_;
  real_vector sidebands_;
};

/// From a column for each row, where the data have them.
inline std::optional<real_matrix> correlations_in(const gaussian_values& part, const data_table& ordered) {
  const std::size_t size = part.expected.size();
  if (std::ranges::none_of(part.expected, [&](const named_quantity& each) { return ordered.has(each.name); }))
    return {};
  real_matrix found(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    const std::string& name = part.expected[k].name;
    if (!ordered.has(name) || !ordered.has("error"))
      throw input_error(ordered.source + ": with correlations it needs the columns 'error' and '" + name + "'");
    std::ranges::copy(ordered[name], found.col(k).begin());
    for (std::size_t other = 0; other <= k; ++other) {
      if (std::abs(found(other, k) - (other == k ? 1 : found(k, other))) > 1e-6)
        throw ordered.error_at(
            other, "correlations are symmetric, with 1 on the diagonal, and those of '" + name + "' are not");
    }
  }
  return found;
}

/// The errors and the correlations of the data where they have some, and otherwise the model's.
inline real_matrix covariance_of(const gaussian_values& part, const data_table& ordered) {
  const std::size_t size = part.expected.size();
  real_matrix covariance =
      correlations_in(part, ordered).value_or(part.covariance.rows() > 0 ? part.covariance : real_matrix(size, size));
  for (std::size_t k = 0; ordered.has("error") && k < size; ++k) {
    if (!(ordered["error"][k] > 0)) throw ordered.error_at(k, "the error must be positive");
    if (covariance(k, k) == 0) covariance(k, k) = 1;
    scale_row_and_column(covariance, k, ordered["error"][k] / std::sqrt(covariance(k, k)));
  }
  if (!scaled_eigensystem(covariance).exceeds(1e-12))
    throw input_error("'" + part.name + "' needs errors: a covariance that is positive definite");
  return covariance;
}

class gaussian_part final : public likelihood_part {
 public:
  gaussian_part(const gaussian_values& part, const data_table& ordered)
      : expected_(part.expected),
        values_(ordered["value"]),
        inverse_(scaled_eigensystem(covariance_of(part, ordered)).inverse()) {}

  void add_to(evaluation& total, const part_request& request) const override {
    std::vector<const jet*> expected;
    real_vector residuals;
    for (const named_quantity& each : expected_)
      residuals.push_back(expected.emplace_back(&request.values(each.value))->value - values_[residuals.size()]);
    const real_vector slopes = times(inverse_, residuals);
    total.value += inner(residuals, slopes) / 2;
    for (std::size_t k = 0; k < expected.size(); ++k) {
      add_derivatives(total, slopes[k], *expected[k]);
      for (std::size_t other = 0; total.hessian.rows() > 0 && other < expected.size(); ++other) {
        add_outer(total.hessian, inverse_(k, other), *expected[k], *expected[other]);
        add_outer(total.information, inverse_(k, other), *expected[k], *expected[other]);
      }
      const double size = std::max(std::abs(values_[k]), 1 / std::sqrt(inverse_(k, k)));
      for (std::size_t i = 0; !total.scales.empty() && i < expected[k]->indices.size(); ++i) {
        double& scale = total.scales[expected[k]->indices[i]];
        scale = std::min(scale, size / std::abs(expected[k]->gradient[i]));
      }
    }
  }

 private:
  std::vector<named_quantity> expected_;
  real_vector values_;
  real_matrix inverse_;
};

}  // namespace amp::detail
