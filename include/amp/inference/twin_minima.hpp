// A symmetry of the model may give distinct solutions one likelihood, as a change of every sign does in e⁺e⁻ → Λ Λ̄. The
// data cannot choose, so a fit takes the one that is nearest to its starting values, and says so.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/inference/coupling_chart.hpp>
#include <amp/inference/minimiser.hpp>
#include <amp/inference/start_results.hpp>

namespace amp::detail {

class twin_minima {
 public:
  /// Moves the nearest to the place of the best end. Returns a note if there are several.
  static std::vector<std::string> choose(start_results& found, const fit_function& function) {
    local_result& best = found.ends[&found.best() - found.ends.data()];
    const std::vector<parameter> floating = function.parameters();
    // The peaks of a yield fit may trade their labels, and CP violation has several forms of one solution.
    const auto is_relabelled = [](const parameter& p) { return p.role == parameter_role::yield || is_cp_parameter(p); };
    if (best.status != outcome::converged || best.x.empty() || std::ranges::any_of(floating, is_relabelled)) return {};
    const twin_minima metric(floating, inverse_hessian_at(best));
    std::vector<std::string> notes;
    for (local_result& end : found.ends) {
      if (end.status != outcome::converged || !found.same(end.at.value, best.at.value)) continue;
      const real_vector apart = metric.distances(function.preferred_point(end.x), function.preferred_point(best.x));
      const auto furthest = std::ranges::max_element(apart);
      if (!(*furthest > 3 * std::sqrt(found.unit))) continue;
      if (length(metric.distances(end.x, function.start())) < length(metric.distances(best.x, function.start())))
        std::swap(end, best);
      const auto i = static_cast<std::size_t>(furthest - apart.begin());
      notes = {
          fmt::format("a solution with another {} has the same likelihood; this one is nearer to the starting values",
                      floating[i].name)};
    }
    return notes;
  }

  /// Of a higher minimum and its twins, the one that is nearest to the result at x, in the same standard form.
  static local_result nearest_form(const local_result& other, const real_vector& x, const fit_summary& result,
                                   start_results& found, fit_function& function) {
    const twin_minima metric(function.parameters(), result.inverse_hessian);
    const auto standard = [&](const real_vector& y) { return function.standard_form(function.preferred_point(y)); };
    const auto descent_from = [&](const real_vector& y) {
      local_result end = minimiser(function, metric.floating_).from(standard(y));
      found.evaluations += end.evaluations;
      return end;
    };
    const auto nearest = [&](double nll, const real_vector& to) {
      std::vector<real_vector> forms;
      for (const local_result& end : found.ends) {
        if (end.status == outcome::converged && found.same(end.at.value, nll)) forms.push_back(standard(end.x));
      }
      const auto apart = [&](const real_vector& y) { return length(metric.distances(y, to)); };
      return forms.empty() ? to : std::ranges::min(forms, {}, apart);
    };
    local_result direct = descent_from(nearest(other.at.value, x));
    // It may lie beside a twin of the result, and then has a twin of its own beside the result.
    const real_vector twin = nearest(result.nll, direct.x);
    if (length(metric.distances(twin, x)) < std::sqrt(found.unit)) return direct;
    const local_result image = descent_from(metric.carried(direct.x, twin, x));
    const bool is_nearer = length(metric.distances(image.x, x)) < length(metric.distances(direct.x, x));
    return is_nearer && image.status == outcome::converged && found.same(image.at.value, other.at.value) ? image
                                                                                                         : direct;
  }

 private:
  /// What is to `to` as y is to `from`, if each parameter is either shifted or reflected.
  [[nodiscard]] real_vector carried(real_vector y, const real_vector& from, const real_vector& to) const {
    const real_vector shifted = distances(to, from);
    const real_vector reflected = distances(to, mapped(from, [](double value) { return -value; }));
    for (std::size_t i = 0; i < y.size(); ++i)
      y[i] = std::clamp(to[i] + (reflected[i] < shifted[i] ? -1 : 1) * (y[i] - from[i]), floating_[i].low,
                        floating_[i].high);
    return y;
  }

  twin_minima(const std::vector<parameter>& floating, real_matrix covariance)
      : floating_(floating), couplings_(free_couplings(floating)), covariance_(std::move(covariance)) {}

  /// In errors. A full turn changes nothing, and nor does a magnitude's sign with half a turn.
  [[nodiscard]] real_vector distances(real_vector a, real_vector b) const {
    for (const auto& [magnitude, phase, is_cartesian] : couplings_)
      a[phase] += !is_cartesian && a[magnitude] * b[magnitude] < 0 ? std::numbers::pi : 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const parameter_role role = floating_[i].role;
      const double difference = role == parameter_role::magnitude ? std::abs(a[i]) - std::abs(b[i]) : a[i] - b[i];
      const bool is_paired = role != parameter_role::phase || contains(couplings_, i, &coupling_pair::phase);
      const double period = is_paired ? full_turn : std::numbers::pi;
      a[i] = std::abs(scales_a_term(role) || role == parameter_role::yield ? difference
                                                                           : std::remainder(difference, period));
      a[i] = covariance_(i, i) > 0 ? a[i] / std::sqrt(covariance_(i, i)) : 0;
    }
    return a;
  }

  std::vector<parameter> floating_;
  std::vector<coupling_pair> couplings_;
  real_matrix covariance_;
};

}  // namespace amp::detail
