// The steps of the minimiser, and the search that runs its starts on subsamples.
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/inference/minimiser.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace {

using support::Ds;

amplitude_model with_several_minima() {
  return support::three_terms() + coupling(0.8, 5) * Ds(f0_980(pi_plus, pi_minus), K_plus) +
         coupling(1.5, 2) * Ds(K0star0_1430(K_plus, pi_minus), pi_plus) +
         coupling(2.6, 2.7) * Ds(rho0_1450[gounaris_sakurai](pi_plus, pi_minus), K_plus) +
         coupling(1.1, 5.6) * Ds(Kstar0_1410(K_plus, pi_minus), pi_plus) +
         coupling(2.3, 1) * Ds(f0_500[bugg](pi_plus, pi_minus), K_plus);
}

likelihood likelihood_of(const amplitude_model& model, std::size_t events, std::size_t threads = 1) {
  return {model, {{generate(model, events), generate(model, 100'000, {.flat = true})}}, {.threads = threads}};
}

}  // namespace

TEST_CASE("the chart of the couplings has the derivatives that finite differences give", "[fit]") {
  likelihood function = likelihood_of(amplitude_model(support::three_terms()).release("rho.mass"), 500);
  real_vector origin = function.start();
  amp::random_stream random(1, detail::random_purpose::start, 0);
  for (double& x : origin) x *= random.uniform(0.9, 1.1);
  const auto couplings = detail::free_couplings(function.parameters());
  REQUIRE(couplings.size() == 2);
  origin[couplings[0].magnitude] *= -1;
  const evaluation there = function.evaluate(origin, derivative_order::hessian);
  const detail::coupling_chart chart(couplings, origin, there);
  const auto gradient_at = [&](const real_vector& step) {
    return chart.by_step(step, function.evaluate(chart.after(step), derivative_order::gradient).gradient);
  };
  real_matrix hessian = there.hessian;
  chart.add_curvature(hessian, there.gradient);
  const real_vector far = detail::mapped(there.scales, [&](double scale) { return random.uniform(-0.2, 0.2) * scale; });
  for (std::size_t i = 0; i < origin.size(); ++i) {
    const double h = 1e-6 * there.scales[i];
    const auto moved = [&](real_vector step, double by) {
      step[i] += by;
      return step;
    };
    CHECK_THAT(
        gradient_at(far)[i],
        WithinRel((function(chart.after(moved(far, h))) - function(chart.after(moved(far, -h)))) / (2 * h), 1e-4));
    const real_vector above = gradient_at(moved(real_vector(origin.size()), h));
    const real_vector below = gradient_at(moved(real_vector(origin.size()), -h));
    for (std::size_t j = 0; j < origin.size(); ++j)
      CHECK_THAT(hessian(i, j), WithinAbs((above[j] - below[j]) / (2 * h), 0.05 / (there.scales[i] * there.scales[j])));
  }
}

TEST_CASE("a screened search lists true minima, and the lowest that its starts reach on all events", "[fit]") {
  amplitude_model model = with_several_minima();
  const bool shapes_float = GENERATE(false, true);
  if (shapes_float) model.release("Kstar.mass").release("rho.width");
  likelihood function = likelihood_of(model, 40'000);
  REQUIRE(function.subsample(2000, 0));
  const fit_result result = fit(function);
  REQUIRE(result.converged);
  REQUIRE((shapes_float || result.minima.size() > 1));
  const auto minimum_from = [&](const real_vector& x) {
    likelihood own = function.copy(1);
    return detail::minimiser(own, own.parameters()).from(x).at.value;
  };
  for (const local_minimum& each : result.minima) CHECK_THAT(each.nll, WithinAbs(minimum_from(each.values), 1e-3));
  const auto plan = function.starts({});
  for (std::size_t k = 0; k < 8; ++k) CHECK(result.nll < minimum_from(plan->point(k)) + 1e-3);

  likelihood on_threads = likelihood_of(model, 40'000, 3);
  const fit_result again = fit(on_threads);
  CHECK(again.nll == result.nll);
  CHECK(again.covariance == result.covariance);
}

TEST_CASE("a screened search tells apart two minima that no subsample does", "[fit]") {
  // The terms differ by a real factor, so the NLL is even in the phase but for the weak third term.
  const auto slope = factor([](auto p) { return mass2(p[0] + p[1]) - 1.0; });
  const amplitude_model model = coupling(1, 0).fixed() * Ds.phase_space_term().named("flat") +
                                coupling(1.5, 1.2) * (slope * Ds.phase_space_term()).named("sloping") +
                                coupling(0.002, 0).fixed() * Ds(f0_1370(pi_plus, pi_minus), K_plus);
  likelihood function = likelihood_of(model, 60'000);
  const fit_result result = fit(function);
  REQUIRE(result.minima.size() == 2);
  for (const double phase : {1.2, -1.2}) {
    const double expected = detail::minimiser(function, function.parameters()).from({1.5, phase}).at.value;
    CHECK(std::ranges::any_of(result.minima, [&](const auto& each) { return std::abs(each.nll - expected) < 1e-3; }));
  }
}

TEST_CASE("a start whose resonance has shrunk on to one event is passed over", "[fit]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("f0.mass").release("f0.width");
  const event_table data = generate(model, 500);
  likelihood function(model, {{data, generate(model, 20'000, {.flat = true})}}, {.compress = false});
  const auto is_singular_with = [&](double width) {
    real_vector x = function.start();
    const auto set = [&](const char* name, double value) {
      x[detail::index_in(function.parameters(), name, &parameter::name)] = value;
    };
    set("f0.mass", std::sqrt(mass2(data.momentum(0, 1) + data.momentum(0, 2))));
    set("f0.width", width);
    return function.starts({})->is_singular({.x = x, .at = function.evaluate(x, derivative_order::hessian)});
  };
  CHECK(is_singular_with(1e-12));
  CHECK_FALSE(is_singular_with(1e-3));
}
