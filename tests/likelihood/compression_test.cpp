// The tables of moments and of snapshots against the direct sum over the Monte Carlo events.
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/model/expansion.hpp>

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

TEST_CASE("a lineshape that is a function of s alone does not float with the radius", "[likelihood]") {
  const auto wave = spline_wave({{0.3, coupling(1, 0)}, {0.9, coupling(2, 1)}, {1.5, coupling(1, 2)}});
  amplitude_model model = coupling(1, 0).fixed() * Ds(f0_500[wave](pi_plus, pi_minus), K_plus) +
                          coupling(1, 1) * Ds(Kstar0_892(K_plus, pi_minus), pi_plus);
  model.release("resonance.radius");
  const detail::model_expansion expansion(model, model.floating_parameters());
  CHECK(expansion.basis.layout().size(derivative_order::gradient) == expansion.components() + 1);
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

TEST_CASE("a radius that many factors of a term share has exact derivatives, and a table wherever it goes",
          "[likelihood]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  amplitude_model model =
      coupling(1, 0).fixed() * support::D4[P_wave](Kstarbar0_892(K_minus, pi_plus), rho).named("P") +
      coupling(0.5, 1) * support::D4(a2_1320_plus[breit_wigner(1.32, 0.11)](rho, pi_plus), K_minus);
  model.release("resonance.radius").release("rho0_770.mass");
  const sample group{generate(model, 1000), generate(model, 20'000, {.flat = true})};
  likelihood direct(model, {group}, {.compress = false});
  const std::size_t radius = detail::index_in(direct.parameters(), "resonance.radius", &parameter::name);
  real_vector x = direct.start();
  const auto moved_by = [&](double step) {
    real_vector moved = x;
    moved[radius] += step;
    return direct.evaluate(moved, derivative_order::gradient);
  };
  const evaluation at = direct.evaluate(x, derivative_order::hessian);
  const auto [above, below] = std::pair(moved_by(1e-4), moved_by(-1e-4));
  CHECK_THAT(at.gradient[radius], WithinRel((above.value - below.value) / 2e-4, 1e-5));
  for (std::size_t i = 0; i < x.size(); ++i)
    CHECK_THAT(at.hessian(i, radius), WithinRel((above.gradient[i] - below.gradient[i]) / 2e-4, 1e-5));

  likelihood table(model, {group});
  for (const double value : {0.5, 2.0, 6.0}) {
    x[radius] = value;
    table.centre_on(x);
    CHECK(table.normalisations().at(0) == "a table of snapshots");
    CHECK_THAT(table(x), WithinAbs(direct(x), 1e-3));
  }
}

TEST_CASE("snapshots serve two floating masses in one term, and a factor of the momenta", "[likelihood]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  const auto slope = factor([](auto p, auto a) { return exp(-a * mass2(p[0] + p[2])); }, param("a", 0.5).floating());
  amplitude_model model =
      coupling(1, 0).fixed() * support::D4[S_wave](Kstar, rho).named("S") +
      coupling(0.5, 1) * support::D4[P_wave](Kstar, rho).named("P") +
      coupling(3, 0) * slope * support::D4(nonresonant<0>(K_minus, pi_plus), rho).named("Kpi").incoherent();
  model.release("rho0_770.mass").release("Kstarbar0_892.mass").fix("Kpi.phase");
  const sample group{generate(model, 3000), generate(model, 60'000, {.flat = true})};
  check_same_fit(model, group);
  likelihood table(model, {group});
  likelihood direct(model, {group}, {.compress = false});
  CHECK(table.normalisations().at(0) == "a table of snapshots");

  const evaluation found = table.evaluate(table.start(), derivative_order::hessian);
  const evaluation expected = direct.evaluate(table.start(), derivative_order::hessian);
  for (std::size_t i = 0; i < found.gradient.size(); ++i) {
    CHECK_THAT(found.gradient[i], WithinAbs(expected.gradient[i], 0.01 * std::sqrt(expected.hessian(i, i))));
    CHECK_THAT(found.hessian(i, i), WithinRel(expected.hessian(i, i), 0.005));
  }

  // Wherever a mass goes the value holds, and near the start so does the estimate.
  const std::size_t mass = detail::index_in(table.parameters(), "Kstarbar0_892.mass", &parameter::name);
  real_vector x = table.start();
  for (int step = 0; step < 30; ++step) {
    x[mass] += step < 10 ? 0.0002 : 0.003;
    CHECK_THAT(table(x), WithinAbs(direct(x), 1e-3));
    if (step >= 10) continue;
    REQUIRE(table.thin(true));
    CHECK_THAT(table(x), WithinAbs(direct(x), 0.02));
    table.thin(false);
  }
}

TEST_CASE("interpolated shapes give the direct sum's derivatives", "[likelihood]") {
  const auto s_wave = pipi_s_wave()({.poles = {coupling(1, 0).fixed(), coupling(2, 1)}, .channels = {coupling(3, 2)}});
  const auto twist = factor([](auto p) { return exp(1_i * mass2(p[0] + p[1])); });
  amplitude_model model = support::three_terms() +
                          coupling(0.3, 0).fixed() * Ds(nonresonant<0>[s_wave](pi_plus, pi_minus).named("S"), K_plus) +
                          coupling(1, 1) * twist * Ds(K0star0_1430[lass](K_plus, pi_minus).named("Kpi"), pi_plus) +
                          coupling(0.1, 0) * Ds(omega_782(pi_plus, pi_minus), K_plus).incoherent();
  for (const char* name : {"S.mass2", "S.g2_1", "Kpi.a", "Kpi.r", "Kpi.mass", "rho.width", "omega_782.mass"})
    model.release(name);
  model.fix("omega_782.phase");
  event_table data = generate(model, 3000);
  const bool is_subtracted = GENERATE(false, true);
  for (std::size_t e = 0; is_subtracted && e < data.size(); ++e) data.weights.push_back(e % 10 == 0 ? -1 : 1.5);
  const std::size_t mc_events = GENERATE(4000, 200'000);
  const sample group{data, generate(model, mc_events, {.flat = true}), is_subtracted ? 1 : 0.9, event_function(1)};

  likelihood interpolated(model, {group});
  CHECK_THAT(interpolated.normalisations().at(0), has_text(mc_events > 4000 ? "table" : "interpolated"));
  likelihood direct(model, {group}, {.compress = false});
  const evaluation found = interpolated.evaluate(direct.start(), derivative_order::hessian);
  const evaluation expected = direct.evaluate(direct.start(), derivative_order::hessian);
  const real_vector gradient = interpolated.evaluate(direct.start(), derivative_order::gradient).gradient;
  CHECK_THAT(found.value, WithinAbs(expected.value, 1e-3));
  const auto unit = [&](std::size_t i) { return std::sqrt(std::abs(expected.information(i, i))); };
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    INFO(direct.parameters()[i].name);
    CHECK_THAT(gradient[i], WithinAbs(expected.gradient[i], 1e-3 * unit(i)));
    CHECK_THAT(found.gradient[i], WithinAbs(gradient[i], 1e-9 * unit(i)));
    for (std::size_t j = 0; j <= i; ++j)
      CHECK_THAT(found.hessian(i, j), WithinAbs(expected.hessian(i, j), 1e-3 * unit(i) * unit(j)));
  }
}

TEST_CASE("a cusp keeps its table on a large sample", "[likelihood]") {
  const auto cusp = flatte(0.965, param("g_pi", 0.165) * phase_space(pi_plus, pi_minus),
                           param("g_K", 0.695).floating() * phase_space(K_plus, K_minus));
  const amplitude_model model = beside_kstar(f0_980[cusp]);
  event_table data = generate(model, 10'000);
  data.weights.assign(data.size(), 1000);  // the precision that 1e7 events need
  const sample group{data, generate(model, 400'000, {.flat = true})};
  likelihood function(model, {group});
  CHECK(function.normalisations().at(0) == "a table of moments");
  CHECK_THAT(function(function.start()),
             WithinAbs(likelihood(model, {group}, {.compress = false})(function.start()), 1e-3));
}
