// The table of moments against the direct sum over the Monte Carlo events.
#include <amp/amplitude/fit.hpp>
#include <amp/analysis/generate.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"

using support::Ds;

namespace {

amplitude_model beside_kstar(const auto& resonance) {
  amplitude_model model = coupling(1, 0).fixed() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
                          coupling(0.3, 1) * Ds(resonance(pi_plus, pi_minus).named("X"), K_plus) +
                          coupling(1, 2) * Ds(f0_1370(pi_plus, pi_minus), K_plus);
  return model.release("Kstar.mass").release("Kstar.width").release("X.mass");
}

sample simulated(const amplitude_model& model) {
  return {generate(model, 20'000), generate(model, 100'000, {.flat = true})};
}

/// Fits with and without the table, and returns the likelihood that had it.
likelihood check_same_fit(const amplitude_model& start, const sample& group) {
  likelihood compressed(start, {group});
  likelihood direct(start, {group}, {.compress = false});
  CHECK_THAT(compressed(compressed.start()), WithinAbs(direct(direct.start()), 1e-3));
  const auto result = fit(compressed, {.starts = 1});
  const auto expected = fit(direct, {.starts = 1});
  REQUIRE(expected.converged);
  CHECK(result.converged);
  CHECK_THAT(result.nll, WithinAbs(expected.nll, 1e-3));
  for (const auto& name : expected.floating) {
    INFO(name);
    CHECK_THAT(result.value(name), WithinAbs(expected.value(name), 0.02 * expected.error(name)));
    CHECK_THAT(result.error(name), WithinRel(expected.error(name), 0.005));
  }
  return compressed;
}

}  // namespace

TEST_CASE("the table follows narrow states, cusps and users' lineshapes", "[likelihood]") {
  const auto cusp = flatte(0.965, param("g_pi", 0.165) * phase_space(pi_plus, pi_minus),
                           param("g_K", 0.695).floating() * phase_space(K_plus, K_minus));
  const auto own = lineshape([](auto x, auto m0) { return exp(-x.s) / (m0 * m0 - x.s - 0.01_i); }, param("mass", 0.6));
  for (const auto& model : {beside_kstar(omega_782[breit_wigner(0.783, 0.004)]).release("X.width"),
                            beside_kstar(f0_980[cusp]), beside_kstar(f0_500[own])}) {
    CHECK(check_same_fit(model, simulated(model)).is_compressed());
  }
}

TEST_CASE("the table serves complex fixed factors, symmetrised terms and a floating radius", "[likelihood]") {
  constexpr auto D = channel(D_plus).to(K_minus, pi_plus, pi_plus);
  const auto twist = factor([](auto p) { return exp(1_i * mass2(p[0] + p[2])); });
  amplitude_model model = coupling(1, 0).fixed() * D(Kstarbar0_892(K_minus, pi_plus), pi_plus) +
                          coupling(2, 1) * twist * D(K0starbar0_1430(K_minus, pi_plus), pi_plus);
  model.release("Kstarbar0_892.mass").release("K0starbar0_1430.width").release("resonance.radius");
  CHECK(check_same_fit(model, simulated(model)).is_compressed());
}

TEST_CASE("the table is right wherever a narrow state moves", "[likelihood]") {
  const auto model = beside_kstar(omega_782[breit_wigner(0.783, 0.004)]);
  const sample group = simulated(model);
  likelihood compressed(model, {group});
  likelihood direct(model, {group}, {.compress = false});
  real_vector x = compressed.start();
  REQUIRE(compressed.parameters()[4].name == "X.mass");
  for (int step = 0; step < 40; ++step) {
    x[4] += step < 20 ? 0.0005 : 0.02;
    CHECK_THAT(compressed(x), WithinAbs(direct(x), 1e-3));
  }
}

TEST_CASE("the table gives way where it cannot see a lineshape", "[likelihood]") {
  // A spike without tails, between the nodes, and a step.
  const auto spike =
      lineshape([](auto x, auto m0) { return 1 + 30 * exp(-square((x.m - m0) / 0.0004)); }, param("mass", 0.9));
  const auto step = lineshape([](auto x, auto m0) { return select(x.s > 0.7, m0, 0.2); }, param("mass", 2.0));
  const auto hidden = beside_kstar(f0_980[spike]);
  CHECK_FALSE(check_same_fit(hidden, simulated(hidden)).is_compressed());
  const auto broken = beside_kstar(f0_980[step]);
  check_same_fit(broken, simulated(broken));
}

TEST_CASE("two floating masses in one term take the direct sum", "[likelihood]") {
  amplitude_model model =
      coupling(1, 0).fixed() * support::D4[S_wave](Kstarbar0_892(K_minus, pi_plus), rho0_770(pi_plus, pi_minus));
  const sample group{generate(model, 500), generate(model, 30'000, {.flat = true})};
  CHECK(likelihood(model.release("rho0_770.mass"), {group}).is_compressed());
  CHECK_FALSE(likelihood(model.release("Kstarbar0_892.mass"), {group}).is_compressed());
}
