#pragma once

#include <amp/inference/objective.hpp>

namespace amp::detail {

/// The whole fit of any function: the search, the verdict and the errors. The result's `parameters` are only the
/// floating ones.
AMP_INLINE fit_summary minimise(fit_function& function, const fit_options& options);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/inference/minimise.ipp>
#endif
