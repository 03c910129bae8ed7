// With S = |M|²/⟨|M|²⟩, −Σ w ln S has no minimum if some weights are negative: it falls without end as a zero of M
// moves onto such an event. So those data get a floor. A flat share δ is added to the model, and the same share to the
// data, in the form of the Monte Carlo events:
//
//   NLL = −Σ w ln p − δ (Σw) ⟨ln p⟩,   p = (S + δ)/(1 + δ).
//
// Its expectation is least at the true parameters, whatever δ is. The errors are smallest where δ is about the variance
// that the subtraction leaves, so δ = 2 Σ|w₋|/Σw, up to a limit. Without negative weights it is 0.
#pragma once

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include <amp/amplitude/event_cache.hpp>

namespace amp::detail {

inline double floor_share(const weight_totals& data) {
  constexpr double largest = 0.2;
  return std::min(-2 * data.negative_weight / data.weight, largest);
}

inline std::string floor_note(const std::string& name, const weight_totals& data) {
  return fmt::format(
      "{} has negative weights, so its likelihood has a flat floor of {:.2g}, which keeps it bounded "
      "and does not bias it",
      name, floor_share(data));
}

}  // namespace amp::detail
