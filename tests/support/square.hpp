// A B decay, and its square Dalitz plot from the squared masses, without amp's own code for it.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <random>
#include <vector>

#include <amp/amplitude/function_values.hpp>

#include "support/maps.hpp"

namespace support {

/// Terms "Kstar", "rho", "f0" and "flat".
inline amplitude_model b_to_kpipi() {
  constexpr auto B = channel(B_plus).to(K_plus, pi_plus, pi_minus);
  return coupling(1, 0).fixed() * B(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(0.8, 1.0) * B(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(3, 4.3) * B(f0_1370(pi_plus, pi_minus).named("f0"), K_plus) +
         coupling(2, 0.5) * B(nonresonant<0>(K_plus, pi_minus).named("flat"), pi_plus);
}

inline amplitude_model b_to_three_pions() {
  constexpr auto B = channel(B_plus).to(pi_plus, pi_plus, pi_minus);
  return coupling(1, 0).fixed() * B(rho0_770(pi_plus, pi_minus).named("rho"), pi_plus) +
         coupling(4, 4.3) * B(f0_1370(pi_plus, pi_minus).named("f0"), pi_plus);
}

/// m′ and θ′ of the particles i and j, from 0.
inline std::array<double, 2> square_point(const reaction& process, const event_table& events, std::size_t e,
                                          std::size_t i = 0, std::size_t j = 1) {
  const std::size_t k = 3 - i - j;
  const auto mass = [&](std::size_t of) { return process.final_state[of].mass; };
  const double s = mass2_of(events, e, {i, j});
  const double first = (s + square(mass(i)) - square(mass(j))) / (2 * std::sqrt(s));
  const double third = (square(process.parent.mass) - s - square(mass(k))) / (2 * std::sqrt(s));
  const double cosine = (square(mass(i)) + square(mass(k)) + 2 * first * third - mass2_of(events, e, {i, k})) /
                        (2 * std::sqrt((square(first) - square(mass(i))) * (square(third) - square(mass(k)))));
  const double low = mass(i) + mass(j);
  const auto angle = [](double x) { return std::acos(std::clamp(x, -1.0, 1.0)) / std::numbers::pi; };
  return {angle(2 * (std::sqrt(s) - low) / (process.parent.mass - mass(k) - low) - 1), angle(cosine)};
}

/// Their counts in the square plot of 12.
inline binned_map square_counts(const reaction& process, const event_table& events, int bins,
                                const std::vector<double>& weights = {}) {
  binned_map map{{even_axis("mprime", bins, 0, 1), even_axis("thetaprime", bins, 0, 1)},
                 std::vector<double>(static_cast<std::size_t>(bins * bins))};
  const auto index = [&](double x) { return std::min(static_cast<int>(x * bins), bins - 1); };
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto [m, theta] = square_point(process, events, e);
    map.values[index(m) * bins + index(theta)] += weights.empty() ? 1 : weights[e];
  }
  return map;
}

/// With a density below 1 in the square plot of 12, by accept-reject.
inline event_table square_events(const reaction& process, std::size_t count, unsigned seed,
                                 const std::function<double(double, double)>& density) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform;
  reaction turned = process;  // as dalitz_event has the particles
  std::ranges::rotate(turned.final_state, turned.final_state.begin() + 2);
  const double low = process.threshold(3);
  event_table events{3};
  while (events.size() < count) {
    const std::array x{uniform(random), uniform(random), uniform(random)};
    if (x[2] > density(x[0], x[1])) continue;
    const double mass = low + (process.limit(3) - low) * (1 + std::cos(std::numbers::pi * x[0])) / 2;
    std::vector<double> momenta = dalitz_event(turned, mass, std::cos(std::numbers::pi * x[1])).momenta;
    std::ranges::rotate(momenta, momenta.begin() + 4);
    events.momenta.insert(events.momenta.end(), momenta.begin(), momenta.end());
  }
  return events;
}

inline std::vector<double> values_at(const event_function& function, const event_table& events,
                                     const reaction& process) {
  detail::thread_team team(1);
  return detail::values_of(function, "function", {"events", events}, process, team);
}

/// It rises towards the boundary, as combinatorial background does.
inline double sideband_density(double m, double theta) { return 0.2 + 0.3 * m + 2 * square(theta - 0.5) * (1 - m); }

inline double square_efficiency(double m, double theta) { return 0.9 - 0.4 * m - 1.2 * square(theta - 0.5); }

}  // namespace support
