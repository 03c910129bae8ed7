#include <amp/analysis/studies.hpp>
#include <amp/core/statistics.hpp>

#include "support/studies.hpp"

TEST_CASE("a chi-square becomes standard deviations, however large it is", "[analysis]") {
  // With one degree of freedom Z = √χ².
  for (const double z : {0.0, 0.3, 5.0, 35.0, 36.5, 40.0, 1000.0})
    CHECK_THAT(detail::standard_deviations(z * z, 1), WithinAbs(z, 1e-4));
  // With two, the tail is e^(−χ²/2).
  for (const double z : {1.0, 5.0, 30.0})
    CHECK_THAT(detail::standard_deviations(-2 * std::log(std::erfc(z / std::sqrt(2))), 2), WithinAbs(z, 1e-8));
  CHECK_THAT(detail::standard_deviations(2500 + 2 * std::log(50 * std::sqrt(std::numbers::pi / 2)), 2),
             WithinAbs(50, 1e-4));
  CHECK(detail::standard_deviations(-1e-6, 2) == 0);
}

TEST_CASE("a significance is the likelihood ratio of two fits, also for the reference", "[analysis]") {
  const amplitude_model model = support::with_candidate();
  const std::vector samples{support::simulated(model, 400, 10'000)};
  const fit_result nominal = fit(model, samples);
  const significance_table table = significance(nominal, samples);
  REQUIRE(table.converged());
  for (const auto& term : model.term_names()) {
    amplitude_model other = model;
    const double nll =
        fit(model.is_on(term) ? other.switch_off(term) : other.switch_on(term), samples, {.starts = 60, .seed = 7}).nll;
    CHECK(table[term].in_model == model.is_on(term));
    CHECK(table[term].degrees_of_freedom == 2);
    CHECK_THAT(-std::log(std::erfc(table[term].value / std::sqrt(2))), WithinAbs(std::abs(nll - nominal.nll), 1e-3));
  }
  const fit_result with_mass = fit(amplitude_model(model).release("Kstar.mass", 0.8, 1), samples);
  CHECK(significance(with_mass, samples)["Kstar"].degrees_of_freedom == 3);
}

TEST_CASE("an absent candidate's likelihood ratio is a chi-square, with weights too", "[analysis]") {
  const amplitude_model model = amplitude_model(support::with_candidate()).switch_off("f0");
  const bool weighted = GENERATE(false, true);
  const auto mc = load(model, {support::simulated(model, 1, 100'000)})[0].mc;
  const event_table pool = generate(model, 60L * 1000);
  std::vector<double> gains;
  for (std::size_t k = 0; k < 60; ++k) {
    event_table data{3, {&pool.momenta[12'000 * k], &pool.momenta[12'000 * k] + 12'000}};
    for (std::size_t e = 0; weighted && e < 1000; ++e) data.weights.push_back(e % 2 == 0 ? 3 : 9);
    const std::vector<sample> samples{{data, mc}};
    gains.push_back(significance(fit(model, samples, {.starts = 1}), samples, {.starts = 3})["f2_1270"].delta_nll);
  }
  CHECK_THAT(support::mean_of(gains), WithinAbs(1, 3.5 / std::sqrt(60)));
}

TEST_CASE("a stand-in for the reference floats again when the reference returns", "[analysis]") {
  const std::vector samples{support::simulated(support::three_terms(), 500, 10'000)};
  const fit_result whole = fit(support::three_terms(), samples);
  const fit_result without = fit(amplitude_model(support::three_terms()).switch_off("rho"), samples);
  const term_significance rho = significance(without, samples)["rho"];
  CHECK(rho.degrees_of_freedom == 2);
  CHECK_THAT(rho.nll, WithinAbs(whole.nll, 1e-3));
  CHECK(stepwise_search(without, samples).fit.floating == whole.floating);
  const fit_result constrained = fit(amplitude_model(support::three_terms()).constrain("f0.mass", 1.35, 1e-3), samples);
  CHECK(significance(constrained, samples)["f0"].degrees_of_freedom == 2);
}

TEST_CASE("a stepwise search finds the true model", "[analysis]") {
  const std::vector samples{support::simulated(support::three_terms(), 1500, 30'000)};
  const fit_result start =
      fit(amplitude_model(support::with_candidate()).switch_off("f0").switch_on("f2_1270"), samples);
  const search_result found = stepwise_search(start, samples);
  REQUIRE(found.steps.size() == 2);
  CHECK((found.steps[0].term == "f0" && found.steps[0].added));
  CHECK((found.steps[1].term == "f2_1270" && !found.steps[1].added));
  CHECK_THAT(found.fit.nll, WithinAbs(fit(support::three_terms(), samples).nll, 1e-3));
}

TEST_CASE("a peak whose mass floats is less significant by the places that it could have", "[analysis]") {
  const auto with_peak = [](const parameter& mass) -> amplitude_model {
    return support::three_terms() +
           coupling(0.03, 1) * support::Ds(f0_980[fixed_width(mass, 0.01)](pi_plus, pi_minus).named("peak"), K_plus);
  };
  const auto samples = load(with_peak(1.0), {support::simulated(with_peak(1.0), 3000, 300'000)});
  const auto with_range = [&](double low, double high) {
    const fit_result result = fit(with_peak(param(1.0).floating(low, high)), samples, {.starts = 1});
    return significance(result, samples, {.starts = 1})["peak"];
  };
  const term_significance narrow = with_range(0.95, 1.05);
  const term_significance wide = with_range(0.4, 1.4);
  CHECK_THAT(wide.value, WithinAbs(narrow.value, 0.01));
  CHECK(narrow.total < narrow.value);
  // Ten times the range gives ten times the chance of such a fluctuation.
  const auto chance = [](double deviations) { return std::erfc(deviations / std::numbers::sqrt2); };
  CHECK_THAT(chance(wide.total) / chance(narrow.total), WithinRel(10, 0.05));
}
