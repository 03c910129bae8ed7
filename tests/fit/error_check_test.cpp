#include <amp/analysis/fractions.hpp>
#include <amp/analysis/studies.hpp>
#include <amp/inference/conclusion.hpp>
#include <amp/inference/rough_parameters.hpp>
#include <amp/inference/search.hpp>

#include "support/studies.hpp"
#include "support/timed_models.hpp"

namespace {

/// ½ (y − x/2)² + f(x), whose profile in x is f.
class valley final : public fit_function {
 public:
  using curve = std::function<std::array<double, 3>(double)>;  // f, f′ and f″

  explicit valley(curve f) : f_(std::move(f)) {}

  evaluation evaluate(const real_vector& p, derivative_order order) override {
    const auto [value, slope, curvature] = f_(p[0]);
    const double across = p[1] - p[0] / 2;
    evaluation at = evaluation::zero(2, order);
    at.value = value + across * across / 2;
    if (order != derivative_order::value) at.gradient = {slope - across / 2, across};
    if (order != derivative_order::hessian) return at;
    at.hessian(0, 1) = at.hessian(1, 0) = -0.5;
    at.hessian(1, 1) = 1;
    at.information = at.hessian;
    at.hessian(0, 0) = curvature + 0.25;
    at.information(0, 0) = 1.25;
    at.scales = {100, 100};
    return at;
  }

  [[nodiscard]] std::vector<parameter> parameters() const override {
    return {param("x", 0).floating(), param("y", 0).floating()};
  }
  [[nodiscard]] std::unique_ptr<fit_function> clone(std::size_t /*threads*/) const override {
    return std::make_unique<valley>(f_);
  }

 private:
  curve f_;
};

fit_summary concluded_from(double x, const valley::curve& f) {
  valley function(f);
  detail::start_results found;
  found.ends.push_back(detail::minimum_from({x, 0}, function, found));
  detail::random_starts plan(function.parameters(), 1);
  auto [summary, end, hessian, sides] = detail::concluder(found, function, plan, {function.parameters(), {}}, {}).run();
  summary.parameters = {param("x", end[0]), param("y", end[1])};
  return summary;
}

}  // namespace

TEST_CASE("a parabola keeps its error, and a skewed profile gets its interval", "[fit]") {
  CHECK(concluded_from(1, [](double x) { return std::array{x * x / 2, x, 1.0}; }).intervals.empty());

  // That of a Poisson mean after one count: eˣ − x − 1 is ½ at −1.1983 and 0.8577.
  const fit_summary skewed =
      concluded_from(1, [](double x) { return std::array{std::exp(x) - x - 1, std::exp(x) - 1, std::exp(x)}; });
  REQUIRE(skewed.interval_of("x") != nullptr);
  CHECK_THAT(skewed.interval_of("x")->lower, WithinRel(1.1983, 0.015));
  CHECK_THAT(skewed.interval_of("x")->upper, WithinRel(0.8577, 0.015));
  CHECK_THAT(skewed.error("x"), WithinRel(1, 0.01));
}

TEST_CASE("a dimple at the minimum does not shrink the errors", "[fit]") {
  // x²/2 less a Gaussian of depth 0.1 and width 0.05. The Hessian gives ±0.16, and the profile ±√0.8.
  const fit_summary result = concluded_from(0.01, [](double x) {
    const double dip = 0.1 * std::exp(-200 * x * x);
    return std::array{x * x / 2 - dip, x + 400 * x * dip, 1 + 400 * dip * (1 - 400 * x * x)};
  });
  REQUIRE(result.converged);
  CHECK_THAT(result.total_error("x"), WithinRel(std::sqrt(0.8), 0.02));
  CHECK_THAT(result.total_error("y"), WithinRel(std::sqrt(1 + 0.8 / 4), 0.02));
}

TEST_CASE("a fit moves on where the profile leads below it", "[fit]") {
  // A shallow local minimum at 0, beside the true one at 1.75.
  const fit_summary result = concluded_from(-0.1, [](double x) {
    return std::array{x * x * (0.5 + x * (-6.0 / 7 + x * 2 / 7)), x * (1 + x * (-18.0 / 7 + x * 8 / 7)),
                      1 + x * (-36.0 / 7 + x * 24 / 7)};
  });
  REQUIRE(result.converged);
  CHECK_THAT(result.value("x"), WithinAbs(1.75, 0.01));
}

TEST_CASE("a likelihood with cusps fails, and names the parameter", "[fit]") {
  const fit_summary result = concluded_from(0.3, [](double x) {
    const double wave = std::sin(7 * x + 0.2);
    return std::array{x * x / 2 + 0.3 * std::abs(wave), x + std::copysign(2.1, wave) * std::cos(7 * x + 0.2),
                      1 - 14.7 * std::abs(wave)};
  });
  CHECK_FALSE(result.converged);
  CHECK_THAT(result.verdict, has_text("rough in x:"));
}

TEST_CASE("a skewed likelihood is not rough", "[fit]") {
  valley cubic([](double x) { return std::array{x * x * (0.5 + 2 * x), x * (1 + 6 * x), 1 + 12 * x}; });
  CHECK(detail::rough_parameters(cubic, {0, 0}).empty());
}

TEST_CASE("a fit's own intervals are those of the full profile", "[fit]") {
  const amplitude_model model = amplitude_model(support::three_terms()).release("f0.width");
  const std::vector<sample> samples = load(model, {support::simulated(model, 150, 20'000, GENERATE(1U, 2U, 3U))});
  const fit_result result = fit(model, samples);
  REQUIRE(result.converged);
  CHECK(result.interval_of("f0.width") != nullptr);
  for (const interval& full : asymmetric_errors(result, samples)) {
    INFO(full.parameter);
    const interval* quoted = result.interval_of(full.parameter);
    const double error = result.total_error(full.parameter);
    CHECK_THAT(quoted != nullptr ? quoted->lower : error, WithinRel(full.lower, quoted != nullptr ? 0.03 : 0.1));
    CHECK_THAT(quoted != nullptr ? quoted->upper : error, WithinRel(full.upper, quoted != nullptr ? 0.03 : 0.1));
  }
}

TEST_CASE("on a large sample with a weak reference, the intervals are those of the full profile", "[fit]") {
  const amplitude_model model =
      amplitude_model(support::three_terms()).set("Kstar.magnitude", 60).set("f0.magnitude", 100);
  const std::vector<sample> samples = load(model, {support::simulated(model, 100'000, 400'000)});
  const fit_result result = fit(model, samples, {.starts = 1});
  REQUIRE(result.converged);
  CHECK_FALSE(result.intervals.empty());
  for (const interval& full : asymmetric_errors(result, samples)) {
    INFO(full.parameter);
    const interval* quoted = result.interval_of(full.parameter);
    const double error = result.total_error(full.parameter);
    CHECK_THAT(quoted != nullptr ? quoted->lower : error, WithinRel(full.lower, quoted != nullptr ? 0.03 : 0.1));
    CHECK_THAT(quoted != nullptr ? quoted->upper : error, WithinRel(full.upper, quoted != nullptr ? 0.03 : 0.1));
  }
}

TEST_CASE("a small fraction's interval is that of its magnitude", "[fit]") {
  using support::Ds;
  const amplitude_model model =
      coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus), K_plus) +
      coupling(param(0.1).floating(), param(0.0)) * Ds(Kstar0_892(K_plus, pi_minus).named("weak"), pi_plus);
  fit_result result{{.floating = {"weak.magnitude"}, .covariance = real_matrix(1, 1, square(0.03))}, model};
  const fraction found = fractions(result)["weak"];
  const auto at = [&](double magnitude) {
    return fractions(amplitude_model(model).set("weak.magnitude", magnitude))["weak"].value;
  };
  CHECK_THAT(found.value - found.lower_error, WithinRel(at(0.07), 0.02));
  CHECK_THAT(found.value + found.upper_error, WithinRel(at(0.13), 0.02));
}

TEST_CASE("threads share the check of a small sample's errors, and do not change it", "[fit]") {
  const amplitude_model model =
      amplitude_model(support::with_candidate()).switch_on("f2_1270").release("f0.width").release("f0.mass");
  const std::vector<sample> samples = load(model, {support::simulated(model, 150, 20'000)});
  const auto intervals_on = [&](std::size_t threads) {
    return detail::mapped(fit(model, samples, {.threads = threads}).intervals,
                          [](const interval& each) { return std::tuple(each.parameter, each.lower, each.upper); });
  };
  const auto alone = intervals_on(1);
  CHECK(alone.size() > 4);
  CHECK(intervals_on(3) == alone);
}

TEST_CASE("the interval of a mixing phase that the data hardly know ends after half a turn", "[fit]") {
  amplitude_model model =
      time_dependent(support::kspipi_terms(), {.mixing = {.x = 1e-3, .lifetime = 0.41, .phi = param(0.3).floating()}});
  const fit_result result = fit(model, {support::simulated(model, 1000, 20'000)});
  REQUIRE(result.converged);
  const interval* found = result.interval_of("mixing.phi");
  REQUIRE(found != nullptr);
  CHECK((found->lower_is_limit && found->upper_is_limit));
  CHECK_THAT(found->lower + found->upper, WithinRel(2 * std::numbers::pi, 1e-9));
}
