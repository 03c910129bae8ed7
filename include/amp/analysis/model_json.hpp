// The resolved model in a result file, and the way back from it.
//
// Beside its description and the state of every parameter it holds each term's value at a few events. Those show any
// change of a lineshape, a convention or a user's own code, which no name does.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/core/fields.hpp>
#include <amp/core/linear_algebra.hpp>
#include <amp/model/describe.hpp>
#include <amp/report/parameter_json.hpp>

namespace amp::detail {

/// The real and imaginary parts of each term at these events. None where they are no events of the model, or a term is
/// not finite at one.
inline std::optional<json> probe_json(const amplitude_model& model, const std::vector<double>& momenta) {
  try {
    const amplitude_table table = evaluate(model, event_arrays(momenta), 1);
    json terms;
    for (std::size_t k = 0; k < table.amplitudes.size(); ++k) {
      for (const double part : {table.amplitudes[k].real(), table.amplitudes[k].imag()})
        terms[table.terms[k % table.terms.size()]].push_back(part);
    }
    return terms;
  } catch (const input_error&) {
    return {};
  }
}

inline json model_json(const amplitude_model& model) {
  constexpr std::size_t probe_events = 4;
  json out;
  out["description"] = lines_in(describe(model));
  out["conjugate"] = model.structure().declaration.channel.conjugated;
  out["parameters"] = states_json(model, model.structure().parameters);
  out["groups"] = json::object();
  for (const auto& [name, terms] : model.active_groups()) {
    for (const std::size_t t : terms) out["groups"][name].push_back(model.structure().terms[t].name);
  }
  const std::vector<double> momenta = generate(model, probe_events, {.flat = true, .threads = 1}).momenta;
  if (const auto terms = probe_json(model, momenta)) {
    out["probe"]["momenta"] = momenta;
    out["probe"]["terms"] = *terms;
  }
  return out;
}

class restoration {
 public:
  restoration(amplitude_model& model, const json& saved)
      : model_(model), saved_(saved), resolved_(saved.contains("model") ? saved["model"] : none_) {}

  /// Returns a note for each way in which the two models differ.
  std::vector<std::string> run() && {
    restore_terms();
    restore_purities();
    append(notes_, restore_values(model_, entries_at(model_.parameters(), model_.active_parameters()), saved_));
    if (resolved_.contains("parameters")) {
      restore_exact_values();
      restore_states(model_, model_.structure().parameters, resolved_["parameters"], notes_);
    }
    compare_terms();
    return std::move(notes_);
  }

 private:
  void note(const char* what, const std::vector<std::string>& names) { note_difference(notes_, what, names); }

  [[nodiscard]] bool has_term(const std::string& name) const {
    return std::ranges::count(model_.term_names(), name) != 0;
  }

  void restore_terms() {
    if (!saved_.contains("terms")) return;
    std::vector<std::string> lost;
    for (const auto& [name, term] : saved_["terms"].items()) {
      const bool on = term.at("on").get<bool>();
      if (has_term(name)) on ? model_.switch_on(name) : model_.switch_off(name);
      if (!has_term(name) && on) lost.push_back(name);
    }
    note("it lacks the terms", lost);
    auto added = model_.term_names();
    std::erase_if(added,
                  [&](const std::string& name) { return saved_["terms"].contains(name) || !model_.is_on(name); });
    note("it has the new terms", added);
    if (!resolved_.contains("groups")) return;
    for (const auto& [name, members] : resolved_["groups"].items()) {
      auto terms = members.get<std::vector<std::string>>();
      std::erase_if(terms, [&](const std::string& term) { return !has_term(term); });
      model_.group(name, terms);
    }
  }

  /// They are parameters of the samples, and keep their values in case they float again.
  void restore_purities() {
    std::vector<parameter> purities;
    for (const auto& [name, entry] : saved_.at("parameters").items()) {
      if (!model_.has_parameter(name) && name.ends_with(".purity") && !entry.contains("blind"))
        purities.push_back(param(name, entry.at("value").get<double>()).floating());
    }
    if (!purities.empty()) model_ = model_.with_sample_parameters(purities);
  }

  /// The list of parameters has only those that are in use, and its phases are turned into [0, 2π).
  void restore_exact_values() {
    for (const parameter& declared : model_.structure().parameters) {
      const std::string& name = declared.name;
      if (!resolved_["parameters"].contains(name)) continue;
      const json& entry = resolved_["parameters"][name];
      const double exact = entry.at("value").get<double>();
      if (!saved_["parameters"].contains(name) ||
          (declared.role == parameter_role::phase && wrapped(exact) == model_[name].value))
        model_.replace(with_saved_value(model_[name], entry));
    }
  }

  void compare_terms() {
    if (!resolved_.contains("probe")) return;
    const bool same_flavour =
        resolved_.at("conjugate").get<bool>() == model_.structure().declaration.channel.conjugated;
    const amplitude_model as_saved = shown_model(same_flavour ? model_ : model_.conjugate());
    const auto now = probe_json(as_saved, resolved_["probe"].at("momenta").get<std::vector<double>>());
    if (const auto channel = saved_.value("channel", ""); !now || channel != as_saved.process().text())
      return note("the result is of", {channel + (now ? "" : ", with other masses")});
    std::vector<std::string> changed;
    const json& before = resolved_["probe"].at("terms");
    const model_structure& structure = model_.structure();
    std::vector<std::size_t> on;
    for (std::size_t t = 0; t < structure.terms.size(); ++t) {
      if (model_.is_on(structure.terms[t].name)) on.push_back(t);
    }
    for (const model_component* component : components_of(structure, on)) {
      for (const std::string& label : spin_state_labels(structure)) {
        const std::string name = amplitude_name(structure, *component) + label;
        if (!before.contains(name)) continue;
        real_vector difference = before[name].get<real_vector>();
        const double size = length(difference);
        difference.resize(now->at(name).size());
        add_scaled(difference, -1, now->at(name).get<real_vector>());
        if (!(length(difference) <= 1e-8 * size + 1e-12)) find_or_add(changed, structure.terms[component->term].name);
      }
    }
    note("with the same parameters it has other values of", changed);
  }

  amplitude_model& model_;
  const json& saved_;
  json none_ = json::object();
  const json& resolved_;
  std::vector<std::string> notes_;
};

}  // namespace amp::detail
