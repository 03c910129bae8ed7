// The type of a decay, a term or a model lists the kinds of factor in it: each a formula in a frame, once. Nothing is
// compiled for a kind until it is asked for: its code for single events by `bind`, and its block code by a fit.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

#include <amp/language/declaration.hpp>
#include <amp/language/precompiled.hpp>

namespace amp::detail {

/// It evaluates the kernels of the type Kernel.
template <class Frame, class Formula, class Kernel = formula_kernel<Frame, Formula>>
struct factor_kind {
  using frame = Frame;
  using formula_type = Formula;
  using kernel = Kernel;
};

/// It marks the terms of the helicity formalism, and no kernel is of it.
struct spin_marker : covariant_formula<spin_leaf> {
  static constexpr bool needs_double = true;
};
using spin_kind = factor_kind<momenta_frame, spin_marker>;

template <class... Kinds>
struct kind_list {};

template <class... Lists>
struct merged_kinds;

template <class... Known>
struct merged_kinds<kind_list<Known...>> {
  using type = kind_list<Known...>;
};

template <class... Known, class Frame, class Formula, class Kernel, class... Rest>
struct merged_kinds<kind_list<Known...>, factor_kind<Frame, Formula, Kernel>, Rest...>
    : merged_kinds<std::conditional_t<(std::same_as<Known, factor_kind<Frame, Formula, Kernel>> || ...),
                                      kind_list<Known...>, kind_list<Known..., factor_kind<Frame, Formula, Kernel>>>,
                   Rest...> {};

template <class... Known, class... Listed, class... Rest>
struct merged_kinds<kind_list<Known...>, kind_list<Listed...>, Rest...>
    : merged_kinds<kind_list<Known...>, Listed..., Rest...> {};

/// All that are in any of these kinds and lists, each once.
template <class... Lists>
using kinds_of = merged_kinds<kind_list<>, Lists...>::type;

template <bool Condition, class List>
using kinds_if = std::conditional_t<Condition, List, kind_list<>>;

template <class List, class Part>
concept has_all_of = std::same_as<kinds_of<List, Part>, List>;

inline void attach(std::span<const block_code* const> codes, const kernel_pointer& kernel) {
  for (const block_code* code : codes) {
    if (const factor_kernel* own = kernel.get(); own != nullptr && typeid(*own) == *code->type) own->attach(*code);
  }
}

[[gnu::cold, gnu::noinline]] inline void attach(std::span<const block_code* const> codes, const decay_node& node) {
  attach(codes, node.tensor);
  if (node.shape) attach(codes, node.shape->kernel);
  if (node.shape && node.shape->tabulated) attach(codes, node.shape->tabulated->kernel);
  for (const declared_factor& factor : node.factors) attach(codes, factor.kernel);
  for (const decay_node& daughter : node.daughters) attach(codes, daughter);
}

[[gnu::cold, gnu::noinline]] inline void attach(std::span<const block_code* const> codes,
                                                const std::vector<decay_path>& paths) {
  for (const decay_path& path : paths) {
    attach(codes, path.spin);
    attach(codes, path.longitudinal_spin);
    attach(codes, path.root);
  }
}

/// Makes those of their kernels that are of these kinds ready for blocks.
template <class... Kinds>
void attach_block_code(kind_list<Kinds...> /*kinds*/, const auto& declared) {
  attach(
      std::array<const block_code*, sizeof...(Kinds)>{
          &block_code_of<typename Kinds::frame, typename Kinds::formula_type>()...},
      declared);
}

template <class... Kinds>
void attach_block_code(kind_list<Kinds...> kinds, const model_declaration& model) {
  for (const declared_term& term : model.terms) attach_block_code(kinds, term.paths);
}

/// For what passes from a type with the kinds `From` to one with `To`. Where that lacks a kind, only the block code can
/// evaluate it, and so that must be there.
template <class To, class From, class Declared>
const Declared& for_kinds(const Declared& declared) {
  if constexpr (!has_all_of<To, From>) attach_block_code(From{}, declared);
  return declared;  // NOLINT(bugprone-return-const-ref-from-parameter): callers copy it at once
}

}  // namespace amp::detail
