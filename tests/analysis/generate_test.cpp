#include <numbers>

#include <amp/analysis/generate.hpp>
#include <amp/analysis/unweighting.hpp>

#include "support/catch.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

AMP_PARTICLE(unit_mass, .mass = 1.0, .weak = true);
AMP_PARTICLE(massless, .mass = 0.0);
AMP_PARTICLE(cluster, .mass = 0.5, .width = 0.02, .spin = 0, .parity = +1, .weak = true);

/// Checks the mean of f(event) over a sample, to four of its own standard errors.
void check_mean(const event_table& events, const auto& f, double expected) {
  double sum = 0;
  double squares = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    sum += f(e);
    squares += square(f(e));
  }
  const auto n = static_cast<double>(events.size());
  CHECK_THAT(sum / n, WithinAbs(expected, 4 * std::sqrt((squares / n - square(sum / n)) / n)));
}

/// For n massless particles of total energy 1, x = 2E follows a beta distribution with parameters 2 and n − 2.
void check_massless_phase_space(const amplitude_model& model) {
  const auto n = static_cast<double>(model.process().size());
  for (const bool flat : {true, false}) {  // without `flat` the maps have peaks, which the weights must undo
    const event_table events = generate(model, 20'000, {.flat = flat});
    for (std::size_t k = 0; k < events.particles; ++k) {
      CAPTURE(n, flat, k);
      check_mean(events, [&](std::size_t e) { return 2 * events.momentum(e, k).E; }, 2 / n);
      check_mean(events, [&](std::size_t e) { return square(2 * events.momentum(e, k).E); }, 6 / (n * (n + 1)));
      for (std::size_t mu = 1; mu < 4; ++mu) {
        check_mean(
            events, [&](std::size_t e) { return square(events.momentum(e, k)[mu] / events.momentum(e, k).E); },
            1.0 / 3);
      }
    }
  }
}

/// ∫ f(s) dΦ over the ππ mass, by the midpoint rule, up to a constant.
double dalitz_integral(const auto& f) {
  const double low = 4 * square(0.13957039);
  const double high = square(1.96835 - 0.493677);
  constexpr int steps = 200'000;
  double sum = 0;
  for (int k = 0; k < steps; ++k) {
    const double s = low + (high - low) * (k + 0.5) / steps;
    sum +=
        f(s) * std::sqrt((1 - low / s) * (square(square(1.96835) - s - square(0.493677)) - 4 * s * square(0.493677)));
  }
  return sum;
}

}  // namespace

TEST_CASE("phase space of three to six bodies has the closed form's moments", "[analysis]") {
  const auto X = cluster[lineshape([](auto /*x*/) { return 1.0; })];
  constexpr auto g = massless;
  check_massless_phase_space(coupling(1, 0) * channel(unit_mass).to(g, g, g)(X(g, g), g));
  check_massless_phase_space(coupling(1, 0) * channel(unit_mass).to(g, g, g, g)(X(g, g), X(g, g)));
  const event_table five =
      generate(coupling(1, 0) * channel(unit_mass).to(g, g, g, g, g)(X(X(g, g), g), X(g, g)), 20'000, {.flat = true});
  const event_table six = generate(
      coupling(1, 0) * channel(unit_mass).to(g, g, g, g, g, g)(X(X(g, g), g), X(X(g, g), g)), 5'000, {.flat = true});
  for (std::size_t k = 0; k < 5; ++k) {
    check_mean(five, [&](std::size_t e) { return square(2 * five.momentum(e, k).E); }, 6.0 / 30);
    check_mean(six, [&](std::size_t e) { return square(2 * six.momentum(e, k).E); }, 6.0 / 42);
  }
}

TEST_CASE("events are on shell and conserve momentum", "[analysis]") {
  const event_table events = generate(support::three_terms(), 1001);
  REQUIRE(events.size() == 1001);
  for (std::size_t e = 0; e < events.size(); e += 50) {
    const auto total = events.momentum(e, 0) + events.momentum(e, 1) + events.momentum(e, 2);
    CHECK(std::abs(total.E - 1.96835) + std::hypot(total.px, total.py, total.pz) < 1e-13);
    CHECK_THAT(support::mass2_of(events, e, {0}), WithinAbs(square(0.493677), 1e-13));
  }
}

TEST_CASE("a narrow state is generated with its shape, in independent order", "[analysis]") {
  const auto pole = lineshape([](auto x, auto m0, auto g) { return 5 + 1 / (m0 * m0 - x.s - 1_i * m0 * g); },
                              param("mass", 1.0), param("width", 0.004));
  const auto density = [](double s) { return std::norm(5.0 + 1.0 / std::complex(1 - s, -0.004)); };
  const event_table events = generate(support::scalar_with(pole), 40'000);
  const auto on_peak = [](double s) { return std::abs(s - 1) < 0.008 ? 1.0 : 0.0; };
  const double share = dalitz_integral([&](double s) { return on_peak(s) * density(s); }) / dalitz_integral(density);
  const auto hit = [&](std::size_t e) { return on_peak(support::mass2_of(events, e % events.size(), {1, 2})); };
  check_mean(events, hit, share);
  check_mean(events, [&](std::size_t e) { return (hit(e) - share) * (hit(e + 1) - share); }, 0);
}

TEST_CASE("a spike in a user's lineshape is generated in full, whatever its parameters are called", "[analysis]") {
  // |f|² = 1 + g / ((s − s0)² + w²), of which the spike's integral is π g / w.
  const double width = GENERATE(1e-4, 1e-6, 1e-8);
  const double strength = 0.05 * width;
  const auto spike = lineshape([=](auto x, auto s0) { return sqrt(1 + strength / (square(x.s - s0) + square(width))); },
                               param("position", 1.1));
  const event_table events = generate(support::scalar_with(spike), 20'000);
  const auto is_near = [](double s) { return std::abs(s - 1.1) < 0.02 ? 1.0 : 0.0; };
  const double near = dalitz_integral(is_near) / dalitz_integral([](double) { return 1; });
  const double peak = near / 0.04 * std::numbers::pi * strength / width;
  check_mean(
      events, [&](std::size_t e) { return is_near(support::mass2_of(events, e, {1, 2})); }, (near + peak) / (1 + peak));
}

TEST_CASE("a ceiling that rises gets the trials that it would have had from the start", "[analysis]") {
  detail::weight_envelope envelope(std::array{0.25, 0.75}, 2, 1, 1);
  envelope.expose(10);
  envelope.note({0, 1, {0.1F}});
  CHECK(envelope.raise().empty());
  envelope.refine();  // the first map's cube is cut, and both parts get lower ceilings
  envelope.expose(5);
  const std::vector<detail::trial_layer> before = envelope.layers();
  REQUIRE(before.size() == 3);
  CHECK(before[0].cell.volume + before[1].cell.volume == 0.25);
  CHECK(before[1].ceiling < 1);

  // This exceeds only the ceiling of the second exposure.
  envelope.note({1, 1.2, {0.5F}});
  const std::vector<detail::trial_layer> local = envelope.raise();
  REQUIRE(local.size() == 1);
  const double raised = envelope.layers()[1].ceiling;
  CHECK(raised > 1.2);
  CHECK_THAT(local[0].trials(), WithinRel(5 * before[1].cell.volume * (raised - before[1].ceiling), 1e-12));

  // After a spike all cells have had the trials of one ceiling above it.
  const double so_far = 10 * 2 + 5 * detail::trial_plan(before).trials() + local[0].trials();
  envelope.note({1, 40, {0.5F}});
  const double added = detail::trial_plan(envelope.raise()).trials();
  for (const detail::trial_layer& each : envelope.layers()) CHECK(each.ceiling > 40);
  CHECK_THAT(so_far + added, WithinRel(15 * detail::trial_plan(envelope.layers()).trials(), 1e-12));
}

TEST_CASE("a weight without a bound is generated with its shape, from the first events to the last", "[analysis]") {
  // The density is 1 + |s − 1|^(−1/4), which no map follows.
  const auto cusp = lineshape([](auto x) { return sqrt(1 + pow(abs(x.s - 1.0), -0.25)); });
  const auto density = [](double s) { return 1 + std::pow(std::abs(s - 1), -0.25); };
  const auto is_near = [](double s) { return std::abs(s - 1) < 0.01 ? 1.0 : 0.0; };
  const double share = dalitz_integral([&](double s) { return is_near(s) * density(s); }) / dalitz_integral(density);
  const event_table events = generate(support::scalar_with(cusp), 300'000);
  const auto hit = [&](std::size_t e) { return is_near(support::mass2_of(events, e, {1, 2})); };
  check_mean(events, hit, share);
  check_mean(events, [&](std::size_t e) { return hit(e) * (2 * e < events.size() ? 1 : -1); }, 0);
}

TEST_CASE("a maximum that the pilot run misses does not bias the sample", "[analysis]") {
  // The spike takes 2e-5 of phase space, so the 8192 trials of the pilot run are unlikely to meet it.
  const auto spike = lineshape([](auto x) { return select(abs(x.s - 1.0) < 1.5e-5, 4.0, 1.0); });
  const event_table events = generate(support::scalar_with(spike), 500'000, {.seed = 3});
  const double near = dalitz_integral([](double s) { return std::abs(s - 1) < 0.01 ? 1 : 0; }) /
                      dalitz_integral([](double) { return 1; });
  const double flat_share = near * 1.5e-5 / 0.01;
  check_mean(
      events, [&](std::size_t e) { return std::abs(support::mass2_of(events, e, {1, 2}) - 1) < 1.5e-5 ? 1.0 : 0.0; },
      16 * flat_share / (1 + 15 * flat_share));
}

TEST_CASE("seeds repeat and differ, whatever the threads", "[analysis]") {
  const auto momenta = [](std::uint64_t seed, std::size_t threads) {
    return generate(support::three_terms(), 5000, {.seed = seed, .threads = threads}).momenta;
  };
  CHECK((momenta(1, 1) == momenta(1, 3)));
  CHECK(momenta(1, 1)[0] != momenta(2, 1)[0]);
  CHECK(momenta(1, 1)[0] != momenta(1 + (1ULL << 32U), 1)[0]);
}
