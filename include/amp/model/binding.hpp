// From a sum of terms to its bound_model. The members `bind` of language/terms.hpp find these by their arguments.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/language/terms.hpp>
#include <amp/model/bound_model.hpp>
#include <amp/model/width_setup.hpp>

namespace amp {
namespace detail {

template <class Kinds, std::size_t Size>
auto bound_to(model_state state) {
  using inlined = inlined_kinds<Size, Kinds>;
  state.find_floating();
  return bound_model<inlined, Size>(std::make_shared<const bound_evaluator<inlined, Size>>(std::move(state)));
}

/// Gives the terms of `state` what a run has made of the terms of the same names in `other`. A parameter that is there
/// as it was declared, and fixed, keeps its own declaration.
[[gnu::cold]] inline void take_state(model_state& state, const model_state& other) {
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

/// change(state, structure) may switch terms and set parameters.
template <model_expression Terms>
auto bound_after(const Terms& terms, const std::vector<named_value>& values, const auto& change) {
  constexpr std::size_t size = Terms::channel_type::size;
  if constexpr (require<has_couplings<Terms>, grammar_fault::no_coupling>) {
    // The width that a state's decays imply is integrated by the block code. No state has one in three bodies.
    if constexpr (kinds_by_use<typename Terms::kinds>::has_integrals) for_blocks(terms);
    const auto structure = std::make_shared<model_structure>(structure_of(terms.declaration, {}));
    model_state state{term_states(structure), structure->parameters};
    change(state, *structure);
    if constexpr (size > 3) {
      attach_to_shared_kernels(std::conditional_t<(size > 3), standard_kinds, Terms>{});
      apply_widths(*structure, state.on);
    }
    state.set(values);
    return bound_to<typename Terms::kinds, size>(std::move(state));
  } else {
    return bound_mistake{};
  }
}

}  // namespace detail

/// @cond
template <model_expression Terms>
auto bound_terms(const Terms& terms, const std::vector<named_value>& values) {
  return detail::bound_after(terms, values, [](const auto&... /*unchanged*/) {});
}

template <model_expression Terms, class Model>
  requires requires(const Model& model) { model.structure(); }
auto bound_terms(const Terms& terms, const Model& model) {
  using namespace detail;
  return bound_after(terms, {}, [&](model_state& state, model_structure& own) {
    if (model.structure().declaration.channel.conjugated) own = conjugated(own);
    if (own.process().text() != model.process().text())
      throw error_saying(
          {"these terms are of ", own.process().text(), ", and that model is of ", model.process().text()});
    take_state(state, model.state());
  });
}
/// @endcond

}  // namespace amp
