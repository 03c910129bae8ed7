// Histograms of the columns that a model fits beside the momenta.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <amp/amplitude/sample.hpp>
#include <amp/analysis/projections.hpp>

namespace amp {

/// The data and the fit in bins of a column. Its components are the signal and each background.
struct column_projection : mass_projection {
  std::string label = {};
  std::string count_label = {};
  bool is_asymmetry = false;  ///< Between the tags, against the time. It has no components.
};

/// Of each observable and of the time, over all samples. None for a model of the momenta alone.
inline std::vector<column_projection> project_columns(const amplitude_model& fitted, const std::vector<sample>& samples,
                                                      std::size_t threads = 0) {
  if (fitted.columns() == nullptr) return {};
  detail::thread_team team(threads);
  return fitted.columns()->projections(detail::load_with_columns(fitted, samples, threads), fitted, team);
}

}  // namespace amp
