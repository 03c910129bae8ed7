#include <random>

#include <boost/random/normal_distribution.hpp>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>

#include "support/derivatives.hpp"
#include "support/pairs.hpp"
#include "support/spin_models.hpp"
#include "support/studies.hpp"

namespace {

/// The ω interferes with the ρ below it, and with a K* that crosses it.
amplitude_model with_omega() {
  using support::Ds;
  return coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(0.25, 2) * Ds(omega_782[breit_wigner(0.78266, 0.00868)](pi_plus, pi_minus).named("omega"), K_plus) +
         coupling(0.5, 3) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
}

/// The mass of the last two particles, and the cosine of its helicity angle as support::dalitz_event takes it.
std::pair<double, double> mass_and_cosine(const reaction& process, const event_table& events, std::size_t e) {
  const double mass = std::sqrt(support::mass2_of(events, e, {1, 2}));
  const auto s12_at = [&](double cosine) {
    return support::mass2_of(support::dalitz_event(process, mass, cosine), 0, {0, 1});
  };
  return {mass, (support::mass2_of(events, e, {0, 1}) - s12_at(0)) / (s12_at(1) - s12_at(0))};
}

/// Each with that mass moved at random, at the same angle.
event_table mismeasured(const reaction& process, const event_table& events, double sigma) {
  std::mt19937_64 random(1);
  boost::random::normal_distribution<> error(0, sigma);
  event_table moved{3};
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto [mass, cosine] = mass_and_cosine(process, events, e);
    const double seen = mass + error(random);
    if (seen > process.threshold(0b110) && seen < process.limit(0b110))
      detail::append(moved.momenta, support::dalitz_event(process, seen, cosine).momenta);
  }
  return moved;
}

double measured_intensity(const amplitude_model& model, const event_table& event) {
  return evaluate(detail::as_measured(model), event).intensity[0];
}

/// By brute force, with every factor at the true mass.
double convolved_intensity(const amplitude_model& model, double mass, double cosine, double sigma) {
  event_table events{3};
  for (int k = -600; k <= 600; ++k)
    detail::append(events.momenta, support::dalitz_event(model.process(), mass + k * sigma / 100, cosine).momenta);
  double sum = 0;
  for (int k = -600; const double intensity : evaluate(model, events).intensity)
    sum += intensity * std::exp(-0.5 * square(k++ / 100.0));
  return sum / 100 / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

TEST_CASE("a lineshape under a resolution is its convolution, for widths far above and below sigma", "[cp]") {
  const double width = GENERATE(0.03, 0.003, 0.0003);
  const auto own = lineshape([=](auto x) { return 1.0 / (0.9 - x.m - 0.5_i * width); });
  const auto named = lineshape([](auto x, auto m0, auto w) { return 1.0 / (m0 - x.m - 0.5_i * w); }, param("mass", 0.9),
                               param("width", width));
  for (const amplitude_model& model : {support::scalar_with(own), support::scalar_with(named)}) {
    for (const double mass : {0.89, 0.9, 0.9021, 1.1}) {
      CHECK_THAT(measured_intensity(model.with_mass_resolution("m23", 0.003),
                                    support::dalitz_event(model.process(), mass, 0.3)),
                 WithinRel(convolved_intensity(model, mass, 0.3, 0.003), 1e-5));
    }
  }
}

TEST_CASE("the resolution of an interfering omega is that of a convolution of the whole intensity", "[cp]") {
  const amplitude_model model = with_omega();
  for (const double mass : {0.76, 0.778, 0.783, 0.787, 0.8}) {
    const event_table event = support::dalitz_event(model.process(), mass, 0.7);
    CHECK_THAT(measured_intensity(model.with_mass_resolution("m23", 0.0029), event),
               WithinRel(convolved_intensity(model, mass, 0.7, 0.0029), 5e-3));
  }
}

TEST_CASE("a resolution holds for each combination of identical particles", "[cp]") {
  constexpr auto D = channel(Ds_plus).to(pi_plus, pi_plus, pi_minus);
  const auto pole = [](const auto& m) { return 1.0 / (1.2 - m - 0.003_i); };
  const amplitude_model model =
      coupling(1, 0) * D(f0_1370[lineshape([=](auto x) { return pole(x.m); })](pi_plus, pi_minus), pi_plus);
  const event_table event = support::dalitz_event(model.process(), 1.203, 0.168);
  const double other = std::sqrt(support::mass2_of(event, 0, {0, 2}));
  REQUIRE(std::abs(other - 1.2) < 0.004);  // the two bands cross here
  double sum = 0;
  double weights = 0;
  for (int i = -60; i <= 60; ++i) {
    for (int j = -60; j <= 60; ++j) {
      const double weight = std::exp(-0.005 * (i * i + j * j));
      sum += weight * norm(pole(1.203 + 0.0004 * i) + pole(other + 0.0004 * j));
      weights += weight;
    }
  }
  const double scale = evaluate(model, event).intensity[0] / norm(pole(1.203) + pole(other));
  for (const char* mass : {"m13", "m23"})
    CHECK_THAT(measured_intensity(model.with_mass_resolution(mass, 0.004), event),
               WithinRel(scale * sum / weights, 1e-5));
}

TEST_CASE("a resolution has exact derivatives, also with a floating polarisation", "[cp]") {
  amplitude_model scalar = with_omega().with_mass_resolution("m23", param(0.003).floating());
  scalar.release("omega.mass").release("omega.width");
  const amplitude_model baryon =
      amplitude_model(support::polarised_chains()).with_mass_resolution("m23", param(0.02).floating());
  for (const amplitude_model& model : {scalar, baryon}) {
    const sample group = support::simulated(model, 100, 1000);
    likelihood function(model, {group}, {.compress = false});
    support::check_derivatives(function, 1e-4);
    const double mean = support::mean_of(evaluate(detail::as_measured(model), group.mc).intensity);
    double expected = 0;
    for (const double intensity : evaluate(detail::as_measured(model), group.data).intensity)
      expected -= std::log(intensity / mean);
    CHECK_THAT(function(function.start()), WithinAbs(expected, 1e-8));
  }
}

TEST_CASE("the omega's width comes back from events that are mismeasured one by one", "[cp]") {
  const amplitude_model truth = with_omega();
  const std::vector<sample> samples =
      load(truth, {{.data = mismeasured(truth.process(), generate(truth, 50'000), 0.0029), .efficiency = 1}});
  const amplitude_model floating = amplitude_model(truth).release("omega.mass").release("omega.width");
  const fit_result naive = fit(floating, samples, {.starts = 1});
  CHECK(naive.value("omega.width") > 0.00868 + 8 * naive.error("omega.width"));

  const fit_result result = fit(floating.with_mass_resolution("m23", 0.0029), samples, {.starts = 1});
  REQUIRE(result.converged);
  for (const std::string& name : result.floating)
    CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3 * result.error(name)));
  CHECK_THAT(fractions(result.model)["omega"].value,
             WithinAbs(fractions(amplitude_model(result.model).set("resolution.m23", 0))["omega"].value, 1e-12));

  const fit_result of_sigma = fit(truth.with_mass_resolution("m23", param(0.002).floating()), samples, {.starts = 1});
  REQUIRE(of_sigma.converged);
  CHECK_THAT(of_sigma.value("resolution.m23"), WithinAbs(0.0029, 3 * of_sigma.error("resolution.m23")));
}

TEST_CASE("a resolution that cannot be meant is refused", "[cp]") {
  const amplitude_model model = with_omega();
  CHECK_THROWS_WITH(model.with_mass_resolution("s23", 0.003), has_text("that of a mass"));
  CHECK_THROWS_WITH(model.with_mass_resolution("m12", 0.003), has_text("no resonance"));
  CHECK_THROWS_WITH(model.with_mass_resolution("m23", -0.003), has_text("negative"));
  CHECK_THROWS_WITH(model.with_mass_resolution("m23", 0.003).with_mass_resolution("m23", 0.002), has_text("already"));
  CHECK_THROWS_WITH(generate(model.with_mass_resolution("m23", 2.9), 10), has_text("in GeV"));
  CHECK_THROWS_WITH(generate_pairs(support::neutral_model().with_mass_resolution("m23", 0.003), 10),
                    has_text("resolution"));
}
