// The state of a model's parameters in a result file, and the way back from it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/core/config.hpp>
#include <amp/core/json_file.hpp>
#include <amp/core/matrix.hpp>
#include <amp/core/parameter_table.hpp>
#include <amp/inference/hidden_values.hpp>

namespace amp::detail {

inline void read_result(const std::filesystem::path& path, const std::function<void(const json&)>& use,
                        const std::string* text = nullptr) {
  const auto use_known = [&](const json& saved) {
    if (saved.value("format", result_format) > result_format)
      throw input_error("it was written by a later version of amp");
    use(saved);
  };
  read_json(path, "a result file of amp", use_known, text);
}

/// Marks the entry of a value that is moved by an offset.
inline void mark_if_blind(json& entry, const parameter& p) {
  if (p.blind && is_moved(p)) entry["blind"] = {{"scale", p.blind->scale}, {"check", phrase_check(p.blind->key)}};
}

/// Whether a parameter has the phrase of such a mark.
inline bool opens(const parameter& p, const json& mark) {
  return p.blind && mark.at("check") == phrase_check(p.blind->key);
}

/// With the value of an entry. If that is blind it is the true one, to within rounding, and stays blind as it was.
inline parameter with_saved_value(parameter p, const json& entry) {
  p.value = entry.at("value").get<double>();
  if (!entry.contains("blind")) return with_known_value(p);
  if (!p.blind || !opens(p, entry["blind"]))
    throw input_error("its '" + p.name + "' is blind; give the --phrase that it was blinded with");
  p.blind->scale = entry["blind"].at("scale").get<double>();
  p.blind->known.reset();
  const double rounding = 1e-14 * (std::abs(p.value) + p.blind->scale);
  p.value -= offset_of(p, *p.blind);
  if (p.role == parameter_role::phase) p.value = wrapped(p.value, p.low > -unbounded ? p.low - rounding : 0);
  if (const double inside = std::clamp(p.value, p.low, p.high); std::abs(inside - p.value) <= rounding)
    p.value = inside;
  return p;
}

/// Whether it floats, and under what. A reference that a fit chose counts as floating.
inline json freedom_json(const parameter& p) {
  json state;
  state["floating"] = p.is_floating || p.is_chosen_reference;
  const auto [low, high] = p.blind.value_or(blinding{}).lifted_bounds.value_or(std::pair{p.low, p.high});
  if (low > -unbounded) state["low"] = low;
  if (high < unbounded) state["high"] = high;
  if (p.constraint) state["constraint"] = real_vector{p.constraint->mean, p.constraint->sigma};
  return state;
}

inline json states_json(const parameter_table& model, const std::vector<parameter>& declared) {
  json all = json::object();
  for (const parameter& first : declared) {
    const parameter& p = model[first.name];
    json& entry = all[p.name];
    entry["value"] = p.value;
    entry["declared"] = first.value;
    mark_if_blind(entry, p);
    if (freedom_json(p) != freedom_json(first)) entry["changed_to"] = freedom_json(p);
  }
  return all;
}

inline void note_difference(std::vector<std::string>& notes, const char* what, const std::vector<std::string>& names) {
  if (!names.empty())
    notes.push_back(fmt::format("the model differs from that of the earlier result: {} {}", what, joined(names, ", ")));
}

/// Sets each parameter that an earlier result has. `wanted` are those that it should have. Returns notes.
template <std::derived_from<parameter_table> Model>
std::vector<std::string> restore_values(Model& model, const std::vector<parameter>& wanted, const json& saved) {
  std::vector<std::string> notes;
  if (!saved.value("converged", true)) notes.emplace_back("the earlier result is of a fit that did not converge");
  std::vector<std::string> foreign;
  for (const auto& [name, entry] : saved.at("parameters").items())
    model.has_parameter(name) ? static_cast<void>(model.replace(with_saved_value(model[name], entry)))
                              : foreign.push_back(name);
  if (foreign.size() == saved["parameters"].size()) throw input_error("none of its parameters belongs to this model");
  note_difference(notes, "it lacks the parameters", foreign);
  std::vector<std::string> kept = mapped(wanted, &parameter::name);
  std::erase_if(kept, [&](const std::string& name) { return saved["parameters"].contains(name); });
  note_difference(notes, "the result has no value for", kept);
  return notes;
}

/// What the model's file says about floating holds, unless the earlier run changed it.
template <std::derived_from<parameter_table> Model>
void restore_states(Model& model, const std::vector<parameter>& declared, const json& states,
                    std::vector<std::string>& notes) {
  std::vector<std::string> overridden;
  for (const parameter& first : declared) {
    const std::string& name = first.name;
    if (!states.contains(name)) continue;
    const json& entry = states[name];
    if (!first.is_floating && entry.at("declared").get<double>() != first.value && model[name].value != first.value)
      overridden.push_back(
          is_secret(model[name]) ? name : fmt::format("{} ({}, not {})", name, model[name].value, first.value));
    if (!entry.contains("changed_to")) continue;
    const json& state = entry["changed_to"];
    model.release(name, state.value("low", -unbounded), state.value("high", unbounded));
    if (state.contains("constraint"))
      model.constrain(name, state["constraint"].at(0).get<double>(), state["constraint"].at(1).get<double>());
    if (!state.at("floating").get<bool>()) model.fix(name);
  }
  note_difference(notes, "its file has other fixed values, and the result's are taken for", overridden);
}

/// Gives a model that is only its parameters the values and states of an earlier result. Returns notes.
template <std::derived_from<parameter_table> Model>
std::vector<std::string> restore_parameters(Model& model, const std::vector<parameter>& declared, const json& saved) {
  std::vector<std::string> notes = restore_values(model, model.parameters(), saved);
  if (saved.contains("model")) restore_states(model, declared, saved["model"].at("parameters"), notes);
  return notes;
}

}  // namespace amp::detail
