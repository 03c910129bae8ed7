// A term of the helicity formalism multiplied out: one path for each choice of a coupling at every vertex.
#pragma once

#include <vector>

#include <amp/core/config.hpp>
#include <amp/language/declaration.hpp>

namespace amp::detail {

[[gnu::cold]] AMP_INLINE std::vector<decay_path> helicity_paths(const declared_term& term);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/language/helicity_paths.ipp>
#endif
