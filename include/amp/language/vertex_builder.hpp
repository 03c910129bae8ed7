// The grammar's one rule: parent[option][option](daughter, daughter).
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <string>
#include <utility>

#include <boost/hana/cartesian_product.hpp>

#include <amp/language/branches.hpp>
#include <amp/language/lineshape_choice.hpp>
#include <amp/language/vertex_formulas.hpp>

namespace amp {

template <int L>
struct orbital_wave {};
/// @{
/// The orbital angular momentum of a vertex: `a1_1260_plus[D_wave](rho, pi_plus)`.
inline constexpr orbital_wave<0> S_wave;
inline constexpr orbital_wave<1> P_wave;
inline constexpr orbital_wave<2> D_wave;
inline constexpr orbital_wave<3> F_wave;
inline constexpr orbital_wave<4> G_wave;
inline constexpr orbital_wave<5> H_wave;
inline constexpr orbital_wave<6> I_wave;
/// @}

template <int TwiceS>
struct coupled_spin {};
/// The spin to which two daughters with spin couple, where the wave leaves a choice. `total_spin<3, 2>` is 3/2.
template <int S, int Over = 1>
  requires(Over == 1 || Over == 2)
inline constexpr coupled_spin<2 * S / Over> total_spin;

namespace detail {

struct default_lineshape {};

/// "NR", its spin, and those of its daughters that are final: "NR1_K_minus_pi_plus".
inline std::string nonresonant_name(const decay_node& system) {
  std::string name = "NR" + spin_label(system.particle.spin);
  for (const auto& daughter : system.daughters) name += daughter.is_final() ? "_" + daughter.name : "";
  return name;
}

/// Every decay of the first daughter with every decay of the second. `blank` has the vertex for each pair of their
/// trees.
inline std::vector<decay_path> paired_paths(std::span<const decay_node> blank, const std::vector<decay_path>& first,
                                            const std::vector<decay_path>& second, std::size_t second_trees,
                                            bool is_nonresonant) {
  std::vector<decay_path> paths;
  for (const decay_path& a : first) {
    for (const decay_path& b : second) {
      const std::size_t index = a.tree * second_trees + b.tree;
      paths.push_back({.root = blank[index], .tree = index});
      decay_node& root = paths.back().root;
      root.daughters = {a.root, b.root};
      root.decay_name = "_" + a.root.name + "_" + b.root.name;
      if (is_nonresonant) root.name = nonresonant_name(root);
    }
  }
  return paths;
}

/// Completes a vertex of a resonance. A channel has its own such policy, in channel.hpp.
template <any_particle Particle>
struct resonance_head {
  using particle = Particle;
  static constexpr bool has_lineshape = true;

  template <class Kinds, class... Trees>
  static decay_chain<Kinds, Trees...> finish(std::vector<decay_path> paths) {
    return {std::move(paths)};
  }
};

/// S is twice the total spin.
template <class Head, int L = unnamed, int S = unnamed, class Shape = default_lineshape, bool IsElectromagnetic = false>
struct vertex_builder {
  using particle = Head::particle;

  Head head = {};
  vertex_conventions conventions = {};
  Shape shape = {};

  template <int Wave>
  auto operator[](orbital_wave<Wave> /*option*/) const {
    return changed<require<L == unnamed, grammar_fault::second_wave, particle>, Wave, S>(shape);
  }

  template <int Spin>
  auto operator[](coupled_spin<Spin> /*option*/) const {
    return changed<require<S == unnamed, grammar_fault::second_wave, particle>, L, Spin>(shape);
  }

  auto operator[](electromagnetic_option /*option*/) const {
    return vertex_builder<Head, L, S, Shape, true>{head, conventions, shape};
  }

  template <class Option>
  auto operator[](const Option& option) const {
    if constexpr (any_lineshape<Option>) {
      constexpr bool may = require<Head::has_lineshape, grammar_fault::lineshape_on_parent, particle>;
      constexpr bool first = require<std::same_as<Shape, default_lineshape>, grammar_fault::second_lineshape, particle>;
      return changed<(may && first), L, S>(option);
    } else if constexpr (require<requires(vertex_conventions c) { c.choose(option); }, grammar_fault::not_an_option,
                                 Option>) {
      vertex_builder copy = *this;
      copy.conventions.choose(option);
      return copy;
    } else {
      return mistake{};
    }
  }

  template <class... Daughters>
  auto operator()(const Daughters&... daughters) const {
    if constexpr (well_formed<Daughters...>()) {
      return join(as_chain(daughters)...);
    } else {
      return mistake{};
    }
  }

 private:
  template <class... Daughters>
  static constexpr bool well_formed() {
    if constexpr (!any_mistake<Daughters...>) {
      if constexpr (require<(sizeof...(Daughters) == 2), grammar_fault::not_two_daughters, particle>) {
        return require<(daughter<Daughters> && ...), grammar_fault::not_a_daughter, particle>;
      }
    }
    return false;
  }

  template <bool Allowed, int NewL, int NewS, class NewShape>
  [[nodiscard]] auto changed(const NewShape& new_shape) const {
    if constexpr (Allowed) {
      return vertex_builder<Head, NewL, NewS, NewShape, IsElectromagnetic>{head, conventions, new_shape};
    } else {
      return mistake{};
    }
  }

  template <class First, class Second>
  [[nodiscard]] auto join(const First& first, const Second& second) const {
    using pairs = decltype(hana::cartesian_product(hana::make_tuple(First::trees, Second::trees)));
    return join_pairs(first, second, pairs{});
  }

  template <class First, class Second, class... A, class... B>
  [[nodiscard]] auto join_pairs(const First& first, const Second& second,
                                hana::tuple<hana::tuple<A, B>...> /*pairs*/) const {
    if constexpr ((is_allowed<certain_fault<typename A::type, typename B::type>(), particle, typename A::type::head,
                              typename B::type::head>() &&
                   ...)) {
      const std::array<decay_node, sizeof...(A)> blank{blank_node<typename A::type, typename B::type>()...};
      constexpr bool is_cascade = (... || (A::type::size + B::type::size > 2));
      using kinds = kinds_of<typename First::kinds, typename Second::kinds, decltype(own_kinds<is_cascade>()),
                             tensor_kinds<typename A::type, typename B::type>...>;
      return head.template finish<kinds, tree_of<typename A::type, typename B::type>...>(shaped<is_cascade>(
          paired_paths(blank, first.paths, second.paths, Second::tree_count, is_nonresonant<particle>)));
    } else {
      return mistake{};
    }
  }

  template <class A, class B>
  static constexpr vertex_request request(bool by_helicities) {
    return request_for<particle, A, B>(L, S == unnamed ? unnamed : S / 2.0, by_helicities, IsElectromagnetic);
  }

  template <class A, class B>
  static constexpr vertex_choice of_tensors = choose_wave(request<A, B>(false));
  template <class A, class B>
  static constexpr vertex_choice of_helicities = choose_wave(request<A, B>(true));

  /// One that holds whatever the channel is.
  template <class A, class B>
  static constexpr vertex_fault certain_fault() {
    const bool has_spin = !A::has_tensor && A::size == 1;
    const bool needs_helicities = has_spin || (!B::has_tensor && B::size == 1) || !is_whole(particle::properties.spin);
    return needs_helicities || of_tensors<A, B>.fault == of_helicities<A, B>.fault ? of_helicities<A, B>.fault
                                                                                   : vertex_fault::none;
  }

  template <class A, class B>
  static constexpr vertex_choice choice =
      of_tensors<A, B>.fault == vertex_fault::none ? of_tensors<A, B> : of_helicities<A, B>;

  template <class A, class B>
  using tree_of = tree<particle, choice<A, B>.wave, static_cast<int>(choice<A, B>.total_spin), A, B,
                       of_tensors<A, B>.fault, of_helicities<A, B>.fault>;

  static constexpr bool is_breit_wigner =
      std::same_as<Shape, default_lineshape> && Head::has_lineshape && !is_nonresonant<particle>;

  template <class A, class B>
  static constexpr bool may_imply_width = A::size + B::size > 2 && tree_of<A, B>::has_tensor &&
                                          (is_breit_wigner || uses_daughters<Shape>);

  template <class A, class B>
  using tensor_kinds =
      kinds_if<may_imply_width<A, B>, factor_kind<momenta_frame, tensor_formula<typename tree_of<A, B>::spins>>>;

  /// Those of its lineshape.
  template <bool ResonantDaughter>
  static constexpr auto own_kinds() {
    if constexpr (!std::same_as<Shape, default_lineshape>) {
      return decltype(kinds_of_shape<ResonantDaughter>(std::declval<Shape>())){};
    } else {
      return kinds_if<is_breit_wigner, decltype(kinds_of_formula<ResonantDaughter, breit_wigner_formula>())>{};
    }
  }

  /// This vertex without its daughters.
  template <class A, class B>
  [[nodiscard]] decay_node blank_node() const {
    constexpr vertex_choice chosen = choice<A, B>;
    decay_node node{.particle = particle::properties,
                    .name = std::string(particle::properties.name),
                    .wave = chosen.wave,
                    .total_spin = chosen.total_spin,
                    .conventions = conventions,
                    .rules = request<A, B>(true),
                    .has_default_shape = is_breit_wigner};
    constexpr auto is_open = [](int wave) {
      return choose_wave(request_for<particle, A, B>(wave, unnamed, false, false)).fault != vertex_fault::none;
    };
    constexpr bool had_choice = (L != unnamed || S != unnamed) && is_open(unnamed);
    constexpr bool had_spins = S != unnamed && is_open(L);
    if (had_choice) node.wave_label = {'_', wave_letters[chosen.wave]};
    if (had_spins) node.wave_label += spin_label(S / 2.0);
    if constexpr (may_imply_width<A, B>)
      node.tensor = make_kernel<momenta_frame>(tensor_formula<typename tree_of<A, B>::spins>{});
    return node;
  }

  template <bool ResonantDaughter>
  [[nodiscard]] std::vector<decay_path> shaped(const std::vector<decay_path>& paths) const {
    if constexpr (!std::same_as<Shape, default_lineshape>) {
      return with_shape<ResonantDaughter>(paths, shape);
    } else if constexpr (is_breit_wigner) {
      return with_shape<ResonantDaughter>(paths, breit_wigner);
    } else {
      return paths;
    }
  }
};

}  // namespace detail

/// Called by a particle's operators.
template <any_particle Particle>
auto start_vertex(const Particle& /*resonance*/) {
  return detail::vertex_builder<detail::resonance_head<Particle>>{};
}

}  // namespace amp
