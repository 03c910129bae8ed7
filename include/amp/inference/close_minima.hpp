// An interval holds all that is within ½ of the lowest NLL. Around another minimum that is higher by g, that is where
// its own profile has risen by ½ − g, which for a parabola is within √(1 − 2g) of its errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <amp/inference/conclusion.hpp>
#include <amp/inference/twin_minima.hpp>

namespace amp::detail {

class close_minima {
 public:
  /// `result` has converged, and has its values in their standard form. All that it is given outlives it.
  close_minima(fit_summary& result, fit_function& function, const std::vector<std::string>& yields,
               const fit_options& options)
      : result_(result),
        function_(function),
        yields_(yields),
        options_(options),
        x_(mapped(result.parameters, &parameter::value)) {}

  /// Lists them in the result, and widens its intervals.
  void cover(start_results& found) {
    if (found.minima().size() < 2 || !result_.rough.empty()) return;  // there is a minimum between each two kinks
    const double scale = result_.total_nll_scale(result_.floating);
    for (const auto& [first, count] : found.minima()) {
      const double gap = first->at.value - result_.nll;
      if (gap < 0 || gap >= scale / 2 || found.same(first->at.value, result_.nll)) continue;
      if (first->handicap > found.best().handicap) continue;
      const local_result end = twin_minima::nearest_form(*first, x_, result_, found, function_);
      const auto listed = std::ranges::find(result_.minima, first->at.value, &local_minimum::nll);
      if (end.status != outcome::converged || listed == result_.minima.end()) continue;
      if (found.same(end.at.value, first->at.value)) {
        listed->values = end.x;
        add(end, std::sqrt(std::max(1 - 2 * gap / scale, 0.01)));
      } else if (found.same(end.at.value, result_.nll)) {
        result_.minima.erase(listed);  // only the choice of a reference had made it a minimum
        result_.minima.front().count += count;
      }
    }
    result_.evaluations = std::max(result_.evaluations, found.evaluations);
  }

 private:
  void add(const local_result& end, double reach) {
    fit_summary own = summary_at(end);
    close_point& listed = result_.close_points.emplace_back(
        close_point{end.at.value, end.x, reach, own.total_covariance(), own.inverse_hessian});
    for (std::size_t i = 0; i < x_.size(); ++i) listed.offsets[i] = offset_to(result_.parameters[i], end.x[i]);

    for (real_matrix* each : {&own.covariance, &own.monte_carlo_covariance}) {
      for (std::size_t i = 0; i < each->rows(); ++i) scale_row_and_column(*each, i, reach);
    }
    const check_scope scope{with_positive_yields(own.parameters, end.x, yields_), end.flat, false};
    own.intervals = error_check(function_, own, end.x, scope).intervals;
    std::erase_if(own.intervals, [](const interval& each) { return !each.converged; });
    for (std::size_t i = 0; i < x_.size(); ++i) {
      if (!contains(end.flat, i)) widen(result_.parameters[i], listed.offsets[i], quoted_in(own, own.floating[i]));
    }
  }

  [[nodiscard]] fit_summary summary_at(const local_result& end) const {
    fit_summary own = start_results{result_.unit, {end}}.summary(with_hessian_for_errors(end, function_), function_);
    own.parameters = function_.parameters();
    for (std::size_t i = 0; i < x_.size(); ++i) own.parameters[i].value = end.x[i];
    for (const std::size_t i : end.flat) {
      for (real_matrix* each : {&own.covariance, &own.inverse_hessian}) scale_row_and_column(*each, i, 0);
    }
    if (result_.monte_carlo_covariance.rows() > 0 && options_.monte_carlo_errors)
      own.monte_carlo_covariance = congruence(function_.monte_carlo_covariance(end.x), own.inverse_hessian);
    return own;
  }

  static interval quoted_in(const fit_summary& fit, const std::string& name) {
    const interval* found = fit.interval_of(name);
    return found != nullptr ? *found : interval{name, fit.value(name), fit.total_error(name), fit.total_error(name)};
  }

  /// Takes in an interval whose value is `offset` away.
  void widen(const parameter& p, double offset, const interval& other) {
    interval wider = quoted_in(result_, p.name);
    bool has_grown = false;
    const auto extend = [&](double& distance, bool& is_limit, double wanted, bool ends_on_limit, double room) {
      if (!(std::min(wanted, room) > 1.02 * distance)) return;
      distance = std::min(wanted, room);
      is_limit = ends_on_limit || wanted >= room;
      has_grown = true;
    };
    extend(wider.lower, wider.lower_is_limit, other.lower - offset, other.lower_is_limit, room_of(p, -1));
    extend(wider.upper, wider.upper_is_limit, other.upper + offset, other.upper_is_limit, room_of(p, 1));
    if (!has_grown) return;
    const std::size_t k = index_in(result_.intervals, p.name, &interval::parameter);
    (k < result_.intervals.size() ? result_.intervals[k] : result_.intervals.emplace_back()) = wider;
  }

  fit_summary& result_;
  fit_function& function_;
  const std::vector<std::string>& yields_;
  const fit_options& options_;
  real_vector x_;
};

/// What is left of a covariance with parameter i fixed.
inline real_matrix with_one_fixed(const real_matrix& covariance, std::size_t i) {
  real_matrix left = covariance;
  for (std::size_t j = 0; covariance(i, i) > 0 && j < left.cols(); ++j)
    add_scaled(left.col(j), -covariance(i, j) / covariance(i, i), covariance.col(i));
  return left;
}

/// What follows a parameter moves as far as that does, which at a cusp, on a shoulder or along a valley that bends may
/// be many of its errors. So the end of such a side is a close point too. So are points on the way: where the profile
/// has risen by r standard deviations, the other parameters can still move by √(1 − r²) of theirs.
inline void add_far_sides(fit_summary& result, std::vector<profile_side> sides, const fit_function& function) {
  constexpr double far = 1.5;
  const real_matrix total = result.total_covariance();
  for (auto& [index, inside] : sides) {
    const double error = std::sqrt(total(index, index));
    std::ranges::sort(inside, std::greater{}, &profile_side::point::distance);
    if (inside.empty() || !(inside.front().distance > far * error)) continue;
    double last_reach = -1;
    for (const auto& [distance, deviations, at] : inside) {
      const double reach = std::sqrt(std::max(1 - square(deviations), 0.0));
      if (distance < error || reach < last_reach + 0.15) continue;
      real_vector offsets = function.standard_form(at.x);
      for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = offset_to(result.parameters[i], offsets[i]);
      result.close_points.push_back(
          {at.nll, offsets, last_reach = reach, with_one_fixed(total, index), result.inverse_hessian, false});
    }
  }
}

}  // namespace amp::detail
