// A channel is the parent of every term: `constexpr auto D = channel(D0).to(K_minus, pi_plus, pi0);`
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <amp/language/terms.hpp>
#include <amp/language/vertex_builder.hpp>
#include <amp/language/vertex_formulas.hpp>

namespace amp {

namespace detail {

/// How the parent of a helicity_channel is polarised, unless it has numbers.
enum class standard_spin_state : std::uint8_t { unstated, unpolarised, from_beams };

}  // namespace detail

/// Defined in language/helicity_channel.hpp.
template <class State, any_particle Parent, any_particle... Final>
class helicity_channel;

/// The order of Final is the order of the momenta in an event.
template <any_particle Parent, any_particle... Final>
class decay_channel {
 public:
  using particle = Parent;
  static constexpr bool has_lineshape = false;
  static constexpr std::size_t size = sizeof...(Final);  ///< Of the final state.

  [[nodiscard]] constexpr decay_channel with(const conventions& choices) const {
    decay_channel copy = *this;
    copy.conventions_ = choices;
    return copy;
  }

  /// Other masses than the catalogue's, in GeV, to reproduce a published model to its last digit.
  [[nodiscard]] constexpr decay_channel with_masses(double parent,
                                                    const std::array<double, sizeof...(Final)>& final) const {
    decay_channel copy = *this;
    copy.parent_.mass = parent;
    for (std::size_t i = 0; i < final.size(); ++i) copy.final_state_[i].mass = final[i];
    return copy;
  }

  /// For events whose total mass is not fixed, but lies in this range, in GeV. Fractions and generated events are at
  /// the nominal mass: the parent's if that lies in the range, and otherwise its middle.
  [[nodiscard]] constexpr decay_channel with_mass_range(double low, double high) const {
    decay_channel copy = *this;
    copy.mass_range_ = {low, high};
    if (parent_.mass < low || parent_.mass > high) copy.parent_.mass = (low + high) / 2;
    return copy;
  }

  /// The same channel in the helicity formalism, which has higher spins, and long-lived states within a chain.
  [[nodiscard]] constexpr auto by_helicities() const {
    return helicity_channel<detail::standard_spin_state, Parent, Final...>(*this);
  }

  auto operator[](const auto& option) const { return detail::vertex_builder<decay_channel>{*this}[option]; }
  auto operator()(const auto&... daughters) const { return detail::vertex_builder<decay_channel>{*this}(daughters...); }

  /// The term that is the same everywhere in phase space. It is called "NR".
  [[nodiscard]] auto phase_space_term() const {
    using namespace detail;
    decay_node tree;
    for (const auto& p : final_state_) {
      const decay_node leaf{.particle = p, .name = std::string(p.name)};
      tree = tree.name.empty()
                 ? leaf
                 : decay_node{.particle = nonresonant<0>.properties, .name = "NR0", .daughters = {tree, leaf}};
    }
    tree.particle = parent_;
    tree.name = parent_.name;
    tree.conventions.spin = spin_formalism::covariant;
    const decay_path path{.root = tree, .spin = make_kernel<momenta_frame>(covariant_formula<spin_leaf>{})};
    return term<decay_channel, false, kind_list<factor_kind<momenta_frame, spin_formula<spin_leaf>>>>(
        model_declaration{declared(), {{.name = "NR", .paths = {path}}}});
  }

  [[nodiscard]] detail::declared_channel declared() const {
    const auto range = mass_range_[1] != 0 ? std::optional(std::pair{mass_range_[0], mass_range_[1]}) : std::nullopt;
    return {{parent_, {final_state_.begin(), final_state_.end()}, range}, conventions_};
  }

 private:
  template <class, int, int, class, bool>
  friend struct detail::vertex_builder;

  template <class Kinds, class... Trees>
  [[nodiscard]] auto finish(std::vector<detail::decay_path> paths) const {
    using namespace detail;
    // NOLINTNEXTLINE(bugprone-branch-clone): only the first mistake is reported
    if constexpr (!are_allowed<false, Trees...>()) {
      return mistake{};
    } else if constexpr (!require<(ends_in<Trees, Final...> && ...), grammar_fault::wrong_final_state, Final...>) {
      return mistake{};
    } else if constexpr (size == 3) {
      return term<decay_channel, false, Kinds>(declaration_of(declared(), std::move(paths)));
    } else {
      const std::array spin_kernels{make_kernel<momenta_frame>(spin_formula<typename Trees::spins>{})...};
      const std::array longitudinal_kernels{longitudinal_kernel<typename Trees::spins>()...};
      for (auto& path : paths) {
        path.spin = spin_kernels[path.tree];
        path.longitudinal_spin = longitudinal_kernels[path.tree];
      }
      using kinds = kinds_of<Kinds, factor_kind<momenta_frame, spin_formula<typename Trees::spins>>...,
                             kinds_if<Trees::spins::both_have_spin,
                                      factor_kind<momenta_frame, longitudinal_formula<typename Trees::spins>>>...>;
      return term<decay_channel, false, kinds>(declaration_of(declared(), std::move(paths)));
    }
  }

  template <class Spins>
  static detail::kernel_pointer longitudinal_kernel() {
    if constexpr (Spins::both_have_spin) {
      return detail::make_kernel<detail::momenta_frame>(detail::longitudinal_formula<Spins>{});
    } else {
      return {};
    }
  }

  particle_properties parent_ = Parent::properties;
  std::array<particle_properties, sizeof...(Final)> final_state_{Final::properties...};
  conventions conventions_;
  std::array<double, 2> mass_range_{};
};

/// Defined in language/semileptonic_channel.hpp.
template <any_particle Parent, any_particle... Final>
class semileptonic_channel;

/// A parent that waits for its final particles: `channel(D0).to(…)`.
template <any_particle Parent>
struct channel_start {
  template <any_particle... Final>
  [[nodiscard]] constexpr auto to(Final... /*final_state*/) const {
    using detail::grammar_fault, detail::require;
    constexpr int charge = (Final::properties.charge + ... + 0);
    constexpr bool has_its_baryons = (Final::properties.baryon + ... + 0) == Parent::properties.baryon &&
                                     detail::is_whole((Final::properties.spin + ... + Parent::properties.spin));
    // NOLINTNEXTLINE(bugprone-branch-clone): only the first mistake is reported
    if constexpr (!require<(sizeof...(Final) >= 3), grammar_fault::too_few_in_channel, Final...>) {
      return detail::mistake{};
    } else if constexpr (!require<(charge == Parent::properties.charge), grammar_fault::charge_in_channel, Parent,
                                  Final...>) {
      return detail::mistake{};
    } else if constexpr (require<has_its_baryons, grammar_fault::baryons_in_channel, Parent, Final...>) {
      return of_its_kind<Final...>();
    } else {
      return detail::mistake{};
    }
  }

 private:
  template <class... Final>
  static constexpr auto of_its_kind() {
    constexpr int leptons = ((Final::properties.lepton_family != 0 ? 1 : 0) + ...);
    constexpr int charged_leptons = ((Final::properties.lepton_family * Final::properties.charge != 0 ? 1 : 0) + ...);
    constexpr bool is_a_pair = leptons == 2 && charged_leptons == 1 && (Final::properties.lepton_family + ...) == 0;
    constexpr double of_hadrons =
        ((Final::properties.lepton_family == 0 ? Final::properties.spin : 0) + ... + Parent::properties.spin);
    if constexpr (leptons == 0 && of_hadrons == 0) {
      return decay_channel<Parent, Final...>{};
    } else if constexpr (leptons == charged_leptons && (Final::properties.lepton_family + ...) == 0) {
      return decay_channel<Parent, Final...>{}.by_helicities();
    } else if constexpr (detail::require<is_a_pair, detail::grammar_fault::lepton_number, Final...> &&
                         detail::require<(of_hadrons == 0), detail::grammar_fault::spin_in_channel, Parent, Final...>) {
      return semileptonic_channel<Parent, Final...>{};
    } else {
      return detail::mistake{};
    }
  }
};

/// Begins a channel: `channel(Ds_plus).to(K_plus, pi_plus, pi_minus)`.
template <any_particle Parent>
constexpr channel_start<Parent> channel(Parent /*parent*/) {
  return {};
}

}  // namespace amp
