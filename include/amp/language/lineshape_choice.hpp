// Gives the paths of a resonance their lineshape. One with couplings inside makes a path of each of its parts.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <amp/language/declaration.hpp>
#include <amp/language/precompiled.hpp>
#include <amp/physics/lineshape_sum.hpp>

namespace amp::detail {

template <bool ResonantDaughter, class Formula>
declared_factor declare_shape(const lineshape_expression<Formula>& f) {
  constexpr bool cascade = ResonantDaughter && Formula::uses_daughters;
  using frame = std::conditional_t<cascade, cascade_frame, pair_frame>;
  declared_factor declared{make_kernel<frame>(f.formula), cascade, f.parameters, f.description,
                           Formula::uses_daughters};
  if constexpr (cascade && requires { with_tabulated_width(f.formula); }) {
    const auto tabulated = with_tabulated_width(f.formula);
    constexpr bool still_cascade = decltype(tabulated)::uses_daughters;
    declared.tabulated = {make_kernel<std::conditional_t<still_cascade, cascade_frame, pair_frame>>(tabulated),
                          still_cascade};
  }
  return declared;
}

/// Whether a lineshape may have a running width.
template <class Shape>
inline constexpr bool uses_daughters = false;
template <class Formula>
inline constexpr bool uses_daughters<lineshape_expression<Formula>> = Formula::uses_daughters;
template <class... Formulas>
inline constexpr bool uses_daughters<lineshape_sum<Formulas...>> = (Formulas::uses_daughters || ...);

inline void append_with_shape(std::vector<decay_path>& all, const std::vector<decay_path>& paths, declared_factor shape,
                              coupling_product weight = {}) {
  shape.part = all.size() / paths.size();
  for (auto& c : weight.couplings) c = c.named_by_default("_" + std::to_string(shape.part + 1));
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
