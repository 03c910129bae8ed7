#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <random>

#include <amp/amp.hpp>
#include <amp/analysis/studies.hpp>
#include <amp/events/decay_angles.hpp>
#include <amp/yields.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"
#include "support/weak_currents.hpp"

namespace semileptonic_tests {
namespace {

namespace dirac = support::dirac;
using dirac::momentum;
using dirac::number;

constexpr double r_V = 1.4;
constexpr double r_2 = 0.8;
constexpr double s_wave_size = 3;
constexpr double s_wave_phase = 1.1;
constexpr double d_wave_size = 2;
constexpr double d_wave_phase = -0.7;
constexpr conventions no_barriers{.resonance_barrier = barrier::none};

double pole(double q2, double mass) { return 1 / (1 - q2 / (mass * mass)); }
number propagator(double s, double mass, double width) { return 1.0 / number(mass * mass - s, -mass * width); }
momentum across(const momentum& v, const momentum& p) { return v - dot(v, p) / mass2(p) * p; }

/// The terms "P", "S" and "D".
amplitude_model three_waves(auto parent, auto kaon, auto pion, auto lepton, auto neutrino, double lepton_mass) {
  const auto D = channel(parent)
                     .to(kaon, pion, lepton, neutrino)
                     .with(no_barriers)
                     .with_masses(parent.properties.mass, {kaon.properties.mass, pion.properties.mass, lepton_mass, 0});
  const form_factors::vector to_P{param(r_V).floating(), param(r_2).floating(), single_pole(2.5), single_pole(2.1),
                                  single_pole(1.97)};
  const form_factors::scalar to_S{modified_pole(2.2, 0.3), single_pole(2.3)};
  const form_factors::tensor to_D{1.2, 0.9, single_pole(2.6), single_pole(2.0)};
  const auto P = nonresonant<1>[fixed_width(0.9, 0.05)](kaon, pion).named("P");
  const auto S = nonresonant<0>[fixed_width(1.4, 0.3)](kaon, pion).named("S");
  const auto T = nonresonant<2>[fixed_width(1.43, 0.1)](kaon, pion).named("D");
  return coupling(1, 0).fixed() * D[to_P](P, lepton, neutrino) +
         coupling(s_wave_size, s_wave_phase) * D[to_S](S, lepton, neutrino) +
         coupling(d_wave_size, d_wave_phase) * D[to_D](T, lepton, neutrino);
}

amplitude_model kpi_electrons(double mass = e_plus.properties.mass) {
  return three_waves(D_plus, K_minus, pi_plus, e_plus, nu_e, mass);
}
amplitude_model kpi_muons() { return three_waves(D_plus, K_minus, pi_plus, mu_plus, nu_mu, mu_plus.properties.mass); }

/// The current of those of three_waves' terms that are on.
dirac::current kpi_current(const amplitude_model& model, const momentum& kaon, const momentum& pion, const momentum& q,
                           int quark_number) {
  const momentum P = kaon + pion;
  const momentum r = across(kaon - pion, P);
  const double s = mass2(P);
  const double q2 = mass2(q);
  const double sum = std::sqrt(mass2(P + q)) + std::sqrt(s);
  const double difference = sum - 2 * std::sqrt(s);
  dirac::current H =
      propagator(s, 0.9, 0.05) * dirac::to_spin_1(P, q, r,
                                                  {sum, pole(q2, 2.5), r_2 * pole(q2, 2.5), r_V * pole(q2, 2.1),
                                                   sum - difference * r_2, pole(q2, 1.97)},
                                                  quark_number);
  if (model.is_on("S")) {
    H += std::polar(s_wave_size, s_wave_phase) * propagator(s, 1.4, 0.3) *
         dirac::to_spin_0(P, q, pole(q2, 2.2) * pole(0.3 * q2, 2.2), pole(q2, 2.3));
  }
  if (model.is_on("D")) {
    const momentum e = s * (dot(r, q) * r - mass2(r) / 3 * across(q, P));
    H += std::polar(d_wave_size, d_wave_phase) * propagator(s, 1.43, 0.1) *
         dirac::to_spin_1(P, q, e,
                          {sum, pole(q2, 2.6), 0.9 / 4 * pole(q2, 2.6), 1.2 * pole(q2, 2.0), sum - difference * 0.9 / 4,
                           pole(q2, 2.6)},
                          quark_number);
  }
  return H;
}

/// At random points in random frames. amp's lepton current is that of the trace over √8.
void check_against_trace(
    const amplitude_model& model,
    const std::function<dirac::current(const event_table&, std::size_t, const momentum&)>& current) {
  const event_table events = support::lorentz_transformed(generate(model, 100, {.flat = true, .seed = 7}), 3);
  const amplitude_table values = evaluate(model, events);
  const std::size_t lepton = events.particles - 2;
  double worst = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const momentum l = events.momentum(e, lepton);
    const momentum nu = events.momentum(e, lepton + 1);
    const double trace = dirac::squared(current(events, e, l + nu), l, nu, model.process().final_state[lepton].charge);
    const double deviation = std::abs(8 * values.intensity[e] / trace - 1);
    if (!(deviation <= worst)) worst = deviation;
    if (std::isnan(worst)) break;
  }
  INFO(model.process().text());
  CHECK(worst < 1e-9);
}

void check_kpi(const amplitude_model& model, int quark_number) {
  check_against_trace(model, [&](const event_table& events, std::size_t e, const momentum& q) {
    return kpi_current(model, events.momentum(e, 0), events.momentum(e, 1), q, quark_number);
  });
}

double breakup(double m, double a, double b) {
  return std::sqrt((m * m - square(a + b)) * (m * m - square(a - b))) / (2 * m);
}

/// D⁺ → K⁻ π⁺ ℓ⁺ ν with a massless lepton. The hadrons fly along z, and the kaon lies towards x.
struct five_variables {
  double m;
  double q2;
  double cos_K;
  double cos_l;
  double chi;

  [[nodiscard]] double p() const { return breakup(D_plus.properties.mass, m, std::sqrt(q2)); }
  [[nodiscard]] double k() const { return breakup(m, K_minus.properties.mass, pi_plus.properties.mass); }

  [[nodiscard]] event_table event() const {
    event_table made{4};
    const auto add = [&](double mass, double size, double cos_z, double azimuth, double pair_mass, double pair_p) {
      const double E = std::hypot(mass, size);
      const double pair_E = std::hypot(pair_mass, pair_p);
      const double transverse = size * std::sqrt(1 - cos_z * cos_z);
      made.momenta.insert(made.momenta.end(),
                          {(pair_E * E + pair_p * size * cos_z) / pair_mass, transverse * std::cos(azimuth),
                           transverse * std::sin(azimuth), (pair_p * E + pair_E * size * cos_z) / pair_mass});
    };
    add(K_minus.properties.mass, k(), cos_K, 0, m, p());
    add(pi_plus.properties.mass, -k(), cos_K, 0, m, p());
    for (const double sign : {1, -1}) add(0, sign * std::sqrt(q2) / 2, -cos_l, chi, std::sqrt(q2), -p());
    return made;
  }
};

five_variables random_point(std::mt19937& random) {
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const double m = uniform(0.7, 1.6);
  return {m, uniform(0.05, 0.95) * square(D_plus.properties.mass - m), uniform(-1, 1), uniform(-1, 1), uniform(-3, 3)};
}

amplitude_model to_kaon(auto lepton, auto neutrino, const form_factors::scalar& factors) {
  return coupling(1, 0).fixed() * channel(D0).to(K_minus, lepton, neutrino)[factors](K_minus, lepton, neutrino);
}

/// Events of the P and S waves, with flat Monte Carlo events.
decay_mode simulated_mode(const std::string& name, amplitude_model model, std::uint64_t seed) {
  model.switch_off("D");
  return {name,
          model,
          {{.data = generate(model, 2000, {.seed = seed}),
            .mc = generate(model, 40'000, {.flat = true, .seed = seed + 1})}}};
}

const std::vector<decay_mode>& both_leptons() {
  static const std::vector modes{simulated_mode("e", kpi_electrons(), 11), simulated_mode("mu", kpi_muons(), 21)};
  return modes;
}

}  // namespace

TEST_CASE("S, P and D waves agree with the contraction of the lepton and hadron tensors", "[semileptonic]") {
  for (amplitude_model model : {kpi_electrons(0), kpi_electrons(), kpi_muons()}) {
    check_kpi(model, +1);
    check_kpi(model.switch_off("D"), +1);
    check_kpi(model.switch_off("S"), +1);
  }
}

TEST_CASE("a conjugate semileptonic decay has an antiquark's current, however it is written", "[semileptonic]") {
  check_kpi(kpi_muons().conjugate(), -1);
  check_kpi(three_waves(D_minus, K_plus, pi_minus, mu_minus, nubar_mu, mu_minus.properties.mass), -1);
}

TEST_CASE("a bottom quark's current goes with a negative lepton", "[semileptonic]") {
  check_kpi(three_waves(B_minus, D_plus, pi_minus, tau_minus, nubar_tau, tau_minus.properties.mass), +1);
}

TEST_CASE("an axial meson agrees with the contraction of the tensors", "[semileptonic]") {
  const double difference = D0.properties.mass - 1.271;
  const auto check = [&](auto lepton, auto neutrino) {
    const auto D = channel(D0).to(K_minus, pi_plus, pi_minus, lepton, neutrino).with(no_barriers);
    const auto K1 =
        K1_1270_minus[fixed_width(1.271, 0.168)][S_wave](rho0_770[fixed_width(0.77, 0.15)](pi_plus, pi_minus), K_minus);
    const form_factors::axial to_K1{
        .r_A = -0.3, .r_V = 0.2, .V = single_pole(1.81), .A = single_pole(2.61), .mass = 1.271};
    check_against_trace(coupling(1, 0).fixed() * D[to_K1](K1, lepton, neutrino), [&](const event_table& events,
                                                                                     std::size_t e, const momentum& q) {
      const momentum rho = events.momentum(e, 1) + events.momentum(e, 2);
      const momentum P = rho + events.momentum(e, 0);
      const double V1 = pole(mass2(q), 1.81);
      const double timelike = difference - 0.2 * (mass2(P + q) - mass2(P)) / difference;
      return dirac::current(propagator(mass2(P), 1.271, 0.168) * propagator(mass2(rho), 0.77, 0.15) *
                            dirac::to_spin_1(P, q, across(events.momentum(e, 1) - events.momentum(e, 2), P),
                                             {difference, V1, 0.2 * V1, -0.3 * pole(mass2(q), 2.61), timelike, V1},
                                             +1));
    });
  };
  check(e_plus, nu_e);
  check(mu_plus, nu_mu);
}

TEST_CASE("a kaon with the series in z agrees with the contraction of the tensors", "[semileptonic]") {
  const double t_plus = square(D0.properties.mass + K_minus.properties.mass);
  const double t_minus = square(D0.properties.mass - K_minus.properties.mass);
  const double t_0 = t_plus * (1 - std::sqrt(1 - t_minus / t_plus));
  const auto series = [&](double q2, double pole_mass, double first, double second) {
    const auto w = [&](double t) { return std::sqrt(t_plus - t); };
    const auto at = [&](double t) {
      const auto z = [&](double from) { return (w(t) - w(from)) / (w(t) + w(from)); };
      const double phi = (t_plus - t) * (w(t) + w(t_0)) * std::pow(w(t) + w(t_minus), 1.5) / std::pow(w(t) + w(0), 5);
      return (1 + first * z(t_0) + second * square(z(t_0))) / (z(square(pole_mass)) * phi);
    };
    return at(q2) / at(0);
  };
  const form_factors::scalar to_K{z_series(D0, K_minus, 2.1122, {-2.4, 5.0}), z_series(D0, K_minus, 2.3178)};
  for (const amplitude_model& model : {to_kaon(e_plus, nu_e, to_K), to_kaon(mu_plus, nu_mu, to_K)}) {
    check_against_trace(model, [&](const event_table& events, std::size_t e, const momentum& q) {
      return dirac::to_spin_0(events.momentum(e, 0), q, series(mass2(q), 2.1122, -2.4, 5),
                              series(mass2(q), 2.3178, 0, 0));
    });
  }
}

TEST_CASE("the mean over the lepton's angles is the review's |F1|² + sin²θ (|F2|² + |F3|²)", "[semileptonic]") {
  const amplitude_model model = kpi_electrons(0);
  const double M = D_plus.properties.mass;
  std::mt19937 random(5);  // NOLINT(*-msc51-cpp)
  for (int point = 0; point < 10; ++point) {
    five_variables x = random_point(random);
    event_table events{4};  // a rule that is exact for the angles' harmonics
    for (int node = 0; node < 6; ++node) {
      x.cos_l = (node % 2 == 0 ? 1 : -1) / std::sqrt(3.0);
      x.chi = 2 * std::numbers::pi * node / 3;
      events = support::concatenated(events, x.event());
    }
    double mean = 0;
    for (const double intensity : evaluate(model, events).intensity) mean += intensity / 6;

    const double m = x.m;
    const double q = std::sqrt(x.q2);
    const double X = M * x.p();
    const double A1 = pole(x.q2, 2.5);
    const double H0 = ((M * M - m * m - x.q2) * (M + m) * A1 - 4 * X * X * r_2 * A1 / (M + m)) / (2 * m * q);
    const double H_plus = (M + m) * A1 - 2 * X * r_V * pole(x.q2, 2.1) / (M + m);
    const double H_minus = 2 * (M + m) * A1 - H_plus;
    const double T1 = pole(x.q2, 2.6);
    // The review's A_S, α A and A′ in amp's normalisation.
    const number S = 2.0 * std::polar(s_wave_size, s_wave_phase) * propagator(m * m, 1.4, 0.3);
    const number P = x.k() / std::sqrt(2.0) * propagator(m * m, 0.9, 0.05);
    const number T = 4 * square(x.k()) * std::polar(d_wave_size, d_wave_phase) * propagator(m * m, 1.43, 0.1);
    const number F10 = X * pole(x.q2, 2.2) * pole(0.3 * x.q2, 2.2) * S;
    const number F11 = 2 * std::sqrt(2.0) * q * H0 * P;
    const number F21 = 2 * q * (H_plus + H_minus) * P;
    const number F31 = 2 * q * (H_plus - H_minus) * P;
    const number F12 = X / 3 * ((M * M - m * m - x.q2) * (M + m) * T1 - X * X / (M + m) * 0.9 * T1) * T;
    const number F22 = std::sqrt(2.0 / 3) * X * m * q * (M + m) * T1 * T;
    // With the sign of F31, which is not the one that the review prints.
    const number F32 = -std::sqrt(2.0 / 3) * 2 * X * X * m * q / (M + m) * 1.2 * pole(x.q2, 2.0) * T;
    const number F1 = F10 + F11 * x.cos_K + F12 * (3 * square(x.cos_K) - 1) / 2.0;
    const number F2 = F21 / std::sqrt(2.0) + std::sqrt(1.5) * F22 * x.cos_K;
    const number F3 = F31 / std::sqrt(2.0) + std::sqrt(1.5) * F32 * x.cos_K;
    CHECK_THAT(3 * mean, WithinRel(std::norm(F1) + (1 - square(x.cos_K)) * (std::norm(F2) + std::norm(F3)), 1e-9));
  }
}

TEST_CASE("the helicity −1 dominates, and sends the positive lepton backwards", "[semileptonic]") {
  amplitude_model model = kpi_electrons(0);
  model.switch_off("S").switch_off("D");
  // Along the axis only one helicity of the W is left.
  const five_variables forward{0.9, 0.4, 0.3, 1, 0};
  const five_variables backward{0.9, 0.4, 0.3, -1, 0};
  const double sum = D_plus.properties.mass + 0.9;
  const double even = sum * pole(0.4, 2.5);
  const double odd = 2 * D_plus.properties.mass * forward.p() * r_V * pole(0.4, 2.1) / sum;
  const auto intensity = evaluate(model, support::concatenated(forward.event(), backward.event())).intensity;
  CHECK_THAT(intensity[1] / intensity[0], WithinRel(square((even + odd) / (even - odd)), 1e-6));
}

TEST_CASE("an event that rounding puts below the lepton pair's threshold gets no large weight", "[semileptonic]") {
  const five_variables ordinary{0.9, 1e-3, 0.8, 0, 1};
  const five_variables below{0.9, 1e-9, 0.8, 0, 1};
  const auto intensity = evaluate(kpi_electrons(), support::concatenated(ordinary.event(), below.event())).intensity;
  // At q² = 0 H_t equals H_0, so the flipped helicity adds as much again.
  CHECK_THAT(intensity[1], WithinRel(2 * intensity[0], 0.02));
}

TEST_CASE("the decay's angles are those that built the event, and those of its conjugate", "[semileptonic]") {
  const amplitude_model model = kpi_electrons(0);
  std::mt19937 random(6);  // NOLINT(*-msc51-cpp)
  for (unsigned point = 0; point < 10; ++point) {
    const five_variables x = random_point(random);
    const event_table event = support::lorentz_transformed(x.event(), point);
    for (const bool conjugate : {false, true}) {
      const auto angles = detail::decay_angles::of((conjugate ? model.conjugate() : model).process()).value();
      const event_table seen = conjugate ? support::mirrored(event) : event;
      CHECK_THAT(angles.q2(seen, 0), WithinAbs(x.q2, 1e-9));
      CHECK_THAT(angles.hadron_cosine(seen, 0), WithinAbs(x.cos_K, 1e-9));
      CHECK_THAT(angles.lepton_cosine(seen, 0), WithinAbs(x.cos_l, 1e-9));
      CHECK_THAT(angles.chi(seen, 0), WithinAbs(x.chi, 1e-9));
    }
  }
}

TEST_CASE("the likelihood of incoherent sums has its value and exact derivatives", "[semileptonic]") {
  amplitude_model model = kpi_muons();
  event_table data = generate(model, 300);
  const event_table mc = generate(model, 1000, {.flat = true, .seed = 2});
  double mean = 0;
  for (const double intensity : evaluate(model, mc).intensity) mean += intensity / 1000;
  double nll = 0;
  for (const double intensity : evaluate(model, data).intensity) nll -= std::log(intensity / mean);
  likelihood cached(model, {{.data = data, .mc = mc}});
  CHECK_THAT(cached(cached.start()), WithinAbs(nll, 1e-9));
  support::check_derivatives(cached);

  for (std::size_t e = 0; e < data.size(); ++e) data.weights.push_back(0.5 + 0.25 * static_cast<double>(e % 4));
  for (const char* name : {"P.mass", "P.A_pole", "P.V_pole", "S.f_plus_alpha", "D.r_V"}) model.release(name);
  likelihood shaped(model, {{.data = data, .mc = mc, .purity = param(0.9).floating(), .background = 1.0}},
                    {.compress = false});
  support::check_derivatives(shaped);
}

TEST_CASE("partial rates and the asymmetry are those of simulated events", "[semileptonic]") {
  const form_factors::scalar to_K{modified_pole(2.1122, 0.3), single_pole(2.3178)};
  const semileptonic_rates rates(D0, K_minus, mu_plus, 0.716, to_K);
  const real_vector edges{0, 0.05, 0.2, 0.6, 1.2, 1.6, unbounded};
  const yield_model parts = gaussian_values{"rates", rates.partial_rates("mu", edges)};
  const amplitude_model model = to_kaon(mu_plus, nu_mu, to_K);
  constexpr double size = 100'000;
  const event_table events = generate(model, size);
  const auto angles = detail::decay_angles::of(model.process()).value();
  for (std::size_t k = 1; k < edges.size(); ++k) {
    double count = 0;
    double excess = 0;
    for (std::size_t e = 0; e < events.size(); ++e) {
      const double q2 = support::mass2_of(events, e, {1, 2});
      if (q2 < edges[k - 1] || q2 >= edges[k]) continue;
      count += 1;
      excess += angles.lepton_cosine(events, e) > 0 ? 1 : -1;
    }
    const q2_range bin{edges[k - 1], edges[k]};
    CHECK_THAT(count, WithinAbs(size * parts.value_of(rates.width(bin) / rates.width()), 3.5 * std::sqrt(count)));
    CHECK_THAT(excess / count,
               WithinAbs(parts.value_of(rates.forward_backward_asymmetry(bin)), 3.5 / std::sqrt(count)));
  }
  CHECK_THAT(parts.value_of(rates.forward_backward_asymmetry()), WithinAbs(-0.06, 0.005));
  CHECK_THROWS_WITH(rates.width({1.9, 2.5}), has_text("is empty, or outside"));
  CHECK_THROWS_WITH(semileptonic_rates(D0, K_plus, mu_plus, 1, to_K), has_text("has no decay to"));
}

TEST_CASE("a fit of partial rates has exact derivatives", "[semileptonic]") {
  const auto floating = [](double value) { return param(value).floating(); };
  const form_factors::scalar to_K{z_series(D0, K_minus, floating(2.11), {floating(-2.4), floating(3)}),
                                  modified_pole(floating(2.3), floating(0.2))};
  const semileptonic_rates rates(D0, K_minus, mu_plus, param("f", 0.716).floating(), to_K);
  const data_table measured_rates{{{"value", {35, 30, 20}}, {"error", {0.3, 0.3, 0.2}}}};
  yield_likelihood function(gaussian_values{"rates", rates.partial_rates("mu", {0, 0.5, 1, unbounded})},
                            {measured_rates});
  support::check_derivatives(function);
}

TEST_CASE("an average of two correlated measurements has its closed form", "[semileptonic]") {
  // With errors a and b and a covariance c, the first has the weight (b² − c)/(a² + b² − 2c).
  for (const double c : {0.0, 0.5, 1.5}) {
    real_matrix errors(2, 2, c);
    errors(0, 0) = 1;
    errors(1, 1) = 4;
    const weighted_average mean = average(measured({10, 13}, errors));
    const double weight = (4 - c) / (5 - 2 * c);
    CHECK_THAT(mean.weights[0], WithinAbs(weight, 1e-12));
    CHECK_THAT(mean.value.value, WithinAbs(13 - 3 * weight, 1e-12));
    CHECK_THAT(square(mean.value.total_error()), WithinAbs((4 - c * c) / (5 - 2 * c), 1e-12));
    CHECK_THAT(mean.chi2, WithinAbs(9 / (5 - 2 * c), 1e-12));
    CHECK_THAT(mean.p_value, WithinAbs(std::erfc(std::sqrt(4.5 / (5 - 2 * c))), 1e-12));
  }
  const measurement once = measured(1, 0.1);
  CHECK_THROWS_WITH(average({once, once}), has_text("an error of their own"));
}

TEST_CASE("a joint fit of electrons and muons shares the form factors, and not the couplings", "[semileptonic]") {
  std::vector<decay_mode> modes = both_leptons();
  for (decay_mode& mode : modes) mode.model.set("P.r_V", 1).set("P.r_2", 1).set("S.phase", 4);
  modes[1].model.set("S.magnitude", -1);
  const joint_fit both = fit_together(modes, {.starts = 3});
  REQUIRE(both.converged);
  CHECK(both.shared == std::vector<std::string>{"P.r_2", "P.r_V"});
  CHECK(both.floating.size() == 6);
  for (const auto& [name, truth] : {std::pair{"P.r_V", r_V},
                                    {"P.r_2", r_2},
                                    {"e.S.magnitude", s_wave_size},
                                    {"mu.S.magnitude", s_wave_size},
                                    {"mu.S.phase", s_wave_phase}}) {
    INFO(name);
    CHECK_THAT(both.value(name), WithinAbs(truth, 3.5 * std::hypot(both.error(name), both.monte_carlo_error(name))));
  }

  // Independent fits combine by their inverse variances, as far as they are Gaussian.
  std::vector<measurement> alone;
  double nll = 0;
  for (const decay_mode& mode : both_leptons()) {
    const fit_result single = fit(mode.model, mode.samples, {.starts = 1});
    alone.push_back(measured(single.value("P.r_V"), single.error("P.r_V")));
    const mode_result& part = both.mode(mode.name);
    likelihood function(part.model, mode.samples);
    nll += function(function.start());
    CHECK(part.value("S.phase") == both.value(mode.name + ".S.phase"));
    CHECK(part.error("S.phase") == both.error(mode.name + ".S.phase"));
    CHECK(part.error("P.r_2") == both.error("P.r_2"));
  }
  CHECK_THAT(both.nll, WithinAbs(nll, 1e-8));
  CHECK_THAT(both.mode("e").nll + both.mode("mu").nll, WithinAbs(nll, 1e-8));
  const measurement mean = average(alone).value;
  CHECK_THAT(both.value("P.r_V"), WithinAbs(mean.value, 0.2 * mean.statistical()));
  CHECK_THAT(both.error("P.r_V"), WithinRel(mean.statistical(), 0.05));
  const fraction share = fractions(both.mode("mu"), {.precision = 1e-3})["S"];
  CHECK_THAT(share.value,
             WithinAbs(fractions(both_leptons()[1].model, {.precision = 1e-3})["S"].value, 3.5 * share.error));
}

TEST_CASE("a joint fit of one channel is the fit of its samples, with a constraint counted once", "[semileptonic]") {
  // Named couplings are shared. The second mode has no term that is fixed, and takes its reference from the first.
  const auto D = channel(D_plus).to(K_minus, pi_plus, mu_plus, nu_mu);
  const form_factors::vector to_P{param(r_V).constrained(1.2, 0.1), param(r_2).floating(), single_pole(2.5),
                                  single_pole(2.1)};
  const auto P = D[to_P](nonresonant<1>[fixed_width(0.9, 0.05)](K_minus, pi_plus).named("P"), mu_plus, nu_mu);
  const auto S = coupling(3, 1).named("c") *
                 D[form_factors::scalar{single_pole(2.2)}](
                     nonresonant<0>[fixed_width(1.4, 0.3)](K_minus, pi_plus).named("S"), mu_plus, nu_mu);
  const amplitude_model model = coupling(1, 0).fixed() * P + S;
  event_table weighted = generate(model, 700, {.seed = 4});
  for (std::size_t e = 0; e < weighted.size(); ++e) weighted.weights.push_back(e % 2 == 0 ? 0.4 : 1);
  const sample first = both_leptons()[1].samples[0];
  const sample second{.data = weighted, .mc = generate(model, 20'000, {.flat = true, .seed = 5})};

  const fit_result whole = fit(model, {first, second}, {.starts = 1});
  const joint_fit both = fit_together({{"a", model, {first}}, {"b", model, {second}}}, {.starts = 1});
  CHECK_THROWS_WITH(significance(both.mode("a"), {first}), has_text("one mode of a joint fit"));
  REQUIRE(both.converged);
  REQUIRE(both.floating == whole.floating);
  CHECK_THAT(both.nll, WithinAbs(whole.nll, 1e-4));
  for (const std::string& name : whole.floating) {
    INFO(name);
    CHECK_THAT(both.value(name), WithinAbs(whole.value(name), 0.01 * whole.error(name)));
    CHECK_THAT(both.error(name), WithinRel(whole.error(name), 1e-3));
    CHECK_THAT(both.monte_carlo_error(name), WithinRel(whole.monte_carlo_error(name), 1e-3));
  }

  const joint_fit carried =
      fit_together({{"b", coupling(1, 0) * P + S, {second}}, {"a", model, {first}}}, {.starts = 1});
  CHECK(carried.converged);
  CHECK(carried.floating.size() == 6);
  const joint_fit chosen = fit_together({{"b", coupling(1, 0) * P + S, {second}}}, {.starts = 1});
  CHECK(chosen.converged);
  CHECK(chosen.parameter_named("b.P.magnitude").is_chosen_reference);
}

TEST_CASE("a joint fit refuses modes that disagree", "[semileptonic]") {
  std::vector<decay_mode> modes = both_leptons();
  modes[1].model.fix("P.r_2", 0.7);
  CHECK_THROWS_WITH(fit_together(modes),
                    has_text("'P.r_2' floats from 0.8 in the mode 'e', but is fixed at 0.7 in 'mu'"));
  modes[1].own = {"P.r_2"};
  const joint_fit apart = fit_together(modes, {.starts = 1});
  CHECK(apart.shared == std::vector<std::string>{"P.r_V"});
  CHECK(apart.value("mu.P.r_2") == 0.7);
  modes[1].own = {"P.r2"};
  CHECK_THROWS_WITH(fit_together(modes), has_text("did you mean 'P.r_2'"));
  modes[1].name = "e";
  CHECK_THROWS_WITH(fit_together(modes), has_text("a name of its own"));
}

}  // namespace semileptonic_tests
