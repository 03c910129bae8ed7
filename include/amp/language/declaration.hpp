// A model as it was written, with its types erased: what the expression templates hand to amplitude_model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <amp/core/coupling.hpp>
#include <amp/language/conventions.hpp>
#include <amp/language/factor_kernel.hpp>
#include <amp/language/tag.hpp>
#include <amp/physics/helicity_couplings.hpp>
#include <amp/physics/reaction.hpp>

namespace amp::detail {

class column_density;

/// A lineshape's kernel for the width that the state's decays imply.
struct tabulated_shape {
  kernel_pointer kernel;
  bool cascade = false;
  /// Whether it has a running width, in this wave. A user's lambda tells only by being called.
  bool (*reads_decay_rate)(const factor_kernel& kernel, const std::vector<parameter>& parameters, int wave) = nullptr;
};

/// A lineshape or a user's factor.
struct declared_factor {
  kernel_pointer kernel;
  bool cascade = false;  ///< A lineshape in the cascade frame, not the pair frame.
  std::vector<parameter> parameters;
  std::string description;
  bool uses_daughters = false;                    ///< A lineshape that may have a q0.
  std::size_t part = 0;                           ///< Of a lineshape with couplings inside.
  std::optional<tabulated_shape> tabulated = {};  ///< Of one in the cascade frame, unless it needs two bodies.
};

/// A real factor that no event changes: a parameter θ or, given a, b, c and d, √((a + b θ)/(c + d θ)).
struct declared_scale {
  parameter by;
  std::vector<double> under_root = {};
};

/// A state and its decay; a final particle has no daughters.
struct decay_node {
  particle_properties particle = {};
  std::string name = {};
  int wave = 0;
  double total_spin = 0;
  std::string wave_label = {};  ///< "_D" where the user had a choice of waves.
  vertex_conventions conventions = {};
  std::optional<declared_factor> shape = {};
  std::vector<declared_factor> factors = {};
  coupling_product weight = {};      ///< Of this decay among those of one resonance.
  std::string branch_coupling = {};  ///< The name that one of those couplings got by default.
  std::vector<decay_node> daughters = {};
  std::vector<declared_scale> scales = {};
  std::string current = {};    ///< Of a semileptonic vertex: which part of its amplitude this is.
  kernel_pointer tensor = {};  ///< Its tensor_formula, if its width may be the one that its decays imply.
  bool has_implied_width = false;

  // Of the helicity formalism.
  vertex_request rules = {};
  std::string decay_name = {};  ///< "_proton_K_minus": its daughters as they were written.
  bool has_default_shape = false;
  bool is_long_lived = false;
  int lowest_wave = 0;        ///< That of its lineshape. `wave` is that of its barrier.
  helicity_table table = {};  ///< Of its one coupling, once the term is multiplied out.

  [[nodiscard]] bool is_final() const { return daughters.empty(); }

  /// The lineshape's first parameter called mass, if it has one. For a node whose names are resolved.
  [[nodiscard]] const parameter* pole_parameter() const {
    if (!shape) return nullptr;
    const auto found =
        std::ranges::find_if(shape->parameters, [](const parameter& p) { return p.name.ends_with(".mass"); });
    return found != shape->parameters.end() ? &*found : nullptr;
  }

  /// Calls visit(node) depth first, parents before daughters.
  [[gnu::noinline]] void for_each(const auto& visit) const {
    visit(*this);
    for (const auto& daughter : daughters) daughter.for_each(visit);
  }
};

/// One way down from a state to the final particles.
struct decay_path {
  decay_node root;
  std::size_t tree = 0;                   ///< Which of its expression's tree types it has.
  kernel_pointer spin = {};               ///< Set once the path starts at the parent, unless three_body_formula serves.
  kernel_pointer longitudinal_spin = {};  ///< Likewise, if both its daughters have spin.
  std::size_t helicity = 0;               ///< Of the final state. Paths of different ones do not interfere.
};

/// Terms interfere only within one coherent sum.
struct coherence {
  std::optional<std::string> sum = {};  ///< None for the model's main sum, and empty for one of the term's own.
  bool is_background = false;
};

struct declared_term {
  std::string name = {};  ///< Empty for the default.
  bool on = true;
  coupling_product weight = {};
  std::vector<decay_path> paths = {};
  std::vector<std::string> groups = {};
  detail::coherence coherence = {};
  bool adds_conjugate = false;
  bool is_other_flavour = false;  ///< It is part of the Ā of a meson that mixes, which was given as a model of its own.
  bool is_conjugated = false;     ///< Against its channel.
};

struct declared_channel {
  reaction process;
  amp::conventions conventions;
  bool conjugated = false;  ///< Space is then mirrored, and CP-violating couplings take their lower signs.
  /// Set for the helicity formalism, whose code it brings. It multiplies a term out.
  std::vector<decay_path> (*helicity_paths)(const declared_term&) = nullptr;
  std::vector<parameter> spin_state = {};  ///< The parent's density_elements.
  std::string distribution = {};           ///< Of a serialised model: which of its file's it is.

  /// The particles are the same by type; their masses need not be.
  [[nodiscard]] bool agrees_with(const declared_channel& other) const {
    const auto mass = &particle_properties::mass;
    return conventions == other.conventions && spin_state == other.spin_state &&
           process.parent.mass == other.process.parent.mass && process.mass_range == other.process.mass_range &&
           std::ranges::equal(process.final_state, other.process.final_state, {}, mass, mass);
  }
};

/// What a model says of the columns beside the momenta: see amplitude/column_density.hpp.
struct declared_columns {
  std::shared_ptr<const column_density> density = {};
  std::vector<std::string> names = {};
  std::vector<parameter> parameters = {};
  std::string description = {};
};

/// A Gaussian resolution of the mass of any of these sets, which differ by an exchange of identical particles.
struct declared_resolution {
  std::vector<particle_set> masses;
  parameter sigma;
};

struct model_declaration {
  declared_channel channel;
  std::vector<declared_term> terms;
  declared_columns columns = {};
  std::optional<pair_mixing> mixing_of_pairs = {};
  std::vector<declared_resolution> resolutions = {};
};

/// Of one term.
[[gnu::cold, gnu::noinline]] inline model_declaration declaration_of(declared_channel channel,
                                                                     std::vector<decay_path> paths) {
  model_declaration model{std::move(channel), {}};
  model.terms.emplace_back().paths = std::move(paths);
  return model;
}

}  // namespace amp::detail
