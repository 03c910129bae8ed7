// Turns a declaration into a structure: trees into products of factors, names into indices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/model/naming.hpp>
#include <amp/model/standard_kinds.hpp>
#include <amp/model/structure.hpp>
#include <amp/physics/exchanges.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail {

/// Every way to find a tree's final particles in an event.
inline std::vector<ordering> orderings_of(const decay_node& tree, const reaction& process) {
  std::vector<std::string_view> leaves;
  tree.for_each([&](const decay_node& node) {
    if (node.is_final()) leaves.push_back(node.particle.name);
  });
  return indices_of(leaves, process);
}

class lowering {
 public:
  static model_structure of(const model_declaration& declaration, const std::vector<tag>& tags) {
    lowering state(declaration);
    for (const auto& term : declaration.terms) state.add_term(term);
    for (const tag& declared : tags) state.add_tag(declared);
    for (const parameter& p : declaration.columns.parameters)
      state.result_.column_parameters.push_back(state.index_of(p));
    for (const auto& each : declaration.resolutions) state.result_.resolutions.push_back(state.index_of(each.sigma));
    if (const auto& mixing = declaration.mixing_of_pairs)
      state.result_.mixing_of_pairs = {{{state.index_of(mixing->x)}, {state.index_of(mixing->y)}}};
    return std::move(state.result_);
  }

  /// Some decays of one resonance of `whole`, at any mass and without its lineshape, with the parameters of `whole`.
  /// The final state is in the order of the first. Each component of the resonance's tensor is an incoherent term.
  static model_structure of_decays(const model_structure& whole, const std::vector<weighted_decay>& decays) {
    const decay_node& first = *decays.front().tree;
    reaction process{first.particle, {}};
    first.for_each([&](const decay_node& node) {
      if (node.is_final()) process.final_state.push_back(final_particle_in(whole.process(), node));
    });
    const double threshold = process.threshold(process.all());
    process.parent.mass = whole.process().widest_limit(0) + threshold;
    process.mass_range = {threshold, process.parent.mass};
    lowering state({{process, {}}, {}});
    state.result_.parameters = whole.parameters;
    for (std::size_t t = 0; t < tensor_components(static_cast<int>(first.particle.spin)); ++t) {
      state.result_.terms.push_back({.name = {}, .sum = t});
      for (const weighted_decay& decay : decays) {
        state.start_component(*decay.tree).weight = decay.weight;
        state.add_orderings([&](const ordering& indices) {
          state.add(
              {.kernel = decay.tree->tensor, .arguments = {{.constant = static_cast<double>(t)}}, .momenta = indices});
        });
      }
    }
    return std::move(state.result_);
  }

 private:
  /// A state in one ordering.
  struct placed_state {
    ordering leaves;
    mass_input mass;
    mass_range range;
    std::optional<factor_argument> pole;  ///< Empty for a system that does not resonate.
  };

  explicit lowering(const model_declaration& declaration) : result_{.declaration = declaration} {}

  void add_term(declared_term term) {
    const std::string name = term.name.empty() ? default_name(term) : term.name;
    if (std::ranges::count(result_.terms, name, &model_term::name) != 0) {
      throw input_error("two terms are called '" + name + "'; tell them apart with .named(\"...\")");
    }
    result_.terms.push_back({.name = name,
                             .sum = first_term_of(term.coherence),
                             .is_background = term.coherence.is_background,
                             .is_other_flavour = term.is_other_flavour});
    is_conjugated_ = result_.declaration.channel.conjugated != term.is_conjugated;
    if (std::ranges::count(term.weight.couplings, "", &coupling::name) > 1) {
      throw input_error("the term '" + name + "' has several couplings; tell them apart with .named(\"...\")");
    }
    name_couplings(term.weight, name);
    multiply(result_.terms.back().weight, term.weight);
    const declared_channel& channel = result_.declaration.channel;
    if (result_.by_helicities()) term.paths = channel.helicity_paths(term);
    for (auto& path : term.paths) {
      resolve_tree(path.root, channel.conventions, name);
      take_masses(path.root);
      add_component(path);
    }
    result_.spin_state = mapped(channel.spin_state, [&](const parameter& p) { return declare(p); });
  }

  void take_masses(decay_node& node) {
    if (node.shape) {
      const auto [known, is_new] = with_masses_.try_emplace(node.shape->kernel);
      if (is_new) known->second = node.shape->kernel->with_masses(result_.process());
      if (known->second) node.shape->kernel = known->second;
    }
    for (decay_node& daughter : node.daughters) take_masses(daughter);
  }

  void add_tag(const tag& declared) {
    if (std::ranges::count(result_.tags, declared.name, &resolved_tag::name) != 0)
      throw input_error("two tags are called '" + declared.name + "'");
    const auto argument = [&](const parameter& p) {
      return p.name.empty() ? factor_argument{.constant = p.value} : factor_argument{.parameter = index_of(p)};
    };
    result_.tags.push_back({declared.name, declared, argument(declared.r), argument(declared.coherence),
                            argument(declared.delta), argument(declared.gamma)});
  }

  /// For the term that is about to be added.
  [[nodiscard]] std::size_t first_term_of(const coherence& chosen) const {
    if (chosen.sum == "") return result_.terms.size();
    const auto& all = result_.declaration.terms;
    return std::ranges::find(all, chosen.sum, [](const declared_term& t) { return t.coherence.sum; }) - all.begin();
  }

  void add_component(const decay_path& path) {
    model_component& component = start_component(path.root);
    if (result_.by_helicities()) keep_long_lived_states(component);
    component.helicity = path.helicity;
    component.longitudinal_spin = path.longitudinal_spin;
    path.root.for_each([&](const decay_node& node) { multiply(component.weight, node.weight); });
    if (result_.declaration.channel.conventions.identical_particles == symmetrisation::normalised) {
      component.weight.constant /= std::sqrt(component.orderings.size());
    }
    add_orderings([&](const ordering& indices) { add_spin_factor(path, indices); });
  }

  /// The first chain says which particles come from long-lived states. No ordering takes one out of its state.
  void keep_long_lived_states(model_component& component) {
    const auto states_of = [&](const ordering& indices) {
      std::vector<long_lived_state> all;
      for_each_vertex(component.tree, indices, [&](const decay_node& node, particle_set first, particle_set second) {
        if (node.is_long_lived) all.push_back({first | second, node.particle.mass, node.particle.name});
      });
      return all;
    };
    reaction& process = result_.declaration.channel.process;
    if (result_.components.size() == 1) process.long_lived = states_of(component.orderings.front());
    std::erase_if(component.orderings, [&](const ordering& indices) {
      return !std::ranges::is_permutation(states_of(indices), process.long_lived);
    });
    if (component.orderings.empty())
      throw error_saying(
          {"the terms '", result_.terms.front().name, "' and '", result_.terms.back().name,
           "' must have the same long-lived states; one of under 1 MeV in width is so unless it is given a lineshape"});
  }

  model_component& start_component(const decay_node& tree) {
    model_component& component = result_.components.emplace_back();
    component.term = result_.terms.size() - 1;
    component.tree = tree;
    component.orderings = orderings_of(tree, result_.process());
    if (component.orderings.empty()) throw input_error("the decays of a resonance must have one final state");
    return component;
  }

  /// Of the component in hand.
  void add_orderings(const std::invocable<ordering> auto& add_spin) {
    model_component& component = result_.components.back();
    for (const auto& indices : component.orderings) {
      component.constant_factors.clear();  // the same in every ordering
      component.event_factors.emplace_back();
      add_spin(indices);
      std::size_t next_leaf = 0;
      add_state(component.tree, indices, next_leaf);
    }
  }

  void add_spin_factor(const decay_path& path, ordering indices) {
    const bool is_zemach = path.root.conventions.spin == spin_formalism::zemach;
    if (result_.by_helicities() && is_zemach) throw input_error("Zemach factors are not for the helicity formalism");
    if (result_.by_helicities()) return;
    if (path.spin && !is_zemach) return add({.kernel = path.spin, .momenta = indices});
    if (indices.size() != 3) throw input_error("Zemach factors are defined for three bodies only");
    if (path.root.daughters.front().is_final()) {
      std::ranges::rotate(indices, indices.begin() + 1);
      if (result_.components.back().event_factors.size() == 1) {
        result_.components.back().weight.constant *= orbital_parity(path.root.wave);
      }
    }
    add({.kernel = make_kernel<momenta_frame>(three_body_formula{}),
         .setting = {.wave = path.root.wave, .is_zemach = is_zemach},
         .momenta = indices});
  }

  /// Adds the factors of a state and of everything below it. Final particles and the parent have their nominal masses,
  /// so the lineshape of a two-body resonance is exactly a function of s.
  placed_state add_state(const decay_node& node, const ordering& indices, std::size_t& next_leaf) {
    const reaction& process = result_.process();
    const auto on_shell = [](ordering leaves, double mass) {
      return placed_state{
          std::move(leaves), {.constant = mass * mass}, {mass, mass}, factor_argument{.constant = mass}};
    };
    if (node.is_final()) {
      const std::size_t index = indices[next_leaf++];
      return on_shell({index}, process.final_state[index].mass);
    }
    const placed_state first = add_state(node.daughters[0], indices, next_leaf);
    const placed_state second = add_state(node.daughters[1], indices, next_leaf);
    placed_state state = on_shell(first.leaves, process.parent.mass);
    state.leaves.insert(state.leaves.end(), second.leaves.begin(), second.leaves.end());
    if (node.is_long_lived) {
      state = on_shell(state.leaves, node.particle.mass);
    } else if (state.leaves.size() < process.size()) {
      particle_set particles = 0;
      for (const std::size_t index : state.leaves) particles |= only_particle(index);
      state.mass = {.particles = particles};
      state.range = {process.threshold(particles), process.widest_limit(particles)};
      state.pole = pole_of(node);
    } else if (process.mass_range) {
      state.mass = {.particles = process.all()};
      state.range = {process.mass_range->first, process.mass_range->second};
      if (node.shape) state.pole = pole_of(node);
    }
    add_vertex(node, state, first, second);
    for (const auto& factor : node.factors) {
      add({.kernel = factor.kernel, .arguments = with_parameters({}, factor), .momenta = state.leaves});
    }
    for (const auto& [by, under_root] : node.scales) {
      model_factor scale{
          make_kernel<pair_frame>(scale_formula{}), {}, {{}, argument_for(by)}, {mass_input{.constant = 1}}};
      for (const double constant : under_root) scale.arguments.push_back({.constant = constant});
      add(std::move(scale));
    }
    return state;
  }

  void add_vertex(const decay_node& node, const placed_state& state, const placed_state& first,
                  const placed_state& second) {
    const auto& chosen = node.conventions;
    const bool poles_known = state.pole && first.pole && second.pole;
    vertex_setting setting{
        node.wave,   chosen.form.value(), chosen.outside.value(), chosen.daughters.value(), state.range,
        first.range, second.range};
    if (chosen.frame == barrier_frame::resonance)
      setting.frame = node.daughters[0].is_final() ? rest_frame::second : rest_frame::first;
    setting.rounded = node.has_implied_width && setting.outside == pole_outside::absolute;
    if (!first.pole || !second.pole) setting.daughters = pole_daughters::event;
    if (setting.form == barrier::at_pole && !poles_known) setting.form = barrier::at_threshold;

    // Between fixed masses the helicity formalism's would only scale a coupling.
    const bool varies =
        !result_.by_helicities() || (state.mass.particles | first.mass.particles | second.mass.particles) != 0;
    const bool has_barrier = node.wave > 0 && setting.form != barrier::none && varies;
    const bool has_radius = has_barrier || (node.shape && setting.form != barrier::none);
    const factor_argument size = has_radius ? argument_for(chosen.size.value()) : factor_argument{};
    const bool nominal = setting.daughters == pole_daughters::nominal;
    const std::vector<factor_argument> on_pole{size, nominal ? first.pole.value() : factor_argument{},
                                               nominal ? second.pole.value() : factor_argument{}};
    const std::vector<mass_input> masses{state.mass, first.mass, second.mass};

    if (node.shape && state.leaves.size() < result_.process().size()) {
      // A function of s alone must not float with the radius.
      const factor_argument own_size = node.shape->uses_daughters ? size : factor_argument{};
      model_factor shape =
          node.shape->cascade
              ? model_factor{node.shape->kernel, setting, with_parameters(on_pole, *node.shape), masses}
              : model_factor{node.shape->kernel, setting, with_parameters({own_size}, *node.shape), {state.mass}};
      if (result_.by_helicities()) shape.setting.wave = node.lowest_wave;
      if (node.has_implied_width) shape.resonance = resonance_name(node);
      add(std::move(shape));
    }
    if (has_barrier) add_barrier(setting, on_pole, masses, state.pole);
  }

  /// `on_pole` has the radius, and any nominal masses of the daughters.
  void add_barrier(vertex_setting setting, const std::vector<factor_argument>& on_pole,
                   const std::vector<mass_input>& masses, const std::optional<factor_argument>& pole) {
    const bool nominal = setting.daughters == pole_daughters::nominal;
    const bool is_at_pole = setting.form == barrier::at_pole;
    if (result_.by_helicities()) bring_in_momentum(setting);
    add({make_kernel<cascade_frame>(barrier_formula{}), setting, {on_pole[0], {}, {}}, masses});
    if (is_at_pole) {
      const mass_input unused{.constant = 1};
      add({make_kernel<cascade_frame>(barrier_norm_formula{}),
           setting,
           {on_pole[0], on_pole[1], on_pole[2], pole.value()},
           {unused, nominal ? unused : masses[1], nominal ? unused : masses[2]}});
    }
  }

  /// Covariant spin factors go as q^L, and the helicity formalism leaves that to the barrier, whatever its form.
  void bring_in_momentum(vertex_setting& setting) {
    const barrier form = std::exchange(setting.form, barrier::with_momentum);
    setting.bare_momentum = form == barrier::at_pole;
    if (setting.outside == pole_outside::clamp) setting.outside = pole_outside::absolute;  // it divides by q0
    const double at_one = barrier_factor(form, setting.wave, 1.0);
    if (result_.components.back().event_factors.size() == 1) result_.components.back().weight.constant *= at_one;
  }

  /// The lineshape's mass, or else the catalogue's mass, if there is one.
  std::optional<factor_argument> pole_of(const decay_node& node) {
    if (const parameter* mass = node.pole_parameter()) return argument_for(*mass);
    return node.particle.mass > 0 ? std::optional(factor_argument{.constant = node.particle.mass}) : std::nullopt;
  }

  void add(model_factor factor) {
    factor.mirrored = is_conjugated_ && !factor.momenta.empty();
    auto& component = result_.components.back();
    auto& list = factor.depends_on_event() ? component.event_factors.back() : component.constant_factors;
    list.push_back(find_or_add(result_.factors, factor));
  }

  std::vector<factor_argument> with_parameters(std::vector<factor_argument> leading, const declared_factor& factor) {
    for (const auto& p : factor.parameters) leading.push_back(argument_for(p));
    return leading;
  }

  void multiply(resolved_weight& weight, const coupling_product& by) {
    weight.constant *= std::complex(by.constant.re, by.constant.im);
    for (const auto& c : by.couplings) {
      const auto declare_as = [&](parameter p, std::size_t part) {
        if (!has_owner(p)) p.name = c.name() + c.suffixes()[part];
        return declare(p);
      };
      weight.couplings.push_back({declare_as(c.magnitude(), 0), declare_as(c.phase(), 1), 0, 1, c.is_cartesian()});
      if (!c.asymmetry()) continue;
      const std::array cp{declare_as(c.asymmetry()->first, 2), declare_as(c.asymmetry()->second, 3)};
      const double sign = is_conjugated_ ? -1 : 1;
      if (c.is_cartesian()) {
        weight.couplings.back().shift = cp;
        weight.couplings.back().sign = sign;
      } else {
        weight.asymmetries.push_back({cp[0], cp[1], 1, sign});
      }
    }
  }

  factor_argument argument_for(const parameter& p) { return {.parameter = declare(p)}; }

  /// For the term in hand.
  std::size_t declare(const parameter& p) {
    const std::size_t index = index_of(p);
    find_or_add(result_.terms.back().parameters, index);
    return index;
  }

  std::size_t index_of(const parameter& p) {
    auto& all = result_.parameters;
    if (!std::isfinite(p.value)) throw input_error("the value of '" + p.name + "' is not a finite number");
    const auto known = std::ranges::find(all, p.name, &parameter::name);
    if (known != all.end() && *known != p) {
      throw input_error(
          "the parameter '" + p.name +
          "' is declared twice, differently; declare it once, or tell the two apart with .named(\"...\")");
    }
    return find_or_add(all, p);
  }

  model_structure result_;
  bool is_conjugated_ = false;                            // the term in hand
  std::map<kernel_pointer, kernel_pointer> with_masses_;  // so that terms still share their factors
};

}  // namespace amp::detail
