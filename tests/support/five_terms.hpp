// The model of five_terms_by_hand.hpp in amp's language, and events for it.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <amp/language.hpp>

#include "support/five_terms_by_hand.hpp"

namespace support {

using event = five_terms_by_hand::event;

inline auto five_terms() {
  using namespace amp;
  using namespace amp::particles;
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto floating = [](const auto& shape, double mass, double width) {
    return shape(param(mass).floating(), param(width).floating());
  };
  const auto f980 = flatte(0.965, param("g_pipi", 0.165) * phase_space(pi_plus, pi_minus),
                           param("g_KK", 0.69) * phase_space(K_plus, K_minus));
  return coupling(1, 0).fixed() *
             Ds(rho0_770[floating(gounaris_sakurai, 0.775, 0.149)](pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(0.9, 3) *
             Ds(Kstar0_892[floating(breit_wigner, 0.896, 0.047)](K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(2, 6) * Ds(f0_1370[floating(breit_wigner, 1.35, 0.265)](pi_plus, pi_minus).named("f0"), K_plus) +
         coupling(0.7, 5) * Ds(f0_980[f980](pi_plus, pi_minus).named("f980"), K_plus) +
         coupling(0.3, 1) * Ds(f2_1270(pi_plus, pi_minus).named("f2"), K_plus);
}

/// Flat in the energies of the first two particles, which is flat in phase space.
inline std::vector<event> flat_events(std::size_t count) {
  using namespace amp::particles;
  using amp::square;
  const std::array masses{K_plus.properties.mass, pi_plus.properties.mass, pi_minus.properties.mass};
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> energy(0, 1.1);
  std::vector<event> events;
  while (events.size() < count) {
    std::array E{energy(random), energy(random), 0.0};
    E[2] = Ds_plus.properties.mass - E[0] - E[1];
    std::array<double, 3> p2{};
    for (std::size_t k = 0; k < 3; ++k) p2[k] = E[k] > masses[k] ? square(E[k]) - square(masses[k]) : NAN;
    const double along = (p2[2] - p2[0] - p2[1]) / (2 * std::sqrt(p2[0]));
    const double across = std::sqrt(p2[1] - square(along));
    if (across > 0)
      events.push_back(
          {{{E[0], std::sqrt(p2[0]), 0, 0}, {E[1], along, across, 0}, {E[2], -std::sqrt(p2[0]) - along, -across, 0}}});
  }
  return events;
}

inline five_terms_by_hand by_hand_at(const std::vector<amp::parameter>& parameters) {
  return five_terms_by_hand(
      [&](const std::string& name) { return std::ranges::find(parameters, name, &amp::parameter::name)->value; });
}

}  // namespace support
