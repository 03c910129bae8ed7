#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/studies.hpp>
#include <amp/inference/joint_problem.hpp>

#include "support/program.hpp"
#include "support/studies.hpp"
#include "support/weight_effects.hpp"

namespace {

auto cp_violating_terms() {
  using support::Ds;
  return coupling(1, 0).fixed() * Ds(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(0.9, 3).cp_violating() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(1.5, 1).cp_violating() * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus);
}

amplitude_model with_cp_violation() { return cp_violating_terms(); }

sample flavour_sample(const amplitude_model& truth, bool conjugate, std::size_t events,
                      const event_function& efficiency = 1) {
  return {.data = generate(conjugate ? truth.conjugate() : truth, events, {.efficiency = efficiency}),
          .efficiency = efficiency,
          .conjugate = conjugate};
}

void check_asymmetry(const measurement& found, double expected) {
  CHECK(found.statistical() < 0.03);
  CHECK_THAT(found.value, WithinAbs(expected, 3.5 * found.statistical()));
}

}  // namespace

TEST_CASE("an asymmetry in all terms comes from the event counts", "[analysis]") {
  const amplitude_model model = with_cp_violation();
  const fit_result result =
      fit(model, {flavour_sample(model, false, 16'000), flavour_sample(model, true, 24'000)}, {.starts = 2});
  const cp_table table = cp_asymmetries(result);
  CHECK_THAT(table.total.value, WithinAbs(0.2, 5e-4));
  CHECK_THAT(table.total.statistical(), WithinRel(std::sqrt((1 - 0.04) / 40'000), 0.02));
  for (const auto& [name, asymmetry] : table.asymmetries) check_asymmetry(asymmetry, 0.2);
  CHECK_THAT(table.averaged_fractions[0].value.value,
             WithinAbs(0.4 * table.fractions["rho"].value + 0.6 * table.conjugate_fractions["rho"].value, 1e-3));
  CHECK_THAT(table.notes.at(0), has_text("production asymmetry is fixed at 0"));

  const cp_table produced = cp_asymmetries(result, {.production_asymmetry = param(0).constrained(0.2, 0.01)});
  CHECK_THAT(produced.total.value, WithinAbs(0, 5e-4));
  CHECK_THAT(produced.total.statistical(), WithinRel(std::hypot(table.total.statistical(), 0.01) / (1 - 0.04), 0.01));
  CHECK_THROWS_WITH(cp_asymmetries(result, {.detection_asymmetry = 2}), has_text("between -1 and 1"));
  CHECK_THROWS_WITH(cp_asymmetries(fit(support::three_terms(), {flavour_sample(model, false, 500)})),
                    has_text("both flavours"));
}

TEST_CASE("an asymmetry in the reference term stays there, whatever the purities and efficiencies", "[analysis]") {
  // Each flavour has its own model, without any parameter of CP violation.
  const amplitude_model own = support::three_terms();
  const amplitude_model other = amplitude_model(own).set("rho.magnitude", 1.2);
  const std::array<event_function, 2> efficiencies{support::sloping_efficiency(),
                                                   [](auto p) { return 0.2 + 0.2 * mass2(p[1] + p[2]); }};
  const std::array purities{0.9, 0.7};
  std::vector<sample> samples;
  double first_seen = 0;
  const event_table flat = generate(own, 300'000, {.flat = true});
  for (std::size_t k = 0; k < 2; ++k) {
    const amplitude_model truth = k == 0 ? own : other.conjugate();
    const auto intensities = evaluate(truth, flat).intensity;
    double seen = 0;
    for (std::size_t e = 0; e < flat.size(); ++e) {
      const double s = mass2(flat.momentum(e, 1) + flat.momentum(e, 2));
      seen += intensities[e] * (k == 0 ? 1 - 0.25 * s : 0.2 + 0.2 * s);
    }
    if (k == 0) first_seen = seen;
    const auto events = static_cast<std::size_t>(60'000 * seen / first_seen / purities[k]);
    samples.push_back(
        {.data = generate(truth, events,
                          {.efficiency = efficiencies[k], .purity = purities[k], .background = event_function(1)}),
         .purity = param(purities[k]).floating(),
         .background = event_function(1),
         .efficiency = efficiencies[k],
         .conjugate = k == 1});
  }
  const cp_table table = cp_asymmetries(fit(with_cp_violation(), samples, {.starts = 1}));
  check_asymmetry(table["rho"], (1.44 - 1) / (1.44 + 1));
  check_asymmetry(table["Kstar"], 0);
  check_asymmetry(table["f0"], 0);
}

TEST_CASE("the profile of the total asymmetry is that of two counts", "[analysis]") {
  const amplitude_model model = with_cp_violation();
  amplitude_problem both(model, {flavour_sample(model, false, 100), flavour_sample(model, true, 900)});
  const double production_error = GENERATE(0.0, 0.05);
  if (production_error > 0) both.asymmetry_options.production_asymmetry = param(0).constrained(0, production_error);
  const bool is_joint = GENERATE(false, true);
  const fit_options quickly{.starts = 1};
  const solution best = is_joint ? fit(joint_problem({{"Ds", both}}), quickly) : fit(both, quickly);
  const profile_scan found = scan(best, {{is_joint ? "Ds.cp_asymmetry" : "cp_asymmetry", {}, 3}});
  REQUIRE(found.converged());
  // A = tanh(½ ln(N̄/N)), and that logarithm has the variance 1/N + 1/N̄.
  const double error = std::sqrt((1.0 / 100 + 1.0 / 900) / 4 + square(production_error));
  CHECK_THAT(found.intervals[0].value, WithinAbs(0.8, 1e-3));
  CHECK_THAT(found.intervals[0].lower, WithinRel(0.8 - std::tanh(std::atanh(0.8) - error), 0.02));
  CHECK_THAT(found.intervals[0].upper, WithinRel(std::tanh(std::atanh(0.8) + error) - 0.8, 0.02));
}

TEST_CASE("the profile of a term's asymmetry follows from each flavour's own fit", "[analysis]") {
  const amplitude_model truth = with_cp_violation().set("f0.cp_magnitude", 0.4);
  const std::vector samples{flavour_sample(truth, false, 3000), flavour_sample(truth, true, 2000)};
  const solution best = fit(amplitude_problem(truth, samples), {.starts = 1});
  const interval found = scan(best, {{"f0.cp_asymmetry", {}, 2}}).intervals[0];
  // The flavours share no floating parameter, so the NLL is a sum of two profiles in the fractions, and a parabola in
  // the counts' ratio. Its least value is sought here on a grid.
  std::vector<profile_scan> alone;
  for (const sample& group : samples) {
    const solution own = fit(amplitude_problem(support::three_terms(), {group}), {.starts = 1});
    alone.push_back(scan(own, {{"f0", {}, 101}}));
  }
  for (const double asymmetry : {found.value - found.lower, found.value + found.upper}) {
    double least = HUGE_VAL;
    for (std::size_t k = 0; k < alone[0].delta_nll.size() * alone[1].delta_nll.size(); ++k) {
      const std::size_t i = k / alone[1].delta_nll.size();
      const std::size_t j = k % alone[1].delta_nll.size();
      const double offset =
          2 * std::atanh(asymmetry) - std::log(2000 * alone[1].values[0][j] / (3000 * alone[0].values[0][i]));
      least = std::fmin(least,
                        alone[0].delta_nll[i] + alone[1].delta_nll[j] + square(offset) / (1.0 / 3000 + 1.0 / 2000) / 2);
    }
    CHECK_THAT(least, WithinAbs(0.5, 0.025));
  }
}

TEST_CASE("both flavours on one Monte Carlo sample move together", "[analysis]") {
  const amplitude_model model = with_cp_violation().set("f0.cp_phase", 0.3);
  const event_table data = generate(model, 200);
  event_table mc = generate(model, 150, {.flat = true});
  mc.weights.assign(mc.size(), 1);
  const auto function_on = [&](const event_table& events) {
    return likelihood(model, {{data, events}, {.data = data, .mc = events, .conjugate = true}}, {.threads = 1});
  };
  likelihood function = function_on(mc);
  real_vector variances(function.start().size());
  support::add_weight_effects(variances, function.start(), mc, function_on);
  const real_matrix covariance = function.monte_carlo_covariance(function.start());
  for (std::size_t i = 0; i < variances.size(); ++i) CHECK_THAT(covariance(i, i), WithinRel(variances[i], 1e-4));
}

TEST_CASE("a CP-violating coupling is quoted in one of its equivalent forms", "[analysis]") {
  constexpr double pi = std::numbers::pi;
  const amplitude_model truth = with_cp_violation().set("f0.cp_magnitude", 0.25);
  const std::vector samples{flavour_sample(truth, false, 4000), flavour_sample(truth, true, 4000)};
  amplitude_model start = truth;
  start.set("Kstar.phase", 3 + pi).set("Kstar.cp_phase", pi);
  start.set("f0.magnitude", 1.5 / 4).set("f0.cp_magnitude", 4).set("f0.phase", 1 + pi / 2).set("f0.cp_phase", -pi / 2);
  const fit_result plain = fit(truth, samples, {.starts = 1});
  const fit_result turned = fit(start, samples, {.starts = 1});
  for (const auto& name : plain.floating)
    CHECK_THAT(turned.value(name), WithinAbs(plain.value(name), 0.02 * plain.error(name)));
}

TEST_CASE("the command line gives the asymmetries, and says what it assumed", "[analysis]") {
  support::program program;
  const amplitude_model model = with_cp_violation();
  REQUIRE(program(model, "generate 750 --conjugate --out @other.csv") == 0);
  const std::string fit =
      "fit --data @data.csv --mc @mc.csv --data @other.csv --mc @mc.csv --conjugate --out @fit.json ";
  REQUIRE(program(model, fit + "--asymmetric --detection-asymmetry 0.1 --report @page.html") == 0);
  CHECK_THAT(program.out,
             has_text("production asymmetry is fixed at 0 ") && has_text("detection asymmetry is fixed at 0.1"));
  const auto result = nlohmann::json::parse(support::read_text(program.folder / "fit.json"));
  const double ratio = 1.5 * 0.9 / 1.1;
  CHECK_THAT(result["cp_asymmetry"]["value"].get<double>(), WithinAbs((ratio - 1) / (ratio + 1), 0.005));
  for (const char* key : {"cp_asymmetries", "conjugate_fractions", "cp_averaged_fractions"})
    CHECK(result[key]["f0"]["error"] > 0.01);
  for (const auto& entry : {result["cp_asymmetry"], result["cp_asymmetries"]["rho"]})
    CHECK_THAT(entry.value("upper_error", 0.0), WithinRel(entry["total_error"].get<double>(), 0.1));
  CHECK_THAT(support::read_text(program.folder / "page-files/cp_asymmetries.tex"), has_text("total"));
  CHECK(program(model, "fit --data @data.csv --mc @mc.csv --production-asymmetry 0.1") == 2);
}

TEST_CASE("an absent term that may violate CP leaves the other terms' errors alone", "[analysis]") {
  using support::Ds;
  const auto absent = coupling(0.05, 0).cp_violating() * Ds(f2_1270(pi_plus, pi_minus), K_plus);
  const amplitude_model truth = with_cp_violation();
  const amplitude_model model = cp_violating_terms() + absent;
  for (const std::size_t events : {2000, 2001, 2002, 2003, 2004, 2005}) {
    const auto samples = load(truth, {flavour_sample(truth, false, events), flavour_sample(truth, true, events)});
    const fit_result with = fit(model, samples, {.starts = 4});
    REQUIRE(with.verdict == "converged");
    CHECK(cp_asymmetries(with)["rho"].statistical() <
          1.3 * cp_asymmetries(fit(truth, samples, {.starts = 1}))["rho"].statistical());
    if (const interval* phase = with.interval_of("f2_1270.cp_phase")) CHECK(phase->upper < 1.6);
  }
}

TEST_CASE("a stand-in for the reference gives up its CP violation, and a bound on a magnitude holds", "[analysis]") {
  const amplitude_model truth = with_cp_violation();
  const auto samples = load(truth, {flavour_sample(truth, false, 1000), flavour_sample(truth, true, 1000)});
  const term_significance reference = significance(fit(truth, samples, {.starts = 1}), samples, {.starts = 4})["rho"];
  CHECK(reference.converged);
  CHECK(reference.degrees_of_freedom == 4);
  const fit_result bounded =
      fit(amplitude_model(truth).set("f0.magnitude", 0.5).release("f0.magnitude", 0, 0.6), samples);
  CHECK(std::abs(bounded.value("f0.cp_magnitude")) <= 1);
}
