// What the blind parameters of an amplitude model would show in, and its fit as outputs show it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/amplitude/fit_result.hpp>
#include <amp/inference/hidden_values.hpp>

namespace amp::detail {

/// It shows in a difference between the flavours.
inline bool violates_cp_by_name(const std::string& name) {
  return name.find(".cp_") != std::string::npos || name.ends_with(".dx") || name.ends_with(".dy") || name == "gamma" ||
         name == "mixing.q_over_p" || name == "mixing.phi";
}

inline bool hides_cp(const parameter_table& model) {
  return std::ranges::any_of(hidden_names(model.parameters()), violates_cp_by_name);
}

/// Whether the samples' numbers of events would give a blind value away.
inline bool hides_counts(const parameter_table& model) {
  const auto is_hidden_yield = [](const parameter& p) { return is_hidden(p) && p.role == parameter_role::yield; };
  return hides_cp(model) || std::ranges::any_of(model.parameters(), is_hidden_yield);
}

/// Whether no blind parameter shows in a plot that is summed over the flavours.
inline bool allows_summed_plots(const parameter_table& model) {
  return std::ranges::all_of(hidden_names(model.parameters()), [](const std::string& name) {
    return violates_cp_by_name(name) || name == "mixing.x" || name == "mixing.y" || name == "mixing.delta_m" ||
           name == "mixing.delta_gamma";
  });
}

/// The flavours' rates come from the numbers of events, which no offset moves. Without them it has no CP asymmetries.
inline fit_result shown_fit(const fit_result& truth) {
  if (!has_secrets(truth.parameters)) return truth;
  fit_result shown = truth;
  static_cast<fit_summary&>(shown) = shown_fit(static_cast<const fit_summary&>(truth));
  shown.model = shown_model(truth.model);
  if (!hides_cp(shown.model)) return shown;
  shown.rates.clear();
  withhold_notes(shown.notes, {"conjugate"});
  return shown;
}

}  // namespace amp::detail
