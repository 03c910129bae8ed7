#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <amp/core/error.hpp>
#include <amp/yields/global_fit.hpp>

namespace amp {
namespace detail {

inline measurement probability(const measurement& p, const std::string& what) {
  if (!(p.value > 0 && p.value <= 1)) throw input_error(fmt::format("{} is {}, and must lie in (0, 1]", what, p.value));
  return p;
}

/// s_i of each state, for one charge.
inline std::vector<quantity> seen_shares(const global_fit_inputs& inputs, std::size_t charge) {
  std::vector<quantity> seen;
  for (const tagged_state& state : inputs.states)
    seen.push_back(state.branching_fraction * probability(state.efficiency[charge], "the efficiency of " + state.name));
  for (const auto& [from, to, chance] : inputs.cross_feeds) {
    quantity& target = seen[&entry_named(to, "state", {&inputs.states}) - inputs.states.data()];
    target = target + entry_named(from, "state", {&inputs.states}).branching_fraction *
                          probability(chance, "the cross-feed from " + from);
  }
  return seen;
}

}  // namespace detail

AMP_INLINE yield_terms global_fit(const global_fit_inputs& inputs) {
  const auto& states = inputs.states;
  const std::array seen{detail::seen_shares(inputs, 0), detail::seen_shares(inputs, 1)};
  gaussian_values single{"single_tags", {}, real_matrix(2 * states.size(), 2 * states.size())};
  for (std::size_t k = 0; k < 2 * states.size(); ++k) {
    const tagged_state& state = states[k / 2];
    single.expected.push_back(
        {state.name + (k % 2 == 0 ? "+" : "-"), inputs.pairs * seen[k % 2][k / 2] + state.peaking});
    single.covariance(k, k) = square(state.single_tag_error);
  }
  if (std::ranges::count(states, 0, &tagged_state::single_tag_error) != 0) single.covariance = {};
  counts both{"double_tags", {}, inputs.sideband};
  for (std::size_t k = 0; k < states.size() * states.size(); ++k) {
    const std::size_t i = k / states.size();
    const std::size_t j = k % states.size();
    const std::string name = states[i].name + "/" + states[j].name;
    quantity expected = inputs.pairs * (seen[0][i] * seen[1][j]);
    if (inputs.double_tag_efficiency) {
      expected = expected * (detail::probability(inputs.double_tag_efficiency(i, j), "the efficiency of " + name) /
                             (states[i].efficiency[0] * states[j].efficiency[1]));
    }
    both.expected.push_back({name, inputs.peaking ? expected + inputs.peaking(i, j) : expected});
    if (inputs.background) both.background.push_back(inputs.background(i, j));
  }
  return single + both;
}

}  // namespace amp
