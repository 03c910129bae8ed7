// From the ends of a fit's starts to numbers that can be quoted, or to the reason why there are none.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/inference/error_check.hpp>
#include <amp/inference/start_results.hpp>

namespace amp::detail {

struct conclusion {
  fit_summary summary;  ///< Without `parameters`.
  real_vector x;
};

inline local_result minimum_from(const real_vector& x, fit_function& function, start_results& found) {
  local_result end = minimiser(function, function.parameters()).from(x);
  found.evaluations += end.evaluations;
  return end;
}

/// Lets the function's constants follow the lowest minimum, and then moves every end to the function that results.
inline void settle(start_results& found, fit_function& function, bool is_final) {
  constexpr int most_rounds = 10;
  local_result best = found.best();
  if (best.status != outcome::converged || !function.settle(best.x, is_final)) return;
  for (int round = 0; round < most_rounds; ++round) {
    best = minimum_from(best.x, function, found);
    if (best.status != outcome::converged || !function.settle(best.x, is_final)) break;
  }
  const std::vector<local_result> before = found.ends;
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (before[k].status == outcome::not_finite) continue;
    const auto is_twin = [&](const local_result& other) { return found.same(other.at.value, before[k].at.value); };
    const std::size_t twin = std::ranges::find_if(before, is_twin) - before.begin();
    found.ends[k] = twin < k ? found.ends[twin] : minimum_from(before[k].x, function, found);
  }
}

inline void refuse(fit_summary& result, std::string verdict) {
  result.converged = false;
  result.verdict = std::move(verdict);
  result.intervals.clear();
  for (auto* each : result.covariances()) *each = real_matrix(each->rows(), each->cols(), NAN);
}

/// Names roughness as the cause of a failure, and a sparse sample as that of either. False if it finds neither.
inline bool explain_failure(conclusion& end, fit_function& function, const fit_options& options) {
  const std::vector<std::string> rough = rough_parameters(function, end.x);
  std::string cause = options.monte_carlo_errors ? function.sparseness(end.x, rough) : "";
  if (!rough.empty()) {
    cause = fmt::format("the likelihood is rough in {}{}", joined(rough, " and "),
                        cause.empty() ? ": it has bumps within the errors, as from a lineshape with cusps or needles"
                                      : ", since " + cause);
  }
  if (!cause.empty()) refuse(end.summary, cause);
  return !cause.empty();
}

/// Half the interval's length over the total error; 1 for an interval that a limit ends.
inline double misjudged_by(const interval& found, const fit_summary& result) {
  const std::size_t i = std::ranges::find(result.floating, found.parameter) - result.floating.begin();
  const double factor = (found.lower + found.upper) / (2 * std::sqrt(result.total_covariance()(i, i)));
  return found.lower_is_limit || found.upper_is_limit || !std::isfinite(factor) ? 1 : factor;
}

/// Stretches the covariances along the parameter's valley, so that whatever depends on it gets the right error too.
inline void stretch_to(const interval& found, fit_summary& result) {
  const std::size_t i = std::ranges::find(result.floating, found.parameter) - result.floating.begin();
  const double factor = misjudged_by(found, result);
  real_matrix stretch(result.floating.size(), result.floating.size());
  for (std::size_t j = 0; j < stretch.cols(); ++j) {
    stretch(j, j) = 1;
    stretch(i, j) += (factor - 1) * result.inverse_hessian(j, i) / result.inverse_hessian(i, i);
  }
  for (auto* each : result.covariances()) {
    if (each->rows() > 0) *each = congruence(*each, stretch);
  }
}

/// Where the curvature at x misjudges a shape parameter's profile, the profile takes its place. But a smooth profile
/// that is wider is that of a valley which bends: stretched along its tangent, it would spoil the other errors.
inline void quote_intervals(fit_summary& result, std::vector<interval> intervals, fit_function& function,
                            const real_vector& x) {
  constexpr double tolerated = 1.25;
  const std::vector<parameter> floating = function.parameters();
  std::optional<std::vector<std::string>> rough;
  for (const interval& found : intervals) {
    const parameter& p = entry_named(found.parameter, "parameter", {&floating});
    if (p.role != parameter_role::shape || is_cp_parameter(p)) continue;
    const double factor = misjudged_by(found, result);
    if (factor > tolerated && !rough) rough = rough_parameters(function, x);
    if (factor < 1 / tolerated || (factor > tolerated && std::ranges::count(*rough, p.name) != 0))
      stretch_to(found, result);
  }
  result.intervals = std::move(intervals);
}

/// An input that moves by one standard deviation moves the minimum by −H⁻¹ times the change of the gradient.
inline void add_input_shifts(fit_summary& result, fit_function& function, const real_vector& x) {
  for (const auto& [source, gradient_shift] : function.input_effects(x)) {
    if (!all_finite(gradient_shift))
      throw input_error("the likelihood is not finite with the inputs moved by their error from '" + source.name + "'");
    real_vector& shifts = result.input_shifts.try_emplace(source, x.size()).first->second;
    add_scaled(shifts, -1, times(result.inverse_hessian, gradient_shift));
  }
}

/// The minimum, with its errors checked as the options ask.
inline conclusion conclude(start_results found, fit_function& function, const fit_options& options) {
  constexpr int most_descents = 4;
  settle(found, function, options.check_errors);
  for (int descents = 0;; ++descents) {
    const local_result& best = found.best();
    conclusion end{found.summary(best, function), best.x};
    fit_summary& result = end.summary;
    if (best.status == outcome::not_finite || best.x.empty()) return end;
    if (!result.converged) {
      if (options.check_errors) explain_failure(end, function, options);
      return end;
    }

    if (options.monte_carlo_errors) {
      if (std::string cause = function.sparseness(end.x, {}); !cause.empty()) {
        refuse(result, std::move(cause));
        return end;
      }
      const real_matrix of_gradient = function.monte_carlo_covariance(end.x);
      if (of_gradient.rows() > 0) result.monte_carlo_covariance = congruence(of_gradient, result.inverse_hessian);
    }
    if (!options.check_errors) return end;

    error_check check(function, result, end.x);
    if (check.lower_point && descents < most_descents) {
      found.ends[&best - found.ends.data()] = minimum_from(*check.lower_point, function, found);
      continue;
    }
    const bool is_lost = check.lower_point || !std::ranges::all_of(check.intervals, &interval::converged);
    if (is_lost && explain_failure(end, function, options)) return end;
    if (check.lower_point) {
      refuse(result, "the profile likelihood keeps leading to lower points; try more --starts");
    } else {
      quote_intervals(result, std::move(check.intervals), function, end.x);
    }
    return end;
  }
}

}  // namespace amp::detail
