#include <amp/analysis/studies.hpp>

#include "support/peaks.hpp"
#include "support/studies.hpp"

namespace {

/// The fraction of a term that interferes with nothing is a function of its magnitude alone.
amplitude_model with_incoherent_term(double magnitude) {
  return coupling(1, 0).fixed() * support::Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(magnitude, 0) * support::Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus).incoherent();
}

}  // namespace

TEST_CASE("the profile of a fraction is that of the magnitude which sets it", "[inference]") {
  const amplitude_model model = with_incoherent_term(1);
  const auto samples = load(model, {support::simulated(model, 500, 20'000)});
  const fit_result best = fit(model, samples);
  const auto fraction_at = [&](double magnitude) {
    return fractions(amplitude_model(best.model).set("f0.magnitude", magnitude))["f0"].value;
  };
  const std::vector<interval> sides = asymmetric_errors(solution_of(best, samples));
  REQUIRE(sides.size() == 3);
  const interval& size = sides[0];
  const interval& share = sides[2];
  CHECK(share.parameter == "f0");
  CHECK_THAT(share.value + share.upper, WithinAbs(fraction_at(size.value + size.upper), 0.01 * share.upper));
  CHECK_THAT(share.value - share.lower, WithinAbs(fraction_at(size.value - size.lower), 0.01 * share.lower));
}

TEST_CASE("the limit on a fraction has a prior that is flat in the fraction", "[inference]") {
  const amplitude_model model = with_incoherent_term(0.3);
  const auto samples = load(model, {support::simulated(with_incoherent_term(0.25), 300, 20'000)});
  const fit_result best = fit(model, samples);
  REQUIRE(best.converged);
  // F = r m²/(1 + r m²), and nothing else floats.
  const double at_1 = fractions(amplitude_model(model).set("f0.magnitude", 1))["f0"].value;
  likelihood function(best.model, samples);
  real_vector sums{0};
  constexpr double step = 5e-5;
  for (double F = step / 2; F < 0.3; F += step) {
    const double rise = function({std::sqrt(F / (1 - F) * (1 - at_1) / at_1)}) - best.nll;
    sums.push_back(sums.back() + std::exp(-rise / best.total_nll_scale({"f0.magnitude"})));
  }
  const double expected = step * static_cast<double>(std::ranges::lower_bound(sums, 0.9 * sums.back()) - sums.begin());
  const upper_limit_result found = upper_limit(best, samples, "f0");
  CHECK(found.converged);
  CHECK_THAT(found.value, WithinRel(expected, 0.01));
}

TEST_CASE("the profile of a fraction at 0 is the fit without the term, also where shapes float", "[inference]") {
  amplitude_model model = support::three_terms();
  model.set("f0.magnitude", 0.4).group("pipi", {"rho", "f0"});
  if (GENERATE(false, true)) model.release("rho.mass").release("Kstar.width");
  const auto samples = load(model, {support::simulated(model, 1000, 50'000)});
  const fit_options exact_samples{.monte_carlo_errors = false};
  const scan_result found = scan(model, samples, {{"f0", {{0, 0.1}}, 3}}, exact_samples);
  REQUIRE(found.converged());
  const double without = fit(amplitude_model(model).switch_off("f0"), samples, exact_samples).nll;
  CHECK_THAT(found.delta_nll[0], WithinAbs(without - found.fit.nll, 0.01));

  // A large fraction's profile is the parabola of its propagated error.
  const scan_result group = scan(model, samples, {{"pipi", {}, 3}}, exact_samples);
  const double error = fractions(group.fit)["pipi"].error;
  CHECK_THAT((group.intervals[0].lower + group.intervals[0].upper) / 2, WithinRel(error, 0.02));
  CHECK_THROWS_WITH(scan(model, samples, {{"pipy"}}), has_text("did you mean 'pipi'"));
}

TEST_CASE("the profile of a derived quantity is that of a model which has it as a parameter", "[inference]") {
  using support::free, support::mass;
  const auto spectrum_of = [](const quantity& signal) {
    return spectrum("peak", (signal * shapes::gaussian(mass, 1.968, 0.008)).named("signal") +
                                free("flat", 80) * shapes::chebyshev(mass));
  };
  const auto data = support::sources_of(generate(support::peak_on_flat(12, 80)));
  const yield_fit derived_ratio =
      fit(spectrum_of(free("signal", 10)) + derived{"ratio", quantity(free("signal", 10)) / free("flat", 80)}, data);
  const yield_fit fitted_ratio = fit(spectrum_of(quantity(free("ratio", 0.1)) * free("flat", 80)), data);
  const profile_scan found = scan(derived_ratio, {{"ratio", {{0.02, 0.5}}, 5}});
  const profile_scan expected = scan(fitted_ratio, {{"ratio", {{0.02, 0.5}}, 5}});
  for (std::size_t k = 0; k < 5; ++k) CHECK_THAT(found.delta_nll[k], WithinAbs(expected.delta_nll[k], 0.005));
  CHECK_THAT(upper_limit(derived_ratio, "ratio").value, WithinRel(upper_limit(fitted_ratio, "ratio").value, 0.003));
}
