// The shape of the width that a state's decays imply, against integrals that use nothing of amp.
#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <random>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/language/integrated_width.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

constexpr double m_pion = 0.13957039;
constexpr double m_neutral_pion = 0.1349768;
constexpr double m_kaon = 0.493677;

double momentum_in(double m, double a, double b) {
  return std::sqrt(std::max((m * m - square(a + b)) * (m * m - square(a - b)), 0.0)) / (2 * m);
}

std::complex<double> plain_pole(double s, double mass, double width) {
  return 1.0 / std::complex(mass * mass - s, -mass * width);
}

/// By the midpoint rule, crowded at both ends.
double integral_between(double low, double high, int steps, const std::function<double(double)>& f) {
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double angle = std::numbers::pi * (i + 0.5) / steps;
    sum += std::sin(angle) * f(low + (high - low) * (1 - std::cos(angle)) / 2);
  }
  return sum * (high - low) * std::numbers::pi / (2 * steps);
}

/// In the state's rest frame, where particle 2 has the momentum −p0 − p1.
struct dalitz_momenta {
  std::array<double, 3> s;  ///< Of the pair without each particle.
  double p00;
  double p11;
  double p01;
};

/// ∫ f ds ds / m².
double over_dalitz_plot(double m, const std::array<double, 3>& masses, int steps,
                        const std::function<double(const dalitz_momenta&)>& f) {
  return integral_between(square(masses[1] + masses[2]), square(m - masses[0]), steps, [&](double s0) {
    const double pair = std::sqrt(s0);
    const double half_range = 2 * momentum_in(pair, masses[1], masses[2]) * momentum_in(m, pair, masses[0]) * m / pair;
    const double middle = square(masses[0]) + square(masses[2]) +
                          (m * m - s0 - square(masses[0])) * (s0 + square(masses[2]) - square(masses[1])) / (2 * s0);
    return integral_between(middle - half_range, middle + half_range, steps, [&](double s1) {
      const std::array s{s0, s1, m * m + square(masses[0]) + square(masses[1]) + square(masses[2]) - s0 - s1};
      const auto p2 = [&](std::size_t k) { return square(momentum_in(m, std::sqrt(s[k]), masses[k])); };
      return f({s, p2(0), p2(1), (p2(2) - p2(0) - p2(1)) / 2}) / (m * m);
    });
  });
}

/// a1 → ρπ in S wave, without barriers: A is the three-vector Σ BW (p(π+) − p(π−)), over the two π+.
double a1_rate(double m) {
  return over_dalitz_plot(m, {m_pion, m_pion, m_pion}, 150, [](const dalitz_momenta& x) {
    const auto first = plain_pole(x.s[1], 0.77526, 0.1474);
    const auto second = plain_pole(x.s[0], 0.77526, 0.1474);
    const auto a = 2.0 * first + second;  // p0 − p2 = 2 p0 + p1
    const auto b = first + 2.0 * second;
    return std::norm(a) * x.p00 + std::norm(b) * x.p11 + 2 * (a * std::conj(b)).real() * x.p01;
  });
}

/// A vector → ρπ in all three charges, without barriers: A = m p0 × p1 Σ BW.
double three_pion_rate(double m, int steps = 60) {
  return over_dalitz_plot(m, {m_pion, m_pion, m_neutral_pion}, steps, [m](const dalitz_momenta& x) {
    std::complex<double> sum = 0;
    for (const double s : x.s) sum += plain_pole(s, 0.775, 0.149);
    return m * m * (x.p00 * x.p11 - square(x.p01)) * std::norm(sum);
  });
}

/// A state → vector + bachelor. spectrum(mass) is |BW|² Σ_spins ∫|A|² dΦ of the vector, and spins(mass, p) the rest.
double through_vector(double m, double threshold, double bachelor, const std::function<double(double)>& spectrum,
                      const std::function<double(double, double)>& spins) {
  return integral_between(threshold, m - bachelor, 1500, [&](double mass) {
    const double p = momentum_in(m, mass, bachelor);
    return mass * spectrum(mass) * p / m * spins(mass, p);
  });
}

double in_S_wave(double mass, double p) { return 3 + square(p / mass); }

/// Of a Breit-Wigner with its running width and barrier.
auto vector_spectrum(double pole, double width, double a, double b) {
  return [=](double mass) {
    const auto phase_space = [&](double x) {
      return std::pow(momentum_in(x, a, b), 3) / x / (1 + 9 * square(momentum_in(x, a, b)));
    };
    return phase_space(mass) * std::norm(plain_pole(mass * mass, pole, width * phase_space(mass) / phase_space(pole)));
  };
}

auto no_propagator(double mass) {
  return lineshape([](auto /*x*/, auto /*m0*/) { return 1.0; }, param("bare.mass", mass));
}

auto to_three_pions(const auto& head) {
  const auto shape = fixed_width(0.775, 0.149).named("rho");
  return head(rho0_770[shape](pi_plus, pi_minus), pi0) + head(rho_770_minus[shape](pi_minus, pi0), pi_plus) +
         head(rho_770_plus[shape](pi0, pi_plus), pi_minus);
}

/// The terms "with" and "without" differ by the propagator of the state of these particles.
void check_propagator(const amplitude_model& model, std::initializer_list<std::size_t> particles, double mass,
                      double width, const std::function<double(double)>& rate, double tolerance) {
  const event_table events = support::concatenated(generate(model, 10, {.flat = true}),
                                                   generate(amplitude_model(model).switch_off("without"), 10));
  const auto table = evaluate(model, events);
  const double on_pole = rate(mass);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const double s = support::mass2_of(events, e, particles);
    const auto denominator = table.amplitude(e, "without") / table.amplitude(e, "with");
    CAPTURE(std::sqrt(s));
    CHECK_THAT(denominator.real(), WithinAbs(mass * mass - s, 1e-9));
    CHECK_THAT(-denominator.imag(), WithinRel(mass * width * rate(std::sqrt(s)) / on_pole, tolerance));
  }
}

amplitude_model with_and_without(const auto& parent, const auto& with, const auto& without, const auto& bachelor) {
  return coupling(1, 0).fixed() * parent(with, bachelor).named("with") +
         coupling(1, 0) * parent(without, bachelor).named("without");
}

}  // namespace

TEST_CASE("the a1's width follows the integral of its decay", "[model]") {
  constexpr auto D = support::D4.with({.resonance_barrier = barrier::none});
  constexpr auto published =
      support::D4.with({.resonance_barrier = barrier::none, .daughters_on_pole = pole_daughters::nominal});
  const auto rho = rho0_770[fixed_width](pi_plus, pi_minus);
  const auto a1 = a1_1260_plus[S_wave](rho, pi_plus).named("a1");
  const auto bare = a1_1260_plus[S_wave][no_propagator(1.23)](rho, pi_plus);
  for (amplitude_model model : {with_and_without(D, a1, bare, K_minus),
                                with_and_without(published, with_integrated_width(published, a1), bare, K_minus)}) {
    check_propagator(model, {1, 2, 3}, 1.23, 0.42, a1_rate, 5e-4);
    check_propagator(model.set("a1.mass", 1.9).set("bare.mass", 1.9), {1, 2, 3}, 1.9, 0.42, a1_rate, 1e-3);
  }
}

TEST_CASE("the widths of the omega and the phi follow the integral over three pions", "[model]") {
  constexpr auto D = channel(Ds_plus).to(pi_plus, pi_minus, pi0, K_plus).with({.resonance_barrier = barrier::none});
  const auto rate = [](double m) { return three_pion_rate(m); };
  check_propagator(
      with_and_without(D, to_three_pions(omega_782), to_three_pions(omega_782[no_propagator(0.78266)]), K_plus),
      {0, 1, 2}, 0.78266, 0.00868, rate, 1e-3);
  check_propagator(
      with_and_without(D, to_three_pions(phi_1020), to_three_pions(phi_1020[no_propagator(1.01946)]), K_plus),
      {0, 1, 2}, 1.01946, 0.004249, rate, 1e-3);
}

TEST_CASE("the K1's width is right below its threshold, whatever its daughter's mass and width are set to", "[model]") {
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi_minus, K_plus);
  const auto rho = rho0_770(pi_plus, pi_minus).named("rho");
  amplitude_model model = with_and_without(D, K1_1270_minus[S_wave](rho, K_minus),
                                           K1_1270_minus[S_wave][no_propagator(1.253)](rho, K_minus), K_plus);
  std::mt19937 random(5);
  for (int trial = 0; trial < 6; ++trial) {
    const double mass = trial == 0 ? 0.77526 : std::uniform_real_distribution(0.5, 0.9)(random);
    const double width = 0.1474 * std::pow(0.4, trial);  // down to 1.5 MeV
    CAPTURE(mass, width);
    const auto rate = [&](double m) {
      return through_vector(m, 2 * m_pion, m_kaon, vector_spectrum(mass, width, m_pion, m_pion), in_S_wave);
    };
    check_propagator(model.set("rho.mass", mass).set("rho.width", width), {0, 1, 2}, 1.253, 0.09, rate, 2e-3);
  }
}

TEST_CASE("the width of a tensor sums over its spins", "[model]") {
  constexpr auto D = channel(Ds_plus).to(K_plus, pi0, pi_minus, pi_plus);
  const auto Kstar = Kstar_892_plus(K_plus, pi0);
  const auto rate = [](double m) {
    const auto spins = [m](double /*mass*/, double p) {
      const double z = 9 * p * p;
      return square(m * p * p) / (9 + 3 * z + z * z);
    };
    return through_vector(m, m_kaon + m_neutral_pion, m_pion, vector_spectrum(0.89167, 0.0514, m_kaon, m_neutral_pion),
                          spins);
  };
  check_propagator(
      with_and_without(D, K2star0_1430(Kstar, pi_minus), K2star0_1430[no_propagator(1.4324)](Kstar, pi_minus), pi_plus),
      {0, 1, 2}, 1.4324, 0.109, rate, 1e-3);
}

TEST_CASE("a daughter that does not resonate implies a width too", "[model]") {
  constexpr auto D = channel(Ds_plus).to(K_plus, pi0, pi_minus, pi_plus);
  const auto pair = nonresonant<1>(K_plus, pi0);
  const auto spectrum = [](double mass) {
    const double q = momentum_in(mass, m_kaon, m_neutral_pion);
    return q * q * q / mass / (1 + 9 * q * q);
  };
  const auto rate = [&](double m) { return through_vector(m, m_kaon + m_neutral_pion, m_pion, spectrum, in_S_wave); };
  check_propagator(with_and_without(D, K1_1400_0[S_wave](pair, pi_minus),
                                    K1_1400_0[S_wave][no_propagator(1.403)](pair, pi_minus), pi_plus),
                   {0, 1, 2}, 1.403, 0.174, rate, 5e-4);
}

TEST_CASE("the width of a decay to an omega has the omega's own width inside", "[model]") {
  constexpr auto D =
      channel(Ds_plus).to(K_plus, pi_plus, pi_minus, pi0, eta).with({.resonance_barrier = barrier::none});
  const auto omega = to_three_pions(omega_782);
  const double on_pole = three_pion_rate(0.78266, 12);
  const auto spectrum = [&](double mass) {
    const double rate = three_pion_rate(mass, 12) / on_pole;
    return rate * std::norm(plain_pole(mass * mass, 0.78266, 0.00868 * rate));
  };
  const auto rate = [&](double m) {
    return through_vector(m, 2 * m_pion + m_neutral_pion, m_kaon, spectrum, in_S_wave);
  };
  check_propagator(with_and_without(D, K1_1400_plus[S_wave](omega, K_plus),
                                    K1_1400_plus[S_wave][no_propagator(1.403)](omega, K_plus), eta),
                   {0, 1, 2, 3}, 1.403, 0.174, rate, 5e-3);
}

TEST_CASE("the couplings of a state's decays enter its width", "[model]") {
  // K1 → K*π in S and D wave. With the K*'s helicities 0 and ±1, the S wave is (γ, 1) and the D wave −4p² (2γ, −1)/3.
  constexpr auto D = channel(Ds_plus).to(K_plus, pi0, pi_minus, pi_plus);
  const auto Kstar = Kstar_892_plus(K_plus, pi0);
  const auto decays = [&](const auto& K1) {
    return K1[S_wave](Kstar, pi_minus) + coupling(1, 0).named("D") * K1[D_wave][barrier::none](Kstar, pi_minus);
  };
  amplitude_model model = with_and_without(D, decays(K1_1400_0), decays(K1_1400_0[no_propagator(1.403)]), pi_plus);
  for (const std::complex<double> c : {std::polar(2.0, 0.3), std::polar(0.7, 2.5)}) {
    const auto spins = [c](double mass, double p) {
      const std::complex<double> d = -4.0 / 3 * p * p * c;
      return (1 + square(p / mass)) * std::norm(1.0 + 2.0 * d) + 2 * std::norm(1.0 - d);
    };
    const auto rate = [&](double m) {
      return through_vector(m, m_kaon + m_neutral_pion, m_pion,
                            vector_spectrum(0.89167, 0.0514, m_kaon, m_neutral_pion), spins);
    };
    check_propagator(model.set("D.magnitude", std::abs(c)).set("D.phase", std::arg(c)), {0, 1, 2}, 1.403, 0.174, rate,
                     1e-3);
  }
}
