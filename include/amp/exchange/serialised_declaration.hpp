// Declares a serialised decay as the language would have. Chains of one name are one term, and each has a coupling.
//
// The format's amplitude is that of docs/spin.md, with ρ = 1/(2J + 1). Three bodies without spin have
// (−1)^J √(2J + 1) P_J(cos θ) for two vertices in the wave J, and so are a Dalitz plot like any other.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/serialised_decay.hpp>
#include <amp/language/helicity_channel.hpp>
#include <amp/model/angular_functions.hpp>
#include <amp/model/lowering.hpp>

namespace amp::detail {

/// The chains of a file are multiplied out already.
inline std::vector<decay_path> paths_as_listed(const declared_term& term) { return term.paths; }

class serialised_declaration {
 public:
  /// `species` has, for each final particle, the first that is identical to it. The file lists every ordering of those,
  /// so one topology is kept of all that differ by an exchange.
  serialised_declaration(const serialised_decay& decay, const std::vector<std::size_t>& species)
      : decay_(decay),
        is_dalitz_plot_(decay.final_state.size() == 3 && decay.parent.spin == 0 &&
                        std::ranges::all_of(decay.final_state, [](const auto& each) { return each.spin == 0; })) {
    declare_channel(species);
    const std::vector<exchange> exchanges = exchanges_of(model.channel.process);
    std::set<shape_of_tree> kept;
    std::vector<std::pair<std::string, std::vector<serialised_chain>>> terms;
    for (serialised_chain chain : decay.chains) {
      if (!keep_physical(chain.root)) {
        ++unphysical_chains;
        continue;
      }
      const auto images = mapped(exchanges, [&](const exchange& each) { return shape_of(chain.root, each); });
      if (std::ranges::any_of(images, [&](const auto& each) { return each != images[0] && kept.contains(each); }))
        continue;
      kept.insert(images[0]);
      chain.weight /= static_cast<double>(std::ranges::count(images, images[0]));
      const std::string name = chain.name.empty() ? resonances_of(chain.root) : chain.name;
      const std::size_t t = index_in(terms, name, &decltype(terms)::value_type::first);
      if (t == terms.size()) terms.push_back({name, {}});
      terms[t].second.push_back(std::move(chain));
    }
    if (terms.empty()) throw input_error("every chain needs a helicity that a massless particle does not have");
    for (const auto& [name, chains] : terms) model.terms.push_back({.name = names_.take(plain_name(name, "chain"))});
    for (std::size_t t = 0; t < terms.size(); ++t) add_chains(model.terms[t], terms[t].second);
  }

  model_declaration model;
  std::size_t unphysical_chains = 0;  ///< They have only helicities that a massless particle lacks, and are left out.

 private:
  using shape_of_tree = std::set<particle_set>;

  static shape_of_tree shape_of(const serialised_state& root, const exchange& indices) {
    shape_of_tree sets;
    root.for_each_vertex([&](const serialised_state& state) { sets.insert(after_exchange(state.particles, indices)); });
    return sets;
  }

  static std::string resonances_of(const serialised_state& root) {
    std::vector<std::string> names;
    root.for_each_vertex([&](const serialised_state& state) {
      if (state.shape != nullptr) names.push_back(state.shape->name);
    });
    return joined(names, "_");
  }

  /// The final particles are the catalogue's if it has them all. They then have charges and antiparticles.
  void declare_channel(const std::vector<std::size_t>& species) {
    const auto known = [](const serialised_particle& p) { return catalogue_particle(p.name, p.mass, p.spin); };
    bool are_known = std::ranges::all_of(decay_.final_state, [&](const auto& each) { return known(each).has_value(); });
    for (std::size_t k = 0; are_known && k < species.size(); ++k) {
      for (std::size_t j = 0; j < k; ++j)
        are_known &=
            (species[j] == species[k]) == (known(decay_.final_state[j])->name == known(decay_.final_state[k])->name);
    }
    reaction& process = model.channel.process;
    name_pool pool;
    particle_properties parent{.mass = decay_.parent.mass, .spin = decay_.parent.spin, .weak = true};
    for (std::size_t k = 0; k < species.size(); ++k) {
      const auto& [name, mass, spin] = decay_.final_state[k];
      if (species[k] != k) {
        process.final_state.push_back(process.final_state[species[k]]);
      } else if (are_known) {
        process.final_state.push_back(*known(decay_.final_state[k]));
      } else {
        process.final_state.push_back(
            {.name = lasting(pool.take(plain_name(name, "particle"))), .mass = mass, .spin = spin});
      }
      parent.charge += process.final_state.back().charge;
    }
    parent.name = lasting(plain_name(decay_.parent.name, "parent"));
    parent.antiparticle = lasting(std::string(parent.name) + "_bar");
    process.parent = are_known ? known(decay_.parent).value_or(parent) : parent;

    conventions& chosen = model.channel.conventions;
    chosen.parent_barrier = chosen.resonance_barrier = is_dalitz_plot_ ? barrier::with_momentum : barrier::unnormalised;
    model.channel.distribution = decay_.name;
    if (is_dalitz_plot_) return;
    model.channel.helicity_paths = paths_as_listed;
    model.channel.spin_state = spin_parameters(process.parent, standard_spin_state::unpolarised);
  }

  /// Takes out the helicities that a massless particle does not have. False if nothing is left.
  bool keep_physical(serialised_state& state) const {
    if (state.is_final()) return true;
    const auto lacks = [&](const serialised_state& daughter, double helicity) {
      return daughter.is_final() && decay_.final_state[daughter.index()].mass == 0 &&
             std::abs(helicity) != daughter.spin;
    };
    std::erase_if(state.table, [&](const auto& entry) {
      return lacks(state.daughters[0], entry.first.first) || lacks(state.daughters[1], entry.first.second);
    });
    return !state.table.empty() && keep_physical(state.daughters[0]) && keep_physical(state.daughters[1]);
  }

  /// A coupling's name has the label of the parent's vertex, and those of the others if that is not enough.
  void add_chains(declared_term& term, const std::vector<serialised_chain>& chains) {
    std::set<std::string> labels;
    for (const serialised_chain& chain : chains) labels.insert(chain.root.label);
    for (const serialised_chain& chain : chains) {
      std::string name = term.name;
      chain.root.for_each_vertex([&](const serialised_state& state) {
        if (chains.size() > 1 && !is_dalitz_plot_ && (&state == &chain.root || labels.size() < chains.size()))
          name += state.label;
      });
      if (chains.size() > 1)
        name = names_.take(is_dalitz_plot_ ? fmt::format("{}_{}", name, term.paths.size() + 1) : name);
      const coupling weight = coupling(std::abs(chain.weight), std::arg(chain.weight)).named(name);
      decay_path& path =
          term.paths.emplace_back(is_dalitz_plot_ ? dalitz_path(chain.root) : decay_path{node_of(chain.root)});
      path.root.weight *= sign_of_ordering(chain.root, path.root);
      (is_dalitz_plot_ && chains.size() == 1 ? term.weight : path.root.weight) *= weight;
    }
  }

  /// amp takes a tree to have identical fermions in their order in the event.
  [[nodiscard]] double sign_of_ordering(const serialised_state& root, const decay_node& tree) const {
    if (is_dalitz_plot_) return 1;
    const reaction& process = model.channel.process;
    return exchange_sign(process, orderings_of(tree, process).front(), root.leaves());
  }

  /// With the resonance first, as the spin factor expects.
  decay_path dalitz_path(serialised_state root) {
    const bool is_second = root.daughters[0].is_final();
    if (is_second) std::swap(root.daughters[0], root.daughters[1]);
    serialised_state& resonance = root.daughters[0];
    const auto J = static_cast<int>(resonance.spin);
    root.wave = {J, J};
    resonance.wave = {J, 0};
    kernel_pointer& kernel = spin_factors_[J];
    if (!kernel) kernel = make_block_kernel<momenta_frame>(legendre_formula{{}, J});
    decay_path path{.root = node_of(root), .spin = kernel};
    path.root.weight *=
        sign_of_power(is_second ? J : 0) * std::sqrt(2 * J + 1) * root.table.at({0, 0}) * resonance.table.at({0, 0});
    return path;
  }

  decay_node node_of(const serialised_state& state) {
    const reaction& process = model.channel.process;
    if (state.is_final())
      return {.particle = process.final_state[state.index()],
              .name = std::string(process.final_state[state.index()].name)};
    decay_node node{.particle = process.parent};
    if (state.shape != nullptr) {
      node.particle = {.name = lasting(state.shape->name),
                       .mass = state.shape->mass,
                       .width = state.shape->width,
                       .spin = state.spin};
      node.shape = state.shape->factor;
    }
    node.name = node.particle.name;
    node.daughters = {node_of(state.daughters[0]), node_of(state.daughters[1])};
    node.wave = state.wave ? state.wave->first : state.form_factor.wave;
    node.total_spin = state.wave ? state.wave->second : unnamed;
    if (!is_dalitz_plot_) node.table = state.table;
    node.rules = {quantum_numbers_of(node.particle), quantum_numbers_of(node.daughters[0].particle),
                  quantum_numbers_of(node.daughters[1].particle)};
    add_form_factor(node, state);
    return node;
  }

  void add_form_factor(decay_node& node, const serialised_state& state) {
    const auto& [wave, radius] = state.form_factor;
    const bool is_barrier = radius && wave == node.wave;
    if (is_barrier) {
      node.conventions.size = radius;
      if (is_dalitz_plot_) node.weight *= 1 / std::sqrt(barrier_polynomial(wave, 1.0));
      return;
    }
    node.conventions.form = barrier::none;
    if (wave == 0) return;
    const auto in_first = static_cast<std::size_t>(std::popcount(state.daughters[0].particles));
    kernel_pointer& kernel = form_factors_[{wave, in_first}];
    if (!kernel) kernel = make_block_kernel<momenta_frame>(form_factor_formula{{}, wave, in_first});
    node.factors.push_back({kernel, false, radius ? std::vector{*radius} : std::vector<parameter>{},
                            fmt::format("{}{}", radius ? "the barrier of L = " : "q^", wave)});
  }

  const serialised_decay& decay_;
  bool is_dalitz_plot_;
  name_pool names_;  // of terms and couplings
  std::map<std::pair<int, std::size_t>, kernel_pointer> form_factors_;
  std::map<int, kernel_pointer> spin_factors_;
};

}  // namespace amp::detail
