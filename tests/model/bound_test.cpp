#include <array>
#include <complex>
#include <thread>
#include <vector>

#include <ceres/jet.h>

#include "support/bound_errors.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace {

void check_bound(const auto& amplitude, const amplitude_model& model) {
  const support::bound_errors errors = support::errors_of(amplitude, model);
  CHECK(errors.values < 1e-12);
  CHECK(errors.floats < 1e-4);
  CHECK(errors.gradient < 1e-6);
  CHECK(errors.parameters == model.floating_parameters().size());
}

auto some_events(const amplitude_model& model) { return support::events_in(generate(model, 20, {.flat = true})); }

}  // namespace

TEST_CASE("a bound model is that of a fit, however it was changed", "[model]") {
  const auto terms = support::three_terms();
  amplitude_model model = terms;
  check_bound(terms.bind(), model);
  check_bound(terms.bind({{"rho.mass", 0.7}, {"f0.phase", -1}}), model.set("rho.mass", 0.7).set("f0.phase", -1));
  model = support::opened_up(model).switch_off("Kstar");
  check_bound(terms.bind(model), model);
  check_bound(terms.bind(model).conjugate(), model.conjugate());
  check_bound(model.bind(), model);
  check_bound(terms.bind().with({{"Kstar.width", 0.06}}), amplitude_model(terms).set("Kstar.width", 0.06));

  const fit_result result = fit(terms, {sample{.data = generate(terms, 500), .efficiency = 1}});
  check_bound(terms.bind(result), result.model);
}

TEST_CASE("terms that come by += are bound, whatever their kinds", "[model]") {
  using support::Ds;
  const auto own = lineshape([](auto x, auto slope) { return exp(-slope * x.s); }, param("slope", 0.5).floating());
  const auto bump = factor([](auto p, auto a) { return 1 + a * mass2(p[0] + p[2]); }, param("a", 0.3).floating());
  auto terms = support::three_terms();
  for (const double mass : {1.1, 1.2})
    terms += coupling(0.3, mass) *
             Ds(f2_1270[breit_wigner(mass, 0.1)](pi_plus, pi_minus).named(mass > 1.15 ? "a" : "b"), K_plus);
  terms += coupling(0.5, 2) * bump * Ds(f0_500[own](pi_plus, pi_minus), K_plus).incoherent();
  const amplitude_model model = support::opened_up(terms);
  const auto amplitude = terms.bind(model);
  check_bound(amplitude, model);

  const auto p = some_events(model)[0];
  std::array<std::complex<double>, 2> sums;
  amplitude.sums(p, sums);
  CHECK_THAT(std::norm(sums[1]), WithinRel(amplitude.only("f0_500").intensity(p), 1e-13));
  CHECK_THAT(std::norm(sums[0]) + std::norm(sums[1]), WithinRel(amplitude.intensity(p), 1e-13));
  CHECK_THROWS_WITH(amplitude(p), has_text("do not interfere"));
}

TEST_CASE("a cascade is bound with its sums, its exchanges and its implied width", "[model]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto a1 = a1_1260_plus[breit_wigner(param(1.23).floating())];
  const auto terms = coupling(1, 0).fixed() *
                         support::D4(a1[S_wave](rho, pi_plus) + coupling(0.5, 1) * a1[D_wave](rho, pi_plus), K_minus) +
                     coupling(0.4, 2) * support::D4[P_wave](Kstarbar0_892(K_minus, pi_plus), rho);
  check_bound(terms.bind(), terms);
  check_bound(terms.bind().conjugate(), amplitude_model(terms).conjugate());
}

TEST_CASE("a semileptonic decay is bound with both helicities", "[model]") {
  const form_factors::scalar to_K{.f_plus = single_pole(param(1.9).floating()), .f_zero = single_pole(2.3)};
  const auto terms = coupling(1, 0).fixed() * channel(D0).to(K_minus, mu_plus, nu_mu)[to_K](K_minus, mu_plus, nu_mu);
  CHECK(terms.bind().coherent_sums() == 2);
  check_bound(terms.bind(), terms);

  // Single precision would lose 9 % at this q² of 2e-5.
  const std::array<std::array<std::array<float, 4>, 3>, 1> collinear{
      {{{{0.538670719F, 0.298462391F, 0.433563709F, 0.114492841F},
         {2.09934616F, 1.16219735F, 1.68828511F, 0.454142213F},
         {2.64170313F, -1.46065974F, -2.12184882F, -0.568635046F}}}}};
  const auto of_beauty =
      (coupling(1, 0) *
       channel(Bd0).to(e_plus, nu_e, pi_minus)[form_factors::scalar{single_pole(5.325)}](pi_minus, e_plus, nu_e))
          .bind();
  std::array<float, 1> result{};
  of_beauty.intensity(collinear, result);
  CHECK_THAT(result[0], WithinRel(of_beauty.intensity(collinear[0]), 1e-6));
}

TEST_CASE("floats, packs and Jets go through a bound model", "[model]") {
  const auto amplitude = support::three_terms().bind();
  const auto p = some_events(support::three_terms())[0];
  const auto in = [&]<class T>(const T& /*zero*/) {
    std::array<std::array<T, 4>, 3> converted{};
    for (std::size_t k = 0; k < 12; ++k) converted[k / 4][k % 4] = T(p[k / 4][k % 4]);
    return converted;
  };
  const double value = amplitude.intensity(p);
  CHECK_THAT(amplitude.intensity(in(0.0F)), WithinRel(value, 1e-4));
  CHECK_THAT(detail::lanes_of(amplitude.intensity(in(pack(0.0)))).back(), WithinRel(value, 1e-12));

  using jet = ceres::Jet<double, 3>;
  auto jets = in(jet());
  jets[0][0].v[0] = jets[1][2].v[1] = jets[2][3].v[2] = 1;
  const jet by_momenta = amplitude.intensity(jets);
  for (int d = 0; const auto& [k, mu] : {std::pair{0, 0}, {1, 2}, {2, 3}}) {
    auto above = p;
    auto below = p;
    above[k][mu] += 1e-7;
    below[k][mu] -= 1e-7;
    CHECK_THAT(by_momenta.v[d++], WithinRel((amplitude.intensity(above) - amplitude.intensity(below)) / 2e-7, 1e-5));
  }

  // Kstar.magnitude is x², at x = 2.
  std::vector<jet> x;
  for (const parameter& each : amplitude.floating())
    x.push_back(each.name == "Kstar.magnitude" ? jet(2, 0) * jet(2, 0) : jet(each.value));
  const std::complex<jet> z = amplitude.at(x.data())(p);
  const std::complex<double> slope = 4 / 0.9 * amplitude.only("Kstar")(p);
  CHECK_THAT(z.real().v[0], WithinRel(slope.real(), 1e-12));
  CHECK_THAT(z.imag().v[0], WithinRel(slope.imag(), 1e-12));
}

TEST_CASE("what a model's type lacks can be inlined", "[model]") {
  // Only inlined factors take Jets as momenta.
  const auto check_inlined = [](const auto& called, const auto& inlined, const amplitude_model& model) {
    check_bound(inlined, model);
    auto p = some_events(model)[0];
    std::vector<std::array<ceres::Jet<double, 1>, 4>> jets(p.size());
    for (std::size_t k = 0; k < 4 * p.size(); ++k) jets[k / 4][k % 4].a = p[k / 4][k % 4];
    jets[1][2].v[0] = 1;
    CHECK_THROWS_WITH(called.intensity(jets), has_text("inlining()"));
    p[1][2] += 1e-7;
    const double above = called.intensity(p);
    p[1][2] -= 2e-7;
    CHECK_THAT(inlined.intensity(jets).v[0], WithinRel((above - called.intensity(p)) / 2e-7, 1e-5));
  };
  const auto own = lineshape([](auto x, auto slope) { return exp(-slope * x.s); }, param("slope", 0.5).floating());
  const auto wave = [](const auto& shape) {
    return coupling(0.5, 2).fixed() * support::Ds(f0_500[shape](pi_plus, pi_minus), K_plus);
  };
  auto sum = support::three_terms();
  sum += wave(own);
  check_inlined(sum.bind(), sum.bind().inlining(wave(own)), sum);

  const auto decay =
      coupling(1, 0).fixed() * channel(D0).to(K_minus, e_plus, nu_e)[form_factors::scalar{own}](K_minus, e_plus, nu_e);
  check_inlined(decay.bind(), decay.bind().inlining(own), decay);

  const auto density = [](auto s) { return complex_sqrt(1 - 0.3 / s); };
  const k_matrix matrix{.channels = {phase_space(pi_plus, pi_minus), density}, .poles = {{1.0, {0.4, 0.3}}}};
  const production_vector production{.poles = {coupling(1, 0)}};
  check_inlined(wave(matrix(production)).bind(), wave(matrix.inlining(density)(production)).bind(),
                wave(matrix(production)));
  CHECK_THROWS_WITH(matrix.inlining([](auto s) { return s; }), has_text("no channel of this K-matrix"));
}

TEST_CASE("results that are floats are computed in single precision, where that is safe", "[model]") {
  // Only floats lose the 1e-9.
  const auto probe = factor([](auto p) { return ((1 + 1e-9 * p[0].E) - 1) * 1e9 / p[0].E + 1; });
  const auto terms = coupling(1, 0).fixed() * probe * support::Ds(rho0_770(pi_plus, pi_minus), K_plus);
  auto events = some_events(terms);
  std::vector<std::complex<float>> results(events.size());
  const auto check_share = [&](const auto& amplitude, double share) {
    amplitude(events, results);
    for (std::size_t e = 0; e < events.size(); ++e)
      CHECK(std::abs(std::complex<double>(results[e]) / amplitude(events[e]) - share) < 1e-4);
  };
  check_share(terms.bind(), 0.5);
  check_share(amplitude_model(terms).bind(), 1);
  check_share(terms.bind({{"rho0_770.width", 0.002}}), 1);
  const auto huge = factor([](auto p) { return (1e30 * p[0].E) * (1e30 * p[1].E) / 1e60; });
  check_share((huge * terms).bind(), 1);
  for (auto& event : events) {
    for (auto& p : event)
      p = {12.5 * p[0] + std::sqrt(155.25) * p[3], p[1], p[2], std::sqrt(155.25) * p[0] + 12.5 * p[3]};
  }
  check_share(terms.bind(), 1);
}

TEST_CASE("terms that are bound to another model keep their own lineshapes and constants", "[model]") {
  const auto with_rho = [](const auto& shape) {
    return coupling(1, 0).fixed() * support::Ds(rho0_770[shape](pi_plus, pi_minus).named("rho"), K_plus) +
           coupling(0.9, 3.0) * support::Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
           coupling(1.5, 1.0) * support::Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus);
  };
  const auto terms = with_rho(gounaris_sakurai(0.76, 0.14));
  const amplitude_model other = amplitude_model(with_rho(breit_wigner)).set("f0.phase", 2).set("rho.width", 0.2);
  const amplitude_model expected = amplitude_model(terms).set("f0.phase", 2).set("rho.width", 0.2);
  check_bound(terms.bind(other), expected);
  check_bound(terms.bind(other.conjugate()), expected.conjugate());
  std::string names;
  for (const std::string& name : terms.bind().term_names()) names += name;
  CHECK(names == "rhoKstarf0");
}

TEST_CASE("single precision in the laboratory's frame does no harm to a bound model", "[model]") {
  const auto amplitude = support::three_terms().bind();
  constexpr double boost = 300;
  const double gamma = std::hypot(1, boost);
  for (const auto& p : some_events(support::three_terms())) {
    std::array<std::array<std::array<float, 4>, 3>, 1> fast{};
    for (std::size_t k = 0; k < 3; ++k) {
      const std::array boosted{gamma * p[k][0] + boost * p[k][3], p[k][1], p[k][2], boost * p[k][0] + gamma * p[k][3]};
      std::ranges::transform(boosted, fast[0][k].begin(), [](double x) { return static_cast<float>(x); });
    }
    std::array<double, 1> in_span{};
    amplitude.intensity(fast, in_span);
    CHECK_THAT(amplitude.intensity(fast[0]), WithinRel(amplitude.intensity(p), 1e-4));
    CHECK_THAT(in_span[0], WithinRel(amplitude.intensity(p), 1e-4));
  }
}

TEST_CASE("threads share a bound model", "[model]") {
  const auto amplitude = support::three_terms().bind();
  const auto events = some_events(support::three_terms());
  std::array<double, 3> sums{};
  const auto add_up = [&](std::size_t k) {
    for (int round = 0; round < 2000; ++round) {
      for (const auto& p : events) sums.at(k) += amplitude.intensity(p);
    }
  };
  add_up(0);
  std::thread other(add_up, 1);
  add_up(2);
  other.join();
  CHECK(sums[1] == sums[0]);
  CHECK(sums[2] == sums[0]);
}

TEST_CASE("a bound model refuses what would give a wrong number", "[model]") {
  const auto terms = support::three_terms();
  const auto amplitude = terms.bind();
  auto events = some_events(terms);
  auto p = events[0];
  std::swap(p[0], p[1]);
  CHECK_THROWS_WITH(amplitude(p), has_text("lacks the masses"));
  std::vector<double> results(events.size());
  for (auto& component : events.back()[2]) component *= 1000;
  CHECK_THROWS_WITH(amplitude.intensity(events, results), has_text("at [19], an event lacks") && has_text("139.6"));
  results.pop_back();
  CHECK_THROWS_WITH(amplitude.intensity(events, results), has_text("20 events do not go with places for 19"));
  for (auto& each : p = events[0]) each[0] *= -1;
  CHECK_THROWS_WITH(amplitude(p), has_text("has the energy -"));
  CHECK_THROWS_WITH(amplitude.with({{"rho.mass", 0.7}, {"rho.mass", 0.8}}), has_text("twice"));
  CHECK_THROWS_WITH(terms.bind(support::opened_up(terms)).with({{"rho.mass", 0}}), has_text("must be positive"));
  CHECK_THROWS_WITH(terms.bind(support::with_candidate()),
                    has_text("only one of the two models has the term 'f2_1270'"));
  p.pop_back();
  CHECK_THROWS_WITH(amplitude(p), has_text("2 particles"));
  CHECK_THROWS_WITH(terms.bind({{"rho.mas", 0.7}}), has_text("did you mean 'rho.mass'"));
  CHECK_THROWS_WITH(terms.bind({{"rho.mass", 775}}), has_text("GeV"));
  CHECK_THROWS_WITH(amplitude.only("rh"), has_text("did you mean 'rho'"));
}
