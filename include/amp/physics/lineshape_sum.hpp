// Lineshapes with couplings inside: Σ_k c_k f_k. Each f_k is cached like a term of its own, so the c_k cost what any
// coupling costs. `gounaris_sakurai * (1 + coupling(0.002, 0).named("mixing") * breit_wigner.named("omega"))` is one.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <boost/hana/concat.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/tuple.hpp>

#include <amp/core/coupling.hpp>
#include <amp/physics/expression.hpp>

namespace amp {

/// One summand of a lineshape_sum.
template <class Formula>
struct weighted_lineshape {
  coupling_product weight;
  lineshape_expression<Formula> shape;
};

/// A sum of lineshapes with couplings. It is multiplied out, so a fit of those couplings evaluates no lineshape again.
template <class... Formulas>
struct lineshape_sum {
  boost::hana::tuple<std::vector<weighted_lineshape<Formulas>>...> parts;

  void for_each(const auto& visit) const {
    boost::hana::for_each(parts, [&](const auto& list) { std::ranges::for_each(list, visit); });
  }
};

namespace detail {

template <class T>
inline constexpr bool is_lineshape_sum = false;
template <class... Formulas>
inline constexpr bool is_lineshape_sum<lineshape_sum<Formulas...>> = true;

template <class T>
concept any_lineshape = is_lineshape_sum<T> || is_expression_of<T, vertex_domain>;

template <class T>
concept summand = is_lineshape_sum<T> || operand_of<T, vertex_domain>;

template <class... Formulas>
lineshape_sum<Formulas...> sum_of_parts(boost::hana::tuple<std::vector<weighted_lineshape<Formulas>>...> parts) {
  return {std::move(parts)};
}

template <class Formula>
lineshape_sum<Formula> sum_of_list(std::vector<weighted_lineshape<Formula>> list) {
  return {boost::hana::make_tuple(std::move(list))};
}

template <summand T>
auto as_sum(const T& x) {
  if constexpr (is_lineshape_sum<T>) {
    return x;
  } else {
    const auto shape = as_expression<vertex_domain>(x);
    return sum_of_list<decltype(shape.formula)>({{{}, shape}});
  }
}

}  // namespace detail

/// A lineshape, or a sum of them, times a coupling.
template <any_coupling Weight, detail::any_lineshape Shape>
auto operator*(const Weight& weight, const Shape& shape) {
  if (detail::is_lineshape_sum<Shape> &&
      std::ranges::count(coupling_product(weight).couplings, "", &coupling::name) != 0) {
    throw input_error("a coupling that multiplies a sum of lineshapes needs a name: coupling(...).named(\"...\")");
  }
  auto sum = detail::as_sum(shape);
  boost::hana::for_each(sum.parts, [&](auto& list) {
    for (auto& part : list) part.weight *= weight;
  });
  return sum;
}

/// @{
/// Arithmetic of such sums, with each other and with lineshapes.
template <detail::summand A, detail::summand B>
  requires(detail::is_lineshape_sum<A> || detail::is_lineshape_sum<B>)
auto operator+(const A& a, const B& b) {
  return detail::sum_of_parts(boost::hana::concat(detail::as_sum(a).parts, detail::as_sum(b).parts));
}

template <detail::operand_of<detail::vertex_domain> Factor, class... Formulas>
auto operator*(const Factor& factor, const lineshape_sum<Formulas...>& sum) {
  return detail::sum_of_parts(boost::hana::transform(sum.parts, [&](const auto& list) {
    std::vector<weighted_lineshape<decltype((factor * list[0].shape).formula)>> products;
    for (const auto& [weight, shape] : list) products.push_back({weight, factor * shape});
    return products;
  }));
}

template <detail::operand_of<detail::vertex_domain> Factor, class... Formulas>
auto operator*(const lineshape_sum<Formulas...>& sum, const Factor& factor) {
  return factor * sum;
}

template <detail::summand A, detail::summand B>
  requires(detail::is_lineshape_sum<A> || detail::is_lineshape_sum<B>)
auto operator-(const A& a, const B& b) {
  return a + coupling_product(-1.0) * detail::as_sum(b);
}
/// @}

}  // namespace amp
