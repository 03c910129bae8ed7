#include <boost/histogram.hpp>

#include <amp/amplitude/function_values.hpp>
#include <amp/amplitude/intensity.hpp>
#include <amp/analysis/fractions.hpp>

#include "support/studies.hpp"

namespace {

std::vector<double> function_at(const event_function& function, const event_table& events, const reaction& process) {
  detail::thread_team team(1);
  return detail::values_of(function, "function", {"events", events}, process, team);
}

}  // namespace

TEST_CASE("a veto holds for every combination of identical particles", "[density]") {
  const amplitude_model model =
      coupling(1, 0) * support::D4(nonresonant<0>(K_minus, pi_plus), nonresonant<0>(pi_plus, pi_minus));
  const event_table events = generate(model, 2000, {.flat = true});
  const auto passed = function_at(veto("m24", 0.45, 0.55), events, model.process());
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto inside = [&](std::size_t pion) {
      return std::abs(std::sqrt(support::mass2_of(events, e, {pion, 3})) - 0.5) < 0.05;
    };
    REQUIRE(passed[e] == (inside(1) || inside(2) ? 0 : 1));
  }
  CHECK_THROWS_WITH(function_at(veto("m24", 450, 550), events, model.process()), has_text("removes nothing"));
  for (const char* name : {"m25", "m2", "m22", "q12", "m1234", ""}) {
    CHECK_THROWS_WITH(function_at(veto(name, 0.4, 0.5), events, model.process()),
                      has_text("where 1 is K_minus, 2 is pi_plus"));
  }
}

TEST_CASE("a map with steps gives each event the value of its bin", "[density]") {
  namespace bh = boost::histogram;
  const amplitude_model model = support::three_terms();
  auto histogram = bh::make_histogram(bh::axis::regular<>(7, 0.4, 3.4), bh::axis::variable<>({0.25, 0.5, 1.0, 1.5}));
  for (int i = 0; i < 7; ++i) {
    for (int j = 0; j < 3; ++j) histogram.at(i, j) = 10 * i + j;
  }
  binned_map map = binned_map::from(histogram, {"s13", "m23"});
  map.interpolate = false;
  const event_table events = generate(model, 500, {.flat = true});
  const auto values = function_at(2 * event_function(map) + 1, events, model.process());
  for (std::size_t e = 0; e < events.size(); ++e) {
    const int i = histogram.axis(0).index(support::mass2_of(events, e, {0, 2}));
    REQUIRE(values[e] == 2 * (10 * i + histogram.axis(1).index(std::sqrt(support::mass2_of(events, e, {1, 2})))) + 1);
  }
  const auto refusal = [&](const binned_map& bad, const char* text) {
    CHECK_THROWS_WITH(function_at(bad, events, model.process()), has_text(text));
  };
  refusal(binned_map::from(histogram, {"m13", "s23"}), "the axis s23 of a map runs from 0.25 to 1.5");
  refusal({{{"m23", {250, 1500}}}, {1}}, "in GeV");
  refusal({{{"m23", {0, 2, 1}}}, {1, 1}}, "ascending");
  refusal({{{"m23", {0, 2}}}, {1, 1}}, "2 values for 1 bins");
  refusal({{{"m23", {0, 2}}}, {-1}}, "the value -1");
  CHECK_THROWS_WITH(function_at([](auto p) { return 1 - mass2(p[0] + p[2]); }, events, model.process()),
                    has_text("the function is -"));
  CHECK_THROWS_WITH(function_at([](auto p) { return p[3].E; }, events, model.process()), has_text("p[3]"));
}

TEST_CASE("a resonance's intensity has the mean 1 over flat phase space", "[density]") {
  const amplitude_model model = support::three_terms();
  const auto values = function_at(intensity(support::Ds(Kstar0_892(K_plus, pi_minus), pi_plus)),
                                  generate(model, 100'000, {.flat = true}), model.process());
  CHECK_THAT(support::mean_of(values), WithinAbs(1, 4 * support::spread_of(values) / std::sqrt(1e5)));
}

TEST_CASE("generated events follow the efficiency, the vetoes and the purity", "[density]") {
  const amplitude_model model = support::three_terms();
  const event_function accepted = support::sloping_efficiency() * veto("m23", 0.4676, 0.5276);
  const event_table events =
      generate(model, 40'000, {.efficiency = accepted, .purity = 0.7, .background = support::bumpy_background()});
  const auto s23 = [](const event_table& table, std::size_t e) { return support::mass2_of(table, e, {1, 2}); };
  const auto weighted_mean = [&](const event_table& table, bool with_bumps) {
    std::array<double, 2> sums{};
    for (std::size_t e = 0; e < table.size(); ++e) {
      const double m = std::sqrt(s23(table, e));
      const double w = (std::abs(m - 0.4976) < 0.03 ? 0 : 1 - 0.25 * m * m) *
                       (with_bumps ? support::two_bumps(std::sqrt(support::mass2_of(table, e, {0, 2})), m) : 1);
      sums = {sums[0] + w, sums[1] + w * m * m};
    }
    return sums[1] / sums[0];
  };
  const double expected = 0.7 * weighted_mean(generate(model, 200'000, {.seed = 2}), false) +
                          0.3 * weighted_mean(generate(model, 200'000, {.flat = true}), true);
  std::vector<double> values;
  for (std::size_t e = 0; e < events.size(); ++e) {
    values.push_back(s23(events, e));
    REQUIRE(std::abs(std::sqrt(values.back()) - 0.4976) >= 0.03);
    REQUIRE_THAT(
        events.background[e],
        WithinRel(support::two_bumps(std::sqrt(support::mass2_of(events, e, {0, 2})), std::sqrt(values.back())), 1e-9));
  }
  CHECK_THAT(support::mean_of(values), WithinAbs(expected, 4 * support::spread_of(values) / 200));
  CHECK_THROWS_WITH(generate(model, 10, {.purity = 0.5}), has_text("needs the background's shape"));
}

TEST_CASE("a fit with an efficiency function is the fit with many accepted events", "[density]") {
  const amplitude_model model = support::three_terms();
  const event_function cut = veto("m23", 0.6, 0.7);
  const event_table data = generate(model, 12'000, {.efficiency = support::sloping_efficiency()});
  const event_table mc = generate(model, 600'000, {.flat = true, .efficiency = support::sloping_efficiency()});
  const fit_result expected = fit(model, {{.data = data, .mc = mc, .selection = cut}}, {.starts = 1});
  const fit_result result =
      fit(model, {{.data = data, .efficiency = support::sloping_efficiency() * cut}}, {.starts = 1});
  const fit_result ignoring = fit(model, {{.data = data, .efficiency = 1, .selection = cut}}, {.starts = 1});
  for (const auto& name : expected.floating) {
    CHECK_THAT(result.value(name), WithinAbs(expected.value(name), 4 * expected.monte_carlo_error(name)));
    CHECK_THAT(result.value(name), WithinAbs(model[name].value, 3.5 * result.error(name)));
  }
  // Fractions are of the decay, and not of what the detector accepts.
  for (const fraction& f : fractions(expected).terms)
    CHECK_THAT(f.value, WithinAbs(fractions(model)[f.name].value, 3.5 * f.error));
  CHECK(std::abs(ignoring.value("f0.magnitude") - 1.5) > 4 * ignoring.error("f0.magnitude"));
  std::size_t vetoed = 0;
  for (std::size_t e = 0; e < data.size(); ++e)
    vetoed += std::abs(std::sqrt(support::mass2_of(data, e, {1, 2})) - 0.65) < 0.05 ? 1 : 0;
  CHECK_THAT(result.notes.at(0), has_text(std::to_string(vetoed) + " of the 12000 events"));
  CHECK_THROWS_WITH(fit(model, {{.data = data, .mc = mc, .efficiency = 1}}), has_text("carry the efficiency already"));
}

TEST_CASE("a free purity and an incoherent background resonance are fitted back", "[density]") {
  const auto peak = coupling(0.4, 0) * support::Ds(Kstar0_892(K_plus, pi_minus).named("fake"), pi_plus).background();
  const amplitude_model model = support::three_terms() + peak;
  const event_table data = generate(model, 30'000, {.purity = 0.8, .background = 1});
  const fit_result result =
      fit(model, {{.data = data, .purity = param(0.5).floating(), .background = 1, .efficiency = 1}}, {.starts = 4});
  REQUIRE(result.converged);
  CHECK_THAT(result.notes.at(0), has_text("an incoherent part has no phase"));
  CHECK_THAT(result.value("sample1.purity"), WithinAbs(0.8, 3.5 * result.error("sample1.purity")));
  CHECK_THAT(result.value("fake.magnitude"), WithinAbs(0.4, 3.5 * result.error("fake.magnitude")));
  CHECK(result.error("fake.magnitude") < 0.1);

  // The signal's fractions do not see the background.
  const fraction_table with = fractions(model);
  const fraction_table without = fractions(amplitude_model(support::three_terms()));
  REQUIRE(with.terms.size() == 3);
  CHECK_THAT(with["Kstar"].value, WithinAbs(without["Kstar"].value, 1e-4));
  const double ratio = without["Kstar"].value * square(0.4 / 0.9);
  CHECK_THAT(with["fake"].value, WithinAbs(ratio / (1 + ratio), 1e-4));
}

TEST_CASE("an efficiency that is built up in place is the one that is given whole", "[density]") {
  const amplitude_model model = support::three_terms();
  const event_table data = generate(model, 200);
  sample stepwise{.data = data};
  stepwise.efficiency *= support::sloping_efficiency();
  stepwise.efficiency += 0.5;
  likelihood built(model, {stepwise});
  likelihood whole(model, {{.data = data, .efficiency = support::sloping_efficiency() + 0.5}});
  CHECK(built(built.start()) == whole(whole.start()));
}
