// The particles of a model as source: from the catalogue where it has them, and otherwise declared from the table.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <amp/exchange/ampgen_names.hpp>

namespace amp::detail::ampgen {

class particle_writer {
 public:
  /// `weak` holds those that the table lets break parity or strangeness, where the catalogue does not.
  particle_writer(model_names& names, std::set<const table_particle*>& weak) : names_(&names), weak_(&weak) {}

  std::string text_of(const table_particle& p) {
    if (p.has_no_pole()) return "nonresonant<" + literal(p.spin) + '>';
    if (in_catalogue(p) && !weak_->contains(&p)) return names_->of(p);
    const particle_properties own = properties_of(p);
    std::vector<std::string> fields{names_->of(p), ".mass = " + literal(own.mass)};
    if (own.width > 0) fields.push_back(".width = " + literal(own.width));
    if (own.charge != 0) fields.push_back(".charge = " + std::to_string(own.charge));
    fields.push_back(".spin = " + literal(own.spin));
    fields.push_back(".parity = " + std::to_string(own.parity));
    if (own.strangeness != 0) fields.push_back(".strangeness = " + std::to_string(own.strangeness));
    if (own.mixed_strangeness) fields.emplace_back(".mixed_strangeness = true");
    if (own.weak) fields.emplace_back(".weak = true");
    if (p.conjugate().name != p.name) fields.push_back(".antiparticle = \"" + names_->of(p.conjugate()) + '"');
    declared_[fields[0]] = call("AMP_PARTICLE", fields) + ';';
    return "from_table::" + fields[0];
  }

  /// As the compiler will see them.
  [[nodiscard]] particle_properties properties_of(const table_particle& p) const {
    const int strangeness = std::clamp(-p.quarks.begin()->at(2), -3, 3);
    const bool is_mixed =
        std::ranges::any_of(p.quarks, [&](const auto& q) { return q[2] == strangeness && q[2] != 0; });
    particle_properties own = in_catalogue(p).value_or(particle_properties{.charge = p.charge,
                                                                           .spin = p.spin,
                                                                           .parity = p.parity,
                                                                           .strangeness = strangeness,
                                                                           .mixed_strangeness = is_mixed});
    own.mass = p.mass;
    own.width = p.width;
    own.weak = own.weak || weak_->contains(&p);
    return own;
  }

  void make_weak(const table_particle& p) { weak_->insert(&p); }

  [[nodiscard]] std::string declarations() const {
    std::string text;
    for (const auto& each : declared_) text += wrapped(each.second, "", "             ");
    return text.empty() ? "" : "namespace from_table {\n" + text + "}  // namespace from_table\n\n";
  }

 private:
  model_names* names_;
  std::set<const table_particle*>* weak_;
  std::map<std::string, std::string> declared_;
};

}  // namespace amp::detail::ampgen
