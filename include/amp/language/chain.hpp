// A resonance with its decay, `rho0_770(pi_plus, pi_minus)`, and what it can be multiplied by.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <amp/language/grammar_checks.hpp>
#include <amp/language/kinds.hpp>
#include <amp/language/tree.hpp>

namespace amp {

/// The decays of one resonance, one for each of Trees. Kinds lists the kinds of factor in them.
template <class Kinds, class... Trees>
struct decay_chain {
  using kinds = Kinds;
  static constexpr auto trees = detail::hana::tuple_t<Trees...>;
  static constexpr std::size_t tree_count = sizeof...(Trees);

  std::vector<detail::decay_path> paths;

  /// Resonances of one name share their parameters, and a term with one resonance has that resonance's name.
  [[nodiscard]] decay_chain named(const std::string& name) const {
    decay_chain copy = *this;
    for (auto& path : copy.paths) path.root.name = name;
    return copy;
  }

  /// So that a variable can take the same decays with other lineshapes.
  template <class Other>
  operator decay_chain<Other, Trees...>() const {
    return {detail::for_kinds<Other, Kinds>(paths)};
  }
};

namespace detail {

template <class T>
inline constexpr bool is_chain = false;
template <class Kinds, class... Trees>
inline constexpr bool is_chain<decay_chain<Kinds, Trees...>> = true;

template <class T>
concept daughter = any_particle<T> || is_chain<T>;

template <daughter T>
auto as_chain(const T& x) {
  if constexpr (is_chain<T>) {
    return x;
  } else {
    return decay_chain<kind_list<>, final_particle<T>>{
        {{.root = {.particle = T::properties, .name = std::string(T::properties.name)}}}};
  }
}

template <class Kinds, class Formula>
using with_factor = kinds_of<Kinds, factor_kind<momenta_frame, Formula>>;

template <class Formula>
void multiply_paths(std::vector<decay_path>& paths, const expression<momenta_domain, Formula>& f) {
  const declared_factor declared{make_kernel<momenta_frame>(f.formula), false, f.parameters, f.description};
  for (auto& path : paths) path.root.factors.push_back(declared);
}

}  // namespace detail

/// A decay times a factor of your own.
template <class Formula, class Kinds, class... Trees>
decay_chain<detail::with_factor<Kinds, Formula>, Trees...> operator*(
    const expression<detail::momenta_domain, Formula>& f, decay_chain<Kinds, Trees...> chain) {
  detail::multiply_paths(chain.paths, f);
  return {std::move(chain.paths)};
}

}  // namespace amp
