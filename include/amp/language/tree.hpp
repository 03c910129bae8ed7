// A decay tree as a type. It carries what the selection rules and the spin factor need, and no numbers.
#pragma once

#include <boost/hana/concat.hpp>
#include <boost/hana/count.hpp>
#include <boost/hana/equal.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

#include <amp/physics/covariant.hpp>
#include <amp/physics/nonresonant.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail {

namespace hana = boost::hana;

template <any_particle Particle>
struct final_particle {
  using head = Particle;
  using spins = spin_leaf;
  static constexpr quantum_numbers state = quantum_numbers_of(Particle::properties);
  static constexpr auto leaves = hana::tuple_t<Particle>;
};

/// Those of a state that decays into First and Second. A system that does not resonate takes them from its daughters,
/// and its parity is open until the wave is known.
template <class Head, class First, class Second>
constexpr quantum_numbers quantum_numbers_at(int wave = unnamed) {
  if (!is_nonresonant<Head>) return quantum_numbers_of(Head::properties);
  return {.charge = First::state.charge + Second::state.charge,
          .spin = Head::properties.spin,
          .parity = wave == unnamed ? unnamed : First::state.parity * Second::state.parity * orbital_parity(wave),
          .strangeness = sum_of(First::state.strangeness, Second::state.strangeness)};
}

template <class Head, int L, int S, class First, class Second>
struct tree {
  using head = Head;
  using spins = spin_tree<Head::properties.spin, L, S, typename First::spins, typename Second::spins>;
  static constexpr quantum_numbers state = quantum_numbers_at<Head, First, Second>(L);
  static constexpr auto leaves = hana::concat(First::leaves, Second::leaves);
};

/// Whether a tree's final particles are `Final...`, in any order.
template <class Tree, class... Final>
inline constexpr bool ends_in =
    Tree::spins::leaves == sizeof...(Final) &&
    ((hana::count(Tree::leaves, hana::type_c<Final>) == hana::count(hana::tuple_t<Final...>, hana::type_c<Final>)) &&
     ...);

/// What the rules say of Head → First Second, in wave L with total spin S, either of which may be `unnamed`.
template <class Head, int L, int S, class First, class Second>
inline constexpr vertex_choice choice_for =
    choose_wave({.parent = quantum_numbers_at<Head, First, Second>(),
                 .first = First::state,
                 .second = Second::state,
                 .identical_daughters = std::same_as<First, Second> && First::spins::leaves == 1,
                 .wave = L,
                 .total_spin = S});

}  // namespace amp::detail
