// Which parameters the modes of a joint fit share, and which couplings are their references.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/fit/decay_mode.hpp>
#include <amp/fit/gauge.hpp>

namespace amp::detail {

inline bool is_own(const decay_mode& mode, const std::string& name) {
  const auto has = [&](const std::string& owner, const char* part) { return name == owner + part; };
  const model_structure& structure = mode.model.structure();
  for (std::size_t t = 0; t < structure.terms.size(); ++t) {
    for (const coupling& c : structure.declaration.terms[t].weight.couplings) {
      if (!c.name().empty() && !c.name().starts_with('_')) continue;
      const std::string owner = structure.terms[t].name + c.name();
      if (has(owner, ".magnitude") || has(owner, ".phase") || has(owner, ".cp_magnitude") || has(owner, ".cp_phase"))
        return true;
    }
  }
  for (std::size_t k = 0; k < mode.samples.size(); ++k) {
    if (mode.samples[k].purity.name.empty() && name == purity_name(mode.samples[k], k)) return true;
  }
  return std::ranges::count(mode.own, name) != 0;
}

inline std::string joint_name(const decay_mode& mode, const std::string& name) {
  return is_own(mode, name) ? mode.name + "." + name : name;
}

inline std::string state_text(const parameter& p) {
  std::string text = fmt::format("{} {}", p.is_floating ? "floats from" : "is fixed at", p.value);
  if (p.low > -unbounded || p.high < unbounded) text += fmt::format(" within {}:{}", p.low, p.high);
  if (p.constraint) text += fmt::format(" under the constraint {} ± {}", p.constraint->mean, p.constraint->sigma);
  return text;
}

/// Those of the terms that are on, each once, under their joint names. Throws where two modes disagree.
inline std::vector<parameter> joint_parameters(const std::vector<decay_mode>& modes) {
  std::vector<parameter> all;
  std::vector<const decay_mode*> first_in;
  for (const decay_mode& mode : modes) {
    for (const std::size_t index : mode.model.active_parameters()) {
      parameter p = mode.model.parameters()[index];
      p.name = joint_name(mode, p.name);
      const std::size_t known = std::ranges::find(all, p.name, &parameter::name) - all.begin();
      if (known == all.size()) {
        all.push_back(p);
        first_in.push_back(&mode);
      } else if (all[known] != p) {
        throw input_error(
            fmt::format("the shared parameter '{}' {} in the mode '{}', but {} in '{}'; declare it alike, or list it "
                        "in a mode's .own",
                        p.name, state_text(all[known]), first_in[known]->name, state_text(p), mode.name));
      }
    }
  }
  return all;
}

/// Changes the parameter of this joint name in every mode that has it.
inline void change_everywhere(std::vector<decay_mode>& modes, const std::string& name,
                              const std::invocable<amplitude_model&, const std::string&> auto& change) {
  for (decay_mode& mode : modes) {
    for (const parameter& p : mode.model.parameters()) {
      if (joint_name(mode, p.name) == name) change(mode.model, p.name);
    }
  }
}

/// The parameters that a mode must fix to have a reference, if other modes determine those that are `settled`.
inline std::vector<std::string> missing_references(const decay_mode& mode, const std::set<std::string>& settled) {
  amplitude_model trial = mode.model;
  for (const parameter& p : mode.model.parameters()) {
    if (p.is_chosen_reference || settled.contains(joint_name(mode, p.name))) trial.fix(p.name);
  }
  ensure_reference(trial);
  std::vector<std::string> names;
  for (const parameter& p : trial.parameters()) {
    if (p.is_chosen_reference) names.push_back(joint_name(mode, p.name));
  }
  return names;
}

/// A shared coupling carries one mode's reference to another, so the modes that lack the least go first. Returns notes
/// for the user.
inline std::vector<std::string> ensure_references(std::vector<decay_mode>& modes) {
  std::vector<std::string> notes;
  std::set<std::string> settled;
  std::vector<const decay_mode*> waiting;
  for (const decay_mode& mode : modes) waiting.push_back(&mode);
  while (!waiting.empty()) {
    const auto next = std::ranges::min_element(
        waiting, {}, [&](const decay_mode* mode) { return missing_references(*mode, settled).size(); });
    const decay_mode& mode = **next;
    for (const std::string& name : missing_references(mode, settled)) {
      change_everywhere(modes, name, [](amplitude_model& model, const std::string& p) { model.fix_as_reference(p); });
      notes.push_back(fmt::format("the mode '{}' lacked a reference, so {} is fixed", mode.name, name));
    }
    for (const std::size_t p : mode.model.active_parameters())
      settled.insert(joint_name(mode, mode.model.parameters()[p].name));
    waiting.erase(next);
  }
  return notes;
}

/// What prepare_for_fit does for one model, with the purities among each model's parameters.
inline std::vector<std::string> prepare_for_fit(std::vector<decay_mode>& modes) {
  if (modes.empty()) throw input_error("a joint fit needs at least one mode");
  for (decay_mode& mode : modes) {
    if (mode.name.empty() || std::ranges::count(modes, mode.name, &decay_mode::name) > 1)
      throw input_error("each mode of a joint fit needs a name of its own, and '" + mode.name + "' is none");
    mode.model = model_for(mode.samples, mode.model);
    mode.model.check_masses();
    for (const std::string& name : mode.own) static_cast<void>(mode.model[name]);
    for (const parameter& p : mode.model.parameters()) {
      if (p.is_chosen_reference) mode.model.release(p.name);
    }
  }
  joint_parameters(modes);
  std::vector<std::string> notes = ensure_references(modes);
  for (decay_mode& mode : modes) {
    amplitude_model bounded = mode.model;
    keep_held_phases(bounded);
    for (const parameter& p : bounded.parameters()) {
      if (p == mode.model[p.name]) continue;
      change_everywhere(modes, joint_name(mode, p.name),
                        [&](amplitude_model& model, const std::string& name) { model.release(name, p.low, p.high); });
    }
  }
  for (decay_mode& mode : modes) move_into_bounds(mode.model);
  return notes;
}

}  // namespace amp::detail
