// The kinds of factor that a bound model inlines.
#pragma once

#include <cstddef>
#include <span>

#include <amp/language/terms.hpp>
#include <amp/physics/lineshape_sum.hpp>

namespace amp::detail {

using barrier_kinds =
    kind_list<factor_kind<pair_frame, damping_formula, formula_kernel<cascade_frame, barrier_formula>>,
              factor_kind<cascade_frame, barrier_norm_formula>>;

template <class List>
struct kinds_by_use;
template <class... Kinds>
struct kinds_by_use<kind_list<Kinds...>> {
  using in_amplitudes = kinds_of<kinds_if<Kinds::formula_type::is_in_amplitudes, Kinds>...>;
  static constexpr bool has_integrals = !(Kinds::formula_type::is_in_amplitudes && ...);
};

/// Those of these lists that are in amplitudes, and those that any model of Size final particles may have.
template <std::size_t Size, class... Lists>
using inlined_kinds =
    kinds_of<barrier_kinds,
             kinds_if<Size == 3 || Size == std::dynamic_extent, factor_kind<momenta_frame, three_body_formula>>,
             kinds_if<Size == std::dynamic_extent, spin_kind>, typename kinds_by_use<Lists>::in_amplitudes...>;

template <class Example>
struct kinds_in {
  static_assert(model_expression<Example>, "amp: inlining() takes terms, sums of terms and lineshapes");
  using type = kind_list<>;
};

template <model_expression Terms>
struct kinds_in<Terms> {
  using type = Terms::kinds;
};

/// At any vertex.
template <any_lineshape Shape>
struct kinds_in<Shape> {
  using type = kinds_of<decltype(kinds_of_shape<false>(std::declval<const Shape&>())),
                        decltype(kinds_of_shape<true>(std::declval<const Shape&>()))>;
};

}  // namespace amp::detail
