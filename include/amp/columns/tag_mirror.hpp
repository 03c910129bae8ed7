// Tags that are wrong with the chance 1 − ω are those of the other flavour with the chance ω. A model that can exchange
// A and Ā therefore has two solutions, and by convention a fit gives the one with ω < ½.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <amp/columns/column_plan.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp::detail {

/// p0, or each category's mistag.
inline std::vector<std::string> mistag_names(const decay_times& times) {
  if (const auto* calibration = std::get_if<calibrated_mistag>(&times.mistag)) return {calibration->p0.name};
  return mapped(std::get<category_mistags>(times.mistag).mistags, &parameter::name);
}

/// Takes a mean ω above ½ to 1 − ω, if its parameters are free to. The differences stay as they are.
inline void mirror_mistags(const decay_times& times, amplitude_model& model) {
  std::vector<std::pair<parameter, double>> images;
  double excess = 0;
  for (const std::string& name : mistag_names(times)) {
    images.emplace_back(model[name], 1 - model[name].value);
    excess += model[name].value - 0.5;
  }
  if (const auto* calibration = std::get_if<calibrated_mistag>(&times.mistag))
    images.emplace_back(model[calibration->p1.name], -model[calibration->p1.name].value);
  const auto can_move = [](const std::pair<parameter, double>& image) {
    const auto& [p, value] = image;
    return value == p.value || (p.is_floating && !p.constraint && value >= p.low && value <= p.high);
  };
  if (!(excess > 0) || !std::ranges::all_of(images, can_move)) return;
  for (const auto& [p, value] : images) model.set(p.name, value);
}

/// On fitted mistags that no tagger would have.
inline std::vector<std::string> notes_on_mistags(const decay_times& times, const fit_summary& fit) {
  const auto is_beyond = [&](const std::string& name, double limit, double side) {
    return contains(fit.floating, name) && side * (fit.value(name) - limit) > 3 * fit.total_error(name);
  };
  for (const std::string& name : mistag_names(times)) {
    if (is_beyond(name, 0.5, 1)) return {name + " is above one half, as if the tags had the other sign"};
  }
  const auto* calibration = std::get_if<calibrated_mistag>(&times.mistag);
  if (calibration == nullptr || !is_beyond(calibration->p1.name, 0, -1)) return {};
  return {calibration->p1.name + " is negative, as if the column 'mistag' held dilutions"};
}

}  // namespace amp::detail
