// Parameters and fits as outputs show them: with each blind value moved by its offset. Moving twice changes nothing.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/core/parameter_table.hpp>
#include <amp/inference/fit_summary.hpp>

namespace amp::detail {

/// It is of the copy that outputs show.
inline bool is_moved(const parameter& p) { return p.blind && p.blind->lifted_bounds; }

/// It has a true value that must not be shown. One that the user gave stays known when a convention turns its sign, or
/// a phase by half turns, and when a fit that failed has hardly left it.
inline bool is_secret(const parameter& p) {
  if (!p.blind || is_moved(p)) return false;
  if (!p.blind->known) return true;
  const double known = *p.blind->known;
  const double change =
      p.role == parameter_role::phase ? std::sin(p.value - known) : std::abs(p.value) - std::abs(known);
  return std::abs(change) > 1e-6 * p.blind->scale;
}

inline bool is_hidden(const parameter& p) { return is_secret(p) || is_moved(p); }
inline bool has_secrets(const std::vector<parameter>& all) { return std::ranges::any_of(all, is_secret); }

inline std::vector<std::string> hidden_names(std::vector<parameter> all) {
  std::erase_if(all, [](const parameter& p) { return !is_hidden(p); });
  return mapped(all, &parameter::name);
}

/// That of a phase is at most half a turn, so that it never wraps to a small one.
inline double offset_of(const parameter& p, const blinding& blind) {
  return blinding_offset(blind.key, blind.own_name.empty() ? p.name : blind.own_name,
                         p.role == parameter_role::phase ? std::min(blind.scale, full_turn / 4) : blind.scale);
}

/// For a value that the user gave.
inline parameter with_known_value(parameter p) {
  if (p.blind) p.blind->known = p.value;
  return p;
}

inline std::vector<parameter> shown_states(std::vector<parameter> all) {
  for (parameter& p : all) {
    if (!p.blind || !is_secret(p)) continue;
    p.value += offset_of(p, *p.blind);
    if (p.role == parameter_role::phase) p.value = wrapped(p.value);
    p.blind->lifted_bounds = {std::exchange(p.low, -unbounded), std::exchange(p.high, unbounded)};
  }
  return all;
}

template <std::derived_from<parameter_table> Model>
Model shown_model(Model model) {
  return model.take_states(shown_states(model.parameters()));
}

/// Whether a message has one of these names, with a number or a word on its range.
inline bool betrays(std::string text, const std::vector<std::string>& names) {
  const auto is_letter = [&](std::size_t k) {
    return k < text.size() && (std::isalnum(static_cast<unsigned char>(text[k])) != 0 || text[k] == '_');
  };
  bool is_named = false;
  for (const std::string& name : names) {
    for (std::size_t k = text.find(name); k != std::string::npos; k = text.find(name, k + 1)) {
      if ((k > 0 && is_letter(k - 1)) || is_letter(k + name.size())) continue;
      text.replace(k, name.size(), " ");
      is_named = true;
    }
  }
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  for (std::size_t k = 0; is_named && k < text.size(); ++k) {
    if (std::isdigit(static_cast<unsigned char>(text[k])) != 0 && (k == 0 || !is_letter(k - 1))) return true;
  }
  return is_named && (has("bound") || has("negative"));
}

inline void withhold_notes(std::vector<std::string>& notes, const std::vector<std::string>& names) {
  std::erase_if(notes, [&](const std::string& note) { return betrays(note, names); });
}

/// A side that ends on a bound would give the distance to it, and so takes the length of the other.
inline void hide_limits(interval& found) {
  const double longer = std::max(found.lower, found.upper);
  if (found.lower_is_limit) found.lower = found.upper_is_limit ? longer : found.upper;
  if (found.upper_is_limit) found.upper = found.lower;
  found.lower_is_limit = found.upper_is_limit = false;
}

inline fit_summary shown_fit(fit_summary fit) {
  if (!has_secrets(fit.parameters)) return fit;
  fit.parameters = shown_states(fit.parameters);
  const std::vector<std::string> names = hidden_names(fit.parameters);
  for (interval& found : fit.intervals) {
    if (!contains(names, found.parameter)) continue;
    found.value = fit.value(found.parameter);
    hide_limits(found);
  }
  std::erase_if(fit.on_bound, [&](const std::string& name) { return contains(names, name); });
  for (local_minimum& each : fit.minima) each.values.clear();
  withhold_notes(fit.notes, names);
  if (betrays(fit.verdict, names)) fit.verdict = "the reason is withheld, since it concerns a blind parameter";
  return fit;
}

}  // namespace amp::detail
