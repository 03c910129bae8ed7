// A small model of D0 -> K_S pi+ pi-, and its two flavours' amplitudes without amp's own mixing.
#pragma once

#include <complex>
#include <vector>

#include <amp/analysis/evaluate.hpp>

#include "support/events.hpp"
#include "support/models.hpp"

namespace support {

inline constexpr auto KSpipi = channel(D0).to(K_S, pi_plus, pi_minus);

/// Terms "favoured", "rho", "suppressed" and "f0", with the tags "Kpi" and "mixed".
inline amplitude_model neutral_model() {
  const amplitude_model model =
      coupling(1, 0).fixed() * KSpipi(Kstar_892_minus(K_S, pi_minus).named("favoured"), pi_plus) +
      coupling(0.8, 2.0) * KSpipi(rho0_770(pi_plus, pi_minus).named("rho"), K_S) +
      coupling(0.3, 4.0) * KSpipi(Kstar_892_plus(K_S, pi_plus).named("suppressed"), pi_minus) +
      coupling(4.0, 1.0) * KSpipi(f0_1370(pi_plus, pi_minus).named("f0"), K_S);
  return model.with_tags({flavour_tag("Kpi", 0.3, 0.7, 2.5), cp_tag("mixed", 0.8)});
}

using amplitudes = std::vector<std::complex<double>>;

inline amplitudes amplitudes_at(const amplitude_model& model, const event_table& events) {
  const amplitude_table table = evaluate(model, events);
  amplitudes sums(events.size());
  for (const auto& term : model.term_names()) {
    const auto coupling = std::polar(model[term + ".magnitude"].value, model[term + ".phase"].value);
    for (std::size_t e = 0; e < sums.size(); ++e) sums[e] += coupling * table.amplitude(e, term);
  }
  return sums;
}

/// Of K_S π⁺π⁻, or minus that of π⁰π⁺π⁻.
inline amplitudes mirrored_amplitudes_at(const amplitude_model& model, const event_table& events) {
  return amplitudes_at(model, exchanged(events, 1, 2));
}

/// D0 -> pi0 pi+ pi- through the three ρ. With `charged` = 1 it has isospin 0.
inline amplitude_model three_pions(double charged = 1) {
  constexpr auto D = channel(D0).to(pi0, pi_plus, pi_minus);
  const auto shape = breit_wigner(0.775, 0.149).named("rho");
  return coupling(1, 0).fixed() * D(rho0_770[shape](pi_plus, pi_minus).named("neutral"), pi0) +
         coupling(charged, 0) * D(rho_770_plus[shape](pi0, pi_plus).named("positive"), pi_minus) +
         coupling(1, 0) * D(rho_770_minus[shape](pi_minus, pi0).named("negative"), pi_plus);
}

}  // namespace support
