// Small models that several tests use.
#pragma once

#include <amp/language.hpp>
#include <amp/model/amplitude_model.hpp>

using namespace amp;             // NOLINT(google-global-names-in-headers)
using namespace amp::particles;  // NOLINT(google-global-names-in-headers)

namespace support {

inline constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
inline constexpr auto D4 = channel(D0).to(K_minus, pi_plus, pi_plus, pi_minus);

/// Terms "rho", "Kstar" and "f0".
inline auto three_terms() {
  return coupling(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(0.9, 3.0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(1.5, 1.0) * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus);
}

/// Those, and the candidate "f2_1270".
inline amplitude_model with_candidate() {
  return three_terms() + coupling(0.1, 0) * Ds(f2_1270(pi_plus, pi_minus), K_plus).off();
}

/// One ππ S wave with this lineshape, as the term "X".
amplitude_model scalar_with(const auto& shape) {
  return coupling(1, 0).fixed() * Ds(f0_1370[shape](pi_plus, pi_minus).named("X"), K_plus);
}

}  // namespace support
