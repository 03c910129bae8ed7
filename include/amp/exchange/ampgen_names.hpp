// What AmpGen's particles, couplings and parameters are called in a model.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/coupling.hpp>
#include <amp/exchange/ampgen_catalogue.hpp>
#include <amp/exchange/ampgen_draft.hpp>
#include <amp/exchange/ampgen_states.hpp>

namespace amp::detail::ampgen {

class model_names {
 public:
  model_names(const options& given, const table_particle& parent, particle_names final_state)
      : options_(&given), parent_(&parent), final_state_(std::move(final_state)) {
    for (const auto& [name, properties] : catalogue_by_name()) {
      for (const auto each : {properties.name, properties.antiparticle})
        particles_.name_of("catalogue " + std::string(each), std::string(each));
    }
  }

  /// The catalogue's name, if it has the particle. Any other ends in its charge, and so is no word of C++.
  std::string of(const table_particle& p) {
    if (const auto known = in_catalogue(p)) return std::string(known->name);
    std::string name = plain_name(p.name);
    const bool has_charge = name.ends_with("_0") || name.ends_with("_plus") || name.ends_with("_minus");
    constexpr std::array endings{"_minus", "_0", "_plus"};
    if (!has_charge && !p.has_no_pole()) name += endings[std::clamp(p.charge, -1, 1) + 1];
    return particles_.name_of(p.name, name);
  }

  /// A decay is called after its resonances, the waves that it names, and the part of a lineshape that it is.
  std::string of_coupling(const std::string& name) {
    const rule* found = options_->rule_called(name);
    if (found == nullptr) return couplings_.name_of(name, plain_name(name));
    std::vector<std::string> words;
    found->tree.for_each([&](const decay& node) {
      const bool is_parent = &node == &found->tree && node.head == parent_;
      const bool is_final =
          final_state_.contains(node.head->name) || final_state_.contains(node.head->conjugate().name);
      if (!is_parent && (!node.daughters.empty() || !is_final)) words.push_back(of(*node.head));
    });
    if (words.empty()) words = {"NR"};
    const std::string& lineshape = found->tree.options.lineshape;
    if (words.size() == 1 && found->tree.head != parent_ && found->tree.head != parent_->antiparticle) {
      if (!lineshape.empty()) words.push_back(plain_name(lineshape.substr(lineshape.find('.') + 1)));
      if (lineshape.empty()) append(words, mapped(found->tree.daughters, [&](const decay& d) { return of(*d.head); }));
    }
    found->tree.for_each([&](const decay& node) {
      if (node.options.wave != 0) words.emplace_back(1, wave_letters[node.options.wave]);
      if (node.options.coupling_scheme != 0) words.back() += std::to_string(node.options.coupling_scheme);
    });
    return couplings_.name_of(name, joined(words, "_"));
  }

  /// A name for a term or a coupling that no line has.
  std::string of_another_coupling(const std::string& wish) {
    return couplings_.name_of("another " + std::to_string(++others_), wish);
  }

  /// With its owner, as in rho0_770.mass.
  std::string of_parameter(const std::string& name) {
    if (name.ends_with("_Re") || name.ends_with("_Im")) {
      const coupling kind = options_->is_polar ? coupling(0, 0) : cartesian(0, 0);
      return of_coupling(name.substr(0, name.size() - 3)) + kind.suffixes()[name.ends_with("_Re") ? 0 : 1];
    }
    const std::size_t end = std::min(name.find("::"), name.find('_'));
    const table_particle* owner = options_->table().find(name.substr(0, end));
    if (end == std::string::npos || (owner == nullptr && name[end] == '_'))
      return parameters_.name_of(name, "shared." + plain_name(name));
    static const std::map<std::string, std::string> renamed{{"s0_prod", "s_production"},
                                                            {"GLASS_F", "F"},
                                                            {"GLASS_phiF", "phi_F"},
                                                            {"GLASS_R", "R"},
                                                            {"GLASS_phiR", "phi_R"},
                                                            {"GLASS_a", "a"},
                                                            {"GLASS_r", "r"},
                                                            {"M", "mass"},
                                                            {"A", "a"},
                                                            {"g_2K", "g_KK"},
                                                            {"g_2eta", "g_eta_eta"},
                                                            {"sA", "s_A"},
                                                            {"s0_4pi", "s_4pi"},
                                                            {"lambda_4pi", "lambda"}};
    const std::string own = plain_name(name.substr(end));
    return parameters_.name_of(name, (owner != nullptr ? of(*owner) : plain_name(name.substr(0, end))) + '.' +
                                         (renamed.contains(own) ? renamed.at(own) : own));
  }

  /// The same for a parameter of a lineshape. A model knows a mass or a width by the end of its name.
  std::string of_quantity(const std::string& name, const std::string& quantity) {
    std::string usual = of_parameter(name);
    const std::string own = usual.substr(usual.find('.') + 1);
    const bool is_coupling = name.ends_with("_Re") || name.ends_with("_Im");
    std::string its_quantity = name.starts_with("Flatte::") ? "coupling" : "";
    if (own == "mass" || own == "width" || own == "radius") its_quantity = own;
    if (its_quantity == quantity && !is_coupling) return usual;
    usual[usual.find('.')] = '_';
    return usual + '.' + (quantity.empty() ? "value" : quantity);
  }

 private:
  const options* options_;
  const table_particle* parent_;
  particle_names final_state_;
  name_pool particles_;
  name_pool couplings_;
  name_pool parameters_;
  int others_ = 0;
};

}  // namespace amp::detail::ampgen
