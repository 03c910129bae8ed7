// An ambiguity that has a convention, and no closed form for the couplings: see fit_function::conventional_side. The
// twin of a minimum on the other side is one of the search's ends, or is sought from the conventional side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <amp/inference/conclusion.hpp>

namespace amp::detail {

/// First with the parameters held that mark the side, from the couplings of `end` and then from those of some starts.
inline std::optional<local_result> conventional_twin(const local_result& end, start_results& found,
                                                     fit_function& function, start_plan& plan) {
  constexpr std::size_t most_starts = 12;
  real_vector x = function.conventional_side(end.x);
  std::vector<std::size_t> held;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] != end.x[i]) held.push_back(i);
  }
  const std::vector<std::size_t> couplings = plan.coefficients();
  for (std::size_t k = 0; k < (couplings.empty() ? 1 : most_starts); ++k) {
    if (k > 0) {
      const real_vector start = plan.point(k);
      for (const std::size_t i : couplings) x[i] = start[i];
    }
    const local_result near = minimum_with_pinned(function, x, held);
    found.evaluations += near.evaluations;
    if (!(near.at.value < end.at.value + found.unit)) continue;
    local_result twin = minimum_from(near.x, function, found);
    if (twin.status == outcome::converged && function.is_conventional(twin.x) &&
        twin.at.value < end.at.value + same_minimum * found.unit)
      return twin;
  }
  return {};
}

/// Puts its conventional twin in the place of each end that has one. Only those that a result may quote are sought.
inline void take_conventional_sides(start_results& found, fit_function& function, start_plan& plan) {
  const double lowest = found.best().at.value;
  real_vector sought;
  for (local_result& end : found.ends) {
    if (end.status != outcome::converged || function.is_conventional(end.x)) continue;
    const auto is_same = [&](double value) { return found.same(value, end.at.value); };
    const auto known = std::ranges::find_if(found.ends, [&](const local_result& other) {
      return other.status == outcome::converged && is_same(other.at.value) && function.is_conventional(other.x);
    });
    if (known != found.ends.end()) {
      end = *known;
    } else if (end.at.value < lowest + found.unit && std::ranges::none_of(sought, is_same)) {
      sought.push_back(end.at.value);
      end = conventional_twin(end, found, function, plan).value_or(end);
    }
  }
}

}  // namespace amp::detail
