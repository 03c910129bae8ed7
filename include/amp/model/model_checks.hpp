// What must hold of any model before it is evaluated.
#pragma once

#include <vector>

#include <amp/core/config.hpp>
#include <amp/model/structure.hpp>

namespace amp::detail {

/// Without its widths.
[[gnu::cold]] AMP_INLINE model_structure structure_of(const model_declaration& declaration,
                                                      const std::vector<tag>& tags);

/// Throws for a mass or width that is 0, or so large that it must be in MeV.
[[gnu::cold]] AMP_INLINE void check_masses(const std::vector<parameter>& parameters, const reaction& process);

/// Throws unless the parent's density matrix has no negative eigenvalue, and each asymmetry α is within ±1.
[[gnu::cold]] AMP_INLINE void check_spin_state(const std::vector<parameter>& parameters,
                                               const model_structure& structure);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/model/model_checks.ipp>
#endif
