// What is known of the other D of a correlated pair. With A and Ā the amplitudes of D⁰ and D̄⁰ to the signal, B and B̄
// those to the tag, and C the pair's charge parity,
//
//   Ψ = A B̄ + C Ā B.
//
// CP|D⁰⟩ = |D̄⁰⟩, so the phase of K π is near π. physics/pair_rates.hpp adds mixing.
//
// The decay of a B to this D is a kind of tag too, since it also makes the D a known mixture of both flavours.
#pragma once

#include <cmath>
#include <memory>
#include <string>

#include <amp/core/parameter.hpp>

namespace amp {

class amplitude_model;

/// Odd at the ψ(3770) and in D*D̄ → D D̄ π⁰; even in D*D̄ → D D̄ γ.
enum class c_parity { odd = -1, even = 1 };

/// A tag whose phase space is summed over has ∫conj(B̄) B / ∫|B̄|² = r R e^{−iδ} and ∫|B|² / ∫|B̄|² = r².
struct tag {
  enum class kind { flavour, cp, self_conjugate, b_decay };

  std::string name;
  kind type = kind::flavour;
  parameter r = 1;
  parameter coherence = 1;  ///< R, or the CP-even fraction (1 + R)/2 of a CP tag.
  parameter delta = 0;
  std::shared_ptr<const amplitude_model> model = {};  ///< Of a self-conjugate tag that is not the signal's own decay.
  parameter gamma = 0;                                ///< Of a B decay.
};

/// The mixing of both mesons of a correlated pair, with q/p = 1. The parameters are called "mixing.x" and "mixing.y",
/// unless they have names with a dot. A positive y gives the CP-even state the shorter life.
struct pair_mixing {
  parameter x = 0;
  parameter y = 0;
};

namespace detail {

inline parameter parameter_of_tag(parameter p, const std::string& tag_name, const char* own_name, double low,
                                  double high) {
  if (!has_owner(p)) p.name = tag_name + '.' + own_name;
  return narrowed(p, low, high);
}

/// With its parameters' names and bounds.
inline pair_mixing completed(const pair_mixing& given) {
  if (!(std::abs(given.y.value) < 1)) throw input_error("mixing.y must lie between -1 and 1; it is not in per cent");
  return {parameter_of_tag(given.x, "mixing", "x", -unbounded, unbounded),
          parameter_of_tag(given.y, "mixing", "y", -1, 1)};
}

}  // namespace detail

/// A favoured decay of the model's antiparticle, such as K⁺π⁻ beside a D⁰. Its parameters are "NAME.r", "NAME.R" and
/// "NAME.delta", in radians.
inline tag flavour_tag(const std::string& name, const parameter& r, const parameter& coherence, parameter delta) {
  delta.role = parameter_role::phase;
  detail::require_radians(delta.value, name + ".delta");
  return {name, tag::kind::flavour, detail::parameter_of_tag(r, name, "r", 0, unbounded),
          detail::parameter_of_tag(coherence, name, "R", 0, 1),
          detail::parameter_of_tag(delta, name, "delta", -unbounded, unbounded)};
}

/// Its parameter "NAME.F_plus" is the tag's own CP-even fraction: 1 for K⁺K⁻, and 0 for K_S π⁰.
inline tag cp_tag(const std::string& name, const parameter& even_fraction) {
  return {name, tag::kind::cp, 1, detail::parameter_of_tag(even_fraction, name, "F_plus", 0, 1)};
}

/// A decay such as B∓ → D K∓. The D from B⁻ has the amplitude A + r_B e^{i(δ_B − γ)} Ā, and that from B⁺ has
/// Ā + r_B e^{i(δ_B + γ)} A, where A is that of D⁰. The coherence κ multiplies their interference. The parameters are
/// "NAME.r_B", "NAME.delta_B" and "NAME.kappa", and "gamma", which all such tags share unless it has another name.
inline tag b_decay_tag(const std::string& name, parameter r_B, parameter delta_B, parameter gamma,
                       const parameter& kappa = 1) {
  if (!(r_B.value >= 0)) throw input_error(name + ".r_B cannot be negative");
  r_B.role = parameter_role::magnitude;  // a fit may pass through 0
  delta_B.role = gamma.role = parameter_role::phase;
  if (gamma.name.empty()) gamma.name = "gamma";
  detail::require_radians(delta_B.value, name + ".delta_B");
  detail::require_radians(gamma.value, gamma.name);
  return {.name = name,
          .type = tag::kind::b_decay,
          .r = detail::parameter_of_tag(r_B, name, "r_B", -unbounded, unbounded),
          .coherence = detail::parameter_of_tag(kappa, name, "kappa", 0, 1),
          .delta = detail::parameter_of_tag(delta_B, name, "delta_B", -unbounded, unbounded),
          .gamma = gamma};
}

}  // namespace amp
