// From a sum of terms to its bound_model. The members `bind` of language/terms.hpp find these by their arguments.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <amp/language/terms.hpp>
#include <amp/model/bound_model.hpp>
#include <amp/model/model_checks.hpp>
#include <amp/model/width_setup.hpp>

namespace amp {
namespace detail {

template <class Kinds, std::size_t Size>
auto bound_to(model_state state) {
  using inlined = inlined_kinds<Size, Kinds>;
  state.find_floating();
  return bound_model<inlined, Size>(std::make_shared<const bound_evaluator<inlined, Size>>(std::move(state)));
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
