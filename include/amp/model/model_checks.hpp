// What must hold of any model before it is evaluated.
#pragma once

#include <algorithm>
#include <vector>

#include <amp/core/limits.hpp>
#include <amp/model/lowering.hpp>

namespace amp::detail {

/// Without its widths.
[[gnu::cold]] inline model_structure structure_of(const model_declaration& declaration, const std::vector<tag>& tags) {
  const reaction& process = declaration.channel.process;
  limits::require(process.size(), limits::final_particles, "final particles");
  limits::require(declaration.terms.size(), limits::terms, "terms");
  model_structure structure = lowering::of(declaration, tags);
  if (const auto& range = process.mass_range; range && !(range->first < range->second && range->second < 1e3))
    throw error_saying({"the range ", number_text(range->first), ":", number_text(range->second),
                        " of the total mass is empty, or not in GeV"});
  if (!(process.parent.mass > process.threshold(process.all())))
    throw error_saying({"the parent is too light for ", process.text()});
  for (const parameter& p : structure.parameters) checked(p);
  return structure;
}

/// Throws for a mass or width that is 0, or so large that it must be in MeV.
[[gnu::cold]] inline void check_masses(const std::vector<parameter>& parameters, const reaction& process) {
  for (const parameter& p : parameters) {
    if (!p.name.ends_with(".mass") && !p.name.ends_with(".width")) continue;
    const double largest = std::max(p.value, p.constraint ? p.constraint->mean : 0);
    if (largest > 5 * process.parent.mass)
      throw error_saying({"'", p.name, "' is ", number_text(largest), "; amp needs GeV"});
    if (p.value == 0 && p.low == 0 && !p.is_floating) throw error_saying({"'", p.name, "' is 0, and must be positive"});
  }
}

}  // namespace amp::detail
