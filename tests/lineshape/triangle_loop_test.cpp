#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/core/dilogarithm.hpp>
#include <amp/physics/a0_flatte.hpp>
#include <amp/physics/triangle_loop.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

using loop_integrand = std::function<std::complex<double>(double)>;

std::complex<double> five_point_gauss(const loop_integrand& f, double low, double high) {
  const double half = (high - low) / 2;
  std::complex<double> sum = 128.0 / 225 * f(low + half);
  for (const double sign : {-1.0, 1.0}) {
    const double node = half * std::sqrt(5 + sign * 2 * std::sqrt(10.0 / 7)) / 3;
    sum += (322 - sign * 13 * std::sqrt(70.0)) / 900 * (f(low + half - node) + f(low + half + node));
  }
  return half * sum;
}

std::complex<double> bisected_gauss(const loop_integrand& f, double low, double high, std::complex<double> whole) {
  const double middle = (low + high) / 2;
  const auto left = five_point_gauss(f, low, middle);
  const auto right = five_point_gauss(f, middle, high);
  if (!(std::abs(left + right - whole) > 1e-11)) return left + right;
  return bisected_gauss(f, low, middle, left) + bisected_gauss(f, middle, high, right);
}

std::complex<double> unit_integral(const loop_integrand& f) {
  return bisected_gauss(f, 0, 1, five_point_gauss(f, 0, 1));
}

/// −∫ d²x/Δ with x1 = v², x2 = (1 − x1) t and x3 = (1 − x1)(1 − t). The path of t leaves the real axis to the side
/// on which Im Δ falls, which is the −i0 of the stable particles.
std::complex<double> feynman_integral(const triangle_diagram& loop, double s) {
  const std::complex mu1(square(loop.unstable.mass), -loop.unstable.mass * loop.unstable.width);
  return -unit_integral([&](double v) {
    const double x1 = v * v;
    const double rest = 1 - x1;
    const double per_x2 = square(loop.partner.mass) - x1 * square(loop.parent.mass);
    const double per_x3 = square(loop.exchanged.mass) - x1 * square(loop.bachelor.mass);
    return unit_integral([&](double u) {
      const double slope = per_x2 - per_x3 - rest * s * (1 - 2 * u);
      const std::complex t(u, -u * (1 - u) * slope);
      const std::complex dt(1.0, -(1 - 2 * u) * slope - u * (1 - u) * 2 * rest * s);
      const auto x2 = rest * t;
      const auto x3 = rest - x2;
      return 2 * v * rest * dt / (x1 * mu1 + x2 * per_x2 + x3 * per_x3 - x2 * x3 * s);
    });
  });
}

/// The loop at √s = mass, in a channel that is wide enough for any such mass.
std::complex<double> loop_value(const triangle_diagram& loop, double mass) {
  const auto wide = support::Ds.with_masses(8.0, {0.5, 0.05, 0.05});
  const amplitude_model model =
      coupling(1, 0).fixed() * wide(f0_1370[triangle_loop(loop)](pi_plus, pi_minus).named("X"), K_plus);
  return evaluate(model, support::dalitz_event(model.process(), mass, 0.5)).amplitude(0, "X");
}

void check_loop(const triangle_diagram& loop, double mass, double tolerance = 1e-10) {
  const auto value = loop_value(loop, mass);
  const auto expected = feynman_integral(loop, mass * mass);
  CAPTURE(loop.parent.mass, loop.unstable.mass, loop.unstable.width, loop.partner.mass, loop.exchanged.mass,
          loop.bachelor.mass, mass, value, expected);
  CHECK(std::abs(value / expected - 1.0) < tolerance);
}

triangle_diagram charm_loop() {
  return {.parent = D_plus, .unstable = K0starbar0_1430, .partner = K_plus, .exchanged = Kbar0, .bachelor = eta};
}

triangle_diagram eta_1405_loop(double width) {
  return {.parent = 1.42, .unstable = {0.892, width}, .partner = K_minus, .exchanged = K_plus, .bachelor = pi0};
}

/// The π+ η η events with neither pair near the K K̄ threshold, where the cusp spoils a finite difference.
event_table off_kaon_threshold(const event_table& events) {
  event_table kept{3, {}};
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto near = [&](std::size_t k) {
      return std::abs(std::sqrt(support::mass2_of(events, e, {0, k})) - 0.991) < 0.02;
    };
    if (near(1) || near(2)) continue;
    for (std::size_t k = 0; k < 12; ++k) kept.momenta.push_back(events.momenta[12 * e + k]);
  }
  return kept;
}

/// Li₂ of each argument, evaluated with different arguments in the lanes of a pack.
std::vector<std::complex<double>> dilogarithms_in_lanes(const std::vector<std::complex<double>>& arguments) {
  std::vector<std::complex<double>> values;
  for (std::size_t first = 0; first < arguments.size(); ++first) {
    std::array<double, pack::size> re{};
    std::array<double, pack::size> im{};
    for (std::size_t lane = 0; lane < pack::size; ++lane) {
      re[lane] = arguments[(first + lane) % arguments.size()].real();
      im[lane] = arguments[(first + lane) % arguments.size()].imag();
    }
    const auto value = dilogarithm(
        complex(pack(pack::batch::load_unaligned(re.data())), pack(pack::batch::load_unaligned(im.data()))));
    value.re.lanes.store_unaligned(re.data());
    value.im.lanes.store_unaligned(im.data());
    values.emplace_back(re[0], im[0]);
  }
  return values;
}

}  // namespace

TEST_CASE("the dilogarithm has its closed forms", "[lineshape]") {
  using std::numbers::pi, std::numbers::ln2, std::numbers::phi;
  constexpr double catalan = 0.915965594177219015;
  const std::vector<std::array<std::complex<double>, 2>> known{{0.0, 0.0},
                                                               {1.0, pi * pi / 6},
                                                               {-1.0, -pi * pi / 12},
                                                               {0.5, pi * pi / 12 - ln2 * ln2 / 2},
                                                               {2.0, {pi * pi / 4, -pi * ln2}},
                                                               {{{2, -0.0}, {pi * pi / 4, -pi * ln2}}},
                                                               {{{2, 1e-30}, {pi * pi / 4, pi * ln2}}},
                                                               {{{0, 1}, {-pi * pi / 48, catalan}}},
                                                               {{{1, -1}, {pi * pi / 16, -catalan - pi * ln2 / 4}}},
                                                               {1 / phi, pi * pi / 10 - square(std::log(phi))},
                                                               {-phi, -pi * pi / 10 - square(std::log(phi))},
                                                               {1e-10, 1e-10 + 0.25e-20}};
  std::vector<std::complex<double>> arguments;
  for (const auto& pair : known) arguments.push_back(pair[0]);
  const auto values = dilogarithms_in_lanes(arguments);
  for (std::size_t k = 0; k < known.size(); ++k) {
    CAPTURE(arguments[k], values[k]);
    CHECK(std::abs(values[k] - known[k][1]) <= 2e-15 * std::abs(known[k][1]));
  }
}

TEST_CASE("the dilogarithm is its integral, and obeys the duplication formula", "[lineshape]") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 300; ++trial) {
    const double size = std::exp(4 * uniform(random));
    const auto z = std::polar(size, std::numbers::pi * uniform(random));
    const auto values = dilogarithms_in_lanes({z, -z, z * z});
    CAPTURE(z);
    CHECK(std::abs(values[0] + values[1] - values[2] / 2.0) < 1e-14 * std::abs(values[0]));
    CHECK(std::abs(values[0] + unit_integral([&](double t) { return std::log(1.0 - z * t) / t; })) < 1e-11);
  }
}

TEST_CASE("the dilogarithm's derivatives hold at and near 0", "[lineshape]") {
  const double x = GENERATE(0.0, 1e-9, 0.031, -0.032, 0.6);
  double slope = 0;
  double curvature = 0;
  for (int n = 100; n >= 0; --n) {
    slope += std::pow(x, n) / (n + 1);
    curvature += std::pow(x, n) * (n + 1) / (n + 2);
  }
  const auto value = dilogarithm(complex(dual<double, 2>(x, {1, 0, 0, 0, 0}), dual<double, 2>(0, {0, 1, 0, 0, 0})));
  CHECK_THAT(value.re.d[0], WithinAbs(slope, 1e-14));
  CHECK_THAT(value.im.d[1], WithinAbs(slope, 1e-14));
  CHECK_THAT(value.re.d[2], WithinAbs(curvature, 1e-12));
  CHECK_THAT(value.im.d[3], WithinAbs(curvature, 1e-12));
  CHECK_THAT(value.re.d[4], WithinAbs(-curvature, 1e-12));
}

TEST_CASE("a triangle loop of heavy particles tends to -1/2m^2", "[lineshape]") {
  const auto value = loop_value({.parent = 2, .unstable = 30, .partner = 30, .exchanged = 30, .bachelor = 0.5}, 1.0);
  CHECK(std::abs(value * 1800.0 + 1.0) < 1e-3);
}

TEST_CASE("a triangle loop is its Feynman integral over the whole range", "[lineshape]") {
  // The K0*(1430) and the K+ are together heavier than the D+, so they cannot both be on shell.
  for (const auto& loop : {charm_loop(), eta_1405_loop(0.05)}) {
    const double threshold = loop.partner.mass + loop.exchanged.mass;
    const double limit = loop.parent.mass - loop.bachelor.mass;
    for (const double mass : {0.28, 0.69, 0.9, threshold - 1e-6, threshold + 1e-6, 1.0, 1.2, limit - 1e-4, limit + 0.1})
      check_loop(loop, mass);
    check_loop(loop, threshold, 2e-7);  // The square-root cusp magnifies the rounding of s.
    for (const double step : {-1e-7, -1e-9, -1e-11, -1e-13, 0.0, 1e-11, 1e-7}) check_loop(loop, limit + step, 1e-8);
  }
}

TEST_CASE("a triangle loop is its Feynman integral on the triangle singularity", "[lineshape]") {
  // All three are on shell, and in the rest frame of the K* the two kaons fly the same way.
  const auto sharp = eta_1405_loop(0);
  const double m1 = sharp.unstable.mass;
  const double kaon2 = square(sharp.partner.mass);
  const double e2 = (square(sharp.parent.mass) - m1 * m1 - kaon2) / (2 * m1);
  const double e3 = (m1 * m1 + kaon2 - square(sharp.bachelor.mass)) / (2 * m1);
  const double singular = std::sqrt(2 * (kaon2 + e2 * e3 - std::sqrt((e2 * e2 - kaon2) * (e3 * e3 - kaon2))));
  for (const double width : {0.05, 1e-3, 1e-5}) check_loop(eta_1405_loop(width), singular, 1e-9);

  // The singularity is logarithmic: each factor 100 in the width adds the same.
  const auto at = [&](double width) { return loop_value(eta_1405_loop(width), singular); };
  CHECK(std::abs(at(1e-9)) > 2 * std::abs(at(1e-3)));
  CHECK(std::abs((at(1e-9) - at(1e-7)) / (at(1e-7) - at(1e-5)) - 1.0) < 1e-2);
}

TEST_CASE("a triangle loop is its Feynman integral for random masses", "[lineshape]") {
  std::mt19937 random(2);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 40; ++trial) {
    const triangle_diagram loop{.parent = between(1.2, 3),
                                .unstable = {between(0.2, 2), std::pow(10, between(-3, -0.3))},
                                .partner = between(0.1, 1),
                                .exchanged = between(0.1, 1),
                                .bachelor = between(0.1, 0.9)};
    check_loop(loop, between(0.2, 1.2 * (loop.parent.mass - loop.bachelor.mass)), 1e-9);
  }
}

TEST_CASE("a triangle loop without a width is the limit of small widths", "[lineshape]") {
  for (const double mass : {0.3, 0.9, 1.0, 1.2, 1.42 - pi0.properties.mass, 1.4}) {
    CAPTURE(mass);
    CHECK(std::abs(loop_value(eta_1405_loop(0), mass) / loop_value(eta_1405_loop(1e-11), mass) - 1.0) < 1e-7);
  }
}

TEST_CASE("a triangle loop has exact derivatives", "[lineshape]") {
  constexpr auto D = channel(D_plus).to(pi_plus, eta, eta);
  auto loop = charm_loop();
  loop.unstable = GENERATE(loop_particle(K0starbar0_1430), loop_particle(1.2, 0.05));
  amplitude_model model = coupling(1, 0).fixed() * D(a0_1450_plus(pi_plus, eta), eta) +
                          coupling(0.8, 1.1) * D(a0_980_plus[triangle_loop(loop) * a0_flatte](pi_plus, eta), eta);
  for (const char* name : {"loop_mass", "loop_width", "partner_mass", "exchanged_mass", "mass", "g_eta_pi", "g_KK"})
    model.release(std::string("a0_980_plus.") + name);
  likelihood function(model, {{off_kaon_threshold(generate(model, 203, {.seed = 4})),
                               off_kaon_threshold(generate(model, 701, {.flat = true, .seed = 3}))}});
  support::check_derivatives(function);
}

TEST_CASE("a triangle loop's derivatives are finite at the ends, on the threshold and on the bounds", "[lineshape]") {
  const double limit = Ds_plus.properties.mass - K_plus.properties.mass;
  const double mass = GENERATE_COPY(2 * pi_plus.properties.mass, 1.0, limit);
  const auto loop =
      triangle_loop({.parent = Ds_plus, .unstable = {1.3, 0.1}, .partner = 0.5, .exchanged = 0.5, .bachelor = K_plus});
  for (const auto& changed : {param("loop_width", 0.1), param("loop_width", 1e-9), param("loop_width", 0),
                              param("loop_mass", 0), param("partner_mass", 0), param("exchanged_mass", 0)}) {
    const auto model = support::with_all_shapes_floating(support::scalar_with(loop.with(changed)));
    likelihood function(model,
                        {{support::dalitz_event(model.process(), mass, 0.5), generate(model, 50, {.flat = true})}});
    const auto at = function.evaluate(function.start(), derivative_order::hessian);
    CAPTURE(mass, changed.name, changed.value);
    for (std::size_t i = 0; i < at.gradient.size(); ++i)
      CHECK(std::isfinite(at.value + at.gradient[i] + at.hessian(i, i)));
  }
}

TEST_CASE("a triangle loop refuses a missing mass and a change of charge", "[lineshape]") {
  auto loop = charm_loop();
  loop.bachelor = {};
  CHECK_THROWS_WITH(triangle_loop(loop), has_text("needs a positive mass"));
  loop.bachelor = pi_plus;
  CHECK_THROWS_WITH(triangle_loop(loop), has_text("unstable -> exchanged bachelor does not conserve charge"));
}
