#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/inference/coupling_chart.hpp>

#include "support/bound_errors.hpp"
#include "support/derivatives.hpp"
#include "support/pairs.hpp"
#include "support/program.hpp"

namespace {

auto terms_with(const coupling& rho, const coupling& Kstar, const coupling& f0) {
  using support::Ds;
  return rho * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_plus) +
         Kstar * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         f0 * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus);
}

auto shifted_terms() {
  return terms_with(cartesian(1, 0).fixed(), cartesian(-0.9, 0.2).cp_violating(0.1, -0.05),
                    cartesian(0.8, 1.2).cp_violating(-0.2, 0.3));
}

/// One flavour of that, in magnitudes and phases.
amplitude_model in_polar_form(double sign) {
  const auto of = [](double x, double y) { return coupling(std::hypot(x, y), std::atan2(y, x)); };
  return terms_with(coupling(1, 0).fixed(), of(-0.9 + sign * 0.1, 0.2 - sign * 0.05),
                    of(0.8 - sign * 0.2, 1.2 + sign * 0.3));
}

std::vector<sample> both_flavours_of(std::size_t events) {
  return {{.data = generate(in_polar_form(1), events), .efficiency = 1},
          {.data = generate(in_polar_form(-1).conjugate(), events), .efficiency = 1, .conjugate = true}};
}

}  // namespace

TEST_CASE("a Cartesian coupling has the upper signs as written, and the lower ones in the conjugate", "[cp]") {
  const amplitude_model model = shifted_terms();
  const event_table events = generate(model, 50, {.flat = true});
  CHECK(support::relative_difference(evaluate(model, events).intensity, evaluate(in_polar_form(1), events).intensity) <
        1e-12);
  CHECK(support::relative_difference(evaluate(model.conjugate(), events).intensity,
                                     evaluate(in_polar_form(-1).conjugate(), events).intensity) < 1e-12);
  CHECK_THAT(describe(model.conjugate()), has_text("((f0.x - f0.dx) + i (f0.y - f0.dy))"));

  const support::bound_errors errors = support::errors_of(shifted_terms().bind(), model);
  CHECK(errors.parameters == 8);
  CHECK(errors.values < 1e-12);
  CHECK(errors.gradient < 1e-7);

  likelihood function(amplitude_model(model).release("f0.width"), both_flavours_of(200), {.compress = false});
  support::check_derivatives(function);
}

TEST_CASE("the other flavour beside a tag has the lower signs", "[cp]") {
  const auto with = [](const coupling& c) -> amplitude_model {
    using support::KSpipi;
    return coupling(1, 0).fixed() * KSpipi(Kstar_892_minus(K_S, pi_minus), pi_plus) +
           c * KSpipi(rho0_770(pi_plus, pi_minus), K_S);
  };
  const amplitude_model model = with(cartesian(0.6, 0.3).cp_violating(0.2, -0.1));
  const event_table events = generate(model, 50, {.flat = true});
  const auto own = support::amplitudes_at(with(coupling(0.8 + 0.2_i)), events);
  const auto other = support::mirrored_amplitudes_at(with(coupling(0.4 + 0.4_i)), events);
  const auto seen = evaluate(detail::seen_in({.tag = "cp_odd"}, model), events).intensity;
  for (std::size_t e = 0; e < events.size(); ++e) CHECK_THAT(seen[e], WithinRel(std::norm(own[e] + other[e]), 1e-9));
}

TEST_CASE("a Cartesian fit of both flavours is the two fits of each", "[cp]") {
  const std::vector<sample> samples = load(in_polar_form(1), both_flavours_of(3000));
  const fit_result result =
      fit(terms_with(cartesian(1, 0).cp_violating(), cartesian(3, -2).cp_violating(), cartesian(0, 0).cp_violating()),
          samples);
  REQUIRE(result.converged);
  CHECK(result.floating.size() == 8);
  CHECK_THAT(result.notes.at(3), has_text("rho.dy is fixed at 0"));
  const std::array apart{fit(in_polar_form(1), {samples[0]}), fit(in_polar_form(-1), {samples[1]})};
  CHECK_THAT(result.nll, WithinAbs(apart[0].nll + apart[1].nll, 2e-3));
  for (const std::string term : {"Kstar", "f0"}) {
    const auto of = [&](const fit_result& one) {
      return std::polar(one.value(term + ".magnitude"), one.value(term + ".phase"));
    };
    const std::complex<double> mean = (of(apart[0]) + of(apart[1])) / 2.0;
    const std::complex<double> shift = (of(apart[0]) - of(apart[1])) / 2.0;
    for (const auto& [part, expected] :
         {std::pair{".x", mean.real()}, {".y", mean.imag()}, {".dx", shift.real()}, {".dy", shift.imag()}})
      CHECK_THAT(result.value(term + part), WithinAbs(expected, 0.03 * result.error(term + part)));
    const double own = fractions(apart[0])[term].value;
    const double other = fractions(apart[1])[term].value;
    CHECK_THAT(cp_asymmetries(result)[term].value, WithinAbs((other - own) / (other + own), 2e-3));
  }
}

TEST_CASE("an incoherent sum is turned until its Cartesian reference is real", "[cp]") {
  using support::Ds;
  const amplitude_model model =
      cartesian(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus), K_plus) +
      (cartesian(0.3, 0.4).cp_violating(0.1, 0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
       cartesian(1, 2) * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus))
          .incoherent("rest");
  amplitude_problem prepared(model);
  prepared.choose_reference();
  CHECK(!prepared["Kstar.y"].is_floating);
  CHECK(prepared["Kstar.y"].value == 0);
  CHECK_THAT(prepared["Kstar.x"].value, WithinAbs(0.5, 1e-12));
  const event_table events = generate(model, 20, {.flat = true});
  CHECK(support::relative_difference(evaluate(prepared.model(), events).intensity, evaluate(model, events).intensity) <
        1e-12);
  CHECK(prepared.is_private("Kstar.dx"));
}

TEST_CASE("the chart of Cartesian couplings has the derivatives of its own steps", "[cp]") {
  likelihood function(shifted_terms(), both_flavours_of(200));
  const real_vector origin = function.start();
  const evaluation there = function.evaluate(origin, derivative_order::hessian);
  const auto pairs = detail::free_couplings(function.parameters());
  REQUIRE(pairs.size() == 4);
  const detail::coupling_chart chart(pairs, origin, there);
  const auto gradient_after = [&](const real_vector& step) {
    return chart.by_step(step, function.evaluate(chart.after(step), derivative_order::gradient).gradient);
  };
  real_matrix hessian = there.hessian;
  chart.add_curvature(hessian, there.gradient);
  const real_vector step{0.1, -0.2, 0.05, 0.1, 0.3, -0.1, 0.02, 0.2};
  const real_vector end = chart.after(step);
  CHECK_THAT(chart.parabola_at(end, hessian).value,
             WithinRel(0.5 * detail::inner(step, detail::times(hessian, step)), 1e-10));
  for (std::size_t i = 0; i < step.size(); ++i) {
    const auto slope = [&](real_vector at, const auto& of) {
      at[i] += 1e-5;
      const double above = of(at);
      at[i] -= 2e-5;
      return (above - of(at)) / 2e-5;
    };
    CHECK_THAT(gradient_after(step)[i],
               WithinAbs(slope(step, [&](const auto& s) { return function(chart.after(s)); }), 1e-4));
    CHECK_THAT(hessian(1, i),
               WithinAbs(slope(real_vector(8), [&](const auto& s) { return gradient_after(s)[1]; }), 1e-4));
    CHECK_THAT(chart.parabola_at(end, hessian).gradient[i],
               WithinAbs(slope(end, [&](const auto& x) { return chart.parabola_at(x, hessian).value; }), 1e-4));
  }
}

TEST_CASE("a program prints Cartesian couplings in a table of their own", "[cp]") {
  support::command_line line;
  const amplitude_model model = shifted_terms();
  REQUIRE(line.execute("generate 1000 --out @plus.csv", model) == 0);
  REQUIRE(line.execute("generate 1000 --conjugate --out @minus.csv", model) == 0);
  REQUIRE(
      line.execute("fit --data @plus.csv --data @minus.csv --conjugate --efficiency flat --starts 1 --report @r.html",
                   model) == 0);
  CHECK_THAT(line.out, has_text("Cartesian couplings"));
  CHECK_THAT(support::read_text(line.folder / "r.html"), has_text("Δy"));
}
