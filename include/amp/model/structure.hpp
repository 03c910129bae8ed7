// A model after its names and conventions are resolved. With `orderings` those of identical particles,
//
//   M = Σ_terms weight · Σ_components weight · Π constant factors · Σ_orderings Π event factors.
//
// Where terms belong to several coherent sums, or components to several helicities, each has its own M, and |M|² stands
// for the sum of their squares.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/language/declaration.hpp>
#include <amp/language/tag.hpp>
#include <amp/model/implied_width.hpp>

namespace amp::detail {

/// One of the model's parameters, or a constant.
struct factor_argument {
  std::optional<std::size_t> parameter = {};
  double constant = 0;

  bool operator==(const factor_argument&) const = default;

  [[nodiscard]] double value(std::span<const double> values) const { return parameter ? values[*parameter] : constant; }
};

/// The squared mass of some particles in the event or, if there are none, a constant.
struct mass_input {
  particle_set particles = 0;
  double constant = 0;

  bool operator==(const mass_input&) const = default;
};

/// A kernel, and where its arguments and inputs come from. Equal factors are evaluated once.
struct model_factor {
  kernel_pointer kernel;
  vertex_setting setting = {};
  std::vector<factor_argument> arguments = {};
  std::vector<mass_input> masses = {};
  std::vector<std::size_t> momenta = {};
  bool mirrored = false;       ///< The three-momenta change their sign.
  std::string resonance = {};  ///< Of a lineshape with the width that the decays imply: whose width,
  width_pointer width = {};    ///< and that width.

  bool operator==(const model_factor&) const = default;

  /// Calls visit(index) for each parameter that it depends on, perhaps several times.
  void for_each_parameter(const auto& visit) const {
    for (const factor_argument& argument : arguments) {
      if (argument.parameter) visit(*argument.parameter);
    }
    if (width) std::ranges::for_each(width->parameters(), visit);
  }

  [[nodiscard]] std::size_t inputs() const { return masses.size() + 4 * momenta.size(); }
  [[nodiscard]] bool has_inputs_of(const model_factor& other) const {
    return masses == other.masses && momenta == other.momenta && mirrored == other.mirrored;
  }
  [[nodiscard]] bool depends_on_event() const {
    return !momenta.empty() || std::ranges::any_of(masses, &mass_input::particles);
  }
};

/// (offset + sign · magnitude) e^{i sign · phase}. The offset is 0 for a coupling, and 1 for its CP asymmetry.
/// A Cartesian coupling has x in place of the magnitude and y in place of the phase, and is x + i y + sign · shift.
struct coupling_slots {
  std::size_t magnitude;
  std::size_t phase;
  double offset = 0;
  double sign = 1;
  bool is_cartesian = false;
  std::optional<std::array<std::size_t, 2>> shift = {};  ///< Δx and Δy.

  bool operator==(const coupling_slots&) const = default;

  /// `of(index)` gives a parameter's value, as any real number.
  template <std::invocable<std::size_t> Values>
  [[nodiscard]] auto value(const Values& of) const {
    using result = complex<std::remove_cvref_t<decltype(of(magnitude))>>;
    if (!is_cartesian) return result(polar(offset + sign * of(magnitude), sign * of(phase)));
    if (!shift) return result(of(magnitude), of(phase));
    return result(of(magnitude) + sign * of((*shift)[0]), of(phase) + sign * of((*shift)[1]));
  }

  [[nodiscard]] std::complex<double> at(std::span<const double> values) const {
    const complex<double> z = value([&](std::size_t p) { return values[p]; });
    return {z.re, z.im};
  }

  [[nodiscard]] std::vector<std::size_t> parameters() const {
    if (shift) return {magnitude, phase, (*shift)[0], (*shift)[1]};
    return {magnitude, phase};
  }

  [[nodiscard]] coupling_slots without_shift() const {
    return shift ? coupling_slots{.magnitude = magnitude, .phase = phase, .is_cartesian = true} : *this;
  }
};

struct resolved_weight {
  std::complex<double> constant = 1;
  std::vector<coupling_slots> couplings = {};
  std::vector<coupling_slots> asymmetries = {};
};

/// For each final particle of a tree, as it is written, its index in the event.
using ordering = std::vector<std::size_t>;

/// Those of a state whose first final particle is indices[next_leaf].
inline particle_set particles_of(const decay_node& node, const ordering& indices, std::size_t& next_leaf) {
  particle_set particles = 0;
  node.for_each(
      [&](const decay_node& each) { particles |= each.is_final() ? only_particle(indices[next_leaf++]) : 0; });
  return particles;
}

/// Calls visit(node, its first daughter's particles, its second's), parents before daughters.
void for_each_vertex(const decay_node& tree, const ordering& indices,
                     const std::invocable<decay_node, particle_set, particle_set> auto& visit) {
  std::size_t next_leaf = 0;
  tree.for_each([&](const decay_node& node) {
    std::size_t leaf = node.is_final() ? next_leaf++ : next_leaf;
    if (node.is_final()) return;
    const particle_set first = particles_of(node.daughters[0], indices, leaf);
    visit(node, first, particles_of(node.daughters[1], indices, leaf));
  });
}

/// One decay path of a term.
struct model_component {
  std::size_t term = 0;
  resolved_weight weight = {};
  std::vector<std::size_t> constant_factors = {};
  std::vector<ordering> orderings = {};
  std::vector<std::vector<std::size_t>> event_factors = {};  ///< For each ordering; the spin factor first.
  kernel_pointer longitudinal_spin = {};
  std::size_t helicity = 0;
  std::optional<std::size_t> projection =
      {};                         ///< The one spin state of the parent that it has: see floating_density.hpp.
  bool is_other_flavour = false;  ///< Only in a model of both flavours (flavours.hpp).
  decay_node tree = {};           ///< With full parameter names and every convention filled in.
};

struct model_term {
  std::string name;
  resolved_weight weight = {};
  std::vector<std::size_t> parameters = {};  ///< All that it depends on.
  std::size_t sum = 0;                       ///< The coherent sum that it is in, as the first term of that sum.
  bool is_background = false;
  bool is_other_flavour = false;
};

struct term_group {
  std::string name;
  std::vector<std::size_t> terms;
};

struct resolved_tag {
  std::string name;
  tag declared = {};
  factor_argument r = {.constant = 1};
  factor_argument coherence = {.constant = 1};
  factor_argument delta = {};
  factor_argument gamma = {};
};

/// One decay of a resonance, as it stands in a term.
struct weighted_decay {
  const decay_node* tree;
  resolved_weight weight;
  std::size_t term;
};

struct resolved_width {
  std::string resonance;
  std::vector<std::pair<std::size_t, decay_node>> decays = {};  ///< That it is made from, each with its term.
  width_pointer width = {};
};

struct model_structure {
  model_declaration declaration;
  std::vector<parameter> parameters = {};  ///< As declared.
  std::vector<model_factor> factors = {};
  std::vector<model_component> components = {};
  std::vector<model_term> terms = {};
  std::vector<resolved_tag> tags = {};
  std::vector<resolved_width> widths = {};
  std::vector<std::size_t> spin_state =
      {};  ///< The parameters of the parent's density matrix. None stands for no polarisation.
  std::vector<std::size_t> column_parameters = {};
  std::array<factor_argument, 2> mixing_of_pairs = {};  ///< x and y.
  std::vector<std::size_t> resolutions = {};            ///< The σ of each that is declared.

  /// A D from a B is in no pair.
  [[nodiscard]] std::array<factor_argument, 2> mixing_beside(const resolved_tag& seen) const {
    return seen.declared.type == tag::kind::b_decay ? std::array<factor_argument, 2>{} : mixing_of_pairs;
  }
  [[nodiscard]] bool by_helicities() const { return declaration.channel.helicity_paths != nullptr; }
  [[nodiscard]] const reaction& process() const { return declaration.channel.process; }
};

/// The components of some terms.
inline std::vector<const model_component*> components_of(const model_structure& structure,
                                                         const std::vector<std::size_t>& terms) {
  std::vector<const model_component*> selected;
  for (const auto& component : structure.components) {
    if (std::ranges::count(terms, component.term) != 0) selected.push_back(&component);
  }
  return selected;
}

/// For a structure with the same resonances and parameters as those of the widths.
inline void use_widths(model_structure& structure, std::vector<resolved_width> widths) {
  structure.widths = std::move(widths);
  for (model_factor& factor : structure.factors) {
    if (!factor.resonance.empty())
      factor.width = std::ranges::find(structure.widths, factor.resonance, &resolved_width::resonance)->width;
  }
}

/// That of its term, but for the flipped helicity of a lepton.
inline std::string amplitude_name(const model_structure& structure, const model_component& component) {
  return structure.terms[component.term].name + (component.helicity == 0 ? "" : "_flipped");
}

/// Such as "_p12_m1", for each spin state of the parent and the final particles. The last particle's runs fastest.
/// Without spin there is one, which is empty.
inline std::vector<std::string> spin_state_labels(const model_structure& structure) {
  const reaction& process = structure.process();
  std::vector<std::string> labels{""};
  if (!structure.by_helicities()) return labels;
  std::vector<particle_properties> all{process.parent};
  append(all, process.final_state);
  for (const particle_properties& particle : all) {
    for (const std::string& known : particle.spin > 0 ? std::exchange(labels, {}) : std::vector<std::string>{}) {
      for (const double m : projections(particle.spin, particle.mass == 0))
        labels.push_back(known + "_" + projection_label(m));
    }
  }
  return labels;
}

/// A leaf of a tree, with the mass that it has in the reaction.
inline const particle_properties& final_particle_in(const reaction& process, const decay_node& leaf) {
  return *std::ranges::find(process.final_state, leaf.particle.name, &particle_properties::name);
}

}  // namespace amp::detail
