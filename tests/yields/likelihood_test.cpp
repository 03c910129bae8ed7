#include "support/derivatives.hpp"
#include "support/peaks.hpp"

using support::free;
using support::mass;
using support::other_mass;
using support::peak_on_flat;
using support::sources_of;

namespace {

spectrum with_every_analytic_shape() {
  const auto mean = free("mean", 1.968);
  const auto sigma = free("sigma", 0.007);
  const shape peak =
      shapes::sum(free("share", 0.6), shapes::gaussian(mass, mean, sigma),
                  shapes::crystal_ball(mass, mean, sigma * free("ratio", 1.8), free("alpha", 1.1), free("n", 3)));
  const shape own = shapes::formula(
      mass, [](auto x, auto a, auto b, auto c) { return 2 + a * sin(b * x + c); }, free("a", 1), free("b", 60),
      free("c", 0.3));
  return {"all",
          free("signal", 300) * peak +
              param("smooth", 200).constrained(190, 30) *
                  shapes::chebyshev(mass, {free("c1", 0.2), free("c2", 0), free("c3", 0.1)}) +
              free("B", 0.2) * 500 * shapes::argus(mass, free("end", 2.0351), free("slope", -12), free("power", 0.7)) +
              free("product", 150) * (own * shapes::exponential(mass, free("fall", 0)))};
}

}  // namespace

TEST_CASE("the likelihood of a spectrum is the extended one", "[yields]") {
  const data_table events{{{"m", {1.91, 1.965, 1.97, 2.5, 2.0}}, {"weight", {1, 2, 0.5, 7, 1}}}};
  const auto density = [](double x) { return 3 * support::normal_density(x, 1.968, 0.008) + 2 / 0.14; };
  yield_likelihood unbinned(peak_on_flat(3, 2), {events});
  CHECK_THAT(
      unbinned(unbinned.start()),
      WithinAbs(5 - std::log(density(1.91) * square(density(1.965)) * std::sqrt(density(1.97)) * density(2.0)), 1e-12));
  CHECK(unbinned.summaries()[0].left_out == 1);
  const double lower_half = 3 * std::erfc(-0.25 / std::numbers::sqrt2) / 2 + 1;
  for (const data_table& data :
       {data_table{{{"m", {1.91, 1.92, 1.965, 1.97, 2.04}}}}, data_table{{{"m", {2.005, 1.935}}, {"count", {2, 3}}}}}) {
    yield_likelihood binned(peak_on_flat(3, 2).binned({2}), {data});
    CHECK_THAT(binned(binned.start()), WithinAbs(5 - 3 * std::log(lower_half) - 2 * std::log(5 - lower_half), 1e-12));
  }
}

TEST_CASE("every shape has exact derivatives, binned or not", "[yields]") {
  const spectrum all = with_every_analytic_shape();
  data_table events = generate(all)[0];
  std::ranges::for_each(events.columns[0].values,
                        [](double& x) { x = std::abs(x - 2.0351) < 0.001 ? 2 : x; });  // off the cusp
  for (const spectrum& part : {all, all.binned({28})}) {
    yield_likelihood function(part, {events});
    support::check_derivatives(function, 1e-5);
  }
  const data_table sample = support::gaussian_sample(3000);
  const observables plane{mass, other_mass};
  const auto shift = free("shift", 0.001);
  const spectrum both(
      "both", free("signal", 100) * shapes::kernel_estimate(plane, sample)
                                        .convolved({{shift, free("width", 0.004)}, {-0.001, free("y_width", 0.006)}}) +
                  free("band", 200) * shapes::exponential(other_mass, free("slope", -3)) *
                      shapes::histogram(mass, sample, {50}).convolved(shift, free("small", 0.002)) +
                  100 * shapes::chebyshev(mass) * shapes::chebyshev(other_mass));
  for (const spectrum& part : {both, both.binned({9, 7})}) {
    yield_likelihood function(part, {generate(both)[0]});
    support::check_derivatives(function, 1e-5);
  }
}

TEST_CASE("counts and values have exact derivatives, and a sideband is a background that floats", "[yields]") {
  const auto a = free("a", 3);
  const auto b = free("b", 0.4);
  const std::vector<named_quantity> expected{{"p", a * b}, {"q", a * a}, {"r", a + b}, {"s", 20 * b}, {"t", b / a}};
  const data_table counted{{{"count", {0, 14, 9, 6, 3}}, {"sideband", {4, 7, 0, 0, 1}}}};
  real_matrix covariance(5, 5, 0.1);
  for (std::size_t k = 0; k < 5; ++k) covariance(k, k) = 0.5;
  yield_likelihood function(
      counts{"with", expected, 2} + counts{"without", expected} + gaussian_values{"values", expected, covariance},
      {counted, counted, data_table{{{"value", {1, 8, 4, 7, 0}}}}});
  support::check_derivatives(function);

  const yield_fit profiled = fit(counts{"n", expected, 2}, {counted});
  counts signal{"signal", {}};
  counts sideband{"sideband", {}};
  for (const auto& [name, value] : expected) {
    const auto background = free("background_" + name, 1).bounded(0, unbounded);
    signal.expected.push_back({name, value + background});
    sideband.expected.push_back({name, 2 * background});
  }
  const yield_fit direct = fit(signal + sideband, {counted, data_table{{{"count", counted["sideband"]}}}});
  REQUIRE(profiled.converged);
  CHECK_THAT(profiled.nll, WithinAbs(direct.nll, 1e-4));
  CHECK_THAT(profiled.value("a"), WithinAbs(direct.value("a"), 0.01 * profiled.error("a")));
}

TEST_CASE("a simultaneous fit shares its parameters, from poor starting values too", "[yields]") {
  const auto B = free("B", 0.01);
  const auto mean = free("mean", 1.968);
  yield_terms terms;
  for (const auto& [name, tags] : {std::pair{"first", 3e5}, {"second", 1e5}}) {
    terms += spectrum(name, B * tags * shapes::gaussian(mass, mean, free(name + std::string(".sigma"), 0.008)) +
                                free(name + std::string(".background"), 2000) * shapes::exponential(mass, -3));
  }
  const auto data = sources_of(generate(terms));
  const yield_fit good = fit(terms, data, {.threads = 1});
  REQUIRE(good.converged);
  CHECK_THAT(good.value("B"), WithinAbs(0.01, 3.5 * good.error("B")));
  CHECK(good.p_value > 0.001);
  const yield_fit poor =
      fit(yield_model(terms).set("mean", 1.93).set("B", 1).set("first.background", 1).set("second.sigma", 0.001), data);
  CHECK_THAT(poor.nll, WithinAbs(good.nll, 1e-3));
  const yield_fit wrong = fit(yield_model(terms).fix("mean", 1.96), data);
  CHECK_THAT(detail::joined(wrong.notes, ";"), has_text("describes 'first' badly"));
}

TEST_CASE("a large fit is the same on any number of threads, and weights give sandwich errors", "[yields]") {
  const spectrum peak = peak_on_flat(60'000, 60'000);
  data_table events = generate(peak)[0];
  const yield_fit one = fit(peak, {events}, {.threads = 1});
  CHECK(fit(peak, {events}, {.threads = 3}).covariance == one.covariance);
  CHECK_THAT(one.value("signal") + one.value("background"), WithinAbs(static_cast<double>(events.size()), 2));
  events.columns.push_back({"weight", real_vector(events.size(), 0.1)});
  for (const spectrum& part : {peak, peak.binned({500})}) {
    const yield_fit weighted = fit(part, {events});
    CHECK_THAT(weighted.value("signal"), WithinAbs(one.value("signal") / 10, 0.003 * one.error("signal")));
    CHECK_THAT(weighted.error("signal"), WithinRel(one.error("signal") / 10, 1e-3));
  }
}

TEST_CASE("a yield goes negative only while the density stays positive", "[yields]") {
  data_table events = generate(shapes::chebyshev(mass), 400);
  std::erase_if(events.columns[0].values,
                [n = 0](double x) mutable { return std::abs(x - 1.968) < 0.01 && ++n % 2 == 0; });
  const yield_fit dip = fit(peak_on_flat(10, 400), {events});
  CHECK(dip.converged);
  CHECK(dip.value("signal") < -10);
  const yield_fit empty = fit(peak_on_flat(10, 4), {data_table{{{"m", {1.905, 1.91, 2.02, 2.03}}}}});
  REQUIRE(empty.converged);
  CHECK_THAT(empty.value("signal"), WithinAbs(0, 1e-3));
  CHECK_THAT(empty.value("background"), WithinAbs(4, 0.02));
  CHECK_THAT(detail::joined(empty.notes, ";"), has_text("signal is kept from going negative"));
  const spectrum narrow(
      "s", free("signal", 10) * shapes::gaussian(mass, 1.968, 0.001) + free("background", 4) * shapes::chebyshev(mass));
  const yield_fit out_of_reach = fit(narrow, {data_table{{{"m", {1.905, 1.91, 2.02, 2.03}}}}});
  REQUIRE(out_of_reach.converged);
  CHECK_THAT(upper_limit(out_of_reach, "signal").value, WithinRel(std::log(10), 1e-3));
  const yield_fit parabola =
      fit(spectrum("s", free("n", 100) * shapes::chebyshev(mass, {free("c1", 0), free("c2", -0.2)})),
          {generate(shapes::gaussian(mass, 1.97, 0.015), 100)});
  // A parabola that is nowhere negative, and as narrow as can be, is 1 − T₂.
  REQUIRE(parabola.converged);
  CHECK_THAT(parabola.value("c2"), WithinAbs(-1, 0.01));
  CHECK_THAT(detail::joined(parabola.notes, ";"), has_text("the shape of 'n' is kept from going negative"));
  const shape too_narrow = shapes::chebyshev(mass, {0, -1.5});
  CHECK_THAT(
      fit(spectrum("s", free("n", 100) * too_narrow), {generate(shapes::gaussian(mass, 1.97, 0.015), 100)}).verdict,
      has_text("density is negative"));
}

TEST_CASE("a faulty yield fit is refused with its cause", "[yields]") {
  const shape peak = shapes::gaussian(mass, 1.968, 0.008);
  const data_table events{{{"m", {1.96, 2.03}}}};
  const auto refusal = [&](const yield_terms& terms, const data_table& data, const std::string& message) {
    CHECK_THROWS_WITH(fit(terms, {data}), has_text(message));
  };
  refusal(spectrum("s", free("n", 1) * peak + free("k", 1) * shapes::chebyshev(mass.between(1.9, 2))), events,
          "need the same observables and ranges");
  refusal(spectrum("s", free("n", 1) * peak * shapes::chebyshev(other_mass) + free("k", 1) * peak), events,
          "need the same observables");
  refusal(spectrum("s", free("n", 1) * shapes::gaussian(mass, free("n", 1.97), 0.01)), events, "'n' is declared twice");
  refusal(spectrum("s", param(3).floating() * peak), events, "needs a name");
  refusal(spectrum("s", free("n", 1) * shapes::argus(mass, 2.0, -5)), events,
          "row 2: the density of 's' is 0 at m = 2.03");
  refusal(spectrum("s", free("n", 1) * peak), {{{"m", {1960, 1970}}}}, "its values are from 1960 to 1970");
  refusal(spectrum("s", free("n", 1) * shapes::kernel_estimate(mass, data_table{{{"m", {1960, 1970}}}})), events,
          "its values are from 1960 to 1970");
  refusal(spectrum("s", free("n", 1) * peak), {{{"m", {1.96, NAN}}}}, "row 2: 'm' is not a finite number");
  refusal(spectrum("s", free("n", 1) * peak), {{{"m", {1.96}}, {"count", {5}}}}, "is not binned");
  refusal(spectrum("s", free("n", 1) * peak).binned({14}), {{{"m", {1.96}}, {"count", {5}}}},
          "not the centre of a bin");
  const spectrum whole("s", free("n", 1) * peak);
  refusal(whole + derived{"w", whole.yield_in("n", mass.between(1.8, 2))}, events, "leaves its range");
  const counts two{"c", {{"a", free("n", 1)}, {"b", 3}}};
  refusal(two, {{{"count", {1, 2.5}}}}, "row 2: 2.5 is no count");
  refusal(two, {{{"count", {1, 2}}}, {"b", "aa"}}, "did you mean 'a'");
  refusal(two, {{{"count", {1}}}, {"b"}}, "no row for 'a'");
  CHECK_THAT(fit(two, {data_table{{{"count", {1, 7}}}, {"b", "a"}}}).value("n"), WithinAbs(7, 0.02));
}
