// What studies take over from an earlier likelihood, against one that is made afresh.
#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/event_lottery.hpp>
#include <amp/analysis/generate.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"

TEST_CASE("a likelihood with fewer terms is that of the smaller model", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  const auto sample_of = [&](bool conjugate) {
    return sample{.data = generate(model, conjugate ? 500 : 700),
                  .mc = generate(model, conjugate ? 9000 : 12'000, {.flat = true}),
                  .purity = 0.9,
                  .background = kernel_estimate{generate(model, conjugate ? 800 : 900, {.flat = true})},
                  .conjugate = conjugate};
  };
  const std::vector samples{sample_of(false), sample_of(true)};
  const likelihood whole(model, samples);
  const amplitude_model fewer = amplitude_model(model).switch_off("Kstar").set("f0.phase", 2);
  std::optional<likelihood> taken = whole.with_fewer_terms(fewer, 1);
  REQUIRE(taken);
  likelihood fresh(fewer, samples);
  const real_vector x = fresh.start();
  const evaluation found = taken->evaluate(x, derivative_order::hessian);
  const evaluation expected = fresh.evaluate(x, derivative_order::hessian);
  CHECK_THAT(found.value, WithinAbs(expected.value, 1e-9));
  for (std::size_t i = 0; i < x.size(); ++i) {
    CHECK_THAT(found.hessian(i, i), WithinRel(expected.hessian(i, i), 1e-10));
    // Each estimates it from its own choice of events.
    CHECK_THAT(taken->monte_carlo_covariance(x)(i, i), WithinRel(fresh.monte_carlo_covariance(x)(i, i), 0.1));
  }

  CHECK_FALSE(whole.with_fewer_terms(amplitude_model(fewer).set("rho.mass", 0.76), 1));
  CHECK_FALSE(whole.with_fewer_terms(amplitude_model(fewer).release("rho.mass"), 1));
  CHECK_FALSE(fresh.with_fewer_terms(model, 1));
}

TEST_CASE("kept curvatures serve only near their point", "[likelihood]") {
  const amplitude_model model = support::three_terms();
  likelihood fresh(model, {sample{generate(model, 30'000), generate(model, 100'000, {.flat = true})}});
  likelihood kept = fresh.copy(1);
  kept.keep_curvatures();
  const fit_result result = fit(fresh, {.starts = 1});
  const real_vector near = detail::mapped(result.floating, [&](const std::string& name) { return result.value(name); });
  real_vector mirrored = near;
  mirrored[1] *= -1;
  CHECK(kept.monte_carlo_covariance(near) == fresh.monte_carlo_covariance(fresh.start()));
  for (std::size_t i = 0; i < near.size(); ++i)
    CHECK_THAT(kept.monte_carlo_covariance(near)(i, i), WithinRel(fresh.monte_carlo_covariance(near)(i, i), 0.1));
  CHECK(kept.known_near(near) != nullptr);
  CHECK(kept.known_near(mirrored) == nullptr);
  CHECK(kept.monte_carlo_covariance(mirrored) == fresh.monte_carlo_covariance(mirrored));
}

TEST_CASE("a lottery draws by the weights, from the whole or from a random half", "[likelihood]") {
  constexpr std::size_t events = 200;
  constexpr double draws = 200'000;
  random_stream random(1, detail::random_purpose::toy, 0);
  real_vector weights;
  real_vector identities;
  for (std::size_t e = 0; e < events; ++e) {
    weights.push_back(e % 10 == 0 ? 0 : std::exp(random.uniform(0, 4)));
    identities.push_back(random.uniform());
  }
  const detail::event_lottery lottery(weights, identities);
  for (const std::uint64_t half : {std::uint64_t{0}, random.bits() | 1U, random.bits() | 1U}) {
    real_vector expected = weights;
    double members = 0;
    for (std::size_t e = 0; e < events; ++e) {
      const bool is_member = detail::is_in_half(detail::ticket_of(identities[e]), half);
      members += is_member ? 1 : 0;
      expected[e] *= is_member ? 1 : 0;
    }
    CHECK_THAT(members, WithinAbs(half == 0 ? 200 : 100, half == 0 ? 0 : 25));
    real_vector counts(events);
    detail::event_lottery::drawer draw(lottery, random, half);
    for (int k = 0; k < static_cast<int>(draws); ++k) ++counts.at(draw());
    const double scale = draws / std::accumulate(expected.begin(), expected.end(), 0.0);
    for (std::size_t e = 0; e < events; ++e)
      CHECK_THAT(counts[e], WithinAbs(scale * expected[e], 4.5 * std::sqrt(scale * expected[e])));
  }
}
