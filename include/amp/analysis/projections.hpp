// Histograms of the data and of what a fit expects, summed over the samples. With identical particles an event has an
// entry for each of its combinations.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/core/thread_team.hpp>
#include <amp/report/pull_cell.hpp>

namespace amp {

/// The data and the fit in bins of one variable.
struct mass_projection {
  /// What one term gives in each bin.
  struct component {
    std::string term;
    real_vector counts;
  };

  /// "m23"; "q2", "cos_lepton", "cos_hadron" or "chi" in a semileptonic decay; or a helicity angle, as "cos_1_12" and
  /// "phi_1_12" are those of particle 1 in the frame of 1 and 2.
  std::string variable;
  std::size_t entries_per_event = 1;
  real_vector edges = {};
  real_vector data = {};
  real_vector data_variance = {};
  real_vector fit = {};  ///< With the background.
  real_vector background = {};
  std::vector<component> components = {};  ///< Each term alone, without interference.
  std::vector<pull_cell> pulls = {};       ///< Bins are merged until they hold ten data events.
  std::string angle = {};  ///< Of a moment: each event is weighted by a Legendre polynomial of this cosine,
  unsigned degree = 0;     ///< and of this degree.
};

/// The data and the fit in bins of two squared masses.
struct dalitz_plot {
  std::array<std::string, 2> variables;  ///< "s23" and "s13".
  std::array<real_vector, 2> edges = {};
  real_vector data = {};  ///< The second axis runs fastest.
  real_vector fit = {};
  std::vector<pull_cell> pulls = {};                 ///< In boxes that hold equal shares of the fit.
  std::vector<std::array<double, 2>> events = {};    ///< The data themselves, if they are few and unweighted.
  std::vector<std::array<double, 2>> boundary = {};  ///< For three bodies.
};

/// The histograms behind the plots of a report.
struct fit_projections {
  std::vector<mass_projection> masses;        ///< Of every set of final particles, and then any angles.
  dalitz_plot plane;                          ///< In the two squared masses that hold most of the model's resonances.
  std::vector<mass_projection> moments = {};  ///< Of each helicity angle, against the mass of the state that decays.
  /// For a beauty hadron's three bodies, or where a sample uses it. `masses` then has its m′ and θ′ too.
  std::optional<dalitz_plot> square = {};
};

/// Of all samples together. The model is drawn by weighting their Monte Carlo events.
AMP_INLINE fit_projections project(const amplitude_model& fitted, const std::vector<sample>& samples,
                                   std::size_t threads = 0);

namespace detail {

struct prediction;
AMP_INLINE fit_projections projections_of(const amplitude_model& fitted, std::vector<prediction> samples,
                                          const std::string& square_pair, thread_team& team);

}  // namespace detail

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/projections.ipp>
#endif
