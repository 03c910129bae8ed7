#pragma once

#include <vector>

#include <amp/core/config.hpp>
#include <amp/model/structure.hpp>

namespace amp::detail {

/// Gives each resonance with an implied width that of its decays in the terms that are on. Nothing is integrated until
/// a lineshape is evaluated.
AMP_INLINE void apply_widths(model_structure& structure, const std::vector<bool>& on);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/width_setup.ipp>
#endif
