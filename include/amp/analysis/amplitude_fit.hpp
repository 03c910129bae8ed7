// The fit of an amplitude model, as a call.
#pragma once

#include <vector>

#include <amp/amplitude/fit_result.hpp>

namespace amp {

/// If no term is fixed as the reference, the first becomes it, and a note says so.
AMP_INLINE fit_result fit(amplitude_model model, const std::vector<sample>& samples, const fit_options& options = {});

/// The same on a likelihood that is already set up, with its own threads and its parameters as they are.
AMP_INLINE fit_result fit(likelihood& function, const fit_options& options = {});

namespace detail {

/// `model` is that of the function, with its parameters in any state.
AMP_INLINE fit_result result_at(const fit_summary& minimum, const amplitude_model& model, likelihood& function,
                                const fit_options& options);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/amplitude_fit.ipp>
#endif
