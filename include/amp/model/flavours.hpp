// The two flavours of a neutral meson in one model, for a final state that both reach (tag.hpp).
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/events/event_layout.hpp>
#include <amp/events/invariant.hpp>
#include <amp/language/block_code.hpp>
#include <amp/model/amplitude_model.hpp>
#include <amp/physics/pair_rates.hpp>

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

/// The rate beside a tag is proportional to |A + h Ā|² + k² |Ā|². This is h, or else k.
template <bool Coherent>
struct tag_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  /// The tag has R = slope · coherence + offset, and the phase delta_sign · δ + gamma_sign · γ.
  enum argument { r, coherence, slope, offset, delta, delta_sign, gamma, gamma_sign, x, y, parity };

  static auto bind(const auto& /*vertex*/, auto values) {
    using number = std::remove_cvref_t<decltype(values[0])>;
    const number size = values[r] * (values[slope] * values[coherence] + values[offset]);
    const number phase = values[delta_sign] * values[delta] + values[gamma_sign] * values[gamma];
    const flavour_form<number> form =
        pair_rates<number>(values[x], values[y], value_of(values[parity]))
            .beside({values[r] * values[r], number(1.0), size * cos(phase), size * sin(phase)});
    const complex<number> h(form.re / form.own, form.im / form.own);
    const auto value = [&] {
      if constexpr (Coherent) {
        return h;
      } else {
        return sqrt(form.other / form.own - norm(h) + 1e-9);  // its derivatives stay finite at R = 1
      }
    }();
    return [value](const auto& /*x*/, any_cache auto /*cache*/) { return value; };
  }
};

/// Whether it is, or can become, other than this.
inline bool may_differ(const factor_argument& argument, double value, const amplitude_model& model) {
  return argument.value(model.values()) != value ||
         (argument.parameter && model.parameters()[*argument.parameter].is_floating);
}

inline bool pairs_mix(const amplitude_model& model, const resolved_tag& seen) {
  return std::ranges::any_of(model.structure().mixing_beside(seen),
                             [&](const factor_argument& each) { return may_differ(each, 0, model); });
}

/// What is seen beside a tag whose phase space is summed over. Without mixing that is
/// |A + C r R e^{−iδ} Ā|² + r² (1 − R²) |Ā|². A decay of a B has e^{i(δ ∓ γ)} in place of C e^{−iδ}.
inline amplitude_model beside_tag(const amplitude_model& model, const resolved_tag& seen, c_parity state) {
  const auto values = model.values();
  const bool is_of_b = seen.declared.type == tag::kind::b_decay;
  const double coherence = seen.coherence.value(values);
  if (!((is_of_b || seen.r.value(values) >= 0) && coherence >= 0 && coherence <= 1)) {
    throw input_error(
        fmt::format("the tag '{}' needs a ratio of at least 0, and a coherence or fraction from 0 to 1", seen.name));
  }
  const double slope = seen.declared.type == tag::kind::cp ? 2 : 1;
  const bool is_pure = !pairs_mix(model, seen) &&
                       (!may_differ(seen.coherence, 1, model) || (slope == 2 && !may_differ(seen.coherence, 0, model)));

  model_structure structure = both_flavours(model).structure();
  const auto constant = [](double value) { return factor_argument{.constant = value}; };
  const auto [x, y] = structure.mixing_beside(seen);
  const std::vector arguments{constant(0),
                              seen.r,
                              seen.coherence,
                              constant(slope),
                              constant(1 - slope),
                              seen.delta,
                              constant(is_of_b ? 1 : -1),
                              seen.gamma,
                              constant(-own_sign(model.process().parent)),
                              x,
                              y,
                              constant(is_of_b ? 1 : static_cast<int>(state))};
  const auto factor = [&](auto formula) {
    return find_or_add(structure.factors, model_factor{.kernel = make_block_kernel<pair_frame>(formula),
                                                       .arguments = arguments,
                                                       .masses = {mass_input{.constant = 1}}});
  };
  const std::size_t coherent = factor(tag_formula<true>{});
  const std::size_t incoherent = factor(tag_formula<false>{});
  for (std::size_t k = structure.components.size(); k-- > 0;) {
    if (!structure.components[k].is_other_flavour) continue;
    model_component apart = structure.components[k];
    structure.components[k].constant_factors.push_back(coherent);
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
  if (!signal.structure().resolutions.empty() || (declared.model && !declared.model->structure().resolutions.empty())) {
    throw input_error("pairs whose two decays are both resolved, as with the tag '" + declared.name +
                      "', cannot have a mass resolution");
  }
  if (!declared.model) return signal;
  const particle_properties& parent = declared.model->process().parent;
  if (parent.name == signal.process().parent.name) return *declared.model;
  if (parent.antiparticle == signal.process().parent.name) return declared.model->conjugate();
  throw input_error(fmt::format("the tag '{}' is a decay of {}, and the signal one of {}", declared.name, parent.name,
                                signal.process().parent.name));
}

}  // namespace amp::detail
