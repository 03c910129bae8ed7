#include <numbers>
#include <thread>

#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/inference/minimiser.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::Ds;

namespace {

/// ½ Σ (x_i − 1)² + x_0 x_1 / 2, whose minimum is at (2/3, 2/3, 1, …).
class bowl final : public objective {
 public:
  evaluation evaluate(const real_vector& x, derivative_order /*order*/) override {
    evaluation at{0.5 * x[0] * x[1], x, real_matrix(x.size(), x.size()), {}, real_vector(x.size(), 1)};
    for (std::size_t i = 0; i < x.size(); ++i) {
      at.value += 0.5 * square(x[i] - 1);
      at.gradient[i] = x[i] - 1 + (i < 2 ? 0.5 * x[1 - i] : 0);
      at.hessian(i, i) = 1;
    }
    at.hessian(0, 1) = at.hessian(1, 0) = 0.5;
    at.information = at.hessian;
    return at;
  }
};

const sample& three_term_sample() {
  static const sample group{generate(support::three_terms(), 3000),
                            generate(support::three_terms(), 100'000, {.flat = true})};
  return group;
}

void check_recovers(const fit_result& result, const amplitude_model& truth) {
  REQUIRE(result.verdict == "converged");
  for (const auto& name : result.floating) {
    INFO(name);
    CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3.5 * result.error(name)));
  }
}

}  // namespace

TEST_CASE("the eigensystem reproduces and inverts its matrix", "[fit]") {
  constexpr std::size_t size = 9;
  real_matrix hilbert(size, size);  // its condition number is 5e11
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) hilbert(i, j) = 1.0 / static_cast<double>(i + j + 1);
  }
  const detail::scaled_eigensystem spectrum(hilbert, real_vector(size, 1));
  CHECK_THAT(std::ranges::max(spectrum.values), WithinRel(1.7258826609018, 1e-12));
  CHECK_THAT(spectrum.inverse()(0, 0), WithinRel(81.0, 1e-4));  // n² in the closed form
}

TEST_CASE("the minimiser finds minima inside, on and starting from bounds", "[fit]") {
  bowl function;
  const auto solve = [&](const std::vector<parameter>& parameters, const real_vector& start) {
    auto result = detail::minimiser(function, parameters).from(start);
    REQUIRE(result.status == detail::outcome::converged);
    return result;
  };
  const parameter open;
  const auto inside = solve({open.bounded(0, 5), open.bounded(-3, unbounded), open.bounded(-unbounded, 4)}, {0, -3, 4});
  CHECK(inside.on_bound.empty());
  CHECK_THAT(inside.x[0], WithinAbs(2.0 / 3, 5e-3));
  CHECK_THAT(inside.x[2], WithinAbs(1, 5e-3));
  const auto held = solve({open.bounded(1.5, 5), open, open.bounded(-unbounded, 0)}, {3, 30, -7});
  CHECK(held.on_bound == std::vector<std::size_t>{0, 2});
  CHECK_THAT(held.x[0], WithinAbs(1.5, 1e-4));
  CHECK_THAT(held.x[1], WithinAbs(0.25, 5e-3));
}

TEST_CASE("a fit recovers couplings and shapes from absurd starting values", "[fit]") {
  const amplitude_model truth = amplitude_model(support::three_terms()).release("rho.mass").release("Kstar.width");
  const auto good = fit(truth, {three_term_sample()}, {.starts = 1});
  check_recovers(good, truth);
  const double magnitude = GENERATE(0.0, -2.0, 1e6);
  amplitude_model bad = truth;
  bad.set("Kstar.magnitude", magnitude)
      .set("f0.magnitude", magnitude)
      .set("f0.phase", -40)
      .set("rho.mass", 1.4)
      .set("Kstar.width", 1e-3);
  const auto result = fit(bad, {three_term_sample()});
  REQUIRE(result.converged);
  CHECK_THAT(result.nll, WithinAbs(good.nll, 1e-3));
  for (const auto& name : result.floating)
    CHECK_THAT(result.value(name), WithinAbs(good.value(name), 0.02 * good.error(name)));
  CHECK_THAT(result.covariance(2, 4), WithinRel(good.covariance(2, 4), 0.02));
}

TEST_CASE("a large fit, which starts on a part of its data, ends where a fit of all of it does", "[fit]") {
  amplitude_model model = support::three_terms();
  const sample large{generate(model, 30'000), three_term_sample().mc};
  likelihood function(model.set("f0.phase", 1.6).release("Kstar.width").constrain("rho.mass", 0.78, 0.001), {large});
  REQUIRE(function.subsample(4000, 0));
  const auto direct = detail::minimiser(function, function.parameters()).from(function.start());
  const auto result = fit(function, {.starts = 1});
  CHECK(result.converged);
  CHECK_THAT(result.nll, WithinAbs(direct.at.value, 2e-5));
  CHECK_THAT(result.error("f0.phase"),
             WithinRel(std::sqrt(detail::scaled_eigensystem(direct.at.hessian).inverse()(5, 5)), 1e-3));
}

TEST_CASE("a negative magnitude is reported as its positive twin", "[fit]") {
  amplitude_model model = support::three_terms();
  const auto plain = fit(model, {three_term_sample()}, {.starts = 1});
  const auto twin = fit(model.set("f0.magnitude", -1.5).set("f0.phase", 1 - 3 * std::numbers::pi),
                        {three_term_sample()}, {.starts = 1});
  CHECK_THAT(twin.value("f0.magnitude"), WithinRel(plain.value("f0.magnitude"), 1e-3));
  CHECK_THAT(twin.value("f0.phase"), WithinRel(plain.value("f0.phase"), 1e-3));
  CHECK_THAT(twin.covariance(0, 2), WithinRel(plain.covariance(0, 2), 1e-2));
}

TEST_CASE("a constraint combines with the data as a second measurement", "[fit]") {
  amplitude_model model = amplitude_model(support::three_terms()).release("Kstar.mass");
  const auto alone = fit(model, {three_term_sample()}, {.starts = 1});
  const double sigma = alone.error("Kstar.mass");
  const auto both = fit(model.constrain("Kstar.mass", alone.value("Kstar.mass") + sigma, sigma), {three_term_sample()},
                        {.starts = 1});
  CHECK_THAT(both.value("Kstar.mass"), WithinAbs(alone.value("Kstar.mass") + sigma / 2, 0.02 * sigma));
  CHECK_THAT(both.error("Kstar.mass"), WithinRel(sigma / std::sqrt(2), 0.01));
  CHECK_THAT(both.nll - alone.nll, WithinAbs(0.25, 0.01));  // the reported value includes the constraint
}

TEST_CASE("a bound holds its parameter, and is reported", "[fit]") {
  amplitude_model model = support::three_terms();
  const auto bounded =
      fit(amplitude_model(model).set("rho.mass", 0.82).release("rho.mass", 0.8, 0.9), {three_term_sample()});
  REQUIRE(bounded.converged);
  CHECK(bounded.on_bound == std::vector<std::string>{"rho.mass"});
  CHECK_THAT(bounded.nll, WithinAbs(fit(model.fix("rho.mass", 0.8), {three_term_sample()}).nll, 1e-3));
  CHECK_THROWS_WITH(fit(model.release("rho.mass", 0.5, 0.6), {three_term_sample()}), has_text("outside its range"));
  model.fix("rho.mass").set("f0.phase", 1 + 2 * std::numbers::pi).release("f0.phase", -1, 2);
  CHECK(fit(model, {three_term_sample()}, {.starts = 1}).converged);
}

TEST_CASE("a radius whose best value is 0 converges, on its bound", "[fit]") {
  amplitude_model model = support::three_terms();
  // The data rise with the momentum where any barrier would fall. Two samples in three then prefer no barrier.
  const auto rising = Ds[barrier::with_momentum];
  const auto truth = coupling(1, 0) * rising(rho0_770(pi_plus, pi_minus), K_plus) +
                     coupling(0.9, 3) * rising(Kstar0_892(K_plus, pi_minus), pi_plus);
  const auto result = fit(model.switch_off("f0").release("parent.radius"),
                          {{generate(truth, 2000, {.seed = 2}), three_term_sample().mc}});
  CHECK(result.converged);
  CHECK(result.on_bound == std::vector<std::string>{"parent.radius"});
}

TEST_CASE("a radius that starts at 0, where the likelihood has no slope, leaves it", "[fit]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("resonance.radius");
  const sample group{generate(model, 5000), three_term_sample().mc};
  const fit_result expected = fit(model, {group}, {.starts = 1});
  REQUIRE(expected.value("resonance.radius") > 3 * expected.error("resonance.radius"));
  for (const double start : {0.0, 1e-3}) {
    const fit_result found =
        fit(amplitude_model(model).set("resonance.radius", start), {group}, {.starts = 1, .check_errors = false});
    CHECK(found.converged);
    CHECK_THAT(found.nll, WithinAbs(expected.nll, 2e-3));
  }
}

TEST_CASE("a flat direction is named by its parameters", "[fit]") {
  const auto twin = coupling(0.3, 2) * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus).named("twin");
  const auto result = fit(support::three_terms() + twin, {three_term_sample()}, {.starts = 4});
  CHECK_FALSE(result.converged);
  CHECK_THAT(result.verdict, has_text("f0.magnitude") && has_text("twin.phase") && !has_text("Kstar"));
  CHECK(std::isnan(result.error("Kstar.phase")));

  const auto idle =
      lineshape([](auto x, auto unused) { return 1 / (1 - x.s - 0.3_i) + 0 * unused; }, param("idle", 1).floating());
  const auto extra = coupling(0.3, 2) * Ds(f0_980[idle](pi_plus, pi_minus), K_plus);
  CHECK(fit(support::three_terms() + extra, {three_term_sample()}, {.starts = 1}).verdict ==
        "the data do not determine f0_980.idle");
}

TEST_CASE("another term becomes the reference when none is", "[fit]") {
  const auto plain = fit(support::three_terms(), {three_term_sample()});
  const auto result =
      fit(amplitude_model(support::three_terms()).release("rho.magnitude").release("rho.phase"), {three_term_sample()});
  CHECK(result.converged);
  CHECK(result.notes.size() == 2);
  CHECK_THAT(result.nll, WithinAbs(plain.nll, 1e-4));
  CHECK(fit(amplitude_model(support::three_terms()).switch_off("rho"), {three_term_sample()}).floating ==
        std::vector<std::string>{"f0.magnitude", "f0.phase"});
}

TEST_CASE("a failed start does not spoil the others", "[fit]") {
  const auto root = lineshape([](auto x, auto a) { return sqrt(a) / (1.8 - x.s - 0.4_i); }, param("a", 1.0));
  amplitude_model model = coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus), K_plus) +
                          coupling(param(1.0), param(1.0).floating()) * Ds(f0_1370[root](pi_plus, pi_minus), K_plus);
  const sample group{generate(model, 500), three_term_sample().mc};
  likelihood function(model.release("f0_1370.a"), {group});
  const auto good = fit(function, {.starts = 6});
  likelihood poor(model.set("f0_1370.a", 0), {group});  // no slope, and no way out, at the first start
  const auto rescued = fit(poor, {.starts = 6});
  CHECK_FALSE(fit(poor, {.starts = 1}).converged);
  CHECK(rescued.converged);
  CHECK_THAT(rescued.nll, WithinAbs(good.nll, 1e-4));
}

TEST_CASE("a sideband-subtracted fit recovers the truth, with errors that ignore the weights' scale", "[fit]") {
  const amplitude_model truth = support::three_terms();
  event_table data =
      support::concatenated(generate(truth, 4000, {.seed = 5}), generate(truth, 3000, {.flat = true, .seed = 6}));
  data.weights.assign(5000, 1);  // 4000 signal and 1000 background events, less 2000 from a sideband twice as wide
  data.weights.resize(7000, -0.5);
  const auto result = fit(truth, {{data, three_term_sample().mc}}, {.starts = 1});
  check_recovers(result, truth);
  for (double& w : data.weights) w *= 1e-3;
  const auto scaled = fit(truth, {{data, three_term_sample().mc}}, {.starts = 1});
  for (const auto& name : result.floating) CHECK_THAT(scaled.error(name), WithinRel(result.error(name), 1e-3));
}

TEST_CASE("a fit is the same at any thread count, and beside another fit", "[fit]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("Kstar.mass");
  const auto solve = [&](std::size_t threads, std::uint64_t seed = 1) {
    return fit(model, {three_term_sample()}, {.starts = 9, .seed = seed, .threads = threads});
  };
  const auto serial = solve(1);
  std::optional<fit_result> beside;
  std::thread other([&] { beside = solve(2); });
  const auto parallel = solve(3);
  other.join();
  for (const auto& result : {parallel, beside.value()}) {
    CHECK(result.nll == serial.nll);
    CHECK(result.evaluations == serial.evaluations);
    CHECK(result.model.values() == serial.model.values());
    CHECK((result.covariance == serial.covariance));
  }
  CHECK(solve(1, 2).evaluations != serial.evaluations);
}
