#pragma once

#include <array>

#include <fmt/format.h>

#include <amp/core/text_table.hpp>
#include <amp/model/describe.hpp>
#include <amp/model/pole_notes.hpp>
#include <amp/model/width_choice.hpp>

namespace amp {
namespace detail {

inline const char* convention_name(barrier form) {
  return std::array{"at_pole", "at_threshold", "unnormalised", "with_momentum", "none"}[static_cast<std::size_t>(form)];
}
inline const char* convention_name(pole_daughters rule) {
  return rule == pole_daughters::nominal ? "nominal" : "event";
}
inline const char* convention_name(spin_formalism form) {
  return form == spin_formalism::covariant ? "covariant" : "zemach";
}

inline std::string conventions_text(const model_structure& structure) {
  const conventions& c = structure.declaration.channel.conventions;
  text_table table;
  table.add({"  parent_barrier", convention_name(c.parent_barrier)});
  table.add({"  resonance_barrier", convention_name(c.resonance_barrier)});
  table.add({"  parent_pole", convention_name(c.parent_pole)});
  table.add({"  resonance_pole", convention_name(resonance_pole_of(c))});
  table.add({"  daughters_on_pole", convention_name(daughters_on_pole_of(c))});
  const bool is_serialised = !structure.declaration.channel.distribution.empty();
  table.add({"  spin", structure.by_helicities() || is_serialised ? "helicities" : convention_name(c.spin)});
  table.add({"  identical_particles", c.identical_particles == symmetrisation::sum ? "sum" : "normalised"});
  if (c.parent_frame == barrier_frame::resonance) table.add({"  parent_frame", "resonance"});
  return table.text();
}

/// Its wave, or its helicities.
inline std::string coupling_text(const decay_node& node) {
  std::vector<std::string> entries;
  for (const auto& [pair, value] : node.table)
    entries.insert(entries.begin(),
                   fmt::format("H({}, {}) = {:.6g}", spin_text(pair.first), spin_text(pair.second), value));
  if (node.total_spin == unnamed) return joined(entries, ", ");
  const bool has_choice = node.daughters[0].particle.spin > 0 && node.daughters[1].particle.spin > 0;
  return fmt::format("{} wave{}", wave_letters[node.wave],
                     has_choice ? ", total spin " + spin_text(node.total_spin) : "");
}

/// One vertex, with the conventions in which it differs from the model's.
inline std::string vertex_text(const decay_node& node, bool parent, const amplitude_model& model) {
  const conventions& defaults = model.structure().declaration.channel.conventions;
  const auto& chosen = node.conventions;
  if (!node.current.empty())
    return fmt::format("{} -> {} W: {}{}", node.name, node.daughters[0].name, node.current,
                       node.scales.empty() ? "" : ", times " + node.scales[0].by.name);
  if (node.daughters[0].particle.lepton_family != 0 && node.table.empty())
    return fmt::format("W -> {} {}: {}", node.daughters[0].name, node.daughters[1].name,
                       node.shape.value().description);
  std::string text =
      fmt::format("{} -> {} {}: {}", node.name, node.daughters[0].name, node.daughters[1].name, coupling_text(node));
  if (node.name != node.particle.name) text.insert(node.name.size(), fmt::format(" ({})", node.particle.name));
  if (node.is_long_lived) text += ", of fixed mass";
  if (node.shape) text += ", " + node.shape->description;
  if (node.has_implied_width) text += " with the width that its decays imply";
  if (node.shape && node.shape->cascade && !node.has_implied_width && node.shape->tabulated &&
      node.shape->tabulated->reads_decay_rate(*node.shape->tabulated->kernel, node.shape->parameters, node.wave))
    text += " with the two-body width";
  for (const auto& scale : node.scales) text += ", times a function of " + scale.by.name;
  for (const auto& factor : node.factors) text += ", times " + factor.description;
  for (const auto& c : node.weight.couplings) text += ", times the coupling " + c.name();
  const auto is_fixed = [](const decay_node& each) { return each.is_final() || each.is_long_lived; };
  const bool has_barrier = node.wave > 0 && !((parent ? !model.process().mass_range : node.is_long_lived) &&
                                              std::ranges::all_of(node.daughters, is_fixed));
  if (has_barrier) text += fmt::format(", barrier {}", convention_name(chosen.form.value()));
  if (has_barrier && chosen.form != barrier::none)
    text += fmt::format(" (radius {})", model[chosen.size.value().name].value);
  if (node.wave > 0 && chosen.frame == barrier_frame::resonance) text += " in the resonance's frame";
  if (chosen.outside != (parent ? defaults.parent_pole : resonance_pole_of(defaults))) {
    text += fmt::format(", pole outside {}", convention_name(chosen.outside.value()));
  }
  if (chosen.daughters != daughters_on_pole_of(defaults))
    text += fmt::format(", daughters on pole {}", convention_name(chosen.daughters.value()));
  if (chosen.spin != defaults.spin) text += fmt::format(", spin {}", convention_name(chosen.spin.value()));
  return text;
}

inline std::string vertex_line(const decay_node& node, const decay_node& root, const amplitude_model& model) {
  return node.is_final() ? "" : (&node == &root ? "    " : "      ") + vertex_text(node, &node == &root, model) + '\n';
}

inline std::string permutations_text(const model_component& component) {
  std::string text = "      permutations:";
  for (const ordering& indices : component.orderings) {
    std::vector<std::string> numbers;
    for (const std::size_t index : indices) numbers.push_back(std::to_string(index + 1));
    text += " (" + joined(numbers, " ") + ")";
  }
  return text;
}

/// A helicity model multiplies the couplings of a term's vertices, so each is listed once.
inline std::string vertices_text(const std::vector<const model_component*>& components, const amplitude_model& model) {
  std::vector<std::vector<std::string>> by_place;
  std::vector<std::string> permutations;
  for (const model_component* component : components) {
    std::size_t place = 0;
    component->tree.for_each([&](const decay_node& node) {
      by_place.resize(std::max(by_place.size(), place + 1));
      std::string line = vertex_line(node, component->tree, model);
      if (const auto constant = node.weight.constant; !line.empty() && norm(constant - 1.0) != 0)
        line.insert(line.size() - 1, fmt::format(", times {:.6g}{:+.6g}i", constant.re, constant.im));
      find_or_add(by_place[place++], line);
    });
    find_or_add(permutations, permutations_text(*component) + '\n');
  }
  by_place.push_back(permutations);
  return joined(mapped(by_place, [](const auto& lines) { return joined(lines, ""); }), "");
}

inline std::string component_text(const model_component& component, const amplitude_model& model) {
  std::string text;
  component.tree.for_each([&](const decay_node& node) { text += vertex_line(node, component.tree, model); });
  text += permutations_text(component);
  if (component.weight.constant != 1.0) {
    text += fmt::format(", times {:.6g}{:+.6g}i", component.weight.constant.real(), component.weight.constant.imag());
  }
  return text + '\n';
}

inline std::string coupling_text(const coupling_slots& c, const amplitude_model& model) {
  const auto names = mapped(c.parameters(), [&](std::size_t p) { return model.parameters()[p].name; });
  if (!c.is_cartesian) return fmt::format("{} exp(i {})", names[0], names[1]);
  if (!c.shift) return fmt::format("({} + i {})", names[0], names[1]);
  return fmt::format("(({1} {0} {3}) + i ({2} {0} {4}))", c.sign > 0 ? '+' : '-', names[0], names[1], names[2],
                     names[3]);
}

inline std::string term_heading(const model_term& term, const amplitude_model& model) {
  std::vector<std::string> parts;
  const auto constant = term.weight.constant;
  if (constant != 1.0) parts.push_back(fmt::format("({:.6g}{:+.6g}i)", constant.real(), constant.imag()));
  for (const auto& c : term.weight.couplings) parts.push_back(coupling_text(c, model));
  for (const auto& c : term.weight.asymmetries) {
    parts.push_back(fmt::format("(1 {0} {1}) exp({0}i {2})", c.sign > 0 ? '+' : '-',
                                model.parameters()[c.magnitude].name, model.parameters()[c.phase].name));
  }
  const auto& terms = model.structure().terms;
  const auto sum = model.structure().declaration.terms[&term - terms.data()].coherence.sum;
  std::string state = model.is_on(term.name) ? "" : " (off)";
  if (sum && term.is_other_flavour) {
    state += " (of " + *sum + ")";
  } else if (sum) {
    state += term.is_background ? " (background)" : " (incoherent" + (sum->empty() ? "" : ": " + *sum) + ")";
  }
  return fmt::format("  {}{}: {}\n", term.name, state, joined(parts, " * "));
}

/// "a1 -> rho0_770 pi_plus (S), rho0_770 -> pi_plus pi_minus (P)".
inline std::string decay_text(const decay_node& resonance) {
  std::vector<std::string> vertices;
  resonance.for_each([&](const decay_node& node) {
    if (node.is_final()) return;
    vertices.push_back(fmt::format("{} -> {} {} ({})", node.name, node.daughters[0].name, node.daughters[1].name,
                                   wave_letters[node.wave]));
  });
  return joined(vertices, ", ");
}

inline std::string width_text(const resolved_width& made, const amplitude_model& model) {
  std::vector<std::string> lines;
  for (const auto& [term, decay] : made.decays)
    find_or_add(lines, fmt::format("    {}, in the term {}\n", decay_text(decay), model.structure().terms[term].name));
  std::vector<std::string> names;
  for (const std::size_t p : made.width->parameters()) names.push_back(model.parameters()[p].name);
  if (!names.empty()) lines.push_back(fmt::format("    It follows {}.\n", joined(names, ", ")));
  return fmt::format("  {}: integrated over its decays\n{}", made.resonance, joined(lines, ""));
}

inline std::string parameters_text(const amplitude_model& model) {
  text_table table;
  const auto active = model.active_parameters();
  for (std::size_t index = 0; const auto& p : model.parameters()) {
    std::vector<std::string> row{"  " + p.name, fmt::format("{:.10g}", p.value), p.is_floating ? "floating" : "fixed"};
    if (!std::ranges::binary_search(active, index++)) row.back() += " (off)";
    if (p.is_floating && (p.low > -unbounded || p.high < unbounded))
      row.push_back(fmt::format("in {}:{}", p.low, p.high));
    if (p.is_floating && p.constraint)
      row.push_back(fmt::format("constrained to {} ± {}", p.constraint->mean, p.constraint->sigma));
    table.add(row);
  }
  return table.text();
}

}  // namespace detail

AMP_INLINE std::string describe(const amplitude_model& model) {
  const auto& structure = model.structure();
  std::string text = fmt::format("{}\n  masses in GeV: {} ->", model.process().text(), model.process().parent.mass);
  for (const auto& particle : model.process().final_state) text += fmt::format(" {}", particle.mass);
  if (const auto& range = model.process().mass_range)
    text += fmt::format("\n  the total mass is free, from {} to {}", range->first, range->second);
  if (const std::string& name = structure.declaration.channel.distribution; !name.empty())
    text += "\n  the serialised distribution " + name;
  if (structure.declaration.channel.conjugated) text += "\n  the CP conjugate of the model as written";
  text += "\n\nConventions\n" + detail::conventions_text(structure) + "\nTerms\n";
  for (std::size_t t = 0; t < structure.terms.size(); ++t) {
    text += detail::term_heading(structure.terms[t], model);
    const auto components = components_of(structure, {t});
    text += structure.by_helicities()
                ? detail::vertices_text(components, model)
                : detail::joined(detail::mapped(components,
                                                [&](const auto* each) { return detail::component_text(*each, model); }),
                                 "");
  }
  if (!structure.widths.empty()) text += "\nWidths\n";
  for (const auto& each : structure.widths) text += detail::width_text(each, model);
  const detail::pole_survey survey(model);
  std::vector<std::string> poles = survey.by_convention;
  poles.insert(poles.end(), survey.harmless.begin(), survey.harmless.end());
  if (!poles.empty()) text += "\nPoles\n  " + detail::joined(poles, "\n  ") + '\n';
  for (const auto& [name, terms] : model.active_groups()) {
    text += "\nGroup " + name + ":";
    for (const std::size_t t : terms) text += " " + structure.terms[t].name;
    text += '\n';
  }
  for (const auto& each : structure.tags) {
    text += &each == structure.tags.data() ? "\nTags\n" : "";
    std::string kind = each.declared.type == tag::kind::cp ? "CP" : "flavour";
    if (each.declared.type == tag::kind::b_decay) kind = "a decay of B- to the particle, and of B+ to its antiparticle";
    text += fmt::format("  {}: {}\n", each.name, each.declared.model ? each.declared.model->process().text() : kind);
  }
  return text + structure.declaration.columns.description + "\nParameters\n" + detail::parameters_text(model);
}

}  // namespace amp
