#pragma once

#include <amp/amplitude/event_function.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp {

/// |M|² of a model at its current parameters, scaled to a mean of 1 over flat phase space. So in the background
/// `0.6 + 0.3 * intensity(rho) + 0.1 * intensity(Kstar)` the numbers are the shares of its incoherent parts, before the
/// efficiency.
AMP_INLINE event_function intensity(const amplitude_model& model);

/// A decay needs no coupling here.
template <class Channel, class Kinds>
event_function intensity(const term<Channel, false, Kinds>& decay) {
  return intensity(amplitude_model(coupling(1, 0) * decay));
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/intensity.ipp>
#endif
