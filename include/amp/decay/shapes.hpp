// Gives the paths of a resonance their lineshape. One with couplings inside makes a path of each of its parts.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <amp/decay/declaration.hpp>
#include <amp/kernel/precompiled.hpp>
#include <amp/lineshape/sum.hpp>

namespace amp::detail {

template <bool ResonantDaughter, class Formula>
declared_factor declare_shape(const lineshape_expression<Formula>& f) {
  constexpr bool cascade = ResonantDaughter && Formula::uses_daughters;
  using frame = std::conditional_t<cascade, cascade_frame, pair_frame>;
  return {make_kernel<frame>(f.formula), cascade, f.parameters, f.description};
}

inline void append_with_shape(std::vector<decay_path>& all, const std::vector<decay_path>& paths,
                              const declared_factor& shape, coupling_product weight = {}) {
  for (auto& c : weight.couplings) c = c.named_by_default("_" + std::to_string(all.size() / paths.size() + 1));
  for (const auto& path : paths) {
    decay_node& root = all.emplace_back(path).root;
    root.shape = shape;
    root.weight *= weight;
  }
}

template <bool ResonantDaughter, any_lineshape Shape>
std::vector<decay_path> with_shape(const std::vector<decay_path>& paths, const Shape& shape) {
  std::vector<decay_path> all;
  if constexpr (is_lineshape_sum<Shape>) {
    shape.for_each([&](const auto& part) {
      append_with_shape(all, paths, declare_shape<ResonantDaughter>(part.shape), part.weight);
    });
  } else {
    append_with_shape(all, paths, declare_shape<ResonantDaughter>(shape));
  }
  return all;
}

}  // namespace amp::detail
