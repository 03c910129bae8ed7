// The data of a yield fit beside what it expects.
#pragma once

#include <string>
#include <vector>

#include <amp/report/pull_cell.hpp>
#include <amp/yields/yield_likelihood.hpp>

namespace amp {

/// Onto one observable of a spectrum. Counts and values have a bin for each row, less any sideband's background.
struct yield_projection {
  std::string part;
  observable axis;
  std::vector<std::string> labels = {};  ///< Of counts and values.
  real_vector edges = {};
  real_vector data = {};
  real_vector data_variance = {};
  real_vector fit = {};
  /// Of a spectrum, each component in finer bins, scaled to the width of those above.
  std::vector<data_column> curves = {};
  std::vector<pull_cell> pulls = {};  ///< Bins of events or counts are merged until they expect five.
  double chi2 = 0;                    ///< Of the pulls, with their correlations if they have any.
};

/// At the parameters of the likelihood's model.
AMP_INLINE std::vector<yield_projection> project(const yield_likelihood& function, bool with_curves = true);

namespace detail {

/// The expected number of events where that is negative, summed over the parts.
AMP_INLINE double negative_events(const yield_likelihood& function);

/// Throws an input_error for the first event or count that the model cannot have.
AMP_INLINE void require_possible_data(const yield_likelihood& function);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_projections.ipp>
#endif
