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

 private:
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
      a[i] = std::abs(scales_a_term(role) ? difference : std::remainder(difference, period));
      a[i] = covariance_(i, i) > 0 ? a[i] / std::sqrt(covariance_(i, i)) : 0;
    }
    return a;
  }

  std::vector<parameter> floating_;
  std::vector<coupling_pair> couplings_;
  real_matrix covariance_;
};

}  // namespace amp::detail
