// What is known of the other D of a correlated pair. With A and Ā the amplitudes of D⁰ and D̄⁰ to the signal, B and B̄
// those to the tag, and C the pair's charge parity,
//
//   Ψ = A B̄ + C Ā B.
//
// CP|D⁰⟩ = |D̄⁰⟩, so the phase of K π is near π. Mixing is neglected.
#pragma once

#include <memory>
#include <string>

#include <amp/core/parameter.hpp>

namespace amp {

class amplitude_model;

/// Odd at the ψ(3770) and in D*D̄ → D D̄ π⁰; even in D*D̄ → D D̄ γ.
enum class c_parity { odd = -1, even = 1 };

/// A tag whose phase space is summed over has ∫conj(B̄) B / ∫|B̄|² = r R e^{−iδ} and ∫|B|² / ∫|B̄|² = r².
struct tag {
  enum class kind { flavour, cp, self_conjugate };

  std::string name;
  kind type = kind::flavour;
  parameter r = 1;
  parameter coherence = 1;  ///< R, or the CP-even fraction (1 + R)/2 of a CP tag.
  parameter delta = 0;
  std::shared_ptr<const amplitude_model> model = {};  ///< Of a self-conjugate tag that is not the signal's own decay.
};

namespace detail {

inline parameter parameter_of_tag(parameter p, const std::string& tag_name, const char* own_name, double low,
                                  double high) {
  if (!has_owner(p)) p.name = tag_name + '.' + own_name;
  return narrowed(p, low, high);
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

}  // namespace amp
