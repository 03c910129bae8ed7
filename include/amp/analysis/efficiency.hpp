// The efficiency of a decay that is not flat in phase space. `generated` are simulated events before the detector,
// weighted so that they are flat, and `accepted` are those of them that pass the selection.
#pragma once

#include <cstddef>

#include <amp/amplitude/event_function.hpp>
#include <amp/amplitude/fit_result.hpp>
#include <amp/core/measurement.hpp>

namespace amp {

/// Simulated events after the selection, and those from which they were selected.
struct efficiency_samples {
  event_source accepted;
  event_source generated;
  bool conjugate = false;  ///< As in a `sample`.
};

/// Σ_accepted w |M|² / Σ_generated w |M|², of the terms that are no backgrounds. Its systematic error is that of "the
/// simulation's size".
AMP_INLINE measurement efficiency(const amplitude_model& model, const efficiency_samples& samples,
                                  std::size_t threads = 0);

/// The same, with the error of the "amplitude model" too, from the fit's covariance.
AMP_INLINE measurement efficiency(const fit_result& result, const efficiency_samples& samples, std::size_t threads = 0);

/// Σ_accepted w / Σ_generated w: the efficiency of a decay that is flat in phase space, with its binomial error.
AMP_INLINE measurement flat_efficiency(const reaction& process, const efficiency_samples& samples,
                                       std::size_t threads = 0);

/// The efficiency at each point of phase space, as a kernel estimate of the ratio of the two samples. For this the
/// generated events need not be flat.
AMP_INLINE event_function learnt_efficiency(const reaction& process, const efficiency_samples& samples,
                                            std::size_t threads = 0);

/// CLEO's estimate, which needs no model: Σ w / Σ (w/ε) over data whose weights subtract the background. Its error is
/// that of the data.
AMP_INLINE measurement mean_efficiency(const event_function& efficiency_at, const reaction& process,
                                       const event_source& data, std::size_t threads = 0);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/efficiency.ipp>
#endif
