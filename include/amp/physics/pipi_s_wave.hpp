// The ππ S wave as the K-matrix of Anisovich and Sarantsev, with the constants that BaBar and Belle use in
// Phys. Rev. D 98, 112012. The channels are ππ, KK, 4π, ηη and ηη′, and it holds up to 1.9 GeV.
//
// Each ρ is √(1 − (m1 + m2)²/s), with the masses of that analysis. Below s = 1 GeV² that of 4π is a polynomial.
#pragma once

#include <amp/physics/k_matrix.hpp>

namespace amp {

/// `pipi_s_wave()({.poles = {coupling(8.5, 1.2), …}, .channels = {…}})` is a lineshape.
/// The members may be changed before the second call.
inline k_matrix pipi_s_wave() {
  constexpr double pion = 0.13957;
  constexpr double kaon = 0.493677;
  constexpr double eta = 0.54775;
  constexpr double eta_prime = 0.95778;
  const auto opening_at = [](double mass) { return phase_space(mass / 2, mass / 2); };
  std::vector series{0.00370909, -0.111203, 1.2274, -6.39017, 16.8358, -21.8845, 11.3153};
  for (double& coefficient : series) coefficient *= std::sqrt(1 - 16 * pion * pion);
  const scattering_channel four_pions(opening_at(4 * pion), series);
  return {.channels = {opening_at(2 * pion), opening_at(2 * kaon), four_pions, opening_at(2 * eta),
                       opening_at(eta + eta_prime)},
          .poles = {{0.651, {0.22889, -0.55377, 0.0, -0.39899, -0.34639}},
                    {1.2036, {0.94128, 0.55095, 0.0, 0.39065, 0.31503}},
                    {1.55817, {0.36856, 0.23888, 0.55639, 0.1834, 0.18681}},
                    {1.21, {0.3365, 0.40907, 0.85679, 0.19906, -0.00984}},
                    {1.82206, {0.18171, -0.17558, -0.79658, -0.00355, 0.22358}}},
          .scattering = {{0.23399, 0.15044, -0.20545, 0.32825, 0.35412}},
          .s_scattering = -3.92637,
          .adler = adler_zero{.zero = pion * pion / 2, .pole = -0.15}};
}

/// AmpGen's `kMatrix`. It has other masses of the η and η′, another polynomial for 4π, and an ε.
inline k_matrix pipi_s_wave_ampgen() {
  constexpr double two_pions = 2 * 0.13957;
  constexpr double eta = 0.547862;
  constexpr double half_of_eta_eta_prime = (eta + 0.96778) / 2;
  k_matrix matrix = pipi_s_wave();
  matrix.channels[2] = {phase_space(two_pions, two_pions),
                        {0, 0, 0.00051, -0.01933, 0.13851, -0.2084, -0.29744, 0.13655, 1.07885}};
  matrix.channels[3] = phase_space(eta, eta);
  matrix.channels[4] = phase_space(half_of_eta_eta_prime, half_of_eta_eta_prime);
  matrix.epsilon = 1e-6;
  return matrix;
}

}  // namespace amp
