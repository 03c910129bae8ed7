// The Breit-Wigner with the width of decay_rate.hpp, 1 / (m0² − s − i m0 Γ0 R(s)/R(m0²)), in GeV, and the form that
// other formulas take with that width.
#pragma once

#include <concepts>
#include <cstddef>

#include <amp/physics/breit_wigner.hpp>
#include <amp/physics/decay_rate.hpp>
#include <amp/physics/user_formula.hpp>

namespace amp::detail {

/// Parameters: mass, width.
struct tabulated_width_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  template <class Parameter, class Mass>
  static auto bind(const vertex_pole<Parameter, Mass>& vertex, auto values) {
    const decay_rate* rate = vertex.setting.rate;
    return
        [rate, pole = square(values[0]), strength = -values[0] * values[1] * exp(-rate->on_pole<Parameter>(values[0]))](
            const any_vertex_point auto& x, any_cache auto /*cache*/) {
          return 1.0 / complex(pole - x.s, strength * exp(rate->in_events<Parameter>(x.m)));
        };
  }
};

/// The formula with a tabulated width in place of the two-body one. A formula that only two bodies define has none.
template <formula Formula>
  requires(!Formula::uses_daughters)
Formula with_tabulated_width(const Formula& f) {
  return f;
}

template <std::same_as<breit_wigner_formula> Formula>
tabulated_width_formula with_tabulated_width(const Formula& /*f*/) {
  return {};
}

/// x.running_width looks for a table itself.
template <class Function, std::size_t Count>
user_formula<Function, Count> with_tabulated_width(const user_formula<Function, Count>& f) {
  return f;
}

template <class Operation, class Left, class Right>
  requires(Left::uses_daughters || Right::uses_daughters) && requires(const Left& left, const Right& right) {
    with_tabulated_width(left);
    with_tabulated_width(right);
  }
auto with_tabulated_width(const binary_formula<Operation, Left, Right>& f) {
  return binary_formula<Operation, decltype(with_tabulated_width(f.left)), decltype(with_tabulated_width(f.right))>{
      {}, with_tabulated_width(f.left), with_tabulated_width(f.right), f.left_parameters};
}

}  // namespace amp::detail
