#include <complex>
#include <numbers>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::Ds;
using support::scalar_with;

namespace {

std::complex<double> value_at(const amplitude_model& model, double pair_mass, double cos_theta = 0.5) {
  return evaluate(model, support::dalitz_event(model.process(), pair_mass, cos_theta)).amplitude(0, "X");
}

void check_close(std::complex<double> value, std::complex<double> expected) {
  CAPTURE(value, expected);
  CHECK(std::abs(value - expected) < 1e-12 * std::abs(expected));
}

auto two_channel_flatte() {
  return flatte(0.965, param("g_pi", 0.165) * phase_space(pi_plus, pi_minus),
                param("g_K", 0.695) * phase_space(K_plus, K_minus));
}

auto users_flatte() {
  return lineshape(
      [](auto x, auto m0, auto g_pi, auto g_K) {
        auto width = g_pi * phase_space(x.s, pi_plus, pi_minus) + g_K * phase_space(x.s, K_plus, K_minus);
        return 1 / (m0 * m0 - x.s - 1_i * width);
      },
      param("mass", 0.965), param("g_pi", 0.165), param("g_K", 0.695));
}

}  // namespace

TEST_CASE("a Breit-Wigner is i/(m0 width) on its pole", "[lineshape]") {
  check_close(value_at(scalar_with(breit_wigner(1.1, 0.2)), 1.1), {0, 1 / (1.1 * 0.2)});
}

TEST_CASE("a Flatte's closed channel shifts the real part", "[lineshape]") {
  const double s = 0.81;
  const double open = std::sqrt(1 - 4 * square(0.13957039) / s);
  const double closed = std::sqrt(4 * square(0.493677) / s - 1);
  const auto expected = 1.0 / std::complex(0.965 * 0.965 - s + 0.695 * closed, -0.165 * open);
  check_close(value_at(scalar_with(two_channel_flatte()), 0.9), expected);
  check_close(value_at(scalar_with(users_flatte()), 0.9), expected);
}

TEST_CASE("a phase-space factor stays imaginary below the pseudo-threshold", "[lineshape]") {
  const auto rho = phase_space(0.5, eta_prime, pi0);
  CHECK(rho.re == 0);
  CHECK(rho.im > 0);
}

TEST_CASE("LASS with its pure phases is unitary", "[lineshape]") {
  const auto model = scalar_with(lass(1.2, 0.2, 1, 0.3, 1, -0.8));
  for (const double mass : {0.4, 0.9, 1.2, 1.4})
    CHECK_THAT(std::abs(value_at(model, mass) - std::complex(0.0, 0.5)), WithinAbs(0.5, 1e-13));
}

TEST_CASE("lineshapes add and multiply like their formulas", "[lineshape]") {
  const auto low = breit_wigner(0.8, 0.1).named("low");
  const auto high = breit_wigner(1.2, 0.3);
  const auto a = value_at(scalar_with(low), 1.0);
  const auto b = value_at(scalar_with(high), 1.0);
  check_close(value_at(scalar_with(low * (1 + param("mix", 0.3) * high) - 2_i / high), 1.0),
              a * (1.0 + 0.3 * b) - std::complex(0.0, 2.0) / b);
}

TEST_CASE("a std::complex is a constant in lambdas, lineshapes and terms", "[lineshape]") {
  const std::complex c(1.21, -0.22);
  const auto pole = 1.0 / (c - 0.81);
  const auto own = lineshape([c](auto x, auto k) { return 1 / (k * c - x.s); }, param("k", 1));
  check_close(value_at(scalar_with(own), 0.9), pole);
  check_close(value_at(scalar_with(lineshape([c](auto /*x*/) { return c; })), 0.9), c);
  check_close(value_at(scalar_with((c * own - c) / c + c / own), 0.9), pole - 1.0 + c / pole);
  check_close(value_at(scalar_with(c * (c + coupling(2, 0) * own)), 0.9), c * (c + 2.0 * pole));
  const auto X = f0_1370[own](pi_plus, pi_minus).named("X");
  const amplitude_model model =
      c * coupling(1, 0) * (c * Ds(c * X, K_plus)) * c + coupling(1, 0) * Ds.phase_space_term();
  CHECK_THAT(evaluate(model, support::dalitz_event(model.process(), 0.9, 0.5)).intensity[0],
             WithinRel(std::norm(1.0 + c * c * c * c * pole), 1e-12));
}

TEST_CASE("a user's lineshape can use the running width", "[lineshape]") {
  const auto own =
      lineshape([](auto x, auto m0, auto g) { return 1 / (m0 * m0 - x.s - 1_i * m0 * x.running_width(m0, g)); },
                param("mass", 0.8), param("width", 0.15));
  const auto vector_with = [](const auto& shape) -> amplitude_model {
    return coupling(1, 0) * Ds(rho0_770[shape](pi_plus, pi_minus).named("X"), K_plus);
  };
  check_close(value_at(vector_with(own), 1.1), value_at(vector_with(breit_wigner(0.8, 0.15)), 1.1));
}

TEST_CASE("every parameter of every lineshape has exact derivatives", "[lineshape]") {
  const auto scalar = [](const auto& shape) { return Ds(f0_980[shape](pi_plus, pi_minus).named("X"), K_plus); };
  const auto candidates = list_of(
      Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus), K_plus), Ds(f2_1270[radius(2.0)](pi_plus, pi_minus), K_plus),
      Ds(rho3_1690_0[breit_wigner(1.3, 0.2)][barrier::with_momentum](pi_plus, pi_minus), K_plus),
      Ds[pole_outside::effective_mass](Kstar0_1680[breit_wigner(1.9, 0.3)](K_plus, pi_minus), pi_plus),
      Ds[pole_outside::absolute](rho0_1700(pi_plus, pi_minus), K_plus), scalar(breit_wigner),
      scalar(two_channel_flatte()), scalar(users_flatte()), scalar(bugg), scalar(lass),
      scalar(lass_babar.with(param("phi_F", 0.3))),
      scalar(breit_wigner * (1 + param("mix", 0.3) * breit_wigner(0.7, 0.1).named("other"))),
      factor([](auto p, auto slope) { return exp(-slope * mass2(p[0] + p[2])); }, param("slope", 0.5)) * scalar(bugg));
  const auto reference = coupling(1, 0).fixed() * Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  for (unsigned seed = 0; const auto& candidate : candidates) {
    const auto model = support::with_all_shapes_floating(reference + coupling(0.8, 1.1) * candidate);
    INFO("candidate " << seed);
    const sample group{generate(model, 203, {.seed = ++seed}), generate(model, 701, {.flat = true, .seed = seed})};
    likelihood function(model, {group});
    support::check_derivatives(function);
  }
}

TEST_CASE("value and gradient stay finite as a pole crosses the threshold and the limit", "[lineshape]") {
  const auto rule = GENERATE(pole_outside::clamp, pole_outside::absolute, pole_outside::effective_mass);
  const auto channel_with_rule = Ds.with({.parent_pole = rule, .resonance_pole = rule});
  const auto term_of = [&](const auto& resonance) {
    return channel_with_rule(resonance(pi_plus, pi_minus).named("X"), K_plus);
  };
  const auto reference = coupling(1, 0).fixed() * channel_with_rule(Kstar0_892(K_plus, pi_minus), pi_plus);
  const event_table events = generate(reference, 100, {.flat = true});
  for (const auto& candidate : list_of(term_of(rho0_770[gounaris_sakurai]), term_of(f2_1270), term_of(f0_500[bugg]),
                                       term_of(f0_1370[lass]), term_of(f0_980[two_channel_flatte()]))) {
    likelihood function(amplitude_model(reference + coupling(1, 1).fixed() * candidate).release("X.mass"),
                        {{events, events}});
    const double threshold = 2 * pi_plus.properties.mass;
    const double limit = Ds_plus.properties.mass - K_plus.properties.mass;
    for (const double mass : {0.05, 0.2, threshold - 1e-9, threshold, threshold + 1e-9, 2 * threshold, limit - 1e-9,
                              limit, limit + 1e-9, 1.8, 2.6}) {
      const auto at = function.evaluate({mass}, derivative_order::hessian);
      CAPTURE(rule, mass);
      CHECK(std::isfinite(at.value + at.gradient[0] + at.hessian(0, 0)));
    }
  }
}

TEST_CASE("events on the boundary of the Dalitz plot are finite", "[lineshape]") {
  const amplitude_model model = support::three_terms() + coupling(1, 0) * Ds(f0_500[bugg](pi_plus, pi_minus), K_plus) +
                                coupling(1, 0) * Ds(f2_1270(pi_plus, pi_minus), K_plus) +
                                coupling(1, 0) * Ds(f0_1500[lass_babar](pi_plus, pi_minus), K_plus);
  const double mass = GENERATE(2 * pi_plus.properties.mass, 1.0, Ds_plus.properties.mass - K_plus.properties.mass);
  const double cos_theta = GENERATE(-1.0, 1.0);
  const event_table event = support::dalitz_event(model.process(), mass, cos_theta);
  CHECK(evaluate(model, event).intensity[0] > 0);
  likelihood function(support::with_all_shapes_floating(model), {{event, generate(model, 50, {.flat = true})}});
  for (const double slope : function.evaluate(function.start(), derivative_order::gradient).gradient)
    CHECK(std::isfinite(slope));
}
