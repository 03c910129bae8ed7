// AmpGen's covariant vertices in amp's tensors, and the checks that the compiler will make of them.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include <amp/exchange/ampgen_states.hpp>
#include <amp/physics/selection_rules.hpp>

namespace amp::detail::ampgen {

/// AmpGen's tensor is `factor` times amp's for this total spin of the daughters.
struct tensor_match {
  int total_spin;
  double factor;
};

/// Of a vertex with two daughters. AmpGen calls it by the spins and the wave, as in S_VV_D.
inline tensor_match tensor_of(const branch& b) {
  static const std::map<std::string_view, tensor_match> all{
      {"S_SS_S", {0, 1}},   {"S_VS_P", {1, 1}},  {"S_VV_S", {0, 1}}, {"S_VV_P", {1, 1}},  {"S_VV_D", {2, 1}},
      {"S_TS_D", {2, 1}},   {"S_TV_P", {1, 1}},  {"S_TV_D", {2, 1}}, {"S_TT_S", {0, 1}},  {"V_SS_P", {0, 1}},
      {"V_VS_S", {1, 1}},   {"V_VS_P", {1, -1}}, {"V_VS_D", {1, 1}}, {"V_VV_S", {1, 1}},  {"V_VV_P", {0, 1}},
      {"V_VV_P1", {1, -1}}, {"V_VV_P2", {2, 1}}, {"V_TS_P", {2, 1}}, {"V_TS_D", {2, -1}}, {"T_SS_D", {0, 1}},
      {"T_VS_P", {1, 1}},   {"T_VS_D", {1, -1}}, {"T_TS_S", {2, 1}}};
  const auto letter = [](const table_particle* p) {
    return is_whole(p->spin) && p->spin <= 2 ? std::string(1, "SVT"[static_cast<int>(p->spin)])
                                             : '(' + number_text(p->spin) + ')';
  };
  std::string name = letter(b.resonance) + '_' + letter(b.daughters[0]->head) + letter(b.daughters[1]->head) + '_' +
                     wave_letters[std::min(b.options.wave, highest_wave)];
  if (b.options.coupling_scheme != 0) name += std::to_string(b.options.coupling_scheme);
  if (!all.contains(name))
    throw b.source->error("the vertex " + name + " of " + b.resonance->name + " has no counterpart");
  return all.at(name);
}

/// What a decay breaks.
inline std::string rule_broken_by(vertex_fault fault) {
  switch (fault) {
    case vertex_fault::charge:
      return "the conservation of charge";
    case vertex_fault::strangeness:
      return "the conservation of strangeness";
    case vertex_fault::parity:
      return "the conservation of parity";
    case vertex_fault::bose_symmetry:
      return "Bose symmetry";
    default:
      return "the conservation of angular momentum";
  }
}

}  // namespace amp::detail::ampgen
