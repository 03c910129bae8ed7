// The form factors of a transition, by the hadron's spin and parity. The term's coupling is the first of them at
// q² = 0. Their parameters belong to the hadron: "Kstarbar0_892.r_V", "K_minus.f_plus_pole".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/language/q2_shapes.hpp>
#include <amp/language/weak_currents.hpp>

namespace amp {
namespace detail {

/// constant × ratio × shape(q²) × part.
struct form_factor {
  current_part part;
  std::string name;
  declared_factor shape;
  std::optional<parameter> ratio = {};
  double constant = 1;
  double fixed_mass = 0;
};

/// The two hadrons of a transition.
struct transition {
  std::string owner;
  double parent_mass;
  double hadron_mass;

  [[nodiscard]] declared_factor shape(const q2_shape& given, const std::string& role) const {
    return given.with_prefix(owner + "." + role + "_");
  }

  [[nodiscard]] parameter ratio(parameter given, const std::string& name) const {
    if (given.name.empty()) given.name = name;
    add_prefix(given, owner + ".");
    return given;
  }
};

/// The five parts of a hadron with spin. The timelike ones start from the first two at q² = 0, as they must.
inline std::vector<form_factor> parts_with_spin(const std::string& letters, const declared_factor& even,
                                                const declared_factor& odd, const declared_factor& timelike,
                                                const parameter& second_ratio, const parameter& odd_ratio,
                                                double second_constant, double fixed_mass) {
  using enum current_part;
  const std::string letter = letters.substr(0, 1);
  return {{first, letter + "1", even, {}, 1, fixed_mass},
          {second, letter + "2", even, second_ratio, second_constant, fixed_mass},
          {parity_odd, letters.substr(1), odd, odd_ratio, 1, fixed_mass},
          {first_timelike, letter + "0, from " + letter + "1", timelike, {}, 1, fixed_mass},
          {second_timelike, letter + "0, from " + letter + "2", timelike, second_ratio, second_constant, fixed_mass}};
}

}  // namespace detail

/// The form factors of a semileptonic decay, by the spin and parity of its hadron.
namespace form_factors {

/// For a pseudoscalar, or a scalar such as an S wave. f₀(0) = f₊(0).
struct scalar {
  q2_shape f_plus;
  std::optional<q2_shape> f_zero = {};  ///< By default as f₊.

  static constexpr bool fits(int spin, int /*parity*/) { return spin == 0; }

  [[nodiscard]] std::vector<detail::form_factor> parts(const detail::transition& of) const {
    const auto plus = of.shape(f_plus, "f_plus");
    return {{detail::current_part::f_plus, "f+", plus},
            {detail::current_part::f_zero, "f0", f_zero ? of.shape(*f_zero, "f_zero") : plus}};
  }
};

/// r_V = V(0)/A₁(0) and r_2 = A₂(0)/A₁(0).
struct vector {
  parameter r_V;
  parameter r_2;
  q2_shape A;  ///< Of A₁ and A₂.
  q2_shape V;
  std::optional<q2_shape> A0 = {};  ///< It matters only through the lepton's mass. By default as A.

  static constexpr bool fits(int spin, int parity) { return spin == 1 && parity == -1; }

  [[nodiscard]] std::vector<detail::form_factor> parts(const detail::transition& of, const std::string& letters = "AV",
                                                       double second_constant = 1) const {
    const auto axial = of.shape(A, "A");
    return detail::parts_with_spin(letters, axial, of.shape(V, "V"), A0 ? of.shape(*A0, "A0") : axial,
                                   of.ratio(r_2, "r_2"), of.ratio(r_V, "r_V"), second_constant, 0);
  }
};

/// A D wave, with r_V = T_V(0)/T₁(0) and r_2 = T₂(0)/T₁(0) as in BESIII's review, whose T₂ is four times a vector's A₂.
/// A positive r_V favours the helicity −1, as a vector's does. The review prints F₃₂ with the other sign.
struct tensor {
  parameter r_V;
  parameter r_2;
  q2_shape A;  ///< Of T₁ and T₂.
  q2_shape V;
  std::optional<q2_shape> A0 = {};

  static constexpr bool fits(int spin, int parity) { return spin == 2 && parity == +1; }

  [[nodiscard]] std::vector<detail::form_factor> parts(const detail::transition& of) const {
    return vector{r_V, r_2, A, V, A0}.parts(of, "TTV", 0.25);
  }
};

/// r_A = A(0)/V₁(0) and r_V = V₂(0)/V₁(0). The difference of the two nominal masses takes the place of a vector's sum.
struct axial {
  parameter r_A;
  parameter r_V;
  q2_shape V;  ///< Of V₁ and V₂.
  q2_shape A;
  std::optional<q2_shape> V0 = {};
  double mass = 0;  ///< Of the hadron, in that difference; by default the catalogue's.

  static constexpr bool fits(int spin, int parity) { return spin == 1 && parity == +1; }

  [[nodiscard]] std::vector<detail::form_factor> parts(const detail::transition& of) const {
    const double nominal = mass != 0 ? mass : of.hadron_mass;
    if (!(nominal > 0 && nominal < of.parent_mass))
      throw input_error("the axial form factors of " + of.owner + " need a .mass below the parent's, in GeV");
    const auto even = of.shape(V, "V");
    return detail::parts_with_spin("VA", even, of.shape(A, "A"), V0 ? of.shape(*V0, "V0") : even, of.ratio(r_V, "r_V"),
                                   of.ratio(r_A, "r_A"), 1, of.parent_mass - nominal);
  }
};

}  // namespace form_factors

template <class T>
concept form_factor_set = requires(const T& set, const detail::transition& of) {
  { set.parts(of) } -> std::same_as<std::vector<detail::form_factor>>;
};

}  // namespace amp
