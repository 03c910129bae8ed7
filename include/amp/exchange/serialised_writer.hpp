// The document of a three-body model. Its topologies are [[1, 2], 3], [[2, 3], 1] and [[3, 1], 2], which every reader
// takes, and it lists each ordering of identical particles.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/json_file.hpp>
#include <amp/exchange/chain_dynamics.hpp>
#include <amp/exchange/serialised_points.hpp>

namespace amp::detail {

/// A vertex of a file, which stands for a part of a table of helicities.
struct written_vertex {
  json fields;
  double weight;
};

/// H(λa, λb) of a vertex, with the spins of a massive parent and daughters.
struct vertex_table {
  vertex_request spins;
  helicity_table table;

  /// A vertex of a Dalitz plot has only H(0, 0).
  explicit vertex_table(const decay_node& node)
      : spins{{.spin = node.particle.spin},
              {.spin = node.daughters[0].particle.spin},
              {.spin = node.daughters[1].particle.spin}},
        table(node.table.empty() ? helicity_table{{{0, 0}, 1}} : node.table) {}

  /// With the daughters in the other order.
  void turn() {
    for (const auto& [pair, value] : std::exchange(table, {}))
      table[{pair.second, pair.first}] = mirror_sign(spins) * value;
    std::swap(spins.first, spins.second);
  }

  /// One of the type ls if that is the whole table. So no helicity that a photon lacks is ever written.
  [[nodiscard]] std::vector<written_vertex> written(int preferred_wave) const {
    std::vector<int> waves{preferred_wave};
    for (int wave = 0; wave <= highest_wave; ++wave) waves.push_back(wave);
    for (const int wave : waves) {
      for (const double total_spin : projections(spins.first.spin + spins.second.spin)) {
        if (const double weight = total_spin < 0 ? 0 : ratio_to(table_of_wave(spins, wave, total_spin)); weight != 0)
          return {{{{"type", "ls"}, {"l", wave}, {"s", spin_text(total_spin)}}, weight}};
      }
    }
    std::vector<written_vertex> all;
    for (helicity_table left = table; !left.empty();) {
      const auto [pair, value] = *left.rbegin();
      left.erase(pair);
      json fields{{"type", "helicity"}, {"helicities", json::array({spin_text(pair.first), spin_text(pair.second)})}};
      if (const auto image = left.find({-pair.first, -pair.second});
          image != left.end() && is_near(std::abs(image->second), std::abs(value))) {
        fields["type"] = "parity";
        fields["parity_factor"] = image->second * value > 0 ? "+" : "-";
        left.erase(image);
      }
      all.push_back({fields, value});
    }
    return all;
  }

 private:
  static bool is_near(double a, double b) { return std::abs(a - b) <= 1e-14 * std::abs(b); }

  /// 0 unless the two are proportional.
  [[nodiscard]] double ratio_to(const helicity_table& other) const {
    if (other.size() != table.size()) return 0;
    const double ratio = table.begin()->second / other.begin()->second;
    const auto agree = [&](const auto& a, const auto& b) {
      return a.first == b.first && is_near(a.second, ratio * b.second);
    };
    return std::ranges::equal(table, other, agree) ? ratio : 0;
  }
};

class serialised_writer {
 public:
  /// Of the terms that are on. Throws for one that the format cannot hold, and names it.
  static json document_of(const amplitude_model& model, const std::string& name) {
    serialised_writer writer(model);
    const model_structure& structure = model.structure();
    const std::vector<std::size_t> terms = model.active_terms();
    const complex_vector weights =
        coefficient_set(structure, terms, model.values(), {}).evaluate(model.values(), derivative_order::value);
    for (std::size_t k = 0; const model_component* component : components_of(structure, terms)) {
      const model_term& term = structure.terms[component->term];
      try {
        writer.require_expressible(*component, structure.terms[terms.front()]);
        for (std::size_t nth = 0; nth < component->orderings.size(); ++nth) writer.add(*component, nth, weights[k]);
      } catch (const input_error& error) {
        throw input_error("the term '" + term.name + "' cannot be serialised: it " + error.what());
      }
      ++k;
    }
    return writer.whole(name);
  }

 private:
  explicit serialised_writer(const amplitude_model& model)
      : model_(model),
        process_(model.process()),
        values_(model.values()),
        reference_(index_in(process_.final_state, false, [](const auto& each) { return is_whole(each.spin); }) % 3) {}

  void require_expressible(const model_component& component, const model_term& first) const {
    const model_term& term = model_.structure().terms[component.term];
    const auto require = [](bool holds, const std::string& fault) {
      if (!holds) throw input_error(fault);
    };
    require(process_.size() == 3,
            fmt::format("has {} final particles, and amp writes decays to three", process_.size()));
    require(component.tree.current.empty(), "is semileptonic");
    require(!process_.mixes, "mixes with its antiparticle's decay, and the format has no decay time");
    require(!process_.mass_range, "has a range of total masses, and the format has one");
    require(process_.long_lived.empty(), "has a state of fixed mass, and the format needs a lineshape");
    require(!term.is_background, "is a background");
    require(term.sum == first.sum, "does not interfere with '" + first.name + "', and the format has one coherent sum");
  }

  static std::string complex_text(std::complex<double> z) {
    return fmt::format("{} {} {}i", z.real() + 0.0, z.imag() < 0 ? '-' : '+', std::abs(z.imag()));
  }

  /// The particles of the pair beside a spectator, from 1.
  static std::array<std::size_t, 2> pair_beside(std::size_t spectator) {
    return {(spectator + 1) % 3 + 1, (spectator + 2) % 3 + 1};
  }
  static json topology_of(std::size_t spectator) { return json::array({pair_beside(spectator), spectator + 1}); }
  static std::string digits_of(std::size_t spectator) {
    return fmt::format("{}{}", pair_beside(spectator)[0], pair_beside(spectator)[1]);
  }

  void add(const model_component& component, std::size_t nth, std::complex<double> weight) {
    const ordering& indices = component.orderings[nth];
    const bool is_second = component.tree.daughters[0].is_final();
    const decay_node& resonance = component.tree.daughters[is_second ? 1 : 0];
    const std::size_t spectator = indices[is_second ? 0 : 2];
    std::array tables{vertex_table(component.tree), vertex_table(resonance)};
    if (is_second) tables[0].turn();
    if (indices[is_second ? 1 : 0] + 1 != pair_beside(spectator)[0]) tables[1].turn();
    // The lowering has the resonance first in a spin factor, and the sign of that in the weight.
    if (!model_.structure().by_helicities()) tables[0].table = {{{0, 0}, 1.0 * sign_of_power(resonance.particle.spin)}};

    const chain_dynamics dynamics(model_.structure(), component, nth, spectator, values_);
    weight *= dynamics.constant * exchange_sign(process_, component.orderings.front(), indices);
    if (!std::isfinite(std::abs(weight))) throw input_error("has a weight that is not finite");
    const json propagator{{"spin", spin_text(resonance.particle.spin)},
                          {"node", pair_beside(spectator)},
                          {"parametrization", lineshape_name(dynamics, resonance.name, spectator)}};
    for (written_vertex outer : tables[0].written(component.tree.wave)) {
      outer.fields.update(
          {{"node", topology_of(spectator)}, {"formfactor", form_factor_name(dynamics.form_factors[0])}});
      for (written_vertex inner : tables[1].written(resonance.wave)) {
        inner.fields.update(
            {{"node", pair_beside(spectator)}, {"formfactor", form_factor_name(dynamics.form_factors[1])}});
        const json chain{{"name", model_.structure().terms[component.term].name},
                         {"topology", topology_of(spectator)},
                         {"propagators", json::array({propagator})},
                         {"vertices", json::array({outer.fields, inner.fields})}};
        const std::size_t k = find_or_add(chains_, chain);
        weights_.resize(chains_.size());
        weights_[k] += weight * outer.weight * inner.weight;
      }
    }
    if (chains_.size() > limits::chains) throw input_error(fmt::format("brings the chains to over {}", limits::chains));
  }

  /// Equal functions are one.
  std::string function_name(const std::string& wanted, const json& fields) {
    const std::size_t k = find_or_add(functions_, fields);
    if (k == function_names_.size()) function_names_.push_back(names_.take(wanted));
    return function_names_[k];
  }

  std::string form_factor_name(const chain_dynamics::form_factor& factor) {
    const auto [wave, radius] = factor;
    if (wave == 0) return "";
    if (radius == 0)
      return function_name(fmt::format("MomentumPower_l{}", wave), {{"type", "MomentumPower"}, {"l", wave}});
    return function_name(fmt::format("BlattWeisskopf_l{}", wave),
                         {{"type", "BlattWeisskopf"}, {"radius", radius}, {"l", wave}});
  }

  std::string lineshape_name(const chain_dynamics& dynamics, const std::string& resonance, std::size_t spectator) {
    const std::string x = "m_" + digits_of(spectator) + "_sq";
    if (const auto& own = dynamics.breit_wigner)
      return function_name(resonance, {{"type", "BreitWigner"},
                                       {"x", x},
                                       {"mass", own->mass},
                                       {"width", own->width},
                                       {"ma", own->m_a},
                                       {"mb", own->m_b},
                                       {"l", own->wave},
                                       {"d", own->wave == 0 ? 1 : own->radius}});
    const auto& number = dynamics.lineshape.number();
    if (number && number->imag() == 0)
      return function_name(resonance,
                           {{"type", "Polynomial"}, {"x", x}, {"coefficients", json::array({number->real()})}});
    // Julia needs the variable even in a constant.
    const std::string text = boost::replace_all_copy(dynamics.lineshape.text() + (number ? " + 0*σ" : ""), "σ", x);
    try {
      expression_parser::parse(text, {});
    } catch (const input_error& error) {
      throw input_error(std::string("has a lineshape whose expression could not be read back: ") + error.what());
    }
    return function_name(resonance, {{"type", "generic_function"}, {"expression", text}});
  }

  [[nodiscard]] json kinematics() const {
    const auto state = [](const particle_properties& p, std::size_t index) {
      return json{{"index", index}, {"name", p.name}, {"spin", spin_text(p.spin)}, {"mass", p.mass}};
    };
    json all{{"initial_state", state(process_.parent, 0)}};
    for (std::size_t k = 0; k < 3; ++k) all["final_state"].push_back(state(process_.final_state[k], k + 1));
    return all;
  }

  /// The intensity at some points, in the variables of the reference topology.
  void add_checksums(json& document, const std::string& name, const std::array<std::string, 6>& variables) const {
    const particle_set pair = process_.all() & ~only_particle(reference_);
    const double low = process_.threshold(pair);
    const double high = process_.limit(pair);
    const serialised_state topology = topology_in(json_field(nlohmann::json(topology_of(reference_))), 3);
    std::map<particle_set, vertex_variables> states{{process_.all(), {process_.parent.mass}}};
    for (std::size_t k = 0; k < 3; ++k) states[only_particle(k)] = {process_.final_state[k].mass};
    std::vector<event_momenta> events;
    for (const auto& [share, cosine] :
         {std::pair{0.11, -0.37}, {0.29, 0.83}, {0.47, -0.91}, {0.61, 0.23}, {0.79, -0.59}, {0.93, 0.53}}) {
      states[pair] = {low + share * (high - low), 0, cosine};
      place_daughters(topology, states, events.emplace_back(3));
      json point{{"name", fmt::format("validation_point{}", events.size())}};
      for (std::size_t k = 0; const double value : {states[pair].mass, 0.0, cosine, process_.parent.mass, 0.0, 0.0})
        point["parameters"].push_back({{"name", variables[k++]}, {"value", value}});
      document["parameter_points"].push_back(point);
    }
    for (std::size_t k = 0; const double value : intensities_at(model_, events)) {
      if (!std::isfinite(value)) throw input_error("the model cannot be serialised: its intensity is not finite");
      const json point = document["parameter_points"][k++]["name"];
      document["misc"]["amplitude_model_checksums"].push_back(
          {{"point", point}, {"distribution", name}, {"value", value}});
    }
    constexpr double pi = std::numbers::pi;
    json axes;
    for (std::size_t k = 0;
         const auto& [least, most] :
         {std::pair{low, high}, {-pi, pi}, {-1, 1}, {process_.parent.mass, process_.parent.mass}, {-pi, pi}, {-1, 1}})
      axes.push_back({{"name", variables[k++]}, {"min", least}, {"max", most}});
    document["domains"].push_back({{"name", "default"}, {"type", "product_domain"}, {"axes", axes}});
  }

  json whole(const std::string& name) {
    for (std::size_t k = 0; k < chains_.size(); ++k) chains_[k]["weight"] = complex_text(weights_[k]);
    const std::string pair = digits_of(reference_);
    const std::string all = fmt::format("{}_{}", pair, reference_ + 1);
    const std::array x{"m_" + pair, "phi_" + pair, "cos_theta_" + pair, "m_" + all, "phi_" + all, "cos_theta_" + all};
    const json variables =
        json::array({{{"node", pair_beside(reference_)}, {"mass_phi_costheta", {x[0], x[1], x[2]}}},
                     {{"node", topology_of(reference_)}, {"mass_phi_costheta", {x[3], x[4], x[5]}}}});
    json document;
    document["distributions"].push_back(
        {{"name", name},
         {"type", "HadronicUnpolarizedIntensity"},
         {"decay_description",
          {{"kinematics", kinematics()}, {"reference_topology", topology_of(reference_)}, {"chains", chains_}}},
         {"variables", variables},
         {"parameters", json::array()}});
    for (std::size_t k = 0; k < functions_.size(); ++k) {
      document["functions"].push_back({{"name", function_names_[k]}});
      document["functions"].back().update(functions_[k]);
    }
    add_checksums(document, name, x);
    return document;
  }

  const amplitude_model& model_;
  const reaction& process_;
  std::vector<double> values_;
  std::size_t reference_;     // the spectator; with a lone fermion there, alignment_signs::dalitz_plot changes nothing
  std::vector<json> chains_;  // without their weights
  std::vector<std::complex<double>> weights_;
  std::vector<json> functions_;  // without their names
  std::vector<std::string> function_names_;
  name_pool names_;
};

}  // namespace amp::detail
