// A decay tree as a type. It carries what the selection rules and the spin factor need, and no numbers.
#pragma once

#include <boost/hana/concat.hpp>
#include <boost/hana/count.hpp>
#include <boost/hana/equal.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

#include <amp/language/grammar_checks.hpp>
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
  static constexpr std::size_t size = 1;
  static constexpr bool has_tensor = Particle::properties.spin == 0;

  template <bool ByHelicities>
  static constexpr bool is_allowed() {
    return true;
  }
};

template <bool ByHelicities, class Tree, class... More>
constexpr bool are_allowed() {
  if constexpr (sizeof...(More) == 0 || !Tree::template is_allowed<ByHelicities>()) {
    return Tree::template is_allowed<ByHelicities>();
  } else {
    return are_allowed<ByHelicities, More...>();
  }
}

/// Those of a state that decays into First and Second. A system that does not resonate takes them from its daughters,
/// and its parity is open until the wave is known.
template <class Head, class First, class Second>
constexpr quantum_numbers quantum_numbers_at(int wave = unnamed) {
  if (!is_nonresonant<Head>) return quantum_numbers_of(Head::properties);
  return {.charge = First::state.charge + Second::state.charge,
          .spin = Head::properties.spin,
          .parity = wave == unnamed ? unnamed : First::state.parity * Second::state.parity * orbital_parity(wave),
          .strangeness = sum_of(First::state.strangeness, Second::state.strangeness),
          .baryon = First::state.baryon + Second::state.baryon};
}

/// A vertex may be sound in one formalism alone. Only its channel knows which is meant, and reports the other's fault.
template <class Head, int L, int S, class First, class Second, vertex_fault OfTensors = vertex_fault::none,
          vertex_fault OfHelicities = vertex_fault::none>
struct tree {
  using head = Head;
  using spins = spin_tree<static_cast<int>(Head::properties.spin), L, S, typename First::spins, typename Second::spins>;
  static constexpr quantum_numbers state = quantum_numbers_at<Head, First, Second>(L);
  static constexpr auto leaves = hana::concat(First::leaves, Second::leaves);
  static constexpr std::size_t size = First::size + Second::size;
  static constexpr bool has_tensor = OfTensors == vertex_fault::none && First::has_tensor && Second::has_tensor;

  /// It reports the innermost fault alone.
  template <bool ByHelicities>
  static constexpr bool is_allowed() {
    if constexpr (are_allowed<ByHelicities, First, Second>()) {
      return detail::is_allowed<(ByHelicities ? OfHelicities : OfTensors), Head, typename First::head,
                                typename Second::head>();
    }
    return false;
  }
};

/// Whether a tree's final particles are `Final...`, in any order.
template <class Tree, class... Final>
inline constexpr bool ends_in =
    Tree::size == sizeof...(Final) &&
    ((hana::count(Tree::leaves, hana::type_c<Final>) == hana::count(hana::tuple_t<Final...>, hana::type_c<Final>)) &&
     ...);

/// The rules for Head → First Second, in wave L with total spin S, either of which may be `unnamed`.
template <class Head, class First, class Second>
constexpr vertex_request request_for(int wave, double total_spin, bool by_helicities, bool is_electromagnetic) {
  return {.parent = quantum_numbers_at<Head, First, Second>(),
          .first = First::state,
          .second = Second::state,
          .identical_daughters = std::same_as<First, Second> && First::size == 1,
          .wave = wave,
          .total_spin = total_spin,
          .by_helicities = by_helicities,
          .conjugate_daughters = First::head::properties.antiparticle == Second::head::properties.name,
          .is_electromagnetic = is_electromagnetic};
}

}  // namespace amp::detail
