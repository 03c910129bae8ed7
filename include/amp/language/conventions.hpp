// The choices on which collaborations differ. docs/conventions.md has their formulas.
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>

#include <amp/core/parameter.hpp>
#include <amp/language/spin_options.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {

/// Which tensors make the spin factors. docs/conventions.md has their formulas.
enum class spin_formalism {
  covariant,
  zemach  ///< For three bodies only.
};

/// How a term is summed over the n orderings of identical particles.
enum class symmetrisation {
  sum,
  normalised  ///< The sum over √n.
};

/// The rest frame in which the parent's barrier takes the bachelor's momentum.
enum class barrier_frame {
  parent,
  resonance  ///< As in Laura++. A decay to two resonances has no bachelor, and keeps the parent's frame.
};

/// For a whole model: `channel(…).to(…).with({.parent_barrier = barrier::none})`. Radii are in 1/GeV.
struct conventions {
  barrier parent_barrier = barrier::at_pole;
  barrier resonance_barrier = barrier::at_pole;
  double parent_radius = 5.0;
  double resonance_radius = 3.0;
  pole_outside parent_pole = pole_outside::clamp;  ///< A resonance too heavy for the parent.
  /// A model that names either of these two has the two-body formula for every running width. In any other, a state
  /// with a composite daughter has the width that its decays imply.
  std::optional<pole_outside> resonance_pole = {};  ///< A resonance too light for its daughters.
  std::optional<pole_daughters> daughters_on_pole = {};
  spin_formalism spin = spin_formalism::covariant;
  symmetrisation identical_particles = symmetrisation::sum;
  barrier_frame parent_frame = barrier_frame::parent;

  bool operator==(const conventions&) const = default;
};

/// A vertex's own barrier radius, in 1/GeV: `rho0_770[radius(1.5)]`. It becomes the parameter "RESONANCE.radius".
struct radius {
  parameter value;

  explicit radius(parameter size) : value(std::move(size)) {}
};

namespace detail {

inline pole_outside resonance_pole_of(const conventions& c) {
  return c.resonance_pole.value_or(pole_outside::absolute);
}
inline pole_daughters daughters_on_pole_of(const conventions& c) {
  return c.daughters_on_pole.value_or(pole_daughters::nominal);
}

/// What one vertex chooses for itself, by options such as `[barrier::none]`.
struct vertex_conventions {
  std::optional<barrier> form;
  std::optional<parameter> size;
  std::optional<pole_outside> outside;
  std::optional<pole_daughters> daughters;
  std::optional<spin_formalism> spin;
  std::optional<barrier_frame> frame = {};
  coupling_choice couplings = {};

  void choose(barrier choice) { form = choice; }
  void choose(const radius& choice) { size = choice.value; }
  void choose(pole_outside choice) { outside = choice; }
  void choose(pole_daughters choice) { daughters = choice; }
  void choose(spin_formalism choice) { spin = choice; }
  void choose(barrier_frame choice) { frame = choice; }
  template <class Choice>
    requires std::is_class_v<Choice> && std::constructible_from<coupling_choice, std::in_place_type_t<Choice>, Choice>
  void choose(const Choice& choice) {
    if (couplings.index() != 0) throw error_saying({"a vertex takes one choice of its couplings"});
    couplings.emplace<Choice>(choice);
  }
};

}  // namespace detail
}  // namespace amp
