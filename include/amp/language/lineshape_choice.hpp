// Gives the paths of a resonance their lineshape. One with couplings inside makes a path of each of its parts.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <amp/language/kinds.hpp>
#include <amp/physics/lineshape_sum.hpp>

namespace amp::detail {

template <bool ResonantDaughter, class Formula>
using lineshape_kind =
    factor_kind<std::conditional_t<ResonantDaughter && Formula::uses_daughters, cascade_frame, pair_frame>, Formula>;

/// Whether it has a form with the width that the state's decays imply.
template <class Formula, bool ResonantDaughter>
concept may_be_tabulated =
    ResonantDaughter && Formula::uses_daughters && requires(const Formula& f) { with_tabulated_width(f); };

template <class Formula>
using tabulated_kind = lineshape_kind<true, decltype(with_tabulated_width(std::declval<const Formula&>()))>;

template <bool ResonantDaughter, class Formula>
constexpr auto kinds_of_formula() {
  if constexpr (may_be_tabulated<Formula, ResonantDaughter>) {
    return kinds_of<lineshape_kind<true, Formula>, tabulated_kind<Formula>>{};
  } else {
    return kind_list<lineshape_kind<ResonantDaughter, Formula>>{};
  }
}

/// @{
/// Only their types are used.
template <bool ResonantDaughter, class Formula>
auto kinds_of_shape(const lineshape_expression<Formula>& shape)
    -> decltype(kinds_of_formula<ResonantDaughter, Formula>());
template <bool ResonantDaughter, class... Formulas>
auto kinds_of_shape(const lineshape_sum<Formulas...>& shape)
    -> kinds_of<decltype(kinds_of_formula<ResonantDaughter, Formulas>())...>;
/// @}

template <class Kind>
[[gnu::cold]] bool reads_decay_rate(const factor_kernel& kernel, const std::vector<parameter>& parameters, int wave) {
  if constexpr (std::same_as<typename Kind::formula_type, tabulated_width_formula>) {
    return true;
  } else {
    bool is_read = false;
    const decay_rate flat{
        0, {std::make_shared<const cubic_spline>(std::vector{0.0, 1.0}, std::vector{0.0, 0.0})}, &is_read};
    std::vector<double> arguments(std::same_as<typename Kind::frame, cascade_frame> ? 3 : 1, 1.0);
    for (const parameter& p : parameters) arguments.push_back(p.value);
    std::vector<column> cache(kernel.cache_size());
    const auto bound = Kind::frame::bind(Kind::kernel::formula_of(kernel), {.wave = wave, .rate = &flat},
                                         std::span<const double>(arguments));
    static_cast<void>(bound(vertex_point(wave, 1.0, 0.0, 0.0), cache_reader{cache.data(), 0}));
    return is_read;
  }
}

template <bool ResonantDaughter, class Formula>
declared_factor declare_shape(const lineshape_expression<Formula>& f) {
  using frame = lineshape_kind<ResonantDaughter, Formula>::frame;
  declared_factor declared{make_kernel<frame>(f.formula), std::same_as<frame, cascade_frame>, f.parameters,
                           f.description, Formula::uses_daughters};
  if constexpr (may_be_tabulated<Formula, ResonantDaughter>) {
    using tabulated = tabulated_kind<Formula>;
    declared.tabulated = {make_kernel<typename tabulated::frame>(with_tabulated_width(f.formula)),
                          std::same_as<typename tabulated::frame, cascade_frame>, reads_decay_rate<tabulated>};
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
