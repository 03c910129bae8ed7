#pragma once

#include <functional>
#include <string>
#include <vector>

#include <amp/inference/objective.hpp>

namespace amp::detail {

/// What a fit needs to bound the yields that run away.
struct yield_bounding {
  std::vector<std::string> yields = {};
  /// The function with its floating parameters in this state. The fit then goes on with that one.
  std::function<fit_function&(const std::vector<parameter>&)> rebuild = {};
};

/// The whole fit of any function: the search, the verdict and the errors. The result's `parameters` are only the
/// floating ones.
AMP_INLINE fit_summary minimise(fit_function& function, const fit_options& options,
                                const yield_bounding& bounding = {});

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/inference/minimise.ipp>
#endif
