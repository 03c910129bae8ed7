#include "support/peaks.hpp"

using support::free;

namespace {

const observable unit_range{"m", 0, 1};

data_table masses_at(real_vector values) { return {{{"m", std::move(values)}}}; }

/// Made without amp: a Gaussian on a flat background.
data_table peak_events(std::uint64_t seed, int signal, double mean, double sigma, int background) {
  std::mt19937_64 random(seed);
  real_vector values;
  for (int k = 0; k < signal; ++k) values.push_back(std::normal_distribution<>(mean, sigma)(random));
  for (int k = 0; k < background; ++k) values.push_back(std::uniform_real_distribution<>()(random));
  return masses_at(values);
}

spectrum free_peak_on(const std::vector<quantity>& coefficients, double sigma = 0.04) {
  return {"s", free("signal", 300) * shapes::gaussian(unit_range, free("mean", 0.5), free("sigma", sigma)) +
                   free("background", 500) * shapes::chebyshev(unit_range, coefficients)};
}

/// The least NLL of fits in which this parameter is fixed, at equal steps.
double least_over(const spectrum& part, const data_table& events, const std::string& name, double low, double high) {
  double least = HUGE_VAL;
  for (int k = 0; k <= 300; ++k)
    least =
        std::min(least, fit(yield_model(part).fix(name, std::lerp(low, high, k / 300.0)), {events}, {.starts = 1}).nll);
  return least;
}

}  // namespace

TEST_CASE("a peak is found wherever it is, and no dip in its place", "[yields]") {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const double mean = 0.12 + 0.06 * static_cast<double>(seed);
    const double sigma = seed % 2 == 0 ? 0.04 : 0.005;
    INFO(seed);
    const yield_fit found = fit(free_peak_on({free("c1", 0.1)}, sigma), {peak_events(seed, 100, mean, sigma, 500)});
    REQUIRE(found.converged);
    CHECK_THAT(found.value("mean"), WithinAbs(mean, sigma));
    CHECK_THAT(found.value("signal"), WithinAbs(100, 3 * found.error("signal")));
  }
}

TEST_CASE("a peak does not shrink onto a few events, and a narrow one is still found", "[yields]") {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    INFO(seed);
    data_table events = peak_events(seed, 30, 0.5, 0.04, 300);
    for (const double m : {0.5, 0.50001, 0.50003}) events.columns[0].values.push_back(m);
    const yield_fit found = fit(free_peak_on({}), {events});
    REQUIRE(found.converged);
    CHECK(found.value("sigma") > 0.005);
  }
  CHECK_THAT(fit(free_peak_on({}), {peak_events(1, 60, 0.7, 0.003, 300)})["sigma"].value, WithinAbs(0.003, 0.001));
}

TEST_CASE("a peak without background converges, and the background's shape is undetermined", "[yields]") {
  int undetermined = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    INFO(seed);
    const yield_fit found =
        fit(seed % 2 == 0 ? free_peak_on({free("c1", 0.1)}) : free_peak_on({free("c1", 0.1), free("c2", 0)}),
            {peak_events(seed, 300, 0.5, 0.04, 0)});
    REQUIRE(found.converged);
    CHECK_THAT(found.value("signal"), WithinAbs(300, 3));
    CHECK_THAT(found.error("signal"), WithinRel(std::sqrt(300), 0.03));
    undetermined += detail::joined(found.notes, ";").find("c1 is undetermined") != std::string::npos ? 1 : 0;
  }
  CHECK(undetermined >= 7);
}

TEST_CASE("a few events converge, with shapes that stay positive", "[yields]") {
  const data_table five = masses_at({0.1, 0.2, 0.3, 0.35, 0.6});
  const auto alone = [](const shape& form) { return spectrum("s", free("events", 5) * form); };
  const shape own = shapes::formula(unit_range, [](auto x, auto c) { return 1 + c * (2 * x - 1); }, free("c1", -0.3));
  for (const shape& line : {shapes::chebyshev(unit_range, {free("c1", -0.3)}), own}) {
    const yield_fit found = fit(alone(line), {five});
    REQUIRE(found.converged);
    CHECK_THAT(found.value("events"), WithinAbs(5, 0.01));
    CHECK_THAT(found.error("events"), WithinAbs(std::sqrt(5), 0.01));
    CHECK_THAT(found.value("c1"), WithinAbs(-1, 1e-3));
  }
  // The mean of exp(slope m) is 1/(1 − exp(−slope)) − 1/slope.
  const double slope = fit(alone(shapes::exponential(unit_range, free("slope", 0))), {masses_at({0.3})})["slope"].value;
  CHECK_THAT(-1 / std::expm1(-slope) - 1 / slope, WithinAbs(0.3, 2e-3));
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    CHECK(fit(free_peak_on({free("c1", 0.1)}), {peak_events(seed, 10, 0.5, 0.04, 5)}).converged);
}

TEST_CASE("a limit without events under the peak is that of no events", "[yields]") {
  for (const shape& rest : {shapes::chebyshev(unit_range), shapes::chebyshev(unit_range, {free("c1", 0)})}) {
    const spectrum search("s",
                          free("signal", 1) * shapes::gaussian(unit_range, 0.5, 0.05) + free("background", 3) * rest);
    for (const real_vector& values : {real_vector{0.1, 0.85, 0.9}, {0.15}, {}}) {
      const yield_fit found = fit(search, {masses_at(values)});
      REQUIRE(found.converged);
      CHECK(found.error("signal") < 1.01);
      const upper_limit_result limit = upper_limit(found, "signal");
      CHECK(limit.converged);
      CHECK_THAT(limit.value, WithinRel(std::log(10), 1e-3));
    }
  }
}

TEST_CASE("a profile leaves the shape of an empty background alone", "[yields]") {
  const spectrum search("s", free("signal", 1) * shapes::gaussian(unit_range, 0.5, 0.05) +
                                 free("background", 3) * shapes::chebyshev(unit_range, {free("c1", 0.1)}));
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    INFO(seed);
    const yield_fit found = fit(search, {peak_events(seed, 4, 0.5, 0.02, 0)});
    CHECK(upper_limit(found, "signal").converged);
    const interval of_four = asymmetric_errors(found)[0];
    CHECK(of_four.converged);
    CHECK_THAT(of_four.upper, WithinAbs(2.346, 0.01));
  }
}

TEST_CASE("kinks in the likelihood do not hold a fit", "[yields]") {
  const shape flat = shapes::chebyshev(unit_range);
  const spectrum edge(
      "s", free("signal", 400) * shapes::argus(unit_range, free("end", 0.75), -2) + free("background", 600) * flat);
  const spectrum shifted(
      "s",
      free("signal", 200) *
              shapes::histogram(unit_range, peak_events(0, 1000, 0.5, 0.05, 0), {50}).convolved(free("shift", 0), 0) +
          free("background", 400) * flat);
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    INFO(seed);
    const data_table events = generate(yield_model(edge).set("end", 0.8), seed)[0];
    const yield_fit found = fit(edge, {events});
    CHECK(found.nll < least_over(edge, events, "end", 0.77, 0.83) + 0.05);
    const data_table moved = peak_events(seed, 200, 0.52, 0.05, 400);
    const fit_options plain{.monte_carlo_errors = false};
    CHECK(fit(shifted, {moved}, plain).nll < least_over(shifted, moved, "shift", 0, 0.04) + 0.05);
  }
  // The likeliest centre of exp(−|m − centre|/b) is the median, with the error b/√n.
  const shape cusp = shapes::formula(
      unit_range, [](auto x, auto centre) { return exp(-abs(x - centre) / 0.02); }, free("centre", 0.48));
  data_table events = peak_events(1, 101, 0.5, 0.03, 0);
  const yield_fit found = fit(spectrum("s", free("n", 100) * cusp), {events});
  std::ranges::sort(events.columns[0].values);
  REQUIRE(found.converged);
  CHECK_THAT(found.value("centre"), WithinAbs(events["m"][50], 1e-4));
  CHECK_THAT(found.error("centre"), WithinRel(0.02 / std::sqrt(101), 0.3));
}

TEST_CASE("the error of an edge is not that between two kinks", "[yields]") {
  const spectrum edge("s", free("signal", 400) * shapes::argus(unit_range, free("end", 0.8), -2) +
                               free("background", 600) * shapes::chebyshev(unit_range));
  const pull_study study = toys(edge, 200);
  CHECK(study.failed.empty());
  CHECK_THAT(study["end"].width, WithinAbs(1, 0.25));
}

TEST_CASE("a mode of a joint fit sees through its kinks, as it does alone", "[yields]") {
  const spectrum edge("s", free("signal", 400) * shapes::argus(unit_range, free("end", 0.8), -2) +
                               free("background", 600) * shapes::chebyshev(unit_range));
  const yield_problem other(counts{.name = "c", .expected = {{"a", free("n", 5)}}}, {data_table{{{"count", {7}}}}});
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    INFO(seed);
    const yield_problem mode(edge, {generate(edge, seed)[0]});
    const solution alone = fit(mode);
    const solution both = fit(joint_problem({{"edge", mode}, {"other", other}}));
    REQUIRE(both.verdict == "converged");
    CHECK(both.rough == alone.rough);
    CHECK_THAT(both.value("end"), WithinAbs(alone.value("end"), 0.05 * alone.error("end")));
    CHECK_THAT(both.error("end"), WithinRel(alone.error("end"), 0.05));
    CHECK_THAT(both.error("n"), WithinRel(std::sqrt(7.0), 1e-3));
  }
}

TEST_CASE("only the same model repeats a sample", "[yields]") {
  const yield_model model = free_peak_on({free("c1", 0.1)});
  const auto in_common = [](const data_table& a, const data_table& b) {
    return std::ranges::count_if(a["m"], [&](double m) { return std::ranges::count(b["m"], m) != 0; });
  };
  const data_table first = generate(model)[0];
  CHECK(generate(model)[0]["m"] == first["m"]);
  for (const yield_model& other : {yield_model(model).set("signal", 301), yield_model(model).set("c1", 0.1 + 1e-12),
                                   yield_model(model).fix("mean"), yield_model(model).constrain("mean", 0.5, 1)})
    CHECK(in_common(first, generate(other)[0]) == 0);
  const shape flat = shapes::chebyshev(unit_range);
  CHECK(in_common(generate(flat, 100), generate(flat, 101)) == 0);
}

TEST_CASE("an empty row that may cross zero does not run away", "[yields]") {
  const auto s = free("s", 0);
  const counts rows{.name = "c", .expected = {{"a", 5 * (1 - s)}, {"b", 5 * (1 + s)}}, .may_cross_zero = true};
  // The NLL is 25 (s − 1)²/8 − 10 ln(1 + s).
  CHECK_THAT(fit(rows, {data_table{{{"count", {0, 10}}}}})["s"].value, WithinAbs(std::sqrt(2.6), 0.01));
}

TEST_CASE("a yield whose profile is no parabola has its interval quoted", "[yields]") {
  const auto of = [](double n) { return fit(counts{"c", {{"n", free("signal", 1)}}}, {data_table{{{"count", {n}}}}}); };
  const yield_fit four = of(4);
  REQUIRE(four.intervals.size() == 1);
  CHECK_THAT(four.intervals[0].upper, WithinAbs(2.346, 0.03));
  CHECK_THAT(summary(four), has_text("-1.7 +2.3") || has_text("-1.7 +2.4"));
  CHECK(of(400).intervals.empty());
}

TEST_CASE("a peak that would slide on to a spike is kept at a bound, and not lost", "[yields]") {
  // The 30 events have a cusp, so that the NLL falls all the way to a very narrow peak.
  const observable m{"m", 0, 1};
  real_vector events;
  for (int k = 0; k < 1000; ++k) events.push_back((k + 0.5) / 1000);
  for (int k = 0; k < 30; ++k)
    events.push_back(0.3 + std::copysign(0.02 * std::pow(std::abs(k / 14.5 - 1), 3), k - 14.5));
  const spectrum part(
      "s", support::free("signal", 30) * shapes::gaussian(m, support::free("mean", 0.5), support::free("sigma", 0.03)) +
               support::free("background", 1000) * shapes::chebyshev(m));
  const yield_fit found = fit(part, {data_table{{{"m", events}}}});
  REQUIRE(found.converged);
  CHECK_THAT(found.value("mean"), WithinAbs(0.3, 0.005));
  CHECK_THAT(found.value("signal"), WithinAbs(30, 15));
}
