// The "decay_description" of a serialised model, checked: its particles, and its chains as trees.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/serialised_functions.hpp>
#include <amp/physics/helicity_couplings.hpp>

namespace amp::detail {

/// The highest that a file may have.
inline constexpr double highest_serialised_spin = 6;

struct serialised_particle {
  std::string name;
  double mass;
  double spin;
};

/// A state and its decay. A topology has only `particles` and `daughters`.
struct serialised_state {
  particle_set particles = 0;
  std::vector<serialised_state> daughters = {};
  double spin = 0;
  const serialised_lineshape* shape = nullptr;
  helicity_table table = {};                        ///< With every helicity of a massless particle.
  std::optional<std::pair<int, double>> wave = {};  ///< L and S, if the table is theirs.
  serialised_form_factor form_factor = {};
  std::string label = {};  ///< Of its coupling: "_P32" or "_p12_0".

  [[nodiscard]] bool is_final() const { return daughters.empty(); }
  [[nodiscard]] std::size_t index() const { return std::countr_zero(particles); }

  /// "[[3, 1], 2]".
  [[nodiscard]] std::string text() const {
    return is_final() ? std::to_string(index() + 1) : "[" + daughters[0].text() + ", " + daughters[1].text() + "]";
  }

  /// The indices of its final particles, as they are written.
  [[nodiscard]] std::vector<std::size_t> leaves() const {
    if (is_final()) return {index()};
    std::vector<std::size_t> all = daughters[0].leaves();
    append(all, daughters[1].leaves());
    return all;
  }

  /// Calls visit(state) for each that decays, parents before daughters.
  void for_each_vertex(const std::function<void(const serialised_state&)>& visit) const {
    if (!is_final()) visit(*this);
    for (const serialised_state& daughter : daughters) daughter.for_each_vertex(visit);
  }
};

struct serialised_chain {
  std::string name;
  std::complex<double> weight;
  serialised_state root;
};

inline serialised_state topology_in(const json_field& node, std::size_t final_particles) {
  if (!node.value().is_array()) return {only_particle(node.whole_number(1, static_cast<int>(final_particles)) - 1)};
  serialised_state state;
  for (const json_field& each : node.entries(2, 2)) {
    const particle_set own = state.daughters.emplace_back(topology_in(each, final_particles)).particles;
    if ((state.particles & own) != 0) node.refuse("has a particle twice");
    state.particles |= own;
  }
  return state;
}

/// The entry of a list that has this "index".
inline json_field entry_with_index(const json_field& list, std::size_t count, std::size_t index) {
  for (const json_field& each : list.entries(count, count)) {
    if (std::cmp_equal(each["index"].whole_number(1, static_cast<int>(count)), index)) return each;
  }
  list.refuse(fmt::format("lacks the index {}", index));
}

/// Later files have the masses there.
inline std::vector<json_field> phase_space_domains(const json_field& document) {
  std::vector<json_field> all = document.entries_of("domains");
  std::erase_if(
      all, [](const json_field& each) { return !each.value().is_object() || each.text_of("type") != "phase_space"; });
  return all;
}

/// How the chains of three bodies are aligned. The Dalitz-plot decomposition (Phys. Rev. D 101, 034033), which the
/// format's Julia code uses, differs from docs/spin.md by full turns: a chain has −1 if its spectator is a fermion, and
/// −1 if the parent is one and the chain has the reference topology. In 2024 that code always took [[2, 3], 1] as the
/// reference.
enum class alignment_signs { none, dalitz_plot_2024, dalitz_plot };

class serialised_decay {
 public:
  std::string name;  ///< Of its distribution.
  serialised_particle parent;
  std::vector<serialised_particle> final_state;
  std::vector<serialised_chain> chains;

  /// `functions` must outlive it.
  serialised_decay(const json_field& document, const json_field& distribution, serialised_functions& functions,
                   alignment_signs signs)
      : name(distribution["name"].text()), parent() {
    if (!is_unpolarised(distribution))
      distribution["type"].expect("HadronicUnpolarizedIntensity, since the format has no place for a density matrix");
    const json_field description = distribution["decay_description"];
    read_particles(description["kinematics"], phase_space_domains(document));
    for (const json_field& each : description["chains"].entries(1, limits::chains))
      chains.push_back(chain_in(each, functions));
    if (signs == alignment_signs::none || final_state.size() != 3) return;
    const auto given = signs == alignment_signs::dalitz_plot ? description.find("reference_topology") : std::nullopt;
    const std::size_t reference = given ? spectator_of(whole_topology(*given)) : 0;
    for (serialised_chain& chain : chains) {
      const std::size_t k = spectator_of(chain.root);
      chain.weight *= sign_of_power(2 * final_state[k].spin + (k == reference ? 2 * parent.spin : 0));
    }
  }

  static bool is_unpolarised(const json_field& distribution) {
    return distribution["type"].text() == "HadronicUnpolarizedIntensity";
  }

  [[nodiscard]] particle_set all() const { return only_particle(final_state.size()) - 1; }

 private:
  static std::size_t spectator_of(const serialised_state& root) {
    return root.daughters[root.daughters[0].is_final() ? 0 : 1].index();
  }

  [[nodiscard]] serialised_state whole_topology(const json_field& topology) const {
    serialised_state root = topology_in(topology, final_state.size());
    if (root.particles != all()) topology.refuse("lacks a final particle");
    return root;
  }

  void read_particles(const json_field& kinematics, const std::vector<json_field>& domains) {
    const std::size_t count = kinematics["final_state"].entries(3, limits::final_particles).size();
    const auto mass_in_domain = [&](std::size_t index) {
      if (const auto listed = domains[0].find("final_state_masses"))
        return index == 0 ? domains[0]["m0"] : listed->entries(count, count)[index - 1];
      return (index == 0 ? domains[0]["initial_state"]
                         : entry_with_index(domains[0]["final_state"], count, index))["mass"];
    };
    const auto particle_in = [&](const json_field& state, std::size_t index) {
      const json_field mass = state.find("mass") || domains.size() != 1 ? state["mass"] : mass_in_domain(index);
      if (mass.number(0) > 500) mass.expect("in GeV");
      return serialised_particle{state.text_of("name"), mass.number(),
                                 state["spin"].halves(0, highest_serialised_spin)};
    };
    parent = particle_in(kinematics["initial_state"], 0);
    double threshold = 0;
    for (std::size_t index = 1; index <= count; ++index)
      threshold +=
          final_state.emplace_back(particle_in(entry_with_index(kinematics["final_state"], count, index), index)).mass;
    if (!(parent.mass > threshold + 1e-6)) kinematics.refuse("has a parent that is too light for its final state");
  }

  serialised_chain chain_in(const json_field& chain, serialised_functions& functions) const {
    serialised_chain result{chain.text_of("name"), chain["weight"].complex_number(), whole_topology(chain["topology"])};
    if (!(std::abs(result.weight) < 1e100)) chain["weight"].expect("under 1e100");
    fill(result.root, chain, functions);
    return result;
  }

  /// The entry of a chain's list that is of this state. A propagator's daughters may be in either order.
  [[nodiscard]] json_field entry_for(const serialised_state& state, const json_field& list, bool is_vertex) const {
    const std::size_t count = final_state.size() - (is_vertex ? 1 : 2);
    for (const json_field& each : list.entries(count, count)) {
      const serialised_state node = topology_in(each["node"], final_state.size());
      if (is_vertex ? node.text() == state.text() : node.particles == state.particles) return each;
    }
    list.refuse("lacks the node " + state.text() + " of its topology");
  }

  void fill(serialised_state& state, const json_field& chain, serialised_functions& functions) const {
    if (state.is_final()) {
      state.spin = final_state[state.index()].spin;
      return;
    }
    for (serialised_state& daughter : state.daughters) fill(daughter, chain, functions);
    state.spin = parent.spin;
    if (state.particles != all()) {
      const json_field propagator = entry_for(state, chain["propagators"], false);
      state.spin = propagator["spin"].halves(0, highest_serialised_spin);
      state.shape = &functions.lineshape(propagator["parametrization"]);
    }
    const json_field vertex = entry_for(state, chain["vertices"], true);
    const vertex_request spins{
        {.spin = state.spin}, {.spin = state.daughters[0].spin}, {.spin = state.daughters[1].spin}};
    if (!is_whole(spins.parent.spin + spins.first.spin + spins.second.spin))
      vertex.refuse(fmt::format("cannot take the spin {} to {} and {}", spin_text(spins.parent.spin),
                                spin_text(spins.first.spin), spin_text(spins.second.spin)));
    vertex["type"].text() == "ls" ? take_wave(state, vertex, spins) : take_helicities(state, vertex, spins);
    if (!vertex.text_of("formfactor").empty()) state.form_factor = functions.form_factor(vertex["formfactor"]);
  }

  static void take_wave(serialised_state& state, const json_field& vertex, const vertex_request& spins) {
    const int wave = vertex["l"].whole_number(0, highest_wave);
    const double total_spin = vertex["s"].halves(0, 2 * highest_serialised_spin);
    if (!can_couple(spins.first.spin, spins.second.spin, total_spin) || !can_couple(wave, total_spin, state.spin))
      vertex.refuse(fmt::format("has l = {} and s = {}, which cannot take the spin {} to {} and {}", wave,
                                spin_text(total_spin), spin_text(state.spin), spin_text(spins.first.spin),
                                spin_text(spins.second.spin)));
    state.wave = {wave, total_spin};
    state.table = table_of_wave(spins, wave, total_spin);
    state.label =
        std::string{'_', wave_letters[wave]} + (spins.first.spin * spins.second.spin > 0 ? spin_label(total_spin) : "");
  }

  /// The pair (0, 0) is its own image, and counts once.
  static void take_helicities(serialised_state& state, const json_field& vertex, const vertex_request& spins) {
    const std::string& type = vertex["type"].text();
    if (type != "helicity" && type != "parity") vertex["type"].expect("ls, helicity or parity");
    const std::vector<json_field> given = vertex["helicities"].entries(2, 2);
    const helicity_pair pair{given[0].halves(-100, 100), given[1].halves(-100, 100)};
    if (!contains(helicity_pairs(spins), pair))
      vertex["helicities"].expect(fmt::format("possible for the spin {} going to {} and {}", spin_text(state.spin),
                                              spin_text(spins.first.spin), spin_text(spins.second.spin)));
    state.table = {{pair, 1}};
    state.label = "_" + projection_label(pair.first) + "_" + projection_label(pair.second);
    if (type == "helicity") return;
    const json_field sign = vertex["parity_factor"];
    if (sign.text() != "+" && sign.text() != "-") sign.expect(R"("+" or "-")");
    state.table.emplace(helicity_pair(0.0 - pair.first, 0.0 - pair.second), sign.text() == "+" ? 1 : -1);
  }
};

}  // namespace amp::detail
