#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <fmt/format.h>

#include <amp/columns/smeared_decay.hpp>

#include "support/derivatives.hpp"
#include "support/programs.hpp"
#include "support/timed_models.hpp"

using support::D_to_KSpipi;
using support::density_probe;
using support::free;

namespace {

/// A meson that mixes, with the amplitudes 1 + Δ and (1 − Δ) e^{−2iδ} times one another's constant, everywhere.
template <class Channel>
amplitude_model flat_decay(const Channel& parent, double cp_magnitude, double cp_phase) {
  return coupling(1, 0).fixed().cp_violating(cp_magnitude, cp_phase) * parent(nonresonant<0>(pi_plus, pi_minus), K_S);
}

}  // namespace

TEST_CASE("a smeared decay is the integral of its exponential with its Gaussian", "[columns]") {
  random_stream random(1, detail::random_purpose::toy, 0);
  for (int trial = 0; trial < 200; ++trial) {
    const std::complex<double> r(random.uniform(0.3, 3), trial % 2 * random.uniform(-18, 18));
    const double s = std::exp(random.uniform(-4, 0));
    const double u = s * (trial % 4 < 2 ? random.uniform(-6, 6) : random.uniform(-20, 45));
    const auto integrand = [&](double t) {
      return std::exp(-r * t - 0.5 * square((u - t) / s)) / (s * std::sqrt(2 * std::numbers::pi));
    };
    const auto part = [&](const auto& of) {
      return boost::math::quadrature::gauss_kronrod<double, 61>::integrate(of, std::max(u - 14 * s, 0.0),
                                                                           std::max(u, 0.0) + 12 * s, 8, 1e-13);
    };
    const complex<double> found = detail::smeared_decay<double>(r, u, s);
    const double size = part([&](double t) { return std::abs(integrand(t)); });
    INFO(r << ' ' << u << ' ' << s);
    CHECK_THAT(found.re, WithinAbs(part([&](double t) { return integrand(t).real(); }), 1e-10 * size));
    CHECK_THAT(found.im, WithinAbs(part([&](double t) { return integrand(t).imag(); }), 1e-10 * size));
  }
}

TEST_CASE("a bias that is scaled by the error is that constant bias at each error", "[columns]") {
  const auto with = [](time_gaussian gaussian) {
    return time_dependent(support::kspipi_terms(), {.mixing = {.x = 0.3, .y = 0.2, .lifetime = 0.41},
                                                    .resolution = {std::move(gaussian)},
                                                    .range = {{0.1, 3}},
                                                    .simulated = {.time_error = support::errors_near(0.15)}});
  };
  const amplitude_model scaled = with({.scale = 1.1, .bias_scale = -0.4});
  const event_table data = generate(scaled, 200);
  density_probe found(scaled, data);
  for (const double error : {0.1, 0.2}) {
    density_probe expected(with({.scale = 1.1, .bias = -0.4 * error}), data);
    const std::map<std::string, double> event{{"time", 0.3}, {"time_error", error}};
    CHECK_THAT(found(event), WithinRel(expected(event), 1e-6));
  }
}

TEST_CASE("a CP eigenstate decays with one lifetime", "[columns]") {
  const decay_times times{.mixing = {.x = 0.3, .y = 0.2, .lifetime = 0.41}};
  const amplitude_model even = coupling(1, 0).fixed() * D_to_KSpipi(K_S, f0_1370(pi_plus, pi_minus));
  const amplitude_model odd = coupling(1, 0).fixed() * D_to_KSpipi(K_S, rho0_770(pi_plus, pi_minus));
  for (const auto& [decay, sign] : {std::pair{even, 1}, {odd, -1}}) {
    const amplitude_model model = time_dependent(decay, times);
    density_probe density(model, generate(model, 20));
    for (const double flavour : {1, -1}) {
      CHECK_THAT(density({{"time", 1.1}, {"flavour", flavour}}) / density({{"time", 0.1}, {"flavour", flavour}}),
                 WithinRel(std::exp(-(1 + sign * 0.2) / 0.41), 1e-10));
    }
  }
}

TEST_CASE("the ratio of wrong to right signs is a parabola in the time", "[columns]") {
  constexpr double R = 3.4e-3;
  constexpr double delta = 0.4;
  constexpr double x = 4e-3;
  constexpr double y = 6e-3;
  constexpr auto wrong = channel(D0).to(K_plus, pi_minus, pi0);
  constexpr auto right = channel(D0).to(K_minus, pi_plus, pi0);
  const amplitude_model suppressed = coupling(std::sqrt(R), std::numbers::pi - delta).fixed() *
                                     wrong(nonresonant<0>(pi_minus, pi0), K_plus).named("suppressed");
  const amplitude_model favoured =
      coupling(1, 0).fixed() * right(nonresonant<0>(pi_plus, pi0), K_minus).named("favoured");
  const amplitude_model model =
      time_dependent(suppressed, favoured.conjugate(), {.mixing = {.x = x, .y = y, .lifetime = 0.41}});
  density_probe density(model, generate(model, 20));
  const auto ratio = [&](double t) {
    return density({{"time", 0.41 * t}, {"flavour", 1}}) / density({{"time", 0.41 * t}, {"flavour", -1}});
  };
  for (const double t : {1.0, 3.0, 6.0}) {
    const double expected =
        R + std::sqrt(R) * (y * std::cos(delta) - x * std::sin(delta)) * t + (x * x + y * y) * t * t / 4;
    CHECK_THAT(R * ratio(t) / ratio(1e-9), WithinRel(expected, 3e-3));
  }
  CHECK_THAT(fractions(model)["D0"].value, WithinRel(R / (1 + R), 1e-6));
}

TEST_CASE("a B0 from the Upsilon(4S) has the asymmetry S sin - C cos", "[columns]") {
  constexpr double tau = 1.517;
  constexpr double delta_m = 0.5069;
  const amplitude_model model =
      time_dependent(flat_decay(channel(Bd0).to(K_S, pi_plus, pi_minus), 0.2, 0.1),
                     {.mixing = {.delta_m = delta_m, .lifetime = tau, .phi = -0.77}, .two_sided = true});
  const std::complex<double> lambda = std::polar(0.8 / 1.2, -0.77 - 0.2);
  const double S = 2 * lambda.imag() / (1 + std::norm(lambda));
  const double C = (1 - std::norm(lambda)) / (1 + std::norm(lambda));
  density_probe density(model, generate(model, 20));
  for (const double tag : {1, 0, -1}) {
    const double integral = 2 * tau * (1 - tag * C / (1 + square(delta_m * tau)));
    for (const double t : {-4.0, -0.7, 0.0, 2.5}) {
      const double rate =
          std::exp(-std::abs(t) / tau) * (1 + tag * (S * std::sin(delta_m * t) - C * std::cos(delta_m * t)));
      CHECK_THAT(density({{"time", t}, {"flavour", tag}}), WithinRel(rate / integral, 1e-10));
    }
  }
}

TEST_CASE("with any resolution, acceptance and tag, the density in the time integrates to 1", "[columns]") {
  const bool two_sided = GENERATE(false, true);
  const real_vector knots = two_sided ? real_vector{-4, -1, 0.1, 2, 5} : real_vector{0.05, 0.3, 0.9, 2, 5};
  const amplitude_model model = time_dependent(
      flat_decay(channel(Bs0).to(K_S, pi_plus, pi_minus), 0.2, 0.1),
      {.mixing = {.delta_m = 6, .delta_gamma = 0.2, .lifetime = 1.5, .q_over_p = 0.9, .phi = 0.6},
       .two_sided = two_sided,
       .resolution = {{.scale = 1.1, .bias = 0.01}, {.scale = 2, .width = 0.05, .bias = -0.03, .share = 0.2}},
       .mistag = category_mistags{{0.1, 0.3}, {0.02, -0.04}},
       .production_asymmetry = 0.05,
       .acceptance = {knots, {0.2, 0.7, 1, 0.9, 0.5}},
       .range = {{knots.front(), 4.5}},
       .simulated = {.time_error = support::errors_near(0.12)}});
  density_probe density(model, generate(model, 500));
  for (const auto& [error, tag] : {std::pair{0.05, 1.0}, {0.19, -1.0}}) {
    double total = 0;
    for (double from = knots.front(); from < 4.49; from += 0.05) {
      total += boost::math::quadrature::gauss<double, 4>::integrate(
          [&, error = error, tag = tag](double t) {
            return density({{"time", t}, {"time_error", error}, {"flavour", tag}, {"category", 1}});
          },
          from, from + 0.05);
    }
    CHECK_THAT(total, WithinAbs(1, 2e-7));
  }
}

TEST_CASE("a time-dependent likelihood has exact derivatives", "[columns]") {
  const bool two_sided = GENERATE(false, true);
  const observable mass{"mass", 1.8, 1.93};
  amplitude_model model = extended(
      time_dependent(
          support::kspipi_terms(),
          {.mixing = {.x = free(0.4), .y = free(0.2), .lifetime = free(0.4), .q_over_p = free(0.9), .phi = free(0.3)},
           .two_sided = two_sided,
           .resolution = {{.scale = free(1.1), .bias = free(0.01)}, {.width = free(0.3), .share = free(0.2)}},
           .mistag = calibrated_mistag{free(0.2), free(0.9), 0.2, free(0.02)},
           .acceptance = {{-1, 0, 0.5, 3}, {0.5, free(0.8), 1, free(0.9)}},
           .simulated = {support::errors_near(0.1), shapes::chebyshev({"mistag", 0.05, 0.45}), {}, 0.2}}),
      {free(400), shapes::gaussian(mass, param("peak", 1.865).floating(), param("sigma", 0.01).floating())},
      {{.yield = free(200),
        .shape = shapes::exponential(mass, param("slope", -3).floating()),
        .phase_space = [](auto p) { return 1 + mass2(p[1] + p[2]); },
        .times = {{.lifetime = free(0.6), .prompt_share = free(0.4)}}}});
  if (two_sided) model.release("rho.mass").release("rho.width");
  event_table data = generate(model, 600);
  for (std::size_t e = 0; two_sided && e < data.size(); ++e) data.weights.push_back(0.5 + static_cast<double>(e % 3));
  model.set("background.tilt.time_error_1", 0.7).set("background.tilt.flavour_1", -0.1);
  likelihood function(model, {{data, generate(model, 5000, {.flat = true})}}, {.compress = false});
  support::check_derivatives(function);
}

TEST_CASE("d0_mixing has the sheet's densities and its fit", "[.][shared]") {
  const std::filesystem::path folder = AMP_SHARED_DIR "/reference/mixing";
  const auto expected = nlohmann::json::parse(support::read_text(folder / "expected.json"));
  const std::string samples = " --efficiency flat --data " + support::shell_word(folder / "data.csv");
  const auto result = support::example_json("d0_mixing", "fit" + samples);
  for (const auto& [name, entry] : expected["parameters"].items()) {
    INFO(name);
    const double error = entry["error"];
    CHECK_THAT(result["parameters"][name]["value"].get<double>(), WithinAbs(entry["value"], 0.1 * error));
    CHECK_THAT(result["parameters"][name]["total_error"].get<double>(), WithinRel(error, 0.03));
  }

  std::string at_truth;
  for (const auto& [name, value] : expected["truth"].items())
    at_truth += fmt::format(" --fix {}={}", name, value.get<double>());
  const support::scratch_folder scratch;
  std::istringstream lines(support::read_text(folder / "data.csv"));
  std::string header;
  std::getline(lines, header);
  for (std::size_t e = 0; e < 3; ++e) {
    std::string line;
    std::getline(lines, line);
    std::ofstream(scratch / "one.csv") << header << '\n' << line << '\n';
    const auto one = support::example_json(
        "d0_mixing", "fit --efficiency flat --data " + support::shell_word(scratch / "one.csv") + at_truth);
    CHECK_THAT(std::exp(-one["nll"].get<double>()),
               WithinRel(expected["first_densities_at_truth"][e].get<double>(), 1e-3));
  }
}
