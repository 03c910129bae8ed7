// Floating shapes with spin and beside a decay time, against their formulas at every event.
#include <atomic>

#include <amp/amplitude/angular_table.hpp>
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/model/expansion.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/spin_models.hpp"
#include "support/timed_models.hpp"

namespace {

std::atomic<std::size_t> packs_evaluated = 0;

auto counted_pole() {
  const auto pole = [](auto x, auto m0, auto width) {
    ++packs_evaluated;
    return 1 / (m0 * m0 - x.s - 1_i * width * x.q);
  };
  return lineshape(pole, param("mass", 1.2).floating(), param("width", 0.3).floating());
}

/// Gives the likelihood that approximates.
likelihood check_against_formulas(const amplitude_model& model, const sample& group) {
  likelihood approximate(model, {group});
  likelihood direct(model, {group}, {.compress = false});
  real_vector x = direct.start();
  for (double& value : x) value *= 1.002;
  const evaluation found = approximate.evaluate(x, derivative_order::hessian);
  const evaluation expected = direct.evaluate(x, derivative_order::hessian);
  CHECK_THAT(found.value, WithinAbs(expected.value, 1e-3));
  const auto unit = [&](std::size_t i) { return std::sqrt(expected.information(i, i)); };
  for (std::size_t i = 0; i < x.size(); ++i) {
    INFO(direct.parameters()[i].name);
    CHECK_THAT(found.gradient[i], WithinAbs(expected.gradient[i], 2e-3 * unit(i)));
    for (std::size_t j = 0; j <= i; ++j)
      CHECK_THAT(found.hessian(i, j), WithinAbs(expected.hessian(i, j), 2e-3 * unit(i) * unit(j)));
  }
  return approximate;
}

std::size_t events_evaluated_in_a_gradient(likelihood& function) {
  packs_evaluated = 0;
  function.evaluate(function.start(), derivative_order::gradient);
  return packs_evaluated * pack::size;
}

}  // namespace

TEST_CASE("with spin, snapshots and polynomials stand for floating shapes", "[likelihood]") {
  const auto with_own_shape = [](const auto& parent) -> amplitude_model {
    return support::three_chains(parent) + parent[helicities{{0.5, 0, coupling(0.6, 1)}, {-0.5, 0, coupling(0.4, 2)}}](
                                               proton, K0starbar0_1430[counted_pole()](K_minus, pi_plus).named("own"));
  };
  amplitude_model model = with_own_shape(support::Lc.polarised(param(0.3), param(-0.4), param(0.5)));
  model.release("K.mass");
  if (GENERATE(false, true)) model.release("polarisation.z");
  likelihood function =
      check_against_formulas(model, {generate(model, 12'000), generate(model, 40'000, {.flat = true})});
  CHECK(function.normalisations().at(0) == "a table of snapshots");
  CHECK(events_evaluated_in_a_gradient(function) < 12'000 / 5);
}

TEST_CASE("beside a decay time, polynomials stand for floating shapes unless they miss one", "[likelihood]") {
  const auto timed_with = [](const auto& shape) -> amplitude_model {
    return time_dependent(
        support::kspipi_terms() + coupling(1, 2) * support::D_to_KSpipi(K_S, f0_980[shape](pi_plus, pi_minus)),
        {.mixing = {.x = support::free(0.1), .y = support::free(0.05), .lifetime = 0.41}});
  };
  const amplitude_model smooth = timed_with(counted_pole());
  const sample group{generate(smooth, 12'000), generate(smooth, 40'000, {.flat = true})};
  likelihood function = check_against_formulas(smooth, group);
  CHECK(events_evaluated_in_a_gradient(function) < 12'000 / 5);

  // It has no tails, and lies between the nodes.
  const auto spike = [](auto x, auto height) { return 1 + height * exp(-square((x.m - 0.9) / 0.0004)); };
  check_against_formulas(timed_with(lineshape(spike, param("height", 30).floating())), group);
}

TEST_CASE("with spin, a radius of 0 is the limit of small ones", "[likelihood]") {
  amplitude_model model = support::three_chains(support::Lc);
  model.release("resonance.radius");
  likelihood function(model, {{generate(model, 500), generate(model, 5000, {.flat = true})}}, {.compress = false});
  const std::size_t radius = detail::index_in(function.parameters(), "resonance.radius", &parameter::name);
  const auto at = [&](double value) {
    real_vector x = function.start();
    x[radius] = value;
    return function.evaluate(x, derivative_order::hessian);
  };
  const double curvature = 2 * (at(0.01).value - at(0).value) / square(0.01);
  for (const double value : {0.0, 1e-8}) CHECK_THAT(at(value).hessian(radius, radius), WithinRel(curvature, 0.01));
}

TEST_CASE("a table of angular functions gives the gradient that the circuit gives with the Hessian", "[likelihood]") {
  amplitude_model model = GENERATE(as<amplitude_model>{}, support::polarised_chains(), support::radiative_decay());
  if (GENERATE(false, true)) model.release("resonance.radius");
  const detail::model_expansion expansion(model, model.floating_parameters());
  REQUIRE(detail::tabulated_spin_summer(expansion.basis).suits(20));
  likelihood function(model, {{generate(model, 1001), generate(model, 1200, {.flat = true})}});
  const real_vector x = detail::mapped(function.start(), [](double each) { return 0.9 * each + 0.05; });
  const evaluation tabulated = function.evaluate(x, derivative_order::gradient);
  const evaluation expected = function.evaluate(x, derivative_order::hessian);
  CHECK_THAT(tabulated.value, WithinAbs(expected.value, 1e-9));
  for (std::size_t i = 0; i < x.size(); ++i) CHECK_THAT(tabulated.gradient[i], WithinAbs(expected.gradient[i], 1e-8));
}

TEST_CASE("the Monte Carlo's error follows a peak that moves away from the events chosen for it", "[likelihood]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("Kstar.mass").release("Kstar.width");
  const amplitude_model moved = amplitude_model(model).set("Kstar.mass", GENERATE(0.91, 1.2)).set("Kstar.width", 0.02);
  const sample group{generate(moved, 2000), generate(model, 200'000, {.flat = true})};
  likelihood fresh(moved, {group});
  likelihood followed(model, {group});
  followed.monte_carlo_covariance(followed.start());
  const real_matrix expected = fresh.monte_carlo_covariance(fresh.start());
  const real_matrix found = followed.monte_carlo_covariance(fresh.start());
  for (std::size_t i = 0; i < found.rows(); ++i) CHECK_THAT(found(i, i), WithinRel(expected(i, i), 0.2));
}
