#pragma once

#include <amp/kinematics/event_source.hpp>

namespace amp {

/// One group of events in a fit.
///
/// `mc` holds accepted Monte Carlo events, weighted so that they represent flat phase space times the efficiency. With
/// a purity below 1, both sources need `background`: its shape divided by the efficiency, in any normalisation.
struct sample {
  event_source data = {};
  event_source mc = {};
  double purity = 1;
  bool flat_background = false;  ///< Takes `background` as 1 for every event.
  bool conjugate = false;        ///< The events are of the CP-conjugate decay: see amplitude_model::conjugate.
};

}  // namespace amp
