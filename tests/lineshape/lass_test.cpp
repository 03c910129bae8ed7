#include <complex>
#include <random>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

amplitude_model kpi_wave(const auto& shape) {
  constexpr auto D = channel(D0).to(pi0, K_minus, pi_plus);
  return coupling(1, 0).fixed() * D(K0starbar0_1430[shape](K_minus, pi_plus).named("X"), pi0);
}

std::complex<double> kpi_wave_at(const amplitude_model& model, double mass) {
  return evaluate(model, support::dalitz_event(model.process(), mass, 0.3)).amplitude(0, "X");
}

}  // namespace

TEST_CASE("the three forms of LASS are their formulas in the phases", "[lineshape]") {
  std::mt19937 random(4);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto q_at = [](double m) {
    return std::sqrt((m * m - square(0.493677 + 0.13957039)) * (m * m - square(0.493677 - 0.13957039))) / (2 * m);
  };
  const auto T = [](double delta) { return std::sin(delta) * std::polar(1.0, delta); };
  for (int trial = 0; trial < 30; ++trial) {
    const auto [m, m0, width, F, phi_F, R, phi_R, a, r, cutoff] =
        std::array{between(0.64, 1.7), between(1.2, 1.6), between(0.1, 0.4), between(0, 2),   between(-3, 3),
                   between(0, 2),      between(-6, 6),    between(-2, 4),    between(-30, 5), between(1, 1.8)};
    const double q = q_at(m);
    const double delta_B = std::atan(1 / (1 / (a * q) + r * q / 2));
    const double delta_0 = std::atan(m0 * width * (q / q_at(m0)) * (m0 / m) / (m0 * m0 - m * m));
    const auto turn = std::polar(1.0, 2 * (delta_B + phi_F));
    const auto check = [at = m](const auto& shape, std::complex<double> expected) {
      CHECK(std::abs(kpi_wave_at(kpi_wave(shape), at) - expected) < 1e-11);
    };
    check(lass(m0, width, F, phi_F, R, phi_R, a, r), F * T(delta_B + phi_F) + R * T(delta_0 + phi_R) * turn);
    check(lass_babar(m0, width, F, phi_F, R, phi_R, a, r),
          m / q * (F * T(delta_B + phi_F) + std::polar(R, phi_R) * T(delta_0) * turn));
    check(lass_laura(m0, width, a, r, cutoff),
          m / q * (m < cutoff ? T(delta_B + delta_0) : T(delta_0) * std::polar(1.0, 2 * delta_B)));
  }
}

TEST_CASE("no default LASS has a zero at the K0*(1430)", "[lineshape]") {
  for (const auto& model : {kpi_wave(lass), kpi_wave(lass_babar), kpi_wave(lass_laura)}) {
    for (const double mass : {1.3, 1.35, 1.4, 1.45})
      CHECK(std::abs(kpi_wave_at(model, mass)) > 0.5 * std::abs(kpi_wave_at(model, 1.0)));
  }
}

TEST_CASE("Laura++'s LASS has exact derivatives on both sides of its cut-off", "[lineshape]") {
  amplitude_model model = kpi_wave(lass_laura.with(param("cutoff", 1.3)));
  for (const char* name : {"X.mass", "X.width", "X.a", "X.r"}) model.release(name);
  likelihood function(model, {{generate(model, 203), generate(model, 701, {.flat = true})}});
  support::check_derivatives(function);
}

TEST_CASE("BESIII's D+ -> K_S K+ pi0 has its published fractions with BaBar and Belle's LASS", "[lineshape]") {
  // The constants of the collaboration's generator model. Phys. Rev. D 104, 012006 has 57.1 and 10.2 %.
  const auto D = channel(D_plus)
                     .to(K_S, K_plus, pi0)
                     .with_masses(1.86965, {0.497611, 0.493677, 0.134977})
                     .with({.resonance_radius = 1.5, .spin = spin_formalism::zemach});
  const auto cartesian = [](double re, double im) { return coupling(std::hypot(re, im), std::atan2(im, re)); };
  const fraction_table table = fractions(
      amplitude_model(coupling(1, 0).fixed() * D(Kstar_892_plus[breit_wigner(0.89176, 0.0503)](K_plus, pi0), K_S) +
                      cartesian(-0.3903972065719, 0.1298035433874) * D(Kstarbar0_892(pi0, K_S), K_plus) +
                      cartesian(-1.543197997647, 1.30109134697) * D(K0star_1430_plus[lass_babar](K_plus, pi0), K_S) +
                      cartesian(-3.123793580183, -0.3449005761848) * D(K0starbar0_1430[lass_babar](K_S, pi0), K_plus)));
  CHECK_THAT(table["Kstar_892_plus"].value, WithinAbs(0.5709, 1e-4));
  CHECK_THAT(table["Kstarbar0_892"].value, WithinAbs(0.1017, 1e-4));
}
