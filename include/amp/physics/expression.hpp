// A formula with its named parameters. Expressions of one domain add, subtract, multiply and divide, with each other,
// with numbers and with parameters; the result is one inlined formula.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/error.hpp>
#include <amp/core/parameter.hpp>
#include <amp/physics/lineshape_formula.hpp>

namespace amp {
namespace detail {

struct vertex_domain {};   ///< Of lineshapes: functions of a vertex.
struct momenta_domain {};  ///< Of factors: functions of four-momenta.

/// A mass or a width that keeps this value gets that of the resonance in the catalogue.
inline constexpr double from_catalogue = std::numeric_limits<double>::lowest();

[[gnu::cold, gnu::noinline]] inline parameter positive(std::string name, double value = from_catalogue) {
  return param(std::move(name), value).bounded(0, unbounded);
}

/// `given` in the place of `standard`, whose name and bounds it inherits unless it has its own.
[[gnu::cold, gnu::noinline]] inline parameter in_place_of(const parameter& standard, parameter given) {
  if (given.name.empty()) given.name = standard.name;
  return given.low == -unbounded && given.high == unbounded ? given.bounded(standard.low, standard.high) : given;
}

}  // namespace detail

/// A formula with its parameters: a lineshape, or a factor of the momenta. Calling it gives them other values.
template <class Domain, detail::formula Formula>
struct expression {
  using domain = Domain;

  Formula formula;
  std::vector<parameter> parameters;
  std::string description;

  /// Replaces the first parameters, in order: `breit_wigner(1.35, 0.265)`.
  template <std::convertible_to<parameter>... Values>
  [[nodiscard]] expression operator()(const Values&... values) const {
    if (sizeof...(values) > parameters.size()) {
      throw input_error(description + " takes at most " + std::to_string(parameters.size()) + " parameters");
    }
    expression copy = *this;
    auto next = copy.parameters.begin();
    ((*next = detail::in_place_of(*next, parameter(values)), ++next), ...);
    return copy;
  }

  /// Replaces the parameter of this name: `lass.with(param("a", 0.2).floating())`.
  [[nodiscard]] expression with(const parameter& changed) const {
    expression copy = *this;
    std::vector<std::string> names;
    for (auto& p : copy.parameters) {
      names.push_back(p.name);
      if (p.name == changed.name) p = detail::in_place_of(p, changed);
    }
    if (std::ranges::count(names, changed.name) == 0) {
      throw detail::unknown_name("parameter of " + description + " called", changed.name, names);
    }
    return copy;
  }

  /// Calls its parameters "OWNER.mass" and so on, whichever resonance uses it.
  [[nodiscard]] expression named(const std::string& owner) const {
    expression copy = *this;
    for (auto& p : copy.parameters) detail::add_prefix(p, owner + ".");
    return copy;
  }
};

/// A function of a resonance's vertex.
template <class Formula>
using lineshape_expression = expression<detail::vertex_domain, Formula>;

namespace detail {

template <class T, class Domain>
inline constexpr bool is_expression_of = false;
template <class Domain, class Formula>
inline constexpr bool is_expression_of<expression<Domain, Formula>, Domain> = true;

template <class T, class Domain>
concept operand_of = is_expression_of<T, Domain> || constant_number<T> || std::same_as<T, parameter>;

template <class A, class B, class Domain>
concept operands_of =
    (is_expression_of<A, Domain> || is_expression_of<B, Domain>) && operand_of<A, Domain> && operand_of<B, Domain>;

template <class A, class B>
concept expression_operands = operands_of<A, B, vertex_domain> || operands_of<A, B, momenta_domain>;

template <class Domain, operand_of<Domain> T>
auto as_expression(const T& x) {
  if constexpr (is_expression_of<T, Domain>) {
    return x;
  } else if constexpr (std::same_as<T, parameter>) {
    return expression<Domain, parameter_formula>{{}, {x}, x.name};
  } else {
    const complex<double> z = x;
    const std::string real_part = number_text(z.re, 6);
    const std::string text =
        z.im == 0 ? real_part : '(' + real_part + (z.im > 0 ? "+" : "") + number_text(z.im, 6) + "i)";
    auto value = 1.0 * as_number(x);
    return expression<Domain, constant_formula<decltype(value)>>{{{}, value}, {}, text};
  }
}

template <class Operation, class A, class B>
auto combine(const A& a, const std::string& sign, const B& b) {
  using domain = std::conditional_t<operands_of<A, B, vertex_domain>, vertex_domain, momenta_domain>;
  auto left = as_expression<domain>(a);
  const auto right = as_expression<domain>(b);
  const binary_formula<Operation, decltype(left.formula), std::remove_const_t<decltype(right.formula)>> both{
      {}, left.formula, right.formula, left.parameters.size()};
  left.parameters.insert(left.parameters.end(), right.parameters.begin(), right.parameters.end());
  return expression<domain, std::remove_const_t<decltype(both)>>{
      both, left.parameters, "(" + left.description + sign + right.description + ")"};
}

}  // namespace detail

/// @{
/// Arithmetic of lineshapes, or of factors, with each other and with constants.
template <class A, class B>
  requires detail::expression_operands<A, B>
auto operator+(const A& a, const B& b) {
  return detail::combine<std::plus<>>(a, " + ", b);
}
template <class A, class B>
  requires detail::expression_operands<A, B>
auto operator-(const A& a, const B& b) {
  return detail::combine<std::minus<>>(a, " - ", b);
}
template <class A, class B>
  requires detail::expression_operands<A, B>
auto operator*(const A& a, const B& b) {
  return detail::combine<std::multiplies<>>(a, " * ", b);
}
template <class A, class B>
  requires detail::expression_operands<A, B>
auto operator/(const A& a, const B& b) {
  return detail::combine<std::divides<>>(a, " / ", b);
}
template <class Domain, class Formula>
auto operator-(const expression<Domain, Formula>& x) {
  return -1 * x;
}
/// @}

}  // namespace amp
