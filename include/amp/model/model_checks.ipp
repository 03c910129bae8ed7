#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/model/lowering.hpp>
#include <amp/model/model_checks.hpp>
#include <amp/physics/spin_density.hpp>

namespace amp::detail {

AMP_INLINE model_structure structure_of(const model_declaration& declaration, const std::vector<tag>& tags) {
  limits::require(declaration.channel.process.size(), limits::final_particles, "final particles");
  limits::require(declaration.terms.size(), limits::terms, "terms");
  model_structure structure = lowering::of(declaration, tags);
  const reaction& process = structure.process();
  for (const auto& [particles, mass, name] : process.long_lived) {
    reaction own = process;
    std::erase_if(own.long_lived, [set = particles](const long_lived_state& each) { return each.particles == set; });
    if (!(mass > own.threshold(particles)))
      throw error_saying({name, " is too light for its decay; to be off its mass shell it needs a lineshape"});
  }
  if (const auto& range = process.mass_range; range && !(range->first < range->second && range->second < 1e3))
    throw error_saying({"the range ", number_text(range->first), ":", number_text(range->second),
                        " of the total mass is empty, or not in GeV"});
  if (!(process.parent.mass > process.threshold(process.all())))
    throw error_saying({"the parent is too light for ", process.text()});
  for (const parameter& p : structure.parameters) checked(p);
  return structure;
}

AMP_INLINE void check_masses(const std::vector<parameter>& parameters, const reaction& process) {
  for (const parameter& p : parameters) {
    if (!p.name.ends_with(".mass") && !p.name.ends_with(".width")) continue;
    const double largest = std::max(p.value, p.constraint ? p.constraint->mean : 0);
    if (largest > 5 * process.parent.mass)
      throw error_saying({"'", p.name, "' is ", number_text(largest), "; amp needs GeV"});
    if (p.value == 0 && p.low == 0 && !p.is_floating) throw error_saying({"'", p.name, "' is 0, and must be positive"});
  }
}

AMP_INLINE void check_spin_state(const std::vector<parameter>& parameters, const model_structure& structure) {
  for (const parameter& p : parameters) {
    if (is_asymmetry(p) && !(std::abs(p.value) <= 1))
      throw error_saying({"'", p.name, "' is ", number_text(p.value), ", and an asymmetry is from -1 to 1"});
  }
  const std::vector<parameter> own = entries_at(parameters, structure.spin_state);
  const std::vector<double> values = mapped(own, &parameter::value);
  if (spin_density<double>(structure.process().parent.spin, values).margin() > -1e-9) return;
  std::string listed;
  for (const parameter& p : own)
    listed += p.value != 0 ? (listed.empty() ? "" : ", ") + p.name + " = " + number_text(p.value) : "";
  throw error_saying(
      {"the spin state of ", structure.process().parent.name, " is unphysical with ", listed,
       own.size() == 3 ? ": the polarisation is longer than 1" : ": its density matrix has a negative eigenvalue"});
}

}  // namespace amp::detail
