// A channel with a charged lepton and its neutrino: `D[form_factors](hadron, e_plus, nu_e)`. The hadron is a final
// particle or any decay chain.
//
// A term has a path for each decay of the hadron, each form factor and each helicity of the lepton. The ratios of the
// form factors are constant factors, so that a fit of them alone runs on cached amplitudes.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <amp/language/channel.hpp>
#include <amp/language/form_factors.hpp>
#include <amp/physics/leptons.hpp>

namespace amp {
namespace detail {

/// One form factor and one helicity.
inline decay_node semileptonic_root(const declared_channel& channel, const decay_node& hadron,
                                    const std::array<decay_node, 2>& leptons, const form_factor& part, bool flipped) {
  const int charge = leptons[0].particle.charge;
  decay_node pair{.particle = {.name = charge > 0 ? "W_plus" : "W_minus",
                               .charge = charge,
                               .spin = 1,
                               .antiparticle = charge > 0 ? "W_minus" : "W_plus"},
                  .name = "W",
                  .conventions = {barrier::none, {}, {}, {}, {}},
                  .shape = part.shape,
                  .daughters = {leptons[0], leptons[1]}};
  decay_node root{.particle = channel.process.parent,
                  .name = std::string(channel.process.parent.name),
                  .conventions = {barrier::none, {}, {}, {}, spin_formalism::covariant},
                  .daughters = {hadron, pair}};
  root.current = "the form factor " + part.name + (flipped ? ", with the lepton's helicity flipped" : "");
  root.weight *= part.constant;
  if (part.ratio) root.scales.push_back({*part.ratio});
  return root;
}

template <class Channel, form_factor_set Factors>
class semileptonic_vertex {
 public:
  semileptonic_vertex(declared_channel channel, Factors factors)
      : channel_(std::move(channel)), factors_(std::move(factors)) {}

  template <class... Daughters>
  auto operator()(const Daughters&... daughters) const {
    constexpr bool is_reported = any_mistake<Daughters...>;
    constexpr bool holds = is_reported || has_leptons_last<Daughters...>();
    if constexpr (require<holds, grammar_fault::leptons_last, Daughters...> && !is_reported) {
      return join(as_chain(daughters)...);
    } else {
      return mistake{};
    }
  }

 private:
  template <class Hadron = void, class Lepton = void, class Neutrino = void, class... More>
  static constexpr bool has_leptons_last() {
    if constexpr (daughter<Hadron> && any_particle<Lepton> && any_particle<Neutrino> && sizeof...(More) == 0) {
      return Lepton::properties.lepton_family != 0 && Lepton::properties.charge != 0 &&
             Neutrino::properties.lepton_family != 0;
    }
    return false;
  }

  template <class Kinds, class... Trees, class Lepton, class Neutrino>
  [[nodiscard]] auto join(const decay_chain<Kinds, Trees...>& hadron, const decay_chain<kind_list<>, Lepton>& lepton,
                          const decay_chain<kind_list<>, Neutrino>& neutrino) const {
    // NOLINTNEXTLINE(bugprone-branch-clone): only the first mistake is reported
    if constexpr (!are_allowed<false, Trees...>()) {
      return mistake{};
    } else if constexpr (require<(Channel::template is_final_state<Trees, Lepton, Neutrino> && ...),
                                 grammar_fault::wrong_final_state, typename Trees::head...>) {
      if constexpr (require<(Factors::fits(static_cast<int>(Trees::state.spin), Trees::state.parity) && ...),
                            grammar_fault::wrong_form_factors, typename Trees::head...>) {
        const std::array kernels{+[](const current_setting& setting) {
          return make_kernel<momenta_frame>(current_formula<typename Trees::spins>{{}, setting});
        }...};
        return term<Channel, false,
                    kinds_of<Kinds, q2_kinds, factor_kind<momenta_frame, current_formula<typename Trees::spins>>...>>(
            model_declaration{channel_,
                              {declared(hadron.paths, {lepton.paths[0].root, neutrino.paths[0].root}, kernels)}});
      } else {
        return mistake{};
      }
    } else {
      return mistake{};
    }
  }

  [[nodiscard]] declared_term declared(const std::vector<decay_path>& hadrons, const std::array<decay_node, 2>& leptons,
                                       const auto& kernels) const {
    const reaction& process = channel_.process;
    const particle_properties& lepton =
        *std::ranges::find(process.final_state, leptons[0].name, &particle_properties::name);
    // A charm quark gives a positive lepton, and a strange or bottom quark a negative one.
    const particle_properties& parent = process.parent;
    if (parent.charm == 0 && parent.beauty == 0 && parent.mass > 1)
      throw input_error("a semileptonic decay of '" + std::string(parent.name) + "' needs its .charm or .beauty");
    const bool keeps_beauty = std::ranges::any_of(process.final_state, &particle_properties::beauty);
    const bool is_charm = parent.charm != 0 && (parent.beauty == 0 || keeps_beauty);
    const int quark_number = is_charm ? lepton.charge : -lepton.charge;
    const decay_node& first = hadrons.front().root;
    declared_term result{.name = first.name};
    for (const form_factor& part : factors_.parts({first.name, process.parent.mass, first.particle.mass})) {
      for (const bool flipped : {false, true}) {
        if (flipped ? lepton.mass == 0 : is_timelike(part.part)) continue;
        std::vector<kernel_pointer> by_tree;
        for (const auto& make : kernels)
          by_tree.push_back(make({part.part, flipped, lepton.mass, lepton.charge, quark_number, part.fixed_mass}));
        for (const decay_path& hadron : hadrons)
          result.paths.push_back({.root = semileptonic_root(channel_, hadron.root, leptons, part, flipped),
                                  .spin = by_tree[hadron.tree],
                                  .helicity = flipped ? 1U : 0U});
      }
    }
    return result;
  }

  declared_channel channel_;
  Factors factors_;
};

}  // namespace detail

template <any_particle Parent, any_particle... Final>
class semileptonic_channel {
 public:
  static constexpr std::size_t size = sizeof...(Final);  ///< Of the final state.

  constexpr semileptonic_channel() = default;

  /// These two are as for any channel. A lepton of mass 0 has one helicity, which halves the work.
  [[nodiscard]] constexpr semileptonic_channel with(const conventions& choices) const {
    return semileptonic_channel(plain_.with(choices));
  }
  [[nodiscard]] constexpr semileptonic_channel with_masses(double parent,
                                                           const std::array<double, sizeof...(Final)>& final) const {
    return semileptonic_channel(plain_.with_masses(parent, final));
  }

  template <class Factors>
  auto operator[](const Factors& factors) const {
    if constexpr (detail::require<form_factor_set<Factors>, detail::grammar_fault::no_form_factors, Factors>) {
      return detail::semileptonic_vertex<semileptonic_channel, Factors>(plain_.declared(), factors);
    } else {
      return detail::mistake{};
    }
  }

  template <class... Daughters>
  detail::mistake operator()(const Daughters&... /*daughters*/) const {
    static_cast<void>(detail::require<(sizeof...(Daughters) == 0), detail::grammar_fault::no_form_factors, Parent>);
    return {};
  }

  template <class Hadron, class Lepton, class Neutrino>
  static constexpr bool is_final_state =
      detail::ends_in<detail::tree<Parent, 0, 0, Hadron, detail::tree<Parent, 0, 0, Lepton, Neutrino>>, Final...>;

 private:
  constexpr explicit semileptonic_channel(const decay_channel<Parent, Final...>& plain) : plain_(plain) {}

  decay_channel<Parent, Final...> plain_;
};

}  // namespace amp
