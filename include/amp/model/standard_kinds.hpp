// The kinds of factor that no term has to ask for.
#pragma once

#include <amp/language/kinds.hpp>
#include <amp/language/vertex_formulas.hpp>

namespace amp::detail {

/// Those that a model gets without asking.
using standard_kinds =
    kind_list<factor_kind<cascade_frame, barrier_formula>, factor_kind<cascade_frame, barrier_norm_formula>,
              factor_kind<momenta_frame, three_body_formula>>;
/// And one more, which never depends on the event.
using scale_kind = factor_kind<pair_frame, scale_formula>;

/// Makes the one kernel of each of these ready for blocks.
template <class... Kinds>
void attach_to_shared_kernels(kind_list<Kinds...> /*kinds*/) {
  (make_block_kernel<typename Kinds::frame>(typename Kinds::formula_type{}), ...);
}

}  // namespace amp::detail
