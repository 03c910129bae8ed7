// The shapes in q² that a form factor can have, with their parameters. physics/q2_formulas.hpp has the formulas.
#pragma once

#include <string>
#include <vector>

#include <amp/language/lineshape_choice.hpp>

namespace amp {

/// 1/(1 − q²/pole²).
inline auto single_pole(const parameter& pole) {
  return lineshape_expression<detail::single_pole_formula>{{}, {detail::positive("pole")}, "a single pole"}(pole);
}

/// 1/((1 − q²/pole²)(1 − α q²/pole²)) (Becirevic and Kaidalov, Phys. Lett. B 478 (2000) 417).
inline auto modified_pole(const parameter& pole, const parameter& alpha) {
  return lineshape_expression<detail::modified_pole_formula>{
      {}, {detail::positive("pole"), param("alpha", 0)}, "a modified pole"}(pole, alpha);
}

/// The series in z (Becher and Hill, Phys. Lett. B 633 (2006) 61), with the coefficients r_1, r_2 and so on.
template <any_particle Parent, any_particle Hadron>
auto z_series(Parent /*parent*/, Hadron /*hadron*/, const parameter& pole,
              const std::vector<parameter>& coefficients = {}) {
  const detail::series_formula formula{{},
                                       square(Parent::properties.mass + Hadron::properties.mass),
                                       square(Parent::properties.mass - Hadron::properties.mass)};
  lineshape_expression<detail::series_formula> shape{
      formula, {detail::in_place_of(detail::positive("pole"), pole)}, "a series in z"};
  for (const parameter& r : coefficients)
    shape.parameters.push_back(detail::in_place_of(param("r_" + std::to_string(shape.parameters.size()), 0), r));
  return shape;
}

namespace detail {

/// A q2_shape has no type of its own, so every semileptonic term has these.
using q2_kinds = kind_list<factor_kind<pair_frame, single_pole_formula>, factor_kind<pair_frame, modified_pole_formula>,
                           factor_kind<pair_frame, series_formula>>;

}  // namespace detail

/// One of the above, or any lineshape of your own.
class q2_shape {
 public:
  template <class Formula>
  q2_shape(const lineshape_expression<Formula>& shape) : declared_(detail::declare_shape<false>(shape)) {
    if constexpr (!detail::has_all_of<detail::q2_kinds,
                                      detail::kind_list<detail::factor_kind<detail::pair_frame, Formula>>>)
      declared_.kernel->attach(detail::block_code_of<detail::pair_frame, Formula>());
  }

  /// With its parameters called "PREFIXpole" and so on, unless they have an owner already.
  [[nodiscard]] detail::declared_factor with_prefix(const std::string& prefix) const {
    detail::declared_factor named = declared_;
    for (parameter& p : named.parameters) detail::add_prefix(p, prefix);
    return named;
  }

 private:
  detail::declared_factor declared_;
};

}  // namespace amp
