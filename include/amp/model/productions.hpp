// Sorts the decays of one resonance by how it is produced.
//
// Components that differ only below the resonance share a production. Their decays interfere, and their couplings are
// those of the decays, times a common factor. So it is all one whether the decays are terms or a sum inside one term.
// The rates of different productions add. Usually each has the same decays in the same ratios, and one stands for all.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/model/structure.hpp>
#include <amp/model/width_choice.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail {

/// The decays in one production.
using production = std::vector<weighted_decay>;

/// A vertex's particle and waves, and which lineshape it has.
inline std::string vertex_key(const decay_node& node, bool conjugated) {
  const particle_properties& p = node.particle;
  std::string key(conjugated && !p.antiparticle.empty() ? p.antiparticle : p.name);
  key += " " + std::to_string(node.wave) + spin_text(node.total_spin) + node.current;
  if (!node.shape) return key;
  for (const parameter& each : node.shape->parameters) key += " " + each.name;
  return key + " " + std::to_string(node.shape->part);
}

/// The same text for the same decay of a resonance and of its antiparticle.
inline std::string decay_key(const decay_node& resonance) {
  const bool conjugated = resonance.particle.antiparticle > resonance.particle.name;
  std::string key = std::to_string(resonance.wave) + spin_text(resonance.total_spin);
  resonance.for_each([&](const decay_node& node) {
    if (&node != &resonance) key += "(" + vertex_key(node, conjugated);
    if (node.conventions.size) key += " " + node.conventions.size->name;
    for (const declared_factor& factor : node.factors) key += " * " + factor.description;
  });
  return key;
}

/// The same text for trees that differ only below `resonance`, or in the order of daughters, which changes `sign`.
inline std::string production_key(const decay_node& node, const decay_node& resonance, int& sign) {
  if (&node == &resonance) return std::string(node.particle.name) + "*" + std::to_string(node.shape.value().part);
  if (node.is_final()) return std::string(node.particle.name);
  std::string first = production_key(node.daughters[0], resonance, sign);
  std::string second = production_key(node.daughters[1], resonance, sign);
  if (second < first) {
    std::swap(first, second);
    const double a = node.daughters[0].particle.spin;
    const double b = node.daughters[1].particle.spin;
    sign *= sign_of_power(node.wave + (a > 0 && b > 0 ? a + b - node.total_spin : 0));
  }
  return vertex_key(node, false) + "(" + first + ", " + second + ")";
}

/// Removes the couplings that multiply every one of these decays.
inline void remove_common_couplings(const std::vector<weighted_decay*>& decays) {
  for (const coupling_slots& c : std::vector(decays.front()->weight.couplings)) {
    const auto has_it = [&](const weighted_decay* d) { return std::ranges::count(d->weight.couplings, c) != 0; };
    if (!std::ranges::all_of(decays, has_it)) continue;
    for (weighted_decay* d : decays) d->weight.couplings.erase(std::ranges::find(d->weight.couplings, c));
  }
}

inline production without_common_couplings(production decays) {
  std::vector<weighted_decay*> all;
  for (weighted_decay& decay : decays) all.push_back(&decay);
  remove_common_couplings(all);
  return decays;
}

/// Whether two productions, each without its common couplings, have the same decays in the same ratios.
inline bool are_proportional(const production& a, const production& b) {
  const auto alike = [](const weighted_decay& x, const weighted_decay& y) {
    return decay_key(*x.tree) == decay_key(*y.tree) &&
           std::ranges::is_permutation(x.weight.couplings, y.weight.couplings);
  };
  const auto partner = std::ranges::find_if(b, [&](const weighted_decay& y) { return alike(a.front(), y); });
  if (a.size() != b.size() || partner == b.end()) return false;
  const auto is_in = [&](const weighted_decay& x, const weighted_decay& y) {
    const std::complex<double> left = x.weight.constant * partner->weight.constant;
    return alike(x, y) && std::abs(left - y.weight.constant * a.front().weight.constant) <= 1e-12 * std::abs(left);
  };
  return std::ranges::all_of(a, [&](const weighted_decay& x) {
    return std::ranges::any_of(b, [&](const weighted_decay& y) { return is_in(x, y); });
  });
}

/// Those of the terms in `on`, without the couplings that cannot change the shape of the rate. CP asymmetries stay out,
/// since a resonance and its antiparticle have one width. The decays point into `structure`.
inline std::vector<production> productions_of(const std::string& resonance, const model_structure& structure,
                                              const std::vector<bool>& on) {
  std::vector<std::tuple<std::size_t, std::size_t, std::string>> keys;
  std::vector<production> all;
  for (const model_component& component : structure.components) {
    if (!on[component.term] || component.is_other_flavour) continue;
    const model_term& term = structure.terms[component.term];
    component.tree.for_each([&](const decay_node& node) {
      if (!node.has_implied_width || resonance_name(node) != resonance) return;
      int sign = 1;
      const std::size_t index =
          find_or_add(keys, {term.sum, component.helicity, production_key(component.tree, node, sign)});
      resolved_weight weight{1.0 * sign * term.weight.constant * component.weight.constant, term.weight.couplings};
      weight.couplings.insert(weight.couplings.end(), component.weight.couplings.begin(),
                              component.weight.couplings.end());
      weight.couplings = mapped(weight.couplings, &coupling_slots::without_shift);
      all.resize(keys.size());
      all[index].push_back({&node, std::move(weight), component.term});
    });
  }
  if (all.empty()) return all;
  const production first = without_common_couplings(all.front());
  if (std::ranges::all_of(all,
                          [&](const production& p) { return are_proportional(first, without_common_couplings(p)); }))
    return {first};
  std::vector<weighted_decay*> decays;
  for (production& each : all) {
    for (weighted_decay& decay : each) decays.push_back(&decay);
  }
  remove_common_couplings(decays);
  return all;
}

}  // namespace amp::detail
