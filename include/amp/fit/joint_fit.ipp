#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <amp/fit/conclusion.hpp>
#include <amp/fit/joint_fit.hpp>
#include <amp/fit/joint_search.hpp>

namespace amp {
namespace detail {

/// to_standard_form for every mode, with a sign for each floating parameter. Modes that share only one half of a
/// coupling may disagree on it, and then all stay as they are.
inline real_vector to_standard_form(std::vector<decay_mode>& modes, joint_likelihood& function) {
  std::vector<decay_mode> turned = modes;
  const std::size_t size = function.start().size();
  real_vector signs(size, 1);
  real_vector values(size, NAN);
  for (std::size_t m = 0; m < modes.size(); ++m) {
    amplitude_model& model = turned[m].model;
    const std::vector<double> own = to_standard_form(model);
    for (auto place = function.parts()[m].places.begin(); const std::size_t p : model.floating_parameters()) {
      const double other = std::exchange(values[*place], model.parameters()[p].value);
      if (!std::isnan(other) && other != values[*place]) return real_vector(size, 1);  // NOLINT(*-braced-init-list)
      signs[*place++] = own[p];
    }
  }
  modes = std::move(turned);
  return signs;
}

inline mode_result mode_result_of(const decay_mode& mode, joint_likelihood::part& part, const fit_summary& whole,
                                  const real_vector& x) {
  mode_result result{{whole, mode.model, part.function.samples()}, mode.name};
  result.nll = part.function(part.own(x));
  result.minima.resize(whole.converged ? 1 : 0);
  if (whole.converged) result.minima[0] = {result.nll, whole.minima[0].count, part.own(x)};
  result.parameters = mode.model.parameters();
  result.floating.clear();
  result.on_bound.clear();
  result.intervals.clear();
  for (const parameter& p : part.function.parameters()) {
    result.floating.push_back(p.name);
    if (std::ranges::count(whole.on_bound, joint_name(mode, p.name)) != 0) result.on_bound.push_back(p.name);
    if (const interval* found = whole.interval_of(joint_name(mode, p.name)))
      result.intervals.emplace_back(*found).parameter = p.name;
  }
  for (auto* each : result.covariances()) {
    if (each->rows() > 0) *each = submatrix(*each, part.places);
  }
  return result;
}

}  // namespace detail

AMP_INLINE joint_fit fit_together(std::vector<decay_mode> modes, const fit_options& options) {
  using namespace detail;
  std::vector<std::string> notes = prepare_for_fit(modes);
  joint_likelihood function(modes, options.threads);
  const std::size_t size = function.start().size();
  joint_search search(function, options);
  run_starts(search, size, options);

  const conclusion best = conclude(search.results(), function, options);
  joint_fit result{best.summary};
  for (std::size_t i = 0; i < size; ++i) {
    if (search.is_shared(i)) result.shared.push_back(result.floating[i]);
    if (!std::isfinite(best.x[i])) continue;
    change_everywhere(modes, result.floating[i],
                      [&](amplitude_model& model, const std::string& name) { model.set(name, best.x[i]); });
  }
  const real_vector signs = to_standard_form(modes, function);
  result.parameters = joint_parameters(modes);
  apply_signs(result, signs);

  for (std::size_t m = 0; m < modes.size(); ++m) {
    for (const std::string& note : function.parts()[m].function.notes()) notes.push_back(modes[m].name + ": " + note);
  }
  if (modes.size() > 1 && result.shared.empty()) notes.emplace_back("the modes share no floating parameter");
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  add_notes_on_starts(result);
  for (std::size_t m = 0; m < modes.size(); ++m)
    result.modes.push_back(mode_result_of(modes[m], function.parts()[m], result, best.x));
  return result;
}

}  // namespace amp
