#pragma once

#include <string>

#include <amp/model/amplitude_model.hpp>

namespace amp {

/// The model as resolved: chains, waves, lineshapes, conventions, permutations and parameters.
AMP_INLINE std::string describe(const amplitude_model& model);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/model/describe.ipp>
#endif
