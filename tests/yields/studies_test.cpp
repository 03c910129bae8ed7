#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <amp/analysis/generate.hpp>
#include <amp/core/linear_algebra.hpp>

#include "support/events.hpp"
#include "support/models.hpp"
#include "support/peaks.hpp"

using support::free;
using support::mass;
using support::peak_on_flat;

namespace {

yield_fit counting(double observed, const quantity& background) {
  return fit(counts{"c", {{"n", free("signal", 1) + background}}}, {data_table{{{"count", {observed}}}}});
}

}  // namespace

TEST_CASE("an upper limit integrates the likelihood", "[yields]") {
  // For a count n over a known background b, 1 − CL = Q(n + 1, s + b)/Q(n + 1, b).
  for (const auto& [n, b] : {std::pair{0.0, 0.0}, {0.0, 2.0}, {3.0, 0.0}, {2.0, 5.5}, {400.0, 20.0}}) {
    INFO(n << " events over " << b);
    const double exact = boost::math::gamma_q_inv(n + 1, 0.1 * (b > 0 ? boost::math::gamma_q(n + 1, b) : 1)) - b;
    const upper_limit_result found = upper_limit(counting(n, b), "signal");
    CHECK(found.converged);
    CHECK_THAT(found.value, WithinRel(exact, 1e-3));
  }
  const double limit = upper_limit(counting(3, 1), "signal", {.confidence = 0.95, .relative_error = 0.15}).value;
  using rule = boost::math::quadrature::gauss_kronrod<double, 61>;
  const auto smeared = [](double s) {
    return rule::integrate(
        [s](double e) { return std::pow(s * e + 1, 3) * std::exp(-s * e) * support::normal_density(e, 1, 0.15); }, 0.2,
        1.8, 0);
  };
  CHECK_THAT(rule::integrate(smeared, 0, limit, 0) / rule::integrate(smeared, 0, 100, 4), WithinAbs(0.95, 2e-4));
  const yield_fit nothing = fit(peak_on_flat(1, 1), {data_table{{{"m", {}}}}});
  CHECK_THAT(upper_limit(nothing, "signal").value, WithinRel(std::log(10), 1e-3));
}

TEST_CASE("a significance is that of the likelihood ratio", "[yields]") {
  CHECK_THAT(significance(counting(30, 12), "signal").value,
             WithinAbs(std::sqrt(2 * (30 * std::log(30 / 12.0) - 18)), 1e-4));
  CHECK(significance(counting(8, 12), "signal").value == 0);
  const spectrum floating("s", free("signal", 80) * shapes::gaussian(mass, free("mean", 1.968), 0.008) +
                                   free("background", 300) * shapes::chebyshev(mass));
  const data_table events = generate(floating)[0];
  const yield_fit best = fit(floating, {events});
  const yield_significance found = significance(best, "signal");
  const auto n = static_cast<double>(events.size());
  CHECK(found.degrees_of_freedom == 2);
  CHECK_THAT(found.delta_nll, WithinAbs(n - n * std::log(n / 0.14) - best.nll, 1e-4));
  CHECK_THAT(std::erfc(found.value / std::numbers::sqrt2), WithinRel(std::exp(-found.delta_nll), 1e-6));
  // The interval of a count n is where μ − n − n ln(μ/n) = ½.
  const interval of_four = asymmetric_errors(counting(4, 0))[0];
  CHECK_THAT(of_four.lower, WithinAbs(1.682, 0.01));
  CHECK_THAT(of_four.upper, WithinAbs(2.346, 0.01));
  CHECK_THAT(scan(counting(4, 0), {{"signal", {{1, 8}}, 8}}).delta_nll[7], WithinAbs(4 - 4 * std::log(2), 1e-4));
}

TEST_CASE("windows, inputs and variations have their errors", "[yields]") {
  const spectrum peak = peak_on_flat(500, 1400);
  const auto window = mass.between(1.96, 1.976);
  const data_table events = generate(peak)[0];
  const yield_fit best =
      fit(peak + derived{"inside", peak.yield_in("signal", window)} + derived{"purity", peak.purity("signal", window)},
          {events});
  const measurement signal = 0.6826894921 * best["signal"];
  const measurement purity = signal / (signal + 0.016 / 0.14 * best["background"]);
  CHECK_THAT(best["inside"].statistical(), WithinRel(0.6826894921 * best.error("signal"), 1e-8));
  CHECK_THAT(best["purity"].value, WithinRel(purity.value, 1e-8));
  CHECK_THAT(best["purity"].statistical(), WithinRel(purity.statistical(), 1e-8));
  CHECK_THAT(upper_limit(best, "inside").value, WithinRel(0.6826894921 * upper_limit(best, "signal").value, 1e-3));

  const yield_fit subtracted = counting(50, measured(10, 2).as_systematic("peaking"));
  CHECK_THAT(subtracted["signal"].error_from("peaking"), WithinRel(2, 2e-3));
  CHECK_THAT(subtracted["signal"].statistical(), WithinRel(std::sqrt(50), 1e-3));
  CHECK_THAT(counting(50, param("b", 10).constrained(10, 2)).error("signal"), WithinRel(std::sqrt(54), 1e-3));

  const auto with_sigma = [](double sigma) {
    return spectrum("peak", free("signal", 500) * shapes::gaussian(mass, 1.968, sigma) +
                                free("background", 1400) * shapes::chebyshev(mass));
  };
  const yield_fit varied = systematics(best, {{"resolution", {with_sigma(0.0079), with_sigma(0.009)}}});
  CHECK_THAT(varied["signal"].error_from("resolution"),
             WithinAbs(fit(with_sigma(0.009), {events}).value("signal") - best.value("signal"), 0.3));
  CHECK(covariance(varied["signal"], varied["background"]) < covariance(best["signal"], best["background"]));
}

TEST_CASE("toys have unit pulls, and cover where yields are small", "[yields]") {
  const spectrum tags(
      "s", free("signal", 2000) * shapes::gaussian(mass, free("mean", 1.968), free("sigma", 0.008)) +
               param("background", 2000).constrained(2000, 40) * shapes::chebyshev(mass, {free("c1", -0.2)}));
  for (const spectrum& part : {tags, tags.binned({70})}) {
    const pull_study study = toys(part, 400);
    CHECK(study.failed.empty());
    for (const pull_summary& each : study.parameters) {
      INFO(each.name);
      CHECK_THAT(each.mean, WithinAbs(0, 0.18));
      CHECK_THAT(each.width, WithinAbs(1, 0.12));
    }
  }
  const pull_study small = toys(peak_on_flat(8, 40), 1500);
  CHECK(small.failed.empty());
  CHECK_THAT(small["signal"].coverage, WithinAbs(0.683, 0.04));
  CHECK_THAT(small["signal"].bias, WithinAbs(0, 0.1 * small["signal"].spread));
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed)
    covered +=
        upper_limit(fit(peak_on_flat(4, 8), {generate(peak_on_flat(4, 8), seed)[0]}), "signal").value > 4 ? 1 : 0;
  CHECK(covered >= 86);
}

TEST_CASE("sWeights subtract the background of an amplitude fit", "[yields]") {
  const amplitude_model truth = support::three_terms();
  const event_table events =
      support::concatenated(generate(truth, 4000), generate(truth, 4600, {.flat = true, .seed = 2}));
  const shape peak = shapes::gaussian(mass, 1.968, 0.008);
  const shape bump = shapes::gaussian(mass, 1.99, 0.012);
  data_table masses = generate(peak, 4000);
  for (const data_table& more : {generate(shapes::chebyshev(mass.between(1.9, 2.06)), 4000, 2), generate(bump, 600, 3)})
    masses.columns[0].values.insert(masses.columns[0].values.end(), more["m"].begin(), more["m"].end());
  const yield_fit yields =
      fit(spectrum("s", free("signal", 4000) * peak + free("flat", 4000) * shapes::chebyshev(mass) +
                            param("bump", 600) * bump),
          {masses});
  const data_table weights = sweights(yields);
  const real_vector& w = weights["signal"];
  CHECK_THAT(std::accumulate(w.begin(), w.end(), 0.0), WithinRel(yields.value("signal"), 1e-9));
  CHECK_THAT(std::accumulate(w.begin() + 8000, w.end(), 0.0),
             WithinAbs(0, 3 * detail::length(std::span(w).subspan(8000))));
  const event_table mc = generate(truth, 100'000, {.flat = true, .seed = 3});
  const fit_result subtracted = fit(truth, {{with_weights(events, weights, "signal"), mc}}, {.starts = 1});
  const fit_result plain = fit(truth, {{events, mc}}, {.starts = 1});
  double worst = 0;
  for (const auto& name : subtracted.floating) {
    CHECK_THAT(subtracted.value(name), WithinAbs(truth[name].value, 3.5 * subtracted.error(name)));
    worst = std::max(worst, std::abs(plain.value(name) - truth[name].value) / plain.error(name));
  }
  CHECK(worst > 8);
  CHECK_THROWS_WITH(fit(truth, {{with_weights(mc, weights, "signal"), mc}}), has_text("has weights for 8600"));
  CHECK_THROWS_WITH(sweights(fit(spectrum("s", free("a", 1) * peak + 9 * peak), {generate(peak, 50)})),
                    has_text("do not tell its components apart"));
  CHECK_THROWS_WITH(sweights(counting(3, 1)), has_text("only a spectrum has sWeights"));
}

TEST_CASE("the total significance of a yield allows for looking elsewhere", "[yields]") {
  const auto search = [](const quantity& mean) {
    return spectrum("s", free("signal", 5) * shapes::gaussian(mass, mean, 0.001) +
                             free("background", 500) * shapes::chebyshev(mass));
  };
  std::mt19937_64 random(5);
  const auto flat_events = [&] {
    real_vector values(500);
    for (double& each : values) each = std::uniform_real_distribution<>(mass.low, mass.high)(random);
    return values;
  };
  const spectrum bounded = search(free("mean", 1.97).bounded(mass.low, mass.high));
  int local = 0;
  int global = 0;
  for (int k = 0; k < 60; ++k) {
    const yield_fit best = fit(bounded, {data_table{{{"m", flat_events()}}}}, {.threads = 1});
    if (!best.converged) continue;
    const yield_significance found = significance(best, "signal");
    local += found.value > 2 ? 1 : 0;
    global += found.total > 2 ? 1 : 0;
  }
  CHECK(local > 15);
  CHECK(global <= 6);  // 4.6 % are 2.8

  // Without bounds a position has the observable's range, whatever its origin and its unit.
  real_vector values = flat_events();
  for (int k = 0; k < 40; ++k) values.push_back(std::normal_distribution<>(1.971, 0.001)(random));
  const auto total = [&](const spectrum& part) {
    return significance(fit(part, {data_table{{{"m", values}}}}), "signal").total;
  };
  CHECK_THAT(total(search(free("mean", 1.97))), WithinAbs(total(bounded), 0.01));
  CHECK_THAT(total(search(1.97 + quantity(free("shift", 0.5)) / 1000)), WithinAbs(total(bounded), 0.01));
}
