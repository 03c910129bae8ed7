#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/evaluate.hpp>

#include "support/studies.hpp"

namespace {

AMP_PARTICLE(needle, .mass = 1.0, .width = 1e-5, .spin = 0, .parity = 1);

amplitude_model with_peak_of(double width) {
  using support::Ds;
  // The peak's integral goes as 1/width, so it keeps about a third of the events.
  return coupling(1, 0).fixed() * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(5 * std::sqrt(width), 0) *
             Ds(needle[fixed_width(1.0, width)](pi_plus, pi_minus), K_plus).incoherent();
}

}  // namespace

TEST_CASE("the Monte Carlo error of a narrow peak has all its heavy events", "[fit]") {
  const amplitude_model model = with_peak_of(2e-4);
  const event_table mc = generate(model, 500'000, {.flat = true, .seed = GENERATE(1U, 2U)});
  const fit_result result = fit(model, {{generate(model, 3000), mc}}, {.starts = 1});
  INFO(result.verdict);
  REQUIRE(result.converged);

  // The data fix c² Σ|needle|² / Σ|Kstar|², so an event moves ln c by half its share of one sum less that of the other.
  const amplitude_table table = evaluate(model, mc);
  const auto shares_in = [&](const std::string& term) {
    std::vector<double> shares;
    for (std::size_t e = 0; e < table.size(); ++e) shares.push_back(std::norm(table.amplitude(e, term)));
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= sum;
    return shares;
  };
  const auto narrow = shares_in("needle");
  const auto broad = shares_in("Kstar");
  double variance = 0;
  for (std::size_t e = 0; e < narrow.size(); ++e) variance += square(0.5 * (narrow[e] - broad[e]));
  const std::string name = "needle.magnitude";
  CHECK_THAT(result.monte_carlo_error(name) / result.value(name), WithinRel(std::sqrt(variance), 0.02));
  CHECK_THAT(result.total_error(name),
             WithinRel(std::hypot(result.error(name), result.monte_carlo_error(name)), 1e-12));
}

TEST_CASE("a peak on a few Monte Carlo events fails the fit, and the number that it asks for is enough", "[fit]") {
  const amplitude_model model = with_peak_of(1e-4);
  const event_table data = generate(model, 2000);
  std::string verdict;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const fit_result result =
        fit(model, {{data, generate(model, 10'000, {.flat = true, .seed = seed})}}, {.starts = 1});
    CHECK_FALSE(result.converged);
    CHECK(std::isnan(result.total_error("needle.magnitude")));
    CHECK_THAT(verdict = result.verdict, has_text("Monte Carlo") && has_text("too sparse for the term 'needle'"));
  }
  const auto asked = std::stoul(verdict.substr(verdict.find("about ") + 6));
  CHECK(asked < 1'000'000);
  for (const sample& group :
       {sample{data, generate(model, asked, {.flat = true})}, sample{.data = data, .efficiency = 1}}) {
    const fit_result result = fit(model, {group}, {.starts = 1});
    REQUIRE(result.converged);
    CHECK_THAT(result.value("needle.magnitude"), WithinAbs(0.05, 4 * result.total_error("needle.magnitude")));
  }
}

TEST_CASE("broad states on 4 times the data, and a phi on 200 times, are not too sparse", "[fit]") {
  constexpr auto KKpi = channel(Ds_plus).to(K_minus, K_plus, pi_plus);
  const amplitude_model with_phi = coupling(1, 0).fixed() * KKpi(Kstarbar0_892(K_minus, pi_plus), K_plus) +
                                   coupling(1.1, 0) * KKpi(phi_1020(K_plus, K_minus), pi_plus);
  for (const std::size_t events : {60, 300, 1500}) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      CHECK(
          fit(support::three_terms(), {support::simulated(support::three_terms(), events, 4 * events, seed)}).verdict ==
          "converged");
      CHECK(fit(with_phi, {support::simulated(with_phi, events, 200 * events, seed)}, {.starts = 1}).verdict ==
            "converged");
    }
  }
}

TEST_CASE("roughness from sparse Monte Carlo is put down to it", "[fit]") {
  const amplitude_model model = with_peak_of(1e-4).release("needle.mass").release("needle.width");
  const fit_result result = fit(model, {support::simulated(model, 2000, 20'000, GENERATE(1U, 2U, 3U))}, {.starts = 2});
  CHECK_THAT(result.verdict, has_text("too sparse for the term 'needle'"));
}
