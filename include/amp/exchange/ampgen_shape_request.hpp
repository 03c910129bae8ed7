// A lineshape as a vertex of AmpGen's asks for it: KIND.MODIFIER.
#pragma once

#include <string>
#include <vector>

#include <amp/exchange/ampgen_numbers.hpp>

namespace amp::detail::ampgen {

/// What gives a vertex its lineshape, after AmpGen's defaults.
struct shape_request {
  const branch* vertex;
  std::string owner;  ///< Of the parameters that have no name.
  std::string kind;
  std::string modifier;
  bool has_own_modifier;  ///< It is not Particle::DefaultModifier.

  [[nodiscard]] const table_particle& resonance() const { return *vertex->resonance; }
  [[nodiscard]] int wave() const { return vertex->options.wave; }
  [[nodiscard]] input_error error(const std::string& message) const { return vertex->source->error(message); }

  [[nodiscard]] input_error refusal(const std::string& condition = {}) const {
    const std::string name = kind + (modifier.empty() ? "" : '.' + modifier);
    return error("the lineshape " + name + " of " + resonance().name + " has no counterpart" + condition);
  }

  /// AmpGen ignores a modifier that it does not know.
  void allow(const std::vector<std::string>& modifiers) const {
    if (has_own_modifier && !contains(modifiers, modifier)) throw refusal();
  }

  [[nodiscard]] wanted_parameter of_resonance(const std::string& name, double standard) const {
    return {resonance().name + '_' + name, standard, owner + '.' + name, name};
  }
};

}  // namespace amp::detail::ampgen
