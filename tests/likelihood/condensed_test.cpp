// The estimates that lead descents and profiles, against the sum over all events.
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/analysis/studies.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/spin_models.hpp"

namespace {

/// Along each axis and some random directions, a rise of about 2 is within this share of the function's.
void check_estimate(likelihood& function, double share) {
  const real_vector x = function.start();
  const auto estimate = function.condensed_at(x);
  REQUIRE(estimate);
  const evaluation expected = function.evaluate(x, derivative_order::hessian);
  const evaluation found = estimate->evaluate(x, derivative_order::hessian);
  CHECK_THAT(found.value, WithinAbs(expected.value, 2e-3));
  random_stream random(1, detail::random_purpose::probing, 0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    INFO(function.parameters()[i].name);
    const auto error = [&](std::size_t j) { return 1 / std::sqrt(expected.information(j, j)); };
    CHECK_THAT(found.gradient[i], WithinAbs(expected.gradient[i], 2e-3 / error(i)));
    CHECK_THAT(found.hessian(i, i), WithinRel(expected.hessian(i, i), share));
    real_vector step(x.size());
    for (std::size_t j = 0; j < x.size(); ++j) step[j] = error(j) * random.uniform(-1, 1);
    real_vector moved = x;
    detail::add_scaled(moved, 2 / std::sqrt(detail::inner(step, detail::times(expected.information, step))), step);
    CHECK_THAT((*estimate)(moved), WithinAbs(function(moved), 2 * share));
  }
}

}  // namespace

TEST_CASE("a condensed likelihood is exact to first order, and near the whole beyond", "[likelihood]") {
  amplitude_model model =
      support::three_terms() + coupling(0.03, 0) * support::Ds(omega_782(pi_plus, pi_minus), K_plus).incoherent();
  model.fix("omega_782.phase");
  const auto release_shapes = [&] { model.release("Kstar.mass").release("rho.width"); };
  const event_table mc = generate(model, 150'000, {.flat = true});
  SECTION("with a floating purity") {
    release_shapes();
    const event_table data = generate(model, 40'000, {.purity = 0.8, .background = event_function(1)});
    likelihood function(model, {{data, mc, param(0.8).floating(), event_function(1)}});
    check_estimate(function, 0.1);
  }
  SECTION("with a floor under negative weights") {
    if (GENERATE(false, true)) release_shapes();
    event_table data = generate(model, 3000);
    for (std::size_t e = 0; e < data.size(); ++e) data.weights.push_back(e % 10 == 0 ? -1 : 1.5);
    likelihood function(model, {{data, mc}});
    CHECK(function.normalisations().at(0) == (function.is_compressed() ? "a table of moments" : "a fixed matrix"));
    check_estimate(function, 0.2);
  }
}

TEST_CASE("with spin and floating shapes the data are condensed on to the snapshots", "[likelihood]") {
  amplitude_model model = support::three_chains(support::Lc.polarised(param(0.3), param(-0.4), param(0.5)));
  model.release("K.mass").release("resonance.radius");
  likelihood function(model, {{generate(model, 20'000), generate(model, 40'000, {.flat = true})}});
  REQUIRE(function.normalisations().at(0) == "a table of snapshots");
  check_estimate(function, 0.1);
}

TEST_CASE("a small sample is not condensed", "[likelihood]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("rho.mass");
  const likelihood function(model, {{generate(model, 5000), generate(model, 50'000, {.flat = true})}});
  CHECK_FALSE(function.condensed_at(function.start()));
}

TEST_CASE("an estimate follows a width that would be integrated anew", "[likelihood]") {
  const auto a1 = a1_1260_plus[S_wave](rho0_770(pi_plus, pi_minus).named("rho"), pi_plus).named("a1");
  amplitude_model model =
      coupling(1, 0).fixed() * support::D4.phase_space_term() + coupling(0.5, 1) * support::D4(a1, K_minus);
  model.release("rho.width");
  likelihood function(model, {{generate(model, 5000), generate(model, 30'000, {.flat = true})}});
  check_estimate(function, 0.03);
}

TEST_CASE("intervals from a condensed likelihood are those of the whole", "[likelihood]") {
  amplitude_model model = support::three_terms() + coupling(0.02, 1) * support::Ds(f0_980(pi_plus, pi_minus), K_plus);
  model.release("f0_980.mass").release("f0.width");
  const sample group{generate(model, 30'000), generate(model, 300'000, {.flat = true})};
  likelihood condensing(model, {group});
  likelihood direct(model, {group}, {.compress = false});
  REQUIRE(condensing.condenses());
  REQUIRE_FALSE(direct.condenses());
  const fit_result found = fit(condensing, {.starts = 1});
  const fit_result expected = fit(direct, {.starts = 1});
  REQUIRE(found.converged);
  CHECK_THAT(found.nll, WithinAbs(expected.nll, 1e-3));
  REQUIRE_FALSE(expected.intervals.empty());
  for (const interval& each : expected.intervals) {
    INFO(each.parameter);
    const interval* own = found.interval_of(each.parameter);
    REQUIRE(own != nullptr);
    CHECK_THAT(own->lower, WithinRel(each.lower, 0.03));
    CHECK_THAT(own->upper, WithinRel(each.upper, 0.03));
  }
}

TEST_CASE("each point of a scan in the only floating shape is the fit with that shape fixed", "[likelihood]") {
  const auto rho = rho0_770(pi_plus, pi_minus).named("rho");
  const auto a1 =
      a1_1260_plus[S_wave](rho, pi_plus) + coupling(0.4, 1) * a1_1260_plus(f0_500(pi_plus, pi_minus), pi_plus);
  // The width of the a1 follows its second coupling.
  amplitude_model model =
      coupling(1, 0).fixed() * support::D4[S_wave](Kstarbar0_892(K_minus, pi_plus).named("Kstar"), rho) +
      coupling(0.5, 1) * support::D4(a1, K_minus);
  const std::vector samples = load(model, {{generate(model, 2000), generate(model, 20'000, {.flat = true})}});
  const scan_result scanned = scan(model, samples, {{.parameter = "Kstar.mass", .points = 4}});
  REQUIRE(scanned.converged());
  const double scale = scanned.fit.total_nll_scale({"Kstar.mass"});
  for (std::size_t k = 0; k < 4; ++k)
    CHECK_THAT(
        scanned.fit.nll + scale * scanned.delta_nll[k],
        WithinAbs(fit(model.fix("Kstar.mass", scanned.values[0][k]), samples, {.check_errors = false}).nll, 2e-3));
}
