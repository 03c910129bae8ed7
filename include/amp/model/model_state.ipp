#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/core/functions.hpp>
#include <amp/model/model_checks.hpp>
#include <amp/model/model_state.hpp>

namespace amp::detail {

AMP_INLINE void model_state::find_floating() {
  const std::vector<std::size_t> used = parameters_of_active_terms();
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    if (parameters[p].is_floating && contains(used, p)) floating.push_back(p);
  }
}

AMP_INLINE void model_state::set(const std::vector<named_value>& values) {
  for (const auto& [name, value] : values) {
    parameter& p = parameters[&entry_named(name, "parameter", {&parameters}) - parameters.data()];
    if (std::ranges::count(values, name, &named_value::first) > 1) throw error_saying({"'", name, "' is given twice"});
    p.value = value;
    parameter as_fixed = checked(p);
    as_fixed.is_floating = false;  // no fit will move a mass off 0
    check_masses({as_fixed}, structure->process());
  }
  check_masses(parameters, structure->process());
  if (structure->by_helicities()) check_spin_state(parameters, *structure);
}

AMP_INLINE void model_state::keep_only(const std::string& name) {
  const std::vector<std::size_t> kept = terms_named(name);
  for (std::size_t t = 0; t < on.size(); ++t) on[t] = on[t] && contains(kept, t);
  if (!contains(on, true)) throw error_saying({"'", name, "' is switched off, or was left out by only()"});
}

AMP_INLINE void take_state(model_state& state, const model_state& other) {
  const model_structure& own = *state.structure;
  const model_structure& theirs = *other.structure;
  const auto refuse = [](const char* kind, const std::string& name) {
    return error_saying(
        {"only one of the two models has the ", kind, " '", name, "'; give the values to bind() by name"});
  };
  std::vector<std::size_t> own_index;
  for (std::size_t t = 0; t < theirs.terms.size(); ++t) {
    const model_term& term = theirs.terms[t];
    if (own_index.emplace_back(index_in(own.terms, term.name, &model_term::name)) == own.terms.size())
      throw refuse("term", term.name);
    state.on[own_index[t]] = other.on[t];
    for (const std::size_t p : term.parameters) {
      if (!contains(own.parameters, theirs.parameters[p].name, &parameter::name))
        throw refuse("parameter", theirs.parameters[p].name);
    }
  }
  for (const model_term& term : own.terms) {
    if (!contains(theirs.terms, term.name, &model_term::name)) throw refuse("term", term.name);
  }
  for (parameter& p : state.parameters) {
    const std::size_t k = index_in(theirs.parameters, p.name, &parameter::name);
    if (k == theirs.parameters.size()) throw refuse("parameter", p.name);
    const parameter& now = other.parameters[k];
    const parameter& declared = theirs.parameters[k];
    if (now.is_floating || declared.is_floating || now.value != declared.value || declared.value == p.value) p = now;
  }
  state.groups = other.groups;
  for (term_group& group : state.groups) group.terms = entries_at(own_index, group.terms);
}

AMP_INLINE bool has_peak_too_narrow_for_floats(const model_state& state) {
  return std::ranges::any_of(state.parameters, [&](const parameter& width) {
    if (!width.name.ends_with("width")) return false;
    const std::string name = width.name.substr(0, width.name.rfind("width")) + "mass";
    const std::size_t mass = index_in(state.parameters, name, &parameter::name);
    const double scale = mass < state.parameters.size() ? state.parameters[mass].value : 1;
    return scale * width.value < 1e-3 * square(state.structure->process().parent.mass);
  });
}

}  // namespace amp::detail
