#include <amp/analysis/efficiency.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/core/linear_algebra.hpp>

#include "support/events.hpp"
#include "support/models.hpp"
#include "support/peaks.hpp"

using support::free;

TEST_CASE("measurements keep their correlations through arithmetic", "[branching]") {
  const measurement a = measured(4, 0.3) * systematic_factor("tracking", 0.02);
  const measurement b = measured(2, 0.2) * pow(systematic_factor("tracking", 0.02), 3);
  CHECK((a - a).total_error() == 0);
  CHECK_THAT((a / b).statistical(), WithinRel(2 * std::hypot(0.075, 0.1), 1e-12));
  CHECK_THAT((a / b).systematic(), WithinRel(2 * 0.04, 1e-12));
  CHECK_THAT(covariance(a, b), WithinRel(0.08 * 0.12, 1e-12));
  CHECK_THAT(sqrt(a).statistical(), WithinRel(0.075, 1e-12));
  CHECK_THAT(cp_asymmetry(a, measured(2, 0.2) * systematic_factor("tracking", 0.02)).systematic(), WithinAbs(0, 1e-15));
  real_matrix errors(2, 2, 0.6e-3);
  errors(0, 0) = 1;
  errors(1, 1) = 1e-6;
  const auto pair = measured({5, 6}, errors);
  CHECK_THAT(correlation(pair[0], measured({5, 6}, errors)[1]), WithinRel(0.6, 1e-12));
  CHECK_THROWS_WITH(measured({5, 6}, real_matrix(2, 2, -1)), has_text("negative eigenvalue"));
  CHECK_THROWS_WITH(systematic_factor("tracking", 2), has_text("not per cent"));
}

TEST_CASE("an average is the best linear one", "[branching]") {
  const measurement shared = measured(0, 1).as_systematic("shared");
  const weighted_average found = average({measured(10, 1) + shared, measured(14, 2) + shared});
  CHECK_THAT(found.value.value, WithinRel(10.8, 1e-12));
  CHECK_THAT(found.value.statistical(), WithinRel(std::sqrt(0.8), 1e-12));
  CHECK_THAT(found.value.systematic(), WithinRel(1, 1e-12));
  CHECK_THAT(found.chi2, WithinRel(16 / 5.0, 1e-12));
  CHECK_THROWS_WITH(average({shared, shared}), has_text("an error of their own"));
}

TEST_CASE("the double-tag method propagates the errors of its tags", "[branching]") {
  const std::vector<tag_mode> tags{{"a", measured(1000, 40), 0.5, measured(0.1, 0.01)},
                                   {"b", measured(3000, 90), 20, 2}};
  const measurement B = branching_fraction(measured(25, 5), tags, measured(0.5, 0.01));
  CHECK_THAT(B.value, WithinRel(25 / (500 * 0.5), 1e-12));
  CHECK_THAT(B.statistical(), WithinRel(0.02, 1e-12));
  CHECK_THAT(B.error_from("single-tag yields"), WithinRel(0.1 * std::hypot(8, 9) / 500, 1e-12));
  CHECK_THAT(B.error_from("the simulation's size"), WithinRel(0.1 * 20 / 500, 1e-12));
  CHECK_THAT(B.error_from("quoted branching fractions"), WithinRel(0.002, 1e-12));
  CHECK_THROWS_WITH(effective_tags({{"a", 1000, 0.5, 10}}), has_text("in the same unit"));
  fraction_table fractions;
  fractions.terms = {{.name = "rho", .value = 0.321, .error = 0.02, .total_error = 0.03}};
  const measurement rho = intermediate_branching_fractions(measured(6.11e-3, 0.18e-3), fractions)[0].value;
  CHECK_THAT(rho.value, WithinAbs(1.96e-3, 0.005e-3));
  CHECK_THAT(rho.statistical(), WithinRel(std::hypot(0.321 * 0.18e-3, 0.03 * 6.11e-3), 1e-12));
}

TEST_CASE("a paper's row of totals is not taken for a tag mode or a source", "[branching]") {
  data_table table{{{"st_yield", {3, 4, 7}}, {"ratio", {0.3, 0.4, 0.5}}}, {"a", "b", "summer runs"}};
  CHECK(read_tags(table, {.signal = "ratio"}).size() == 3);
  for (const char* name : {"Total", "TOTAL (in quadrature)", "sum"}) {
    table.labels[2] = name;
    CHECK_THROWS_WITH(read_tags(table, {.signal = "ratio"}), has_text("row 3") && has_text("a sum of other rows"));
    CHECK_THROWS_WITH(systematic_factors(table, "ratio"), has_text("a sum of other rows"));
  }
}

TEST_CASE("the global fit of one mode has the closed form of the double-tag method", "[branching]") {
  const measurement tracking = systematic_factor("tracking", 0.01);
  global_fit_inputs inputs{free("pairs", 1e5), {{"a", free("B", 0.1), {0.4 * tracking, 0.5 * tracking}}}};
  inputs.double_tag_efficiency = [&](std::size_t, std::size_t) { return 0.25 * tracking * tracking; };
  inputs.peaking = [](std::size_t, std::size_t) { return measurement(20); };
  const data_table single{{{"value", {10'000, 8000}}, {"error", {125, 100}}}, {"a-", "a+"}};
  const yield_fit found = fit(global_fit(inputs), {single, data_table{{{"count", {420}}}}});
  // N B = 20 000 ± 250/√2, and N B² = (400 ± √420)/0.25.
  CHECK_THAT(found["B"].value, WithinRel(0.08, 1e-3));
  CHECK_THAT(found["B"].statistical(),
             WithinRel(0.08 * std::hypot(std::sqrt(420) / 400, 0.0125 / std::numbers::sqrt2), 1e-3));
  CHECK_THAT(found["B"].systematic(), WithinRel(0.0008, 0.01));
  CHECK_THAT(found["pairs"].value, WithinRel(2.5e5, 1e-3));
  CHECK(found["pairs"].systematic() < 1e-3 * 2.5e5);

  inputs = {1000, {{"a", 0.1, {0.4, 0.5}}, {"b", 0.2, {0.3, 0.3}, 7}}, {}, {{"a", "b", 0.05}}};
  const yield_model fed = global_fit(inputs);
  CHECK_THAT(fed.value_of(detail::expected_of(fed.parts()[0])[2].value), WithinRel(1000 * 0.065 + 7, 1e-12));
  CHECK_THAT(fed.value_of(detail::expected_of(fed.parts()[1])[2].value), WithinRel(1000 * 0.065 * 0.05, 1e-12));
}

TEST_CASE("the efficiency of a model, and CLEO's estimate, are the share of its events that are accepted",
          "[branching]") {
  const amplitude_model truth = support::three_terms();
  std::mt19937_64 random(1);
  const auto chance = [](const event_table& events, std::size_t e) {
    return 0.1 + 0.35 * support::mass2_of(events, e, {1, 2}) + 0.05 * support::mass2_of(events, e, {0, 2});
  };
  const auto accepted_of = [&](const event_table& events) {
    event_table kept{3};
    for (std::size_t e = 0; e < events.size(); ++e) {
      if (std::uniform_real_distribution<>()(random) < chance(events, e))
        kept.momenta.insert(kept.momenta.end(), &events.momenta[12 * e], &events.momenta[12 * e] + 12);
    }
    return kept;
  };
  const event_table produced = generate(truth, 200'000);
  double expected = 0;
  for (std::size_t e = 0; e < produced.size(); ++e) expected += chance(produced, e) / 200'000;
  const event_table generated = generate(truth, 60'000, {.flat = true, .seed = 2});
  const event_table accepted = accepted_of(generated);
  const measurement of_truth = efficiency(truth, {accepted, generated});
  CHECK_THAT(of_truth.value, WithinAbs(expected, 3 * of_truth.systematic()));
  CHECK(std::abs(static_cast<double>(accepted.size()) / 60'000 - expected) > 4 * of_truth.systematic());

  const event_table data = accepted_of(generate(truth, 3000, {.seed = 3}));
  const fit_result best = fit(truth, {{data, accepted}}, {.starts = 1});
  real_vector drawn;
  const auto parameters = best.floating_values();
  for (const auto& [source, first_shift] : parameters[0].shifts) {
    amplitude_model moved = best.model;
    for (std::size_t i = 0; i < parameters.size(); ++i)
      moved.set(best.floating[i], parameters[i].value + 0.1 * parameters[i].shifts.at(source));
    drawn.push_back(
        10 * (efficiency(moved, {accepted, generated}).value - efficiency(best.model, {accepted, generated}).value));
  }
  CHECK_THAT(efficiency(best, {accepted, generated}).error_from("amplitude model"),
             WithinRel(detail::length(drawn), 0.03));

  const auto without_the_first = [](event_table events) {
    events.weights.assign(events.size(), 1);
    events.weights[0] = 0;
    return events;
  };
  CHECK_THAT(efficiency(best, {without_the_first(accepted), without_the_first(generated)}).value,
             WithinRel(efficiency(best, {accepted, generated}).value, 1e-3));

  const event_function learnt = learnt_efficiency(truth.process(), {accepted, generated});
  CHECK_THAT(mean_efficiency(learnt, truth.process(), accepted_of(produced)).value, WithinRel(expected, 0.02));
  CHECK_THROWS_WITH(efficiency(truth, {generated, accepted}), has_text("only"));
}
