#include <amp/analysis/studies.hpp>

#include "support/studies.hpp"

TEST_CASE("systematic errors are the shifts of refits: the largest within a source, in quadrature between them",
          "[analysis]") {
  const amplitude_model model = support::with_candidate();
  const event_table data = generate(model, 1000, {.purity = 0.8, .background = support::bumpy_background()});
  const event_table mc = generate(model, 20'000, {.flat = true});
  const event_table sideband =
      generate(model, 2000, {.flat = true, .seed = 2, .efficiency = support::bumpy_background()});
  const sample group{data, mc, 0.8, kernel_estimate{sideband}};
  const fit_result nominal = fit(model, {group});
  const auto plain_rho = support::Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus);
  const systematics_table table = systematics(
      nominal, {group},
      {{"shapes",
        {vary::parameter("f0.mass", 0.03, 0.01), vary::replacing("plain rho", plain_rho),
         vary::parameter("f2_1270.mass", 0.1)}},
       {"background",
        {vary::largest_of({vary::purities({0.02}), vary::background("flat", 1), vary::smoothing({3}),
                           vary::kernel_variables({"m12"})})}},
       {"efficiency", {vary::monte_carlo_weights("slope", [](auto p) { return 0.1 * mass2(p[1] + p[2]); })}},
       {"terms", {vary::adding({"f2_1270"})}},
       {"bias", {vary::toy_bias(20)}}});
  REQUIRE(table.converged());
  CHECK_THAT(table.notes.back(), has_text("do not apply to this fit: f2_1270.mass -0.1; f2_1270.mass +0.1"));

  for (const std::string name : {"f0.phase", "Kstar"}) {
    const auto value_in = [&](const fit_result& result) {
      return name == "Kstar" ? fractions(result.model)[name].value : result.value(name);
    };
    const auto shift = [&](const amplitude_model& varied, const sample& events) {
      return std::abs(value_in(fit(varied, {events})) - value_in(nominal));
    };
    const auto with_mass = [&](double change) {
      return shift(amplitude_model(model).set("f0.mass", model["f0.mass"].value + change), group);
    };
    const auto with_slope = [&](double slope) {
      event_table weighted = mc;
      for (std::size_t e = 0; e < mc.size(); ++e)
        weighted.weights.push_back(1 + slope * support::mass2_of(mc, e, {1, 2}));
      return shift(model, {data, weighted, 0.8, group.background});
    };
    const amplitude_model written_anew =
        coupling(1, 0).fixed() * plain_rho +
        coupling(0.9, 3.0) * support::Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
        coupling(1.5, 1.0) * support::Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus);
    const real_vector expected{
        std::hypot(std::max(with_mass(-0.03), with_mass(0.01)), shift(written_anew, group)),
        std::max({shift(model, {data, mc, 0.78, group.background}), shift(model, {data, mc, 0.82, group.background}),
                  shift(model, {data, mc, 0.8, 1}), shift(model, {data, mc, 0.8, kernel_estimate{sideband, {}, 3}}),
                  shift(model, {data, mc, 0.8, kernel_estimate{sideband, {"m12"}}})}),
        std::max(with_slope(0.1), with_slope(-0.1)), shift(amplitude_model(model).switch_on("f2_1270"), group),
        std::abs(toys(nominal.model, {group}, 20)[name].bias)};
    const systematic_row& row = table[name];
    for (std::size_t g = 0; g < expected.size(); ++g)
      CHECK_THAT(row.groups.at(g), WithinAbs(expected[g], 0.015 * row.statistical));
    CHECK_THAT(row.total,
               WithinAbs(std::sqrt(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0)),
                         0.02 * row.statistical));
  }
}

TEST_CASE("a variation that is misspelt is an error, and one that fails is reported", "[analysis]") {
  const amplitude_model model =
      support::three_terms() + coupling(1, 1) * support::Ds(f0_1370(pi_plus, pi_minus).named("twin"), K_plus).off();
  const std::vector samples{support::simulated(model, 300, 5000)};
  const fit_result nominal = fit(model, samples);
  CHECK_THROWS_WITH(systematics(nominal, samples, {{"a", {vary::parameter("rho.mas", 0.1)}}}),
                    has_text("did you mean 'rho.mass'"));
  CHECK_THROWS_WITH(
      systematics(nominal, samples, {{"a", {vary::replacing("b", support::Ds(rho0_770(pi_plus, pi_minus), K_plus))}}}),
      has_text("the variation 'b': there is no term 'rho0_770'"));
  const systematics_table table = systematics(
      nominal, samples, {{"a", {vary::adding({"twin"}), vary::model("same", model), vary::removing({"Kstar"})}}});
  CHECK(!table.converged());
  CHECK_THAT(table.notes.at(0), has_text("'with twin' did not converge"));
  CHECK_THAT(table.refits.at(1).nll, WithinAbs(nominal.nll, 1e-4));
  CHECK(table["Kstar"].total == 0);
  CHECK(table["rho"].total > table["rho"].statistical);
}
