// Which states get the width that their decays imply, what it is made from, and fits with it.
#include <complex>

#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/model/describe.hpp>
#include <amp/model/expansion.hpp>
#include <amp/model/pole_notes.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::D4;

namespace {

auto a1_in(const auto& wave) {
  return a1_1260_plus[wave](rho0_770(pi_plus, pi_minus).named("rho"), pi_plus).named("a1");
}

/// The terms "S" and "D" of an a1, and "NR".
amplitude_model a1_in_two_waves() {
  return coupling(1, 0).fixed() * D4.phase_space_term() + coupling(0.5, 1) * D4(a1_in(S_wave), K_minus).named("S") +
         coupling(0.4, -1) * D4(a1_in(D_wave), K_minus).named("D");
}

/// The largest relative difference in a term's amplitude.
double change_in(const std::string& term, const amplitude_model& a, const amplitude_model& b) {
  const event_table events = generate(a, 30, {.flat = true});
  const auto first = evaluate(a, events);
  const auto second = evaluate(b, events);
  double largest = 0;
  for (std::size_t e = 0; e < events.size(); ++e)
    largest = std::max(largest, std::abs(first.amplitude(e, term) / second.amplitude(e, term) - 1.0));
  return largest;
}

bool shapes_float_in(const amplitude_model& model) {
  return detail::model_expansion(model, model.floating_parameters()).basis.has_floating_shapes();
}

sample small_sample_of(const amplitude_model& model) {
  return {generate(model, 100), generate(model, 300, {.flat = true, .seed = 2})};
}

}  // namespace

TEST_CASE("a width is made from the terms that are on", "[model]") {
  const amplitude_model both = a1_in_two_waves();
  const amplitude_model alone = coupling(1, 0) * D4(a1_in(S_wave), K_minus).named("S");
  CHECK(change_in("S", both, alone) > 0.01);
  CHECK(change_in("S", amplitude_model(both).switch_off("D"), alone) < 1e-12);
  CHECK(change_in("S", amplitude_model(both).set("D.magnitude", 0), alone) < 1e-12);
  CHECK(change_in("S", amplitude_model(both).switch_off("D").switch_on("D"), both) < 1e-14);
  CHECK(change_in("S", amplitude_model(both).switch_off("D").with_replaced(D4(a1_in(S_wave), K_minus).named("S")),
                  alone) < 1e-12);
  CHECK(change_in("S", both.with_replaced(D4(a1_in(S_wave), K_minus).named("D")), alone) < 1e-12);
  // The parent's P wave gives the other order of its daughters a sign.
  CHECK(change_in("S", both.with_replaced(-1 * coupling(0.4, -1) * D4(K_minus, a1_in(D_wave)).named("D")), both) <
        1e-12);

  const std::string text = describe(both);
  CHECK_THAT(text, has_text("a1 -> rho pi_plus (D), rho -> pi_plus pi_minus (P), in the term D"));
  CHECK_THAT(text, has_text("D.magnitude, D.phase"));
  CHECK_THAT(describe(amplitude_model(both).switch_off("D")), !has_text("in the term D"));
}

TEST_CASE("a resonance has one width in all its productions, and a fixed shape if its decays have fixed ratios",
          "[model]") {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, K_minus, pi_plus, pi_plus, pi_minus);
  const auto phi = phi_1020(K_plus, K_minus);
  const auto term_of = [&](const auto& wave, const auto& a1, const char* name) {
    return coupling(1, 0.5) * Ds[wave](a1, phi).named(name);
  };
  const auto a1 = a1_in(S_wave) + coupling(0.8, 1).fixed() * a1_in(D_wave);
  amplitude_model two = term_of(S_wave, a1, "first") + term_of(P_wave, a1, "second");
  CHECK_FALSE(shapes_float_in(two));
  CHECK(change_in("first", two, term_of(S_wave, a1, "first")) < 1e-12);
  CHECK(shapes_float_in(two.release("a1_rho_D.phase")));
  const auto tie = coupling(1, 0).named("tie");
  CHECK_FALSE(shapes_float_in(tie * D4(a1_in(S_wave), K_minus) + 0.3 * tie * D4(a1_in(D_wave), K_minus)));

  // Each production has its own decay, and the same propagator.
  const auto bare = a1_1260_plus[lineshape([](auto /*x*/) { return 1.0; })];
  const auto rho = rho0_770(pi_plus, pi_minus).named("rho");
  const amplitude_model apart = term_of(S_wave, a1_in(S_wave), "first") + term_of(P_wave, a1_in(D_wave), "second") +
                                term_of(S_wave, bare[S_wave](rho, pi_plus), "bare_first") +
                                term_of(P_wave, bare[D_wave](rho, pi_plus), "bare_second");
  const auto table = evaluate(apart, generate(apart, 10, {.flat = true}));
  for (std::size_t e = 0; e < table.size(); ++e) {
    const auto propagator = [&](const std::string& term) {
      return table.amplitude(e, term) / table.amplitude(e, "bare_" + term);
    };
    CHECK(std::abs(propagator("first") / propagator("second") - 1.0) < 1e-10);
  }
}

TEST_CASE("naming a convention of the two-body formula keeps that formula", "[model]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto term_of = [&](const auto& parent, const auto& a1) -> amplitude_model {
    return coupling(1, 0) * parent(a1[S_wave](rho, pi_plus), K_minus).named("X");
  };
  const auto two_body = a1_1260_plus[lineshape([](auto x) {
    const double q0 = std::sqrt(breakup_momentum2(1.23 * 1.23, square(0.77526), square(0.13957039)));
    return 1 / (1.23 * 1.23 - x.s - 1_i * 1.23 * 0.42 * x.q / q0 * 1.23 / x.m);
  })];
  const auto running = a1_1260_plus[lineshape(
      [](auto x, auto m0, auto width) { return 1 / (m0 * m0 - x.s - 1_i * m0 * x.running_width(m0, width)); },
      param("mass", 1.23), param("width", 0.42))];
  const amplitude_model expected = term_of(D4, two_body);
  for (const amplitude_model& model :
       {term_of(D4.with({.daughters_on_pole = pole_daughters::nominal}), a1_1260_plus),
        term_of(D4.with({.resonance_pole = pole_outside::absolute}), a1_1260_plus),
        term_of(D4, a1_1260_plus[pole_daughters::nominal]), term_of(D4, running[pole_outside::absolute])}) {
    CHECK(change_in("X", model, expected) < 1e-10);
    CHECK_THAT(describe(model), has_text("with the two-body width"));
  }
  CHECK_THAT(describe(expected), !has_text("Widths"));

  const amplitude_model implied = term_of(D4.with({.parent_pole = pole_outside::clamp}), a1_1260_plus);
  CHECK(change_in("X", implied, expected) > 0.1);
  CHECK(change_in("X", implied, term_of(D4, running)) < 1e-12);
  CHECK(change_in("X", implied, term_of(D4, a1_1260_plus[breit_wigner.named("a1") * exponential(0)])) < 1e-12);
  CHECK_THROWS_WITH(term_of(D4, a1_1260_plus[gounaris_sakurai]),
                    has_text("defined for a decay to two final particles"));

  const amplitude_model floating =
      support::with_all_shapes_floating(term_of(D4, running)).fix("X.magnitude").fix("X.phase");
  likelihood function(floating, {small_sample_of(floating)});
  support::check_derivatives(function);
}

TEST_CASE("a width has exact derivatives by couplings and by its daughters' shapes", "[model]") {
  const amplitude_model model = a1_in_two_waves();
  const sample events = small_sample_of(model);
  for (const amplitude_model& floating : {model, support::with_all_shapes_floating(model)}) {
    likelihood function(floating, {events});
    support::check_derivatives(function);
  }
  // A parameter that floats to a value gives what it gives when it is set.
  likelihood floated(amplitude_model(model).release("rho.width"), {events}, {.compress = false});
  likelihood fixed(amplitude_model(model).set("rho.width", 0.05), {events});
  real_vector x = floated.start();
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = floated.parameters()[i].name == "rho.width" ? 0.05 : x[i];
  CHECK_THAT(floated(x), WithinAbs(fixed(fixed.start()), 1e-4));
}

TEST_CASE("a width has exact derivatives by the parameters of a width inside it", "[model]") {
  constexpr auto Ds = channel(Ds_plus).to(pi_plus, pi_plus, pi_minus, pi0, eta);
  const auto omega = omega_782(rho0_770(pi_plus, pi_minus), pi0);
  amplitude_model model = coupling(1, 0).fixed() * Ds(b1_1235_plus[S_wave](omega, pi_plus), eta);
  likelihood function(model.release("omega_782.mass"), {small_sample_of(model)});
  support::check_derivatives(function);
}

TEST_CASE("a width is finite for any couplings and any pole, and can be held", "[model]") {
  amplitude_model model = a1_in_two_waves();
  likelihood function(model.release("a1.mass"), {small_sample_of(model)}, {.compress = false});
  const auto names = function.parameters();
  for (const double magnitude : {0.0, 1e-9, 1e6}) {
    for (const double mass : {0.1, 3 * 0.13957039, 0.5, 0.9148, 1.5, 9.0}) {
      real_vector x = function.start();
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (names[i].name == "a1.mass") x[i] = mass;
        if (names[i].role == parameter_role::magnitude) x[i] = magnitude;
      }
      const evaluation at = function.evaluate(x, derivative_order::hessian);
      CAPTURE(magnitude, mass);
      CHECK(std::isfinite(at.value));
      CHECK(std::ranges::all_of(at.hessian.entries(), [](double h) { return std::isfinite(h); }));
    }
  }
  likelihood held = function.with_shapes_fixed(function.start());
  CHECK_THAT(held(held.start()), WithinAbs(function(function.start()), 1e-9));
  support::check_derivatives(held);
}

TEST_CASE("the likelihood is smooth as a pole crosses the nominal threshold", "[model]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto K1 = K1_1270_minus[S_wave](rho, K_minus) + coupling(5, 1).fixed() * K1_1270_minus[D_wave](rho, K_minus);
  amplitude_model model = coupling(1, 0).fixed() * D4(K1, pi_plus);
  likelihood function(model.release("K1_1270_minus.mass"), {small_sample_of(model)}, {.compress = false});
  // Over each step, the trapezoidal rule on the curvature gives the change of the slope, as no corner or needle would.
  constexpr double step = 5e-4;
  evaluation before = function.evaluate({1.24}, derivative_order::hessian);
  for (int k = 1; k <= 120; ++k) {
    const evaluation at = function.evaluate({1.24 + k * step}, derivative_order::hessian);
    CAPTURE(k);
    CHECK_THAT((at.gradient[0] - before.gradient[0]) / step,
               WithinAbs((at.hessian(0, 0) + before.hessian(0, 0)) / 2, 1e-3 * at.information(0, 0)));
    before = at;
  }
}

TEST_CASE("both flavours, a range of masses and a semileptonic decay have the same width", "[model]") {
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto decays = [&](const auto& K1) {
    return K1[S_wave](rho, K_minus) + coupling(0.4, 1).named("c").cp_violating(param(0.3), param(0.2)) *
                                          K1[S_wave](Kstarbar0_892(K_minus, pi_plus), pi_minus);
  };
  const auto K1 = decays(K1_1270_minus);
  const auto shape_in = [](const amplitude_model& model) {
    const auto rate =
        model.structure().widths.at(0).width->at(model.values(), {}, derivative_order::value).along(-1, -1);
    return rate.on_pole<double>(1.0) - rate.on_pole<double>(1.3);
  };
  const amplitude_model plain = coupling(1, 0) * D4(K1, pi_plus);
  const amplitude_model ranged = coupling(1, 0) * D4.with_mass_range(1.7, 2.5)(K1, pi_plus);
  const form_factors::axial to_K1{
      .r_A = param(-0.1).floating(), .r_V = param(-0.04).floating(), .V = single_pole(1.81), .A = single_pole(2.61)};
  amplitude_model semileptonic =
      coupling(1, 0) * channel(D0).to(K_minus, pi_plus, pi_minus, e_plus, nu_e)[to_K1](K1, e_plus, nu_e);
  for (const amplitude_model& model : {plain.conjugate(), ranged, semileptonic})
    CHECK_THAT(shape_in(model), WithinAbs(shape_in(plain), 1e-9));
  CHECK_FALSE(shapes_float_in(semileptonic.fix("c.magnitude").fix("c.phase")));

  constexpr auto D = channel(D0).to(pi_plus, pi_minus, pi_plus, pi_minus);
  const amplitude_model neutral =
      coupling(1, 0).fixed() * D(a1_in(S_wave), pi_minus) + coupling(0.5, 1) * D(a1_in(D_wave), pi_minus);
  sample tagged = small_sample_of(neutral);
  tagged.tag = "cp_even";
  likelihood function(neutral, {tagged});
  support::check_derivatives(function);
}

TEST_CASE("the masses of an a1 and a K1 are found from the declared ones, on any number of threads", "[model]") {
  constexpr auto D = channel(D_plus).to(K_S, pi_plus, pi_plus, pi_minus);
  const auto Kstar = Kstar_892_minus(K_S, pi_minus);
  const auto K1 = K1bar_1400_0[breit_wigner.named("K1")];
  amplitude_model model =
      coupling(1, 0).fixed() * D(a1_in(S_wave), K_S) + coupling(0.5, -1.55) * D(a1_in(D_wave), K_S) +
      coupling(0.35, -2.68) * D(K1[S_wave](Kstar, pi_plus), pi_plus) +
      coupling(0.29, -2.24) * D(K1[D_wave](Kstar, pi_plus), pi_plus) + coupling(1.8, 2.1) * D.phase_space_term();
  const amplitude_model truth = amplitude_model(model).set("a1.mass", 1.29).set("K1.mass", 1.44);
  const sample events{generate(truth, 4500), generate(truth, 100'000, {.flat = true, .seed = 2})};
  model.release("a1.mass").release("K1.mass");
  const fit_result result = fit(model, {events}, {.starts = 3, .threads = 1});
  REQUIRE(result.converged);
  for (const char* name : {"a1.mass", "K1.mass"}) {
    CHECK_THAT(result.value(name), WithinAbs(truth[name].value, 3.5 * result.error(name)));
    CHECK_THAT(result.error(name), WithinAbs(0.012, 0.01));
  }
  CHECK(fit(model, {events}, {.starts = 3, .threads = 3}).nll == result.nll);
}

TEST_CASE("the width of an omega is found", "[model]") {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus, pi0);
  const auto omega_with = [](const auto& head) {
    return head(rho0_770(pi_plus, pi_minus), pi0) + head(rho_770_minus(pi_minus, pi0), pi_plus) +
           head(rho_770_plus(pi0, pi_plus), pi_minus);
  };
  // Over so narrow a peak the width hardly runs.
  sample events{generate(coupling(1, 0) * D(omega_with(omega_782[fixed_width]), K_S), 3000), {}};
  events.efficiency = 1;
  amplitude_model model = coupling(1, 0).fixed() * D(omega_with(omega_782), K_S);
  const fit_result result = fit(model.release("omega_782.width"), {events}, {.starts = 1});
  REQUIRE(result.converged);
  CHECK_THAT(result.value("omega_782.width"), WithinAbs(0.00868, 0.001));
}

TEST_CASE("a pole outside its range is noted, with the convention that applies", "[model]") {
  using support::Ds;
  CHECK(notes_on_poles(support::three_terms()).empty());
  amplitude_model model = support::three_terms() + coupling(1, 0) * Ds(rho0_1700(pi_plus, pi_minus), K_plus);
  REQUIRE(notes_on_poles(model).size() == 1);
  CHECK_THAT(describe(model),
             has_text("is lighter than rho0_1700 K_plus") && has_text("barrier follows pole_outside::clamp"));
  CHECK(notes_on_poles(model.switch_off("rho0_1700")).empty());
  CHECK_THAT(notes_on_poles(model.set("f0.mass", 0.2)).at(0),
             has_text("f0 (0.2 GeV)") && has_text("lineshape follows pole_outside::absolute"));

  const auto rho = rho0_770(pi_plus, pi_minus);
  const amplitude_model K1 = coupling(1, 0) * D4(K1_1270_minus[S_wave](rho, K_minus), pi_plus);
  CHECK(notes_on_poles(K1).empty());
  CHECK_THAT(describe(K1), has_text("is lighter than rho0_770 K_minus") && has_text("no convention is needed"));
  CHECK_THAT(notes_on_poles(amplitude_model(K1).set("K1_1270_minus.mass", 0.7)).at(0), has_text("above the threshold"));
  CHECK_THAT(
      notes_on_poles(coupling(1, 0) * D4(K1_1270_minus[S_wave][pole_outside::clamp](rho, K_minus), pi_plus)).at(0),
      has_text("pole_outside::clamp"));
}

TEST_CASE("lineshapes that know particles by name follow the channel's masses", "[model]") {
  constexpr double pion = 0.12;
  constexpr double kaon = 0.45;
  constexpr auto Ds = support::Ds.with_masses(1.97, {kaon, pion, pion});
  const auto term_of = [&](const auto& shape) -> amplitude_model {
    return coupling(1, 0) * Ds(f0_500[shape](pi_plus, pi_minus), K_plus).named("X");
  };
  const auto two_pions = lineshape([](auto x) {
    const auto factor = [](auto s) { return (s - 0.5 * pion * pion) * sqrt(1 - 4 * pion * pion / s); };
    constexpr double pole = 0.9264 * 0.9264;
    return 1 / (pole - x.s -
                1_i * 0.9264 * (0.5843 + 1.6663 * x.s) * exp((pole - x.s) / 1.082) * factor(x.s) / factor(pole));
  });
  CHECK(change_in("X", term_of(1 * bugg.with(param("g_4pi", 0))), term_of(two_pions)) < 1e-10);
  const auto with_channels = [](const channel_density& pions, const channel_density& kaons) {
    return flatte(0.965, param("g", 0.165) * pions, param("g_KK", 0.69) * kaons);
  };
  CHECK(change_in("X", term_of(with_channels(phase_space(pi_plus, pi_minus), phase_space(K_plus, K_minus))),
                  term_of(with_channels(phase_space(pion, pion), phase_space(kaon, kaon)))) < 1e-14);
}
