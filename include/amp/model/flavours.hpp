// The two flavours of a neutral meson in one model, for a final state that both reach (tag.hpp).
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/invariant.hpp>
#include <amp/language/block_code.hpp>
#include <amp/model/amplitude_model.hpp>

namespace amp::detail {

/// η in Ā(x) = η A(CP x): the product of the particles' parities, or of their declared CP eigenvalues.
inline double intrinsic_cp(const reaction& process) {
  int product = 1;
  for (const auto& particle : process.final_state) {
    if (particle.mixed_strangeness && particle.cp == 0)
      throw input_error("'" + std::string(particle.name) + "' has mixed strangeness, so it needs its .cp: +1 or -1");
    product *= particle.cp != 0 ? particle.cp : particle.parity;
  }
  return product;
}

/// Throws unless the model is one amplitude of a neutral meson that has an antiparticle.
inline void require_flavoured_amplitude(const amplitude_model& model) {
  const reaction& process = model.process();
  if (process.parent.charge != 0 || process.parent.antiparticle.empty())
    throw input_error("tags and strong phases need a neutral meson with a flavour, and this is " + process.text());
  const auto& structure = model.structure();
  if (structure.by_helicities()) throw input_error("tags and strong phases are not for the helicity formalism");
  const std::size_t sum = structure.terms[model.active_terms().front()].sum;
  for (const auto& component : structure.components) {
    const model_term& term = structure.terms[component.term];
    if (model.is_on(term.name) &&
        ((term.sum != sum && !term.is_other_flavour) || term.is_background || component.helicity != 0)) {
      throw input_error("tags and strong phases need one coherent sum, which the term '" + term.name +
                        "' is not in; give a background by the sample's purity");
    }
  }
}

inline void require_self_conjugate(const amplitude_model& model) {
  require_flavoured_amplitude(model);
  if (!conjugate_indices(model.process()))
    throw input_error("the final state of " + model.process().text() + " is not its own conjugate");
}

/// Keeps each term's components together.
inline amplitude_model with_components(const amplitude_model& model, model_structure structure) {
  std::vector<std::vector<model_component>> by_term(structure.terms.size());
  for (const model_component& component : std::exchange(structure.components, {}))
    by_term[component.term].push_back(component);
  for (const auto& own : by_term) structure.components.insert(structure.components.end(), own.begin(), own.end());
  return model.extended_to(std::move(structure));
}

/// On a Dalitz plot a spin factor has no handedness, and the order of the two daughters gives it only a sign. In one
/// form, the components that A and Ā have in common share their columns.
inline void unify_spin_factors(model_structure& structure) {
  const kernel_pointer three_bodies = make_kernel<momenta_frame>(three_body_formula{});
  for (model_component& component : structure.components) {
    for (std::vector<std::size_t>& product : component.event_factors) {
      model_factor spin = structure.factors[product.front()];
      if (spin.kernel != three_bodies) continue;
      spin.mirrored = false;
      if (component.event_factors.size() == 1 && spin.momenta[0] > spin.momenta[1]) {
        std::swap(spin.momenta[0], spin.momenta[1]);
        component.weight.constant *= orbital_parity(spin.setting.wave);
      }
      product.front() = find_or_add(structure.factors, spin);
    }
  }
}

/// What is left to the terms is the same for both flavours.
inline void move_cp_violation_to_components(model_structure& structure) {
  const auto has_shift = [](const coupling_slots& c) { return c.shift.has_value(); };
  for (model_component& component : structure.components) {
    const resolved_weight& of_term = structure.terms[component.term].weight;
    append(component.weight.asymmetries, of_term.asymmetries);
    std::ranges::copy_if(of_term.couplings, std::back_inserter(component.weight.couplings), has_shift);
  }
  for (model_term& term : structure.terms) {
    term.weight.asymmetries.clear();
    std::erase_if(term.weight.couplings, has_shift);
  }
}

/// A + Ā. The components of Ā are marked.
inline amplitude_model both_flavours(const amplitude_model& model) {
  model_structure both = model.structure();
  if (contains(both.terms, true, &model_term::is_other_flavour)) {
    require_flavoured_amplitude(model);
    for (model_component& component : both.components)
      component.is_other_flavour = both.terms[component.term].is_other_flavour;
    for (model_term& term : both.terms) term.sum = 0;
    return model.extended_to(std::move(both));
  }
  require_self_conjugate(model);
  model_structure other = model.conjugate().structure();
  move_cp_violation_to_components(both);
  move_cp_violation_to_components(other);
  for (model_component& component : other.components) {
    const auto move_over = [&](std::vector<std::size_t>& factors) {
      for (std::size_t& f : factors) f = find_or_add(both.factors, other.factors[f]);
    };
    move_over(component.constant_factors);
    std::ranges::for_each(component.event_factors, move_over);
    component.weight.constant *= intrinsic_cp(model.process());
    component.is_other_flavour = true;
    both.components.push_back(component);
  }
  if (model.process().mixes) unify_spin_factors(both);
  return with_components(model, std::move(both));
}

/// r R e^{−iδ}, or r √(1 − R²). Its parameters are r, x, δ, a and b, with R = a x + b.
template <bool Coherent>
struct tag_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    const auto value = [&] {
      const auto coherence = values[3] * values[1] + values[4];
      if constexpr (Coherent) {
        return polar(values[0] * coherence, -values[2]);
      } else {
        return values[0] * sqrt(1 + 1e-9 - coherence * coherence);  // its derivatives stay finite at R = 1
      }
    }();
    return [value](const auto& /*x*/, any_cache auto /*cache*/) { return value; };
  }
};

/// What is seen beside a tag whose phase space is summed over: |A + C r R e^{−iδ} Ā|² + r² (1 − R²) |Ā|².
inline amplitude_model beside_tag(const amplitude_model& model, const resolved_tag& seen, c_parity state) {
  const auto values = model.values();
  const double x = seen.coherence.value(values);
  if (!(seen.r.value(values) >= 0 && x >= 0 && x <= 1)) {
    throw input_error(
        fmt::format("the tag '{}' needs a ratio of at least 0, and a coherence or fraction from 0 to 1", seen.name));
  }
  const double a = seen.declared.type == tag::kind::cp ? 2 : 1;
  const double b = 1 - a;
  const bool floats = seen.coherence.parameter && model.parameters()[*seen.coherence.parameter].is_floating;
  const bool is_pure = !floats && std::abs(a * x + b) == 1;

  model_structure structure = both_flavours(model).structure();
  const auto factor = [&](auto formula) {
    return find_or_add(structure.factors,
                       model_factor{.kernel = make_block_kernel<pair_frame>(formula),
                                    .arguments = {{}, seen.r, seen.coherence, seen.delta, {{}, a}, {{}, b}},
                                    .masses = {mass_input{.constant = 1}}});
  };
  const std::size_t coherent = factor(tag_formula<true>{});
  const std::size_t incoherent = factor(tag_formula<false>{});
  for (std::size_t k = structure.components.size(); k-- > 0;) {
    if (!structure.components[k].is_other_flavour) continue;
    model_component apart = structure.components[k];
    structure.components[k].constant_factors.push_back(coherent);
    structure.components[k].weight.constant *= static_cast<int>(state);
    apart.constant_factors.push_back(incoherent);
    apart.helicity = 1;
    if (!is_pure) structure.components.push_back(apart);
  }
  return with_components(model, std::move(structure));
}

/// |A|² + |Ā|².
inline amplitude_model of_either_flavour(const amplitude_model& model) {
  model_structure structure = both_flavours(model).structure();
  for (model_component& component : structure.components) component.helicity = component.is_other_flavour ? 1 : 0;
  return model.extended_to(std::move(structure));
}

/// The model of a self-conjugate tag, for the same flavour as the signal's.
inline amplitude_model model_of_tag(const amplitude_model& signal, const tag& declared) {
  if (!declared.model) return signal;
  const particle_properties& parent = declared.model->process().parent;
  if (parent.name == signal.process().parent.name) return *declared.model;
  if (parent.antiparticle == signal.process().parent.name) return declared.model->conjugate();
  throw input_error(fmt::format("the tag '{}' is a decay of {}, and the signal one of {}", declared.name, parent.name,
                                signal.process().parent.name));
}

}  // namespace amp::detail
