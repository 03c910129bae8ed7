// Likelihoods in closed form that have several minima, or a profile that levels off.
#include <cmath>

#include <amp/fit.hpp>
#include <amp/inference/profiler.hpp>

#include "support/program.hpp"
#include "support/spin_models.hpp"
#include "support/studies.hpp"

namespace {

/// Two parabolas in u = x, or in |x| with `has_twins`: one about 10 with the error 1, and one about 30 with the error
/// 2, which is higher by `gap`. y follows u/10 with the error 0.1.
struct two_hollows : simple_problem<two_hollows> {
  two_hollows(double gap, bool twins)
      : simple_problem({param("x", 10).floating(twins ? -40 : 0, 40), param("y", 1).floating(-1, 5), param("gap", gap)},
                       {"unused"}),
        has_twins(twins) {
    take_data({data_table{{{"unused", {0}}}}});
  }

  bool has_twins;

  [[nodiscard]] auto nll(auto p) const {
    using amp::exp, amp::log;
    const auto u = (has_twins && p[0] < 0.0 ? -1.0 : 1.0) * p[0];
    const auto first = 0.5 * (u - 10.0) * (u - 10.0);
    const auto second = p[2] + (u - 30.0) * (u - 30.0) / 8.0;
    return 0.5 * (10.0 * p[1] - u) * (10.0 * p[1] - u) - log(exp(-first) + exp(-second));
  }

  [[nodiscard]] std::vector<derived_value> quantities(const derived_options& /*options*/) const override {
    return {{"falling", -3 * (*this)["x"].value}};
  }
};

/// A parabola above 0. Below, it levels off at `height`.
struct ledge : simple_problem<ledge> {
  explicit ledge(double height) : simple_problem({param("x", 0.1).floating(), param("height", height)}, {"unused"}) {
    take_data({data_table{{{"unused", {0}}}}});
  }

  [[nodiscard]] auto nll(auto p) const {
    using amp::exp;
    const auto parabola = 0.5 * p[0] * p[0];
    const double below = p[0] < 0.0 ? 1 : 0;
    return (1 - below) * parabola + below * (p[1] * (1.0 - exp(-parabola / p[1])));
  }
};

/// A parabola in x with the error 1 about its minimum at 1. From 1.05 on its curvature is 64 times less.
struct lopsided : simple_problem<lopsided> {
  lopsided() : simple_problem({param("x", 0.5).floating()}, {"unused"}) { take_data({data_table{{{"unused", {0}}}}}); }

  static auto at(auto x) {
    const auto beyond = x - 1.05;
    const double above = beyond > 0.0 ? 1 : 0;
    return 0.5 * (x - 1.0) * (x - 1.0) - above * 0.5 * (1 - 1.0 / 64) * beyond * beyond;
  }

  [[nodiscard]] auto nll(auto p) const { return at(p[0]); }

  [[nodiscard]] std::vector<derived_value> quantities(const derived_options& /*options*/) const override {
    return {{"falling", -3 * (*this)["x"].value}};
  }
};

/// The same beside a y with the error 1.
struct shoulder : simple_problem<shoulder> {
  shoulder() : simple_problem({param("x", 0.5).floating(), param("y", 0.5).floating()}, {"unused"}) {
    take_data({data_table{{{"unused", {0}}}}});
  }

  [[nodiscard]] auto nll(auto p) const { return lopsided::at(p[0]) + 0.5 * p[1] * p[1]; }

  [[nodiscard]] std::vector<derived_value> quantities(const derived_options& /*options*/) const override {
    return {{"sum", (*this)["x"].value + 5 * (*this)["y"].value}};
  }
};

/// It falls without end as the width goes to 0.
struct shrinking_peak : simple_problem<shrinking_peak> {
  shrinking_peak() : simple_problem({param("x", 0.5).floating(), param("peak.width", 1).floating(0, 10)}, {"unused"}) {
    take_data({data_table{{{"unused", {0}}}}});
  }

  [[nodiscard]] auto nll(auto p) const {
    using amp::log;
    return 0.5 * p[0] * p[0] + 8.0 * (p[1] - 1.0) * (p[1] - 1.0) + 5.0 * log(p[1] / (p[1] + 1e-3));
  }
};

}  // namespace

TEST_CASE("intervals cover another minimum that is within one half of the lowest", "[inference]") {
  const double reach = std::sqrt(1 - 2 * 0.18);
  for (const bool has_twins : {false, true}) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      const solution best = fit(two_hollows(0.18, has_twins), {.starts = 24, .seed = seed});
      INFO("seed " << seed << ", twins " << has_twins);
      REQUIRE(best.minima.size() == 2);
      REQUIRE(best.intervals.size() == 2);
      CHECK_THAT(best.error("x"), WithinRel(1, 1e-3));
      CHECK_THAT(best.interval_of("x")->lower, WithinAbs(1, 0.02));
      CHECK_THAT(best.interval_of("x")->upper, WithinAbs(20 + 2 * reach, 0.03));
      CHECK_THAT(best.interval_of("y")->upper, WithinAbs(2 + std::sqrt(0.05) * reach, 0.003));
    }
  }
  const std::vector<interval> profiled = asymmetric_errors(fit(two_hollows(0.18, false), {.starts = 24}));
  CHECK_THAT(profiled.at(0).upper, WithinAbs(20 + 2 * reach, 0.01));
  CHECK_THAT(profiled.at(2).lower, WithinAbs(3 * (20 + 2 * reach), 0.03));

  support::command_line program;
  program.folder.write("data.csv", "unused\n0\n");
  REQUIRE(program.execute("fit --starts 24 --data @data.csv --out @result.json", two_hollows(0.18, false)) == 0);
  const auto falling = nlohmann::json::parse(support::read_text(program.folder / "result.json"))["derived"]["falling"];
  CHECK_THAT(falling["lower_error"].get<double>(), WithinAbs(3 * (20 + 2 * reach), 0.03));
  CHECK_THAT(falling["upper_error"].get<double>(), WithinAbs(3, 0.01));
  CHECK_THAT(program.out, has_text("the intervals cover both"));
}

TEST_CASE("a minimum that is higher by more than one half widens no interval", "[inference]") {
  const solution best = fit(two_hollows(0.72, false), {.starts = 24});
  CHECK(best.intervals.empty());
  CHECK_THAT(detail::joined(best.notes, "; "), has_text("allow it at 1.2 standard deviations"));
}

TEST_CASE("what follows a parameter reaches as far as that does", "[inference]") {
  support::command_line program;
  program.folder.write("data.csv", "unused\n0\n");
  REQUIRE(program.execute("fit --starts 1 --data @data.csv --out @result.json", lopsided()) == 0);
  const auto falling = nlohmann::json::parse(support::read_text(program.folder / "result.json"))["derived"]["falling"];
  const double beyond = 64 * (std::sqrt(0.0025 + (1 - 0.0025) / 64) - 0.05);  // ½ = 0.05²/2 + 0.05 b + b²/128
  CHECK_THAT(falling["lower_error"].get<double>(), WithinRel(3 * (0.05 + beyond), 0.03));
  CHECK_THAT(falling["upper_error"].get<double>(), WithinRel(3, 0.01));
}

TEST_CASE("on a shoulder, the other parameters still move what follows them", "[inference]") {
  support::command_line program;
  program.folder.write("data.csv", "unused\n0\n");
  REQUIRE(program.execute("fit --starts 1 --data @data.csv --out @result.json", shoulder()) == 0);
  const auto sum = nlohmann::json::parse(support::read_text(program.folder / "result.json"))["derived"]["sum"];
  double furthest = 0;  // on the contour; the end of x alone gives 5.5, and the covariance 5.1
  for (int k = 0; lopsided::at(1 + 0.01 * k) < 0.5; ++k)
    furthest = std::max(furthest, 0.01 * k + 5 * std::sqrt(1 - 2 * lopsided::at(1 + 0.01 * k)));
  CHECK_THAT(sum["upper_error"].get<double>(), WithinRel(furthest, 0.03));
  CHECK_THAT(sum["lower_error"].get<double>(), WithinRel(std::sqrt(26.0), 0.01));
}

TEST_CASE("a profile passes over a peak that has shrunk to nothing", "[inference]") {
  const solution best = fit(shrinking_peak(), {.starts = 1});
  REQUIRE(best.converged);
  const detail::profiler profiles(best, {"x"}, {});
  std::vector<real_vector> starts{{0, 1}, {0, 1e-5}};
  if (GENERATE(false, true)) std::ranges::reverse(starts);
  const detail::profile_point found = profiles.in({"x"}).at({2}, starts);
  CHECK(found.converged);
  CHECK_THAT(found.nll - best.nll, WithinAbs(2, 1e-3));
}

TEST_CASE("a fit says where a profile levels off below two standard deviations", "[inference]") {
  const solution best = fit(ledge(0.72), {.starts = 1});
  CHECK_THAT(best.interval_of("x")->lower, WithinRel(std::sqrt(-2 * 0.72 * std::log(1 - 0.5 / 0.72)), 0.02));
  REQUIRE(best.notes.size() == 1);
  CHECK_THAT(best.notes[0],
             has_text("x levels off below its interval, at a rise of 0.72") && has_text("at 1.2 standard"));
  CHECK(fit(ledge(3), {.starts = 1}).notes.empty());
}

TEST_CASE("a fraction that the data fix gets no wider interval for its couplings' errors", "[inference]") {
  // The data fix the sum of two waves, and hardly their shares.
  const amplitude_model waves = support::Lc(Delta_1232_plus_plus(proton, pi_plus).named("D"), K_minus) +
                                support::Lc(Lambda_1520(proton, K_minus).named("L"), pi_plus) +
                                support::Lc(proton, Kstarbar0_892(K_minus, pi_plus).named("K"));
  const std::vector samples{sample{generate(waves, 4000), generate(waves, 60'000, {.flat = true})}};
  const solution best = fit(amplitude_problem(waves, samples));
  REQUIRE(best.converged);
  const fraction found = fractions(static_cast<const amplitude_problem&>(*best.fitted).result())["L"];
  const double profiled = scan(best, {{.parameter = "L", .points = 2}}).intervals.at(0).upper;
  CHECK_THAT(std::max(found.upper_error, found.total_error), WithinRel(profiled, 0.3));
}

TEST_CASE("a group's interval allows for a coupling that is near 0 and poorly known", "[inference]") {
  using support::Ds;
  const amplitude_model model =
      amplitude_model(coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
                      cartesian(0.2, 0) * Ds(Kstar0_892(K_plus, pi_minus).named("known"), pi_plus) +
                      cartesian(0, 0) * Ds(K2star0_1430(K_plus, pi_minus).named("unknown"), pi_plus))
          .group("both", {"known", "unknown"});
  fit_result result{{.converged = true, .floating = {"known.x", "known.y", "unknown.x", "unknown.y"}}, model};
  result.covariance = real_matrix(4, 4);
  for (std::size_t i = 0; i < 4; ++i) result.covariance(i, i) = i < 2 ? 1e-6 : 1;
  result.inverse_hessian = result.covariance;
  result.parameters = model.parameters();
  struct parabola final : objective {
    evaluation evaluate(const real_vector& x, derivative_order /*order*/) override {
      const real_vector slopes{1e6 * (x[0] - 0.2), 1e6 * x[1], x[2], x[3]};
      return {0.5 * (slopes[0] * (x[0] - 0.2) + slopes[1] * x[1] + x[2] * x[2] + x[3] * x[3]), slopes};
    }
  } function;
  detail::find_fraction_rises(result, function, 1);
  double greatest = 0;
  for (double angle = 0; angle < 6.28; angle += 0.4) {
    const auto there = amplitude_model(model).set("unknown.x", std::cos(angle)).set("unknown.y", std::sin(angle));
    greatest = std::max(greatest, fractions(there, {.precision = 1e-4})["both"].value);
  }
  const fraction found = fractions(result)["both"];
  CHECK(found.upper_error > 2 * found.total_error);
  CHECK_THAT(found.upper_error, WithinRel(greatest - found.value, 0.1));
}

TEST_CASE("every kind of fit gives a sum of squares the upper error of its profile", "[inference]") {
  using support::Ds;
  const amplitude_model model =
      amplitude_model(coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
                      cartesian(0.3, 0) * Ds(Kstar0_892(K_plus, pi_minus).named("known"), pi_plus) +
                      cartesian(0.001, 0) * Ds(K2star0_1430(K_plus, pi_minus).named("first"), pi_plus) +
                      cartesian(0, 0) * Ds(f2_1270(pi_plus, pi_minus).named("second"), K_plus))
          .group("absent", {"first", "second"});
  // Data that do not fluctuate leave both couplings near 0, where the fraction has no slope.
  const event_table flat = generate(model, 20'000, {.flat = true});
  event_table exact = flat;
  exact.weights = evaluate(model, flat).intensity;
  const std::vector samples{sample{exact, flat}};
  const fit_result alone = fit(model, samples);
  const double profiled = scan(model, samples, {{.parameter = "absent", .points = 2}}).intervals.at(0).upper;
  REQUIRE(profiled > 10 * fractions(alone)["absent"].total_error);
  CHECK_THAT(fractions(alone)["absent"].upper_error, WithinRel(profiled, 0.15));
  const joint_fit together = fit_together({{"a", model, samples}, {"b", model, samples}});
  CHECK_THAT(fractions(together.mode("b"))["absent"].upper_error, WithinRel(profiled, 0.15));
}

TEST_CASE("a joint search passes over a peak that has shrunk on to one event", "[inference]") {
  const amplitude_model model = support::with_candidate().release("Kstar.mass").release("Kstar.width");
  const amplitude_problem mode(model, {{generate(model, 300), generate(model, 5000, {.flat = true})}});
  const auto function = joint_problem({{"a", mode}, {"b", mode}}).function({});
  const auto index = [&](const char* name) { return detail::index_in(function->parameters(), name, &parameter::name); };
  detail::local_result end{.x = function->start(),
                           .at = function->evaluate(function->start(), derivative_order::hessian)};
  const auto plan = function->starts({});
  CHECK_FALSE(plan->is_singular(end));
  end.x[index("Kstar.width")] = 1e-12;
  end.at.hessian(index("Kstar.mass"), index("Kstar.mass")) = 1e24;
  CHECK(plan->is_singular(end));
}

TEST_CASE("fractions and CP asymmetries cover a close minimum", "[inference]") {
  using support::Ds;
  const amplitude_model model =
      coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
      coupling(0.9, 3).cp_violating() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  likelihood function(model, {{.data = generate(model, 3000), .efficiency = 1},
                              {.data = generate(model.conjugate(), 3000), .efficiency = 1, .conjugate = true}});
  const fit_result lowest = fit(function, {.starts = 1});
  REQUIRE(lowest.converged);
  // One that is just within reach, where only the first flavour has more of the K*.
  fit_summary with_another = lowest;
  real_vector offsets(lowest.floating.size());
  offsets[detail::index_in(lowest.floating, "Kstar.cp_magnitude")] = 0.3;
  with_another.close_points = {{lowest.nll + 0.5, offsets, 1e-3, lowest.total_covariance(), lowest.inverse_hessian}};
  const fit_result result = detail::result_at(with_another, model, function, {});

  const amplitude_model there =
      amplitude_model(lowest.model).set("Kstar.cp_magnitude", lowest.value("Kstar.cp_magnitude") + 0.3);
  const double own = fractions(there)["Kstar"].value;
  const double conjugate = fractions(there.conjugate())["Kstar"].value;
  const fraction found = fractions(result)["Kstar"];
  CHECK_THAT(found.value + found.upper_error, WithinAbs(own, 2e-3));
  CHECK_THAT(found.lower_error, WithinRel(found.total_error, 1e-6));
  // The flavours have as many events, so their rates are as their fractions.
  const cp_table table = cp_asymmetries(result);
  const interval& asymmetry = table.intervals.at(detail::index_in(table.intervals, "Kstar", &interval::parameter));
  CHECK_THAT(asymmetry.value - asymmetry.lower, WithinAbs((conjugate - own) / (conjugate + own), 5e-3));
}
