// A particle is an empty object whose type has the same name, so that a compiler's message prints the user's word.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace amp {

/// Masses and widths are in GeV.
struct particle_properties {
  std::string_view name = {};
  double mass = 0;
  double width = 0;
  int charge = 0;
  double spin = 0;  ///< Such as 1, or 1.5.
  int parity = -1;
  int strangeness = 0;
  bool mixed_strangeness = false;      ///< Either sign of `strangeness`, as in K_S.
  bool weak = false;                   ///< Its decay need not conserve parity or strangeness.
  std::string_view antiparticle = {};  ///< By name; empty if the particle is its own.
  int lepton_family = 0;               ///< 1, 2 or 3 for a lepton, and the negative for an antilepton.
  int charm = 0;   ///< Its c quarks less its antiquarks. With `beauty` it says which quark a semileptonic decay turns.
  int beauty = 0;  ///< Its b antiquarks less its quarks.
  int cp = 0;      ///< The CP eigenvalue of a state of mixed strangeness: +1 for K_S, and −1 for K_L.
  int baryon = 0;  ///< Its baryon number. An antifermion has the opposite parity to its fermion.
  int C = 0;       ///< Its C parity, or 0 for none.
  int G = 0;       ///< Its G parity, or 0 for none.
};

namespace detail {

constexpr particle_properties antiparticle_of(particle_properties p) {
  if (p.antiparticle.empty()) return p;
  std::swap(p.name, p.antiparticle);
  for (int* number : {&p.charge, &p.lepton_family, &p.charm, &p.beauty, &p.baryon}) *number = -*number;
  if (!p.mixed_strangeness) p.strangeness = -p.strangeness;
  if (p.spin != static_cast<int>(p.spin)) p.parity = -p.parity;
  return p;
}

}  // namespace detail

/// The base of every particle. The grammar's two operators are defined in language/vertex_builder.hpp.
template <class Self>
struct particle {
  auto operator[](const auto& option) const { return start_vertex(static_cast<const Self&>(*this))[option]; }
  auto operator()(const auto&... daughters) const {
    return start_vertex(static_cast<const Self&>(*this))(daughters...);
  }
};

template <class T>
concept any_particle = std::derived_from<T, particle<T>> && requires {
  { T::properties } -> std::convertible_to<particle_properties>;
};

}  // namespace amp

/// Defines a particle, at namespace scope: `AMP_PARTICLE(X, .mass = 1.5, .width = 0.1, .spin = 0, .parity = +1);`
/// The fields are those of particle_properties, in that order.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declared name
#define AMP_PARTICLE(particle_name, ...) AMP_DETAIL_PARTICLE(particle_name, {.name = #particle_name, __VA_ARGS__})
/// Defines the antiparticle that another's field `antiparticle` names: `AMP_ANTIPARTICLE(Xbar, X);`
#define AMP_ANTIPARTICLE(particle_name, other)                                   \
  static_assert(other.properties.antiparticle == #particle_name,                 \
                "amp: " #other " needs .antiparticle = \"" #particle_name "\""); \
  AMP_DETAIL_PARTICLE(particle_name, ::amp::detail::antiparticle_of(other.properties))
/// @cond
#define AMP_DETAIL_PARTICLE(particle_name, ...)                                             \
  [[maybe_unused]] inline constexpr struct particle_name : ::amp::particle<particle_name> { \
    [[maybe_unused]] static constexpr ::amp::particle_properties properties = __VA_ARGS__;  \
  } particle_name {                                                                         \
  }
/// @endcond
// NOLINTEND(bugprone-macro-parentheses)
