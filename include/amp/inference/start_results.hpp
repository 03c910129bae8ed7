// From where a fit's starts ended to its verdict and its errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/indexing.hpp>
#include <amp/core/scaled_eigensystem.hpp>
#include <amp/inference/fit_summary.hpp>
#include <amp/inference/local_result.hpp>

namespace amp::detail {

inline std::string verdict_on(const local_result& best, const std::vector<std::string>& names) {
  switch (best.status) {
    case outcome::converged:
      return "converged";
    case outcome::not_finite:
      return "the likelihood is not finite: the model vanishes, or is undefined, at some event";
    case outcome::flat_direction:
      return fmt::format("the data do not determine {}{}", best.flat.size() > 1 ? "a combination of " : "",
                         joined(entries_at(names, best.flat), ", "));
    default:
      return fmt::format("no minimum was reached; the estimated distance to one is {:.2g}", best.edm);
  }
}

/// A parameter on a bound keeps its place in the Hessian, so that the errors of the others allow for it. Only where
/// that is not positive definite is it fixed, with an error of 0.
inline real_matrix inverse_hessian_at(const local_result& best) {
  real_matrix hessian = best.at.hessian;
  scaled_eigensystem spectrum(hessian);
  const bool must_fix = !best.on_bound.empty() && !spectrum.exceeds(1e-10);
  if (must_fix) {
    for (const std::size_t i : best.on_bound) {
      scale_row_and_column(hessian, i, 0);
      hessian(i, i) = 1;
    }
    spectrum = scaled_eigensystem(hessian);
  }
  real_matrix inverse = spectrum.inverse();
  for (const std::size_t i : best.on_bound) {
    if (must_fix) inverse(i, i) = 0;
  }
  return inverse;
}

/// The covariance of a fit to weighted data, from H⁻¹, J = Σ w s sᵀ and D = Σ w² s sᵀ, where s is an event's score.
///
/// The plain sandwich H⁻¹ D H⁻¹ is mostly too small for a weak term: much of D's expectation comes from rare events
/// near the zeros of the amplitude. J has the same expectation as H and lacks the same events as D, so D is taken
/// relative to J. In coordinates in which H is 1, the covariance is J^(−1/2) D J^(−1/2). Equal weights then change no
/// error.
inline real_matrix weighted_covariance(const real_matrix& inverse_hessian, const real_matrix& information,
                                       const real_matrix& gradient_covariance) {
  constexpr double least_information = 0.1;  // negative weights can leave none
  const real_matrix root = root_of(inverse_hessian);
  const scaled_eigensystem relative(congruence(information, root), real_vector(root.rows(), 1));
  const real_matrix half = product(root, relative.directions([&](std::size_t e) {
    return std::pow(std::max(relative.values[e], least_information), -0.25);
  }));
  return congruence(gradient_covariance, product(half, transposed(half)));
}

struct minimum_group {
  const local_result* first;  ///< That of the earliest start.
  std::size_t count;
};

struct start_results {
  double unit = 1;  ///< As objective::unit.
  std::vector<local_result> ends = {};
  std::size_t evaluations = 0;

  [[nodiscard]] bool same(double a, double b) const { return std::abs(a - b) < same_minimum * unit; }

  /// Of the converged starts, lowest first.
  [[nodiscard]] std::vector<minimum_group> minima() const {
    std::vector<minimum_group> groups;
    for (const auto& result : ends) {
      if (result.status != outcome::converged) continue;
      const auto known =
          std::ranges::find_if(groups, [&](const auto& g) { return same(g.first->at.value, result.at.value); });
      known == groups.end() ? groups.push_back({&result, 1}) : static_cast<void>(++known->count);
    }
    std::ranges::sort(groups, {}, [](const auto& g) { return g.first->at.value; });
    return groups;
  }

  /// The lowest minimum, unless a start that did not converge went clearly lower: that would be hidden otherwise.
  [[nodiscard]] const local_result& best() const {
    const auto groups = minima();
    const local_result* lowest = groups.empty() ? ends.data() : groups.front().first;
    for (const auto& result : ends) {
      if (result.status == outcome::not_finite) continue;
      const bool lower = result.rank() < lowest->rank() && !same(result.rank(), lowest->rank());
      if (lower || lowest->status == outcome::not_finite) lowest = &result;
    }
    return *lowest;
  }

  /// With `chosen`, the best end or a point near it, as the result. `parameters` is left to the caller.
  [[nodiscard]] fit_summary summary(const local_result& chosen, fit_function& function) const {
    fit_summary result{.converged = chosen.status == outcome::converged,
                       .nll = chosen.at.value,
                       .edm = chosen.edm,
                       .evaluations = evaluations,
                       .starts = ends.size(),
                       .unit = unit};
    for (const parameter& p : function.parameters()) result.floating.push_back(p.name);
    result.verdict = verdict_on(chosen, result.floating);
    result.on_bound = entries_at(result.floating, chosen.on_bound);
    const std::size_t size = chosen.x.size();
    result.covariance = result.inverse_hessian =
        result.converged ? inverse_hessian_at(chosen) : real_matrix(size, size, NAN);
    if (result.converged && size > 0 && function.has_weighted_data()) {
      result.covariance = weighted_covariance(result.inverse_hessian,
                                              function.evaluate(chosen.x, derivative_order::hessian).information,
                                              function.gradient_covariance(chosen.x));
    }
    for (const auto& name : result.on_bound) result.notes.push_back(name + " is on a bound");
    list_minima(result, chosen);
    return result;
  }

 private:
  /// Those that the fit passed over are left out, so that no study starts from them.
  void list_minima(fit_summary& result, const local_result& chosen) const {
    const double lowest = best().at.value;
    double passed_over = 0;
    for (const auto& [end, count] : minima()) {
      if (same(end->at.value, lowest)) {
        result.minima.push_back({chosen.at.value, count, chosen.x});
      } else if (end->handicap < HUGE_VAL && end->at.value < lowest) {
        passed_over = std::max(passed_over, (lowest - end->at.value) / unit);
      } else if (end->handicap < HUGE_VAL) {
        result.minima.push_back({end->at.value, count, end->x});
      }
    }
    if (passed_over > 0.5)
      result.notes.push_back(fmt::format(
          "a minimum that is lower by {:.1f} was passed over: its peak is negative, or far from its starting width",
          passed_over));
  }
};

inline void add_note_on_second_minimum(fit_summary& result) {
  constexpr double three_deviations = 4.5;
  if (!result.converged || result.minima.size() < 2) return;
  const double gap = (result.minima[1].nll - result.nll) / result.total_nll_scale(result.floating);
  if (!(gap >= 0 && gap < three_deviations)) return;
  const std::string consequence =
      std::ranges::none_of(result.close_points, &close_point::is_minimum)
          ? fmt::format("so the data allow it at {:.1f} standard deviations, however far outside the errors it lies",
                        std::sqrt(2 * gap))
          : "so the data allow both, and the intervals cover both";
  result.notes.push_back(fmt::format("another minimum is only {:.2f} higher in the NLL, {}", gap, consequence));
}

}  // namespace amp::detail
