// The events at which a serialised model is checked.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/exchange/serialised_decay.hpp>
#include <amp/model/fixed_model.hpp>
#include <amp/model/quasi_random_events.hpp>

namespace amp::detail {

using event_momenta = std::vector<four_vector<double>>;

/// A state's mass, and the angles of its first daughter in its helicity frame.
struct vertex_variables {
  double mass;
  double phi = 0;
  double cosine = 0;
};

/// Sets the momenta of a state's final particles in its rest frame, with the frames of docs/spin.md. `states` has each
/// state by its particles. False if one is too light for its daughters.
inline bool place_daughters(const serialised_state& state, const std::map<particle_set, vertex_variables>& states,
                            event_momenta& p) {
  const auto [mass, phi, cosine] = states.at(state.particles);
  if (state.is_final()) return true;
  const auto mass_of = [&](std::size_t d) { return states.at(state.daughters[d].particles).mass; };
  if (!(mass >= mass_of(0) + mass_of(1) && mass > 0)) return false;
  const double q = mass * abs(phase_space(square(mass), mass_of(0), mass_of(1))) / 2;
  const double sine = std::sqrt((1 - cosine) * (1 + cosine));
  for (std::size_t d = 0; d < 2; ++d) {
    const serialised_state& daughter = state.daughters[d];
    if (!place_daughters(daughter, states, p)) return false;
    const double energy = std::hypot(q, mass_of(d));
    const double turn = d == 0 ? 1 : -1;
    for (const std::size_t k : daughter.leaves()) {
      const four_vector<double> boosted =
          daughter.is_final() ? four_vector<double>{energy, 0, 0, q}
                              : four_vector<double>{(energy * p[k].E + q * p[k].pz) / mass_of(d), p[k].px, p[k].py,
                                                    (energy * p[k].pz + q * p[k].E) / mass_of(d)};
      const double x = turn * (cosine * boosted.px + sine * boosted.pz);
      p[k] = {boosted.E, std::cos(phi) * x - std::sin(phi) * boosted.py, std::sin(phi) * x + std::cos(phi) * boosted.py,
              turn * (cosine * boosted.pz - sine * boosted.px)};
    }
  }
  return true;
}

/// From the masses and angles that the distribution's "variables" name.
inline event_momenta event_by_angles(const json_field& point, const json_field& variables,
                                     const serialised_decay& decay) {
  const std::size_t count = decay.final_state.size();
  const named_fields given(point["parameters"].entries(), "parameter of " + point.place() + " called");
  std::map<particle_set, vertex_variables> states;
  for (std::size_t k = 0; k < count; ++k) states[only_particle(k)] = {decay.final_state[k].mass};
  serialised_state root;
  std::set<std::string> nodes;
  for (const json_field& each : variables.entries(count - 1, count - 1)) {
    const std::vector<json_field> names = each["mass_phi_costheta"].entries(3, 3);
    const auto value = [&](std::size_t k, double low, double high) {
      return given.named_by(names[k])["value"].number(low, high);
    };
    const serialised_state node = topology_in(each["node"], count);
    states[node.particles] = {value(0, 0, 1e3), value(1, -1e3, 1e3), value(2, -1, 1)};
    nodes.insert(node.text());
    if (node.particles == decay.all()) root = node;
  }
  root.for_each_vertex([&](const serialised_state& state) { nodes.erase(state.text()); });
  if (root.is_final() || !nodes.empty() || states.size() != 2 * count - 1)
    variables.refuse("are not the nodes of one topology");
  event_momenta p(count);
  if (!place_daughters(root, states, p)) point.refuse("is outside the phase space");
  return p;
}

/// Of an entry of "parameter_points". Later files give its momenta.
inline event_momenta event_at(const json_field& point, const json_field& distribution, const serialised_decay& decay) {
  const std::size_t count = decay.final_state.size();
  event_momenta p;
  for (std::size_t k = 0; point.find("final_state") && k < count; ++k) {
    const json_field own = entry_with_index(point["final_state"], count, k + 1)["p"];
    p.push_back({own["E"].number(0), own["px"].number(), own["py"].number(), own["pz"].number()});
  }
  if (p.empty()) p = event_by_angles(point, distribution["variables"], decay);
  if (const double mass = std::sqrt(mass2(total_of(decay.all(), p.data())));
      !(std::abs(mass / decay.parent.mass - 1) < 1e-6))
    point.refuse(
        fmt::format("has the total mass {:.9g}, and the parent of '{}' has {}", mass, decay.name, decay.parent.mass));
  return p;
}

inline std::vector<double> intensities_at(const amplitude_model& model, const std::vector<event_momenta>& events) {
  const fixed_model fixed(model);
  block_evaluator evaluate = fixed.evaluator();
  event_block block{.momenta = std::vector<four_vector<column>>(model.process().size())};
  std::vector<double> all;
  while (all.size() < events.size()) {
    block.size = std::min(block_size, events.size() - all.size());
    for (std::size_t lane = 0; lane < block.size; ++lane) {
      for (std::size_t c = 0; c < 4 * block.momenta.size(); ++c)
        block.momenta[c / 4][c % 4].lanes[lane] = events[all.size() + lane][c / 4][c % 4];
    }
    block.pad();
    const column values = fixed.intensities(evaluate(block));
    all.insert(all.end(), values.lanes.begin(), values.lanes.begin() + block.size);
  }
  return all;
}

/// Always the same, and spread over the phase space.
inline std::vector<event_momenta> probe_events(const reaction& process) {
  std::vector<event_momenta> all;
  quasi_random_events(phase_space_mixture(process), random_stream(0, random_purpose::probing, 0))
      .for_each_block(0, 2 * block_size, [&](const event_block& block) {
        for (std::size_t lane = 0; lane < block.size; ++lane) {
          event_momenta& p = all.emplace_back();
          for (std::size_t k = 0; k < process.size(); ++k) p.push_back(block.momentum(k, lane));
        }
      });
  return all;
}

/// Whether two lists of intensities agree to this share of each, or of the median where one is less.
inline bool are_alike(const std::vector<double>& a, const std::vector<double>& b, double tolerance) {
  if (!std::ranges::all_of(a, [](double x) { return std::isfinite(x); })) return false;
  std::vector<double> sorted = a;
  std::ranges::sort(sorted);
  const double median = sorted[sorted.size() / 2];
  return std::ranges::equal(a, b,
                            [&](double x, double y) { return std::abs(x - y) <= tolerance * std::max(x, median); });
}

}  // namespace amp::detail
