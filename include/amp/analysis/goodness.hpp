// Goodness of fit, over the whole phase space and all samples together. Both tests allow for weights, and for the error
// of the Monte Carlo sample.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/amplitude/fit_result.hpp>

namespace amp {

/// The χ² of one of the projections on further columns. Its p-value takes no account of the fitted parameters.
struct column_goodness {
  std::string variable;
  double chi2 = 0;
  std::size_t bins = 0;
  double p_value = 0;
};

/// The results of the χ² test and of the energy test.
struct goodness {
  /// Over bins in which the fit expects equally many events.
  double chi2 = 0;
  std::size_t bins = 0;
  /// bins − 1, less the share of each floating parameter's information that the bins keep. An unbinned fit lowers the
  /// χ² by that much (Chernoff and Lehmann, Ann. Math. Statist. 25 (1954) 579).
  double degrees_of_freedom = 0;
  double chi2_p_value = 0;

  /// The unbinned energy test. Its p-value allows for the parameters that were fitted.
  double energy = 0;
  double energy_p_value = 0;

  std::vector<column_goodness> columns = {};  ///< Those tests see only the momenta, and these what else is fitted.
};

/// Compares the data with the fitted model, in all dimensions of phase space.
AMP_INLINE goodness goodness_of_fit(const fit_result& result, const std::vector<sample>& samples,
                                    std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/goodness.ipp>
#endif
