// One fit to the events of several channels, with results in the form of an amplitude fit's.
//
// A term's coupling and a sample's purity that were given no name are a mode's own, even where another mode has a term
// of the same name.
#pragma once

#include <string>
#include <vector>

#include <amp/analysis/amplitude_problem.hpp>
#include <amp/inference/joint_problem.hpp>

namespace amp {

/// One channel of a joint fit, with its events.
struct decay_mode {
  std::string name;
  amplitude_model model;
  std::vector<sample> samples;
  std::vector<std::string> own = {};  ///< Further parameters that it shares with no other mode.
};

/// One mode at the joint minimum, for `fractions`, `project` and the report. Its parameters have the names of its own
/// model, and the errors of the joint fit. `nll` is that of its own samples.
struct mode_result : fit_result {
  std::string name;
};

/// Every study starts from it. A mode's own parameter is called "MODE.NAME" here.
struct joint_fit : solution {
  std::vector<std::string> shared = {};  ///< The floating parameters that several modes have.
  std::vector<mode_result> modes = {};

  [[nodiscard]] const mode_result& mode(const std::string& name) const {
    return detail::entry_named(name, "mode", {&modes});
  }
};

/// The fit of the joint_problem of these modes.
inline joint_fit fit_together(const std::vector<decay_mode>& modes, const fit_options& options = {}) {
  const auto as_problem = [](const decay_mode& each) {
    return problem_mode(each.name, amplitude_problem(each.model, each.samples), each.own);
  };
  joint_fit result{fit(joint_problem(detail::mapped(modes, as_problem)), options)};
  const auto& fitted = dynamic_cast<const joint_problem&>(*result.fitted);
  result.shared = fitted.shared();
  for (const decay_mode& each : modes)
    result.modes.push_back({dynamic_cast<const amplitude_problem&>(*fitted.mode(each.name)).result(), each.name});
  return result;
}

}  // namespace amp
