// The lineshapes that have couplings inside, and the smooth ones.
#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::Ds;
using support::scalar_with;

namespace {

using std_complex = std::complex<double>;

std_complex wave_at(const amplitude_model& model, double mass, const std::string& term = "X") {
  return evaluate(model, support::dalitz_event(model.process(), mass, 0.3)).amplitude(0, term);
}

void check_equal(std_complex value, std_complex expected, double tolerance = 1e-12) {
  CAPTURE(value, expected);
  CHECK(std::abs(value - expected) < tolerance * std::abs(expected));
}

k_matrix two_channels() {
  return {.channels = {phase_space(pi_plus, pi_minus), phase_space(K_plus, K_minus)},
          .poles = {{0.8, {0.5, 0.3}}, {1.25, {0.4, -0.6}}},
          .scattering = {{0.2, -0.1}, {0.3}},
          .s_scattering = -2.0};
}

}  // namespace

TEST_CASE("the smooth lineshapes are their formulas", "[lineshape]") {
  const double s = 0.81;
  check_equal(wave_at(scalar_with(fixed_width(1.1, 0.2)), 0.9), 1.0 / std_complex(1.21 - s, -0.22));
  check_equal(wave_at(scalar_with(complex_pole(0.47, 0.44)), 0.9), 1.0 / (std::pow(std_complex(0.47, -0.22), 2) - s));
  check_equal(wave_at(scalar_with(exponential(0.5, 2)), 0.9), std::exp(-std_complex(0.5, 2) * s));
  const auto series = scalar_with(polynomial({coupling(2, 1), coupling(3, 0)}));
  check_equal(wave_at(series, 0.9), 1.0 + std::polar(2.0, 1.0) * s + 3 * s * s);
  CHECK(series["X_c2.magnitude"].value == 3);
}

TEST_CASE("rho-omega mixing multiplies the rho by its factor", "[lineshape]") {
  const auto vector_with = [](const auto& shape) -> amplitude_model {
    return coupling(1, 0) * Ds(rho0_770[shape](pi_plus, pi_minus).named("X"), K_plus);
  };
  const double s = 0.78 * 0.78;
  const auto mixing = 1.0 + std::polar(0.002, 0.2) * s / std_complex(0.78266 * 0.78266 - s, -0.78266 * 0.00868);
  check_equal(wave_at(vector_with(rho_omega(coupling(0.002, 0.2))), 0.78),
              wave_at(vector_with(gounaris_sakurai), 0.78) * mixing);

  const auto published = vector_with(rho_omega_besiii(coupling(0.00294, -0.02), gounaris_sakurai, {0.783, 0.008}));
  const auto q2 = [](double m) { return m * m / 4 - square(0.13957039); };
  for (const double m : {0.4, 0.78, 1.3}) {
    const double width = 0.008 * std::pow(q2(m) / q2(0.783), 1.5) * 0.783 / m * (1 + 9 * q2(0.783)) / (1 + 9 * q2(m));
    const auto omega = 0.783 * 0.783 / std_complex(0.783 * 0.783 - m * m, -0.783 * width);
    check_equal(wave_at(published, m),
                wave_at(vector_with(gounaris_sakurai), m) * (1.0 + std::polar(0.00294, -0.02) * omega));
  }
}

TEST_CASE("couplings inside a lineshape distribute over products", "[lineshape]") {
  const auto a = fixed_width(0.8, 0.1).named("a");
  const auto b = exponential(0.5);
  const auto model = scalar_with(b * (1 + coupling(2, 1) * a) - coupling(0.5, 0).named("c") * (coupling(3, 0) * b + a));
  const auto x = wave_at(scalar_with(a), 1);
  const auto y = wave_at(scalar_with(b), 1);
  check_equal(wave_at(model, 1), y * (1.0 + std::polar(2.0, 1.0) * x) - 0.5 * (3.0 * y + x));
  CHECK(model["X_2.magnitude"].value == 2);
  CHECK_THROWS_WITH(coupling(1, 0) * (1 + coupling(1, 0) * a), has_text("needs a name"));
}

TEST_CASE("a spline wave is the natural spline through its knots", "[lineshape]") {
  const auto model = scalar_with(spline_wave({{0.4, coupling(0, 0)}, {0.8, coupling(1, 0.5)}, {1.2, coupling(0, 0)}}));
  const auto turn = std::polar(1.0, 0.5);
  check_equal(wave_at(model, 0.8), turn);
  check_equal(wave_at(model, 0.6), turn * 11.0 / 16.0);  // 3t/2 − t³/2 on each side
  check_equal(wave_at(model, 1.3), turn * -0.375);
  std::vector<knot> line;
  for (const double mass : {0.3, 0.35, 0.7, 0.72, 1.1, 1.5}) line.push_back({mass, coupling(1 + 2 * mass, 0)});
  for (const double mass : {0.29, 0.5, 0.71, 1.4})
    check_equal(wave_at(scalar_with(spline_wave(line)), mass), 1 + 2 * mass);
  CHECK_THROWS_WITH(spline_wave({{0.8, coupling(1, 0)}, {0.4, coupling(1, 0)}}), has_text("ascending"));
}

TEST_CASE("a K-matrix of one pole is a Breit-Wigner, on the pole too", "[lineshape]") {
  const k_matrix single{.channels = {phase_space(pi_plus, pi_minus)}, .poles = {{1.0, {0.4}}}};
  const double width = 0.16 * std::sqrt(1 - 4 * square(0.13957039));
  const auto model = scalar_with(single({.poles = {coupling(2.5, 0)}}));
  for (const double mass : {0.5, 1.0, 1.3})
    check_equal(wave_at(model, mass), wave_at(scalar_with(breit_wigner(1.0, width)), mass), 2e-7);
}

TEST_CASE("two K-matrices in one model are independent, and each is unitary", "[lineshape]") {
  // With the first column of K as P, F is the first column of T.
  const auto column = [](std::size_t observed) {
    return two_channels()(
        {{coupling(0.5, 0), coupling(0.4, 0)}, {coupling(0.2, 0), coupling(-0.1, 0)}, -2.0, observed});
  };
  const auto term_of = [](const auto& shape, const char* name) {
    return coupling(1, 0).fixed() * Ds(nonresonant<0>[shape](pi_plus, pi_minus).named(name), K_plus);
  };
  const auto other = pipi_s_wave()({.poles = {coupling(1, 0)}});
  const amplitude_model model = term_of(column(0), "T11") + term_of(other, "other") + term_of(column(1), "T21");
  for (const double mass : {0.6, 1.1, 1.4}) {
    const double flux = phase_space(mass * mass, pi_plus, pi_minus).re * std::norm(wave_at(model, mass, "T11")) +
                        phase_space(mass * mass, K_plus, K_minus).re * std::norm(wave_at(model, mass, "T21"));
    CHECK_THAT(wave_at(model, mass, "T11").imag(), WithinRel(flux, 1e-12));
    check_equal(wave_at(model, mass, "other"), wave_at(term_of(other, "other"), mass, "other"));
  }
  CHECK_THROWS_WITH(two_channels()({.poles = {coupling(1, 0)}, .observed = 2}), has_text("observed channel"));
}

TEST_CASE("these lineshapes have exact derivatives by every parameter", "[lineshape]") {
  const auto scalar = [](const auto& shape) { return Ds(f0_980[shape](pi_plus, pi_minus).named("X"), K_plus); };
  const auto candidates =
      list_of(scalar(fixed_width), scalar(complex_pole(0.5, 0.4)), scalar(exponential(0.5, 1)),
              scalar(polynomial({coupling(1, 1)})),
              scalar(spline_wave({{0.3, coupling(1, 1)}, {0.8, coupling(2, 2)}, {1.4, coupling(1, 3)}})),
              scalar(two_channels()({{coupling(1, 1), coupling(2, 2)}, {coupling(1, 3)}})),
              Ds(rho0_770[rho_omega(coupling(0.01, 1))](pi_plus, pi_minus), K_plus));
  const auto reference = coupling(1, 0).fixed() * Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  for (unsigned seed = 0; const auto& candidate : candidates) {
    const auto model = support::with_all_shapes_floating(reference + coupling(0.8, 1.1).fixed() * candidate);
    INFO("candidate " << seed);
    likelihood function(model, {{generate(model, 101, {.seed = ++seed}), generate(model, 301, {.flat = true})}});
    support::check_derivatives(function);
  }
}
