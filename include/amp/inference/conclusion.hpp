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

#include <amp/inference/added_bounds.hpp>
#include <amp/inference/error_check.hpp>
#include <amp/inference/rough_errors.hpp>
#include <amp/inference/rough_parameters.hpp>
#include <amp/inference/start_results.hpp>

namespace amp::detail {

struct conclusion {
  fit_summary summary;  ///< Its `parameters` have the bounds of the result, and not yet its values.
  real_vector x;
  real_matrix hessian = {};              ///< That of the errors.
  std::vector<profile_side> sides = {};  ///< Of its intervals.
};

inline local_result minimum_from(const real_vector& x, fit_function& function, start_results& found) {
  local_result end = minimiser(function, function.parameters()).from(x);
  found.evaluations += end.evaluations;
  return end;
}

/// Lets the function's constants follow the lowest minimum, and then moves every end to the function that results.
inline void settle(start_results& found, fit_function& function, start_plan& plan, bool is_final) {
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
    if (twin == k) plan.review(found.ends[k]);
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
  const std::vector<std::string> rough = rough_parameters(function, end.x, function.traits(end.x));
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
  const std::vector<parameter> floating = function.parameters();
  std::optional<std::vector<std::string>> rough;
  // A wall ends an interval as a bound does, and says nothing of the curvature.
  const bool is_held = function.traits(x).empty() && function.is_on_a_wall(x);
  for (const interval& found : intervals) {
    const parameter& p = entry_named(found.parameter, "parameter", {&floating});
    if (is_held || p.role != parameter_role::shape || is_cp_parameter(p)) continue;
    const double factor = misjudged_by(found, result);
    if (factor > tolerated_misjudgement && !rough) rough = rough_parameters(function, x);
    if (factor < 1 / tolerated_misjudgement ||
        (factor > tolerated_misjudgement && std::ranges::count(*rough, p.name) != 0))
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

/// A correction that follows the minimum makes each fluctuation move that by 1 + B + B² + … times as much, where B is
/// H⁻¹ times the correction's slope.
inline real_matrix correction_gain(const real_matrix& slope, const real_matrix& inverse_hessian) {
  const real_matrix step = product(inverse_hessian, slope);
  real_matrix gain = product(step, step);
  gain += step;
  for (std::size_t i = 0; i < gain.rows(); ++i) gain(i, i) += 1;
  return gain;
}

/// The steps from the ends of the starts to a result.
class concluder {
 public:
  /// All that it is given outlives it. The ends follow the function as it settles.
  concluder(start_results& found, fit_function& function, start_plan& plan, const added_bounds& bounds,
            const fit_options& options)
      : found_(found), function_(function), plan_(plan), bounds_(bounds), options_(options), chosen_(found_.best()) {}

  /// The minimum, with its errors checked as the options ask.
  conclusion run() && {
    constexpr int most_descents = 4;
    std::string objection = objection_to_chosen();
    if (objection.empty() && is_a_minimum() && !plan_.correct(chosen_)) {
      settle(found_, function_, plan_, options_.check_errors);
      chosen_ = found_.best();
    }
    for (int descents = 0;; ++descents) {
      conclusion end = summarised(objection);
      if (!objection.empty() || !options_.check_errors || chosen_.status == outcome::not_finite || chosen_.x.empty())
        return end;
      if (!end.summary.converged) {
        explain_failure(end, function_, options_);
        return end;
      }
      const check_scope scope{.floating = end.summary.parameters,
                              .skipped = unchecked_in(end),
                              .gives_up = [&] { return explain_failure(end, function_, options_); },
                              .truth = options_.truth};
      error_check check(function_, end.summary, end.x, scope);
      if (!end.summary.converged) return end;
      if (!check.lower_point || descents == most_descents || !descend_from(*check.lower_point)) {
        take_intervals(end, check, scope);
        return end;
      }
      objection = objection_to_chosen();
    }
  }

 private:
  [[nodiscard]] bool is_a_minimum() const { return chosen_.status == outcome::converged && !chosen_.x.empty(); }

  std::string objection_to_chosen() {
    const bool is_doubted = chosen_.handicap == HUGE_VAL;
    std::string cause = is_doubted ? plan_.objection_to(chosen_, options_) : "";
    if (cause.empty() && is_a_minimum() && options_.monte_carlo_errors) cause = function_.sparseness(chosen_.x, {});
    return cause.empty() && !is_doubted ? plan_.objection_to(chosen_, options_) : cause;
  }

  /// With all its covariances.
  conclusion summarised(const std::string& objection) {
    local_result at = chosen_;
    if (!objection.empty() && at.status == outcome::converged) at.status = outcome::stalled;
    at = with_hessian_for_errors(at, function_);
    std::vector<std::size_t> rough;
    for (const std::size_t i : kinked_parameters(function_, at.x)) {
      if (at.status == outcome::converged && see_through_kinks(at, function_, i)) rough.push_back(i);
    }
    conclusion end{found_.summary(at, function_), at.x, at.at.hessian};
    fit_summary& result = end.summary;
    result.parameters = bounds_.at(at);
    append(result.notes, bounds_.notes_at(at));
    if (!objection.empty()) result.verdict = objection;
    if (!result.converged || at.x.empty()) return end;

    for (const std::size_t i : at.flat) {
      for (real_matrix* each : {&result.covariance, &result.inverse_hessian}) scale_row_and_column(*each, i, 0);
      result.notes.push_back(result.floating[i] + " is undetermined, since its shape has no events");
    }
    result.rough = entries_at(result.floating, rough);
    for (const std::string& name : result.rough)
      result.notes.push_back("the likelihood has kinks in " + name +
                             ", whose error is that of a parabola through them");
    const real_matrix of_gradient =
        options_.monte_carlo_errors ? function_.monte_carlo_covariance(at.x) : real_matrix{};
    if (of_gradient.rows() > 0) result.monte_carlo_covariance = congruence(of_gradient, result.inverse_hessian);
    if (const real_matrix slope = function_.correction_slope(at.x); slope.rows() > 0) {
      const real_matrix gain = transposed(correction_gain(slope, result.inverse_hessian));
      for (real_matrix* each : {&result.covariance, &result.monte_carlo_covariance}) {
        if (each->rows() > 0) *each = congruence(*each, gain);
      }
    }
    return end;
  }

  /// The parameters that have no profile to check, and those of smooth shapes whose errors are under 2 % of the change
  /// that one event would notice. The profiles of those are parabolas.
  [[nodiscard]] std::vector<std::size_t> unchecked_in(const conclusion& end) const {
    const fit_summary& result = end.summary;
    std::vector<std::size_t> indices = chosen_.flat;
    for (std::size_t i = 0; const parameter_traits& each : function_.traits(chosen_.x)) {
      parameter p = result.parameters[i];
      p.value = chosen_.x[i];
      const bool is_free = std::min(room_of(p, -1), room_of(p, 1)) > 2 * result.total_error(p.name);
      const bool is_fine = result.inverse_hessian(i, i) * end.hessian(i, i) < square(0.02) * each.events / result.unit;
      if (contains(result.rough, p.name) || (is_free && is_fine && !each.may_have_kinks)) indices.push_back(i);
      ++i;
    }
    return indices;
  }

  /// False if it leads to no better minimum: to a yield that runs away, or a peak on a few events. The search has seen
  /// to the hollows between kinks.
  bool descend_from(const real_vector& x) {
    if (!kinked_parameters(function_, chosen_.x).empty()) return false;
    local_result end = minimum_from(x, function_, found_);
    plan_.review(end);
    if (end.handicap > chosen_.handicap || !(end.at.value < chosen_.at.value) ||
        found_.same(end.at.value, chosen_.at.value))
      return false;
    found_.ends[&found_.best() - found_.ends.data()] = chosen_ = end;
    return true;
  }

  /// Or refuses the fit. With floating yields, a profile that still leads lower is taken again with positive ones. A
  /// peak on a few events then widens an interval, and leaves the covariance alone.
  void take_intervals(conclusion& end, error_check& check, check_scope scope) {
    if (check.lower_point || !std::ranges::all_of(check.intervals, &interval::converged)) {
      if (explain_failure(end, function_, options_)) return;
      if (!function_.traits(end.x).empty()) {
        scope = {with_positive_yields(scope.floating, end.x, bounds_.yields()), scope.skipped, false};
        end.summary.intervals = error_check(function_, end.summary, end.x, scope).intervals;
        return;
      }
    }
    if (check.lower_point)
      return refuse(end.summary, "the profile likelihood keeps leading to lower points; try more --starts");
    append(end.summary.notes, check.notes);
    end.sides = std::move(check.sides);
    quote_intervals(end.summary, std::move(check.intervals), function_, end.x);
  }

  start_results& found_;
  fit_function& function_;
  start_plan& plan_;
  const added_bounds& bounds_;
  const fit_options& options_;
  local_result chosen_;
};

}  // namespace amp::detail
