// Lambda_c+ -> p K- pi+: the default model of LHCb, Phys. Rev. D 108, 012023, with the couplings of JHEP 07 (2023) 228.
// The Lambda_c is unpolarised until polarisation.x, .y or .z is set, or floats.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

AMP_PARTICLE(Lambda_2000, .mass = 1.98819, .width = 0.17926, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_2000", .baryon = 1);
constexpr double m_K = 0.493677;
constexpr double m_pi = 0.13957018;

int main(int argc, char** argv) {
  constexpr auto plain = channel(Lambda_c_plus).to(proton, K_minus, pi_plus);
  constexpr auto Lc = plain.with_masses(2.28646, {0.938272046, m_K, m_pi}).with({.resonance_radius = 1.5});

  const auto two_channels = [](auto x, auto m0, auto width) {
    const auto sigma_pi = [](auto s) { return sqrt(breakup_momentum2(s, square(1.18937), square(m_pi))); };
    return 1 / (m0 * m0 - x.s - 1_i * m0 * width * m0 / x.m * (x.q + sigma_pi(x.s)) / sigma_pi(m0 * m0));
  };
  const auto adler_zero = [](auto x, auto m0, auto width, auto gamma) {
    constexpr double zero = m_K * m_K - m_pi * m_pi / 2;
    return 1 / (m0 * m0 - x.s - 1_i * m0 * width * exp(-gamma * x.s) * (x.s - zero) / (m0 * m0 - zero));
  };
  const auto L1405 = Lambda_1405[lineshape(two_channels, param("mass", 1.4051), param("width", 0.0505))];
  const auto S_wave_of = [&](double mass, double width, double gamma) {
    return lineshape(adler_zero, param("mass", mass), param("width", width), param("gamma", gamma));
  };

  // LHCb's vertices have no factor sqrt(2J + 1).
  const auto weak = [&](complex<double> up, complex<double> down) {
    return Lc[helicities{{0.5, 0, coupling(up)}, {-0.5, 0, coupling(down)}}];
  };
  const auto pK = [](const auto& state, double J) {
    return state[helicities{{0.5, 0, 1 / std::sqrt(2 * J + 1)}}](proton, K_minus);
  };
  const auto ppi = [](const auto& state) { return state[helicities{{0.5, 0, 0.5}}](proton, pi_plus); };
  const auto K892 = Kstarbar0_892[breit_wigner(0.8955, 0.0473)][helicities{{0, 0, 1 / std::sqrt(3)}}](K_minus, pi_plus);
  // clang-format off
  return run(
      Lc[helicities{{0.5, 0, coupling(1, 0).fixed()}, {0.5, 1, coupling(1.192614 - 1.025814_i)}, {-0.5, -1, coupling(-3.141446 - 3.293410_i)},
                    {-0.5, 0, coupling(-0.727145 - 4.155027_i)}}](proton, K892.named("K892"))
    + weak(-2.685630 + 0.038490_i, 0.068908 + 2.521444_i)(proton, K0starbar0_700[S_wave_of(0.824, 0.478, 0.941060)](K_minus, pi_plus).named("K700"))
    + weak(0.219754 + 8.741196_i, -6.715160 + 10.479411_i)(proton, K0starbar0_1430[S_wave_of(1.375, 0.190, 0.020981)](K_minus, pi_plus).named("K1430"))
    + weak(-4.572486 + 3.190144_i, 10.446080 + 2.787441_i)(pK(L1405, 0.5).named("L1405"), pi_plus)
    + weak(0.293998 + 0.044324_i, -0.160687 + 1.498833_i)(pK(Lambda_1520[breit_wigner(1.518467, 0.015195)], 1.5).named("L1520"), pi_plus)
    + weak(4.840649 + 3.082786_i, -6.971233 + 0.842435_i)(pK(Lambda_1600[breit_wigner(1.630, 0.250)], 0.5).named("L1600"), pi_plus)
    + weak(-0.339585 - 0.144678_i, -0.570978 + 1.011833_i)(pK(Lambda_1670[breit_wigner(1.670, 0.030)], 0.5).named("L1670"), pi_plus)
    + weak(-0.385772 - 0.110235_i, -2.730592 - 0.353613_i)(pK(Lambda_1690, 1.5).named("L1690"), pi_plus)
    + weak(-8.014857 - 7.614006_i, -4.336255 - 3.796192_i)(pK(Lambda_2000, 0.5).named("L2000"), pi_plus)
    + weak(-6.778191 + 3.051805_i, -12.987193 + 4.528336_i)(ppi(Delta_1232_plus_plus).named("D1232"), K_minus)
    + weak(11.401585 - 3.125511_i, 6.729211 - 1.002383_i)(ppi(Delta_1600_plus_plus[breit_wigner(1.640, 0.300)]).named("D1600"), K_minus)
    + weak(10.378280 + 1.434872_i, 12.874102 + 2.105570_i)(ppi(Delta_1700_plus_plus[breit_wigner(1.690, 0.380)]).named("D1700"), K_minus),
      argc, argv);
  // clang-format on
}
