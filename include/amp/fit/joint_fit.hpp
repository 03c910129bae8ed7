// One fit to the events of several channels. Its NLL is the sum of theirs, with each constraint counted once.
//
// The modes share parameters as the terms of one model do: by name. A term's coupling and a sample's purity that were
// given no name are a mode's own, even where another mode has a term of the same name.
#pragma once

#include <string>
#include <vector>

#include <amp/fit/decay_mode.hpp>
#include <amp/fit/fit.hpp>

namespace amp {

/// One mode at the joint minimum, for `fractions`, `project` and the report. Its parameters have the names of its own
/// model, and the errors of the joint fit. `nll` is that of its own samples.
struct mode_result : fit_result {
  std::string name;
};

/// A mode's own parameter is called "MODE.NAME" here.
struct joint_fit : fit_summary {
  std::vector<std::string> shared = {};  ///< The floating parameters that several modes have.
  std::vector<mode_result> modes = {};

  [[nodiscard]] const mode_result& mode(const std::string& name) const {
    return detail::entry_named(name, "mode", {&modes});
  }
};

/// Throws an input_error if two modes differ in a shared parameter's value, bounds or constraint, or in whether it
/// floats. The second start takes each mode's own parameters from a fit of that mode alone. Each process keeps all
/// the events, whatever `processes` says.
AMP_INLINE joint_fit fit_together(std::vector<decay_mode> modes, const fit_options& options = {});

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/fit/joint_fit.ipp>
#endif
