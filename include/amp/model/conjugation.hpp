// The declaration of the charge-conjugate decay.
#pragma once

#include <amp/core/config.hpp>
#include <amp/model/structure.hpp>

namespace amp::detail {

/// A final state that is its own conjugate keeps its order. In any other each particle gives its place to its
/// antiparticle.
AMP_INLINE model_declaration conjugated(model_declaration model);

/// With the same parameters and widths.
AMP_INLINE model_structure conjugated(const model_structure& model);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/conjugation.ipp>
#endif
