#include <amp/analysis/fractions.hpp>
#include <amp/analysis/studies.hpp>

#include "support/studies.hpp"

TEST_CASE("a profile is the fit with its parameters fixed, and rises by a half at the ends of its interval",
          "[analysis]") {
  const amplitude_model model = support::three_terms();
  const std::vector samples = load(model, {support::simulated(model, 300, 10'000)});
  const std::string name = GENERATE("Kstar.width", "f0.phase", "f0.magnitude");
  const scan_result scanned = scan(model, samples, {{name, {}, 7}});
  REQUIRE(scanned.converged());
  const auto rise_at = [&](double value) {
    return (fit(amplitude_model(scanned.fit.model).fix(name, value), samples).nll - scanned.fit.nll) *
           square(scanned.fit.error(name) / scanned.fit.total_error(name));
  };
  for (std::size_t k = 0; k < 7; ++k) CHECK_THAT(scanned.delta_nll[k], WithinAbs(rise_at(scanned.values[0][k]), 1e-3));
  const interval& found = scanned.intervals[0];
  CHECK_THAT(rise_at(found.value - found.lower), WithinAbs(0.5, 2e-3));
  CHECK_THAT(rise_at(found.value + found.upper), WithinAbs(0.5, 2e-3));
  if (name == "Kstar.width") CHECK(found.upper > 1.05 * found.lower);
}

TEST_CASE("a scan in two parameters, one of them a purity", "[analysis]") {
  const amplitude_model model = support::three_terms();
  const sample group{generate(model, 1000, {.purity = 0.8, .background = 1}), generate(model, 10'000, {.flat = true}),
                     0.8, 1};
  const scan_result scanned =
      scan(model, {group}, {{"rho.mass", {{0.76, 0.79}}, 3}, {"sample1.purity", {{0.7, 0.9}}, 4}},
           {.monte_carlo_errors = false});
  REQUIRE(scanned.delta_nll.size() == 12);
  for (std::size_t k = 0; k < 12; ++k) {
    sample fixed = group;
    fixed.purity = scanned.values[1][k % 4];
    CHECK_THAT(
        scanned.delta_nll[k],
        WithinAbs(fit(amplitude_model(model).fix("rho.mass", scanned.values[0][k / 4]), {fixed}, {.starts = 1}).nll -
                      scanned.fit.nll,
                  2e-3));
  }
  CHECK_THROWS_WITH(scan(model, {group}, {{"rho.phase"}}), has_text("belongs to the reference"));
  CHECK_THROWS_WITH(scan(model, {group}, {{"rho.width", {{-1, 1}}}}), has_text("leaves its bounds"));
  CHECK_THROWS_WITH(scan(model, {group}, {{"rho.mas"}}), has_text("did you mean 'rho.mass'"));
}

TEST_CASE("a whole turn of a phase stays on the lowest branch, and a fixed phase keeps its magnitude's sign",
          "[analysis]") {
  const amplitude_model model = support::three_terms();
  const std::vector samples = load(model, {support::simulated(model, 500, 10'000)});
  const scan_result scanned =
      scan(model, samples, {{"Kstar.phase", {{0, 2 * std::numbers::pi}}, 9}}, {.monte_carlo_errors = false});
  for (std::size_t k = 0; k < 9; ++k) {
    const fit_result fixed =
        fit(amplitude_model(model).fix("Kstar.phase", scanned.values[0][k]), samples, {.starts = 40});
    CHECK(fixed.value("Kstar.magnitude") >= 0);
    CHECK_THAT(scanned.delta_nll[k], WithinAbs(fixed.nll - scanned.fit.nll, 2e-3));
  }
}

TEST_CASE("an interval ends on a bound, and says so", "[analysis]") {
  const amplitude_model model = support::three_terms();
  const std::vector samples{support::simulated(model, 500, 10'000)};
  const fit_result unbounded_fit = fit(amplitude_model(model).release("rho.mass"), samples);
  const double top = unbounded_fit.value("rho.mass") + 0.3 * unbounded_fit.error("rho.mass");
  const interval found =
      scan(amplitude_model(model).set("rho.mass", 0.75).release("rho.mass", 0.7, top), samples, {{"rho.mass"}})
          .intervals[0];
  CHECK((found.upper_is_limit && !found.lower_is_limit));
  CHECK_THAT(found.value + found.upper, WithinAbs(top, 1e-12));
}

TEST_CASE("in a large sample the profile's and the sampled errors are the parabolic ones, with weights too",
          "[analysis]") {
  amplitude_model model = support::three_terms();
  if (GENERATE(false, true)) model.release("Kstar.width");
  event_table data = generate(model, 20'000);
  for (std::size_t e = 0; e < data.size(); ++e) data.weights.push_back(e % 3 == 0 ? 10 : 2);
  const std::vector<sample> samples{{data, generate(model, 30'000, {.flat = true})}};
  const fit_result result = fit(model, samples, {.starts = 1});
  for (const interval& found : asymmetric_errors(result, samples))
    CHECK_THAT((found.lower + found.upper) / 2, WithinRel(result.total_error(found.parameter), 0.01));
  for (const fraction& f : fractions(result, {.draws = 1000}).terms)
    CHECK_THAT(f.sampled_error, WithinRel(f.total_error, 0.11));
}
