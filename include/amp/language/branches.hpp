// Sums of decays inside one resonance: `a1[S_wave](rho, pi) + coupling(0.3, 1) * a1[D_wave](rho, pi)`.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <amp/language/chain.hpp>

namespace amp {
namespace detail {

/// A branch's resonant daughters and its wave, if that was a choice: "_rho0_770_D".
inline std::string branch_label(const decay_node& root) {
  const bool all_final = root.daughters[0].is_final() && root.daughters[1].is_final();
  std::string label;
  for (const auto& daughter : root.daughters) label += all_final || !daughter.is_final() ? "_" + daughter.name : "";
  return label + root.wave_label;
}

inline std::vector<decay_path> joined_branches(std::vector<decay_path> left, const std::vector<decay_path>& right,
                                               std::size_t left_trees) {
  const std::size_t count = left.size();
  for (const auto& path : right) {
    for (std::size_t k = 0; k < count; ++k) {
      const auto& label = path.root.branch_coupling;
      if (!label.empty() && label == left[k].root.branch_coupling) {
        throw input_error("two couplings of " + path.root.name + " would both be called '" + path.root.name + label +
                          "'; tell them apart with .named(\"...\")");
      }
    }
    left.emplace_back(path).tree += left_trees;
  }
  return left;
}

inline void weigh_branch(std::vector<decay_path>& paths, coupling_product weight) {
  const std::string label = branch_label(paths.front().root);
  for (auto& c : weight.couplings) {
    if (!c.name().empty()) continue;
    c = c.named(label);
    for (auto& path : paths) {
      if (!std::exchange(path.root.branch_coupling, label).empty()) {
        throw input_error("a decay of " + path.root.name +
                          " has several couplings; tell them apart with .named(\"...\")");
      }
    }
  }
  for (auto& path : paths) path.root.weight *= weight;
}

}  // namespace detail

/// A coupling without a name is called after the resonance and its branch: a1_1260_plus_rho0_770_D.
template <coupling_or_constant Weight, class Kinds, class... Trees>
decay_chain<Kinds, Trees...> operator*(const Weight& by, decay_chain<Kinds, Trees...> chain) {
  detail::weigh_branch(chain.paths, by);
  return chain;
}

/// Several decays of one resonance, which add coherently.
template <class KindsA, class FirstTree, class... A, class KindsB, class... B>
auto operator+(decay_chain<KindsA, FirstTree, A...> a, const decay_chain<KindsB, B...>& b) {
  using head = FirstTree::head;
  if constexpr (detail::require<(std::same_as<head, typename B::head> && ...),
                                detail::grammar_fault::different_channels, head>) {
    return decay_chain<detail::kinds_of<KindsA, KindsB>, FirstTree, A..., B...>{
        detail::joined_branches(std::move(a.paths), b.paths, a.tree_count)};
  } else {
    return detail::mistake{};
  }
}

/// The same, with the sign of the second changed.
template <class KindsA, class... A, class KindsB, class... B>
auto operator-(decay_chain<KindsA, A...> a, const decay_chain<KindsB, B...>& b) {
  return std::move(a) + -1 * b;
}

}  // namespace amp
