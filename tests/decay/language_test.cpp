#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/model/describe.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::D4;
using support::Ds;

namespace {

AMP_PARTICLE(heavy, .mass = 3.0, .weak = true);
AMP_PARTICLE(light_1, .mass = 0.2);
AMP_PARTICLE(light_2, .mass = 0.2);
AMP_PARTICLE(light_3, .mass = 0.2);
AMP_PARTICLE(bump, .mass = 1.0, .width = 0.2, .spin = 0, .parity = +1);

auto cascade_model() {
  const auto rho = rho0_770(pi_plus, pi_minus);
  return coupling(1, 0).fixed() * D4(a1_1260_plus[S_wave](rho, pi_plus), K_minus) +
         coupling(0.5, 1) * D4[D_wave](Kstarbar0_892(K_minus, pi_plus), rho) +
         coupling(0.5, 2) * D4[P_wave](Kstarbar0_892(K_minus, pi_plus), rho);
}

void check_ratio(const amplitude_table& a, const amplitude_table& b, double ratio, double tolerance) {
  REQUIRE(a.amplitudes.size() == b.amplitudes.size());
  for (std::size_t k = 0; k < a.amplitudes.size(); ++k) {
    CHECK(std::abs(a.amplitudes[k] - ratio * b.amplitudes[k]) <= tolerance * (std::abs(a.amplitudes[k]) + 1e-3));
  }
}

}  // namespace

TEST_CASE("terms are called after their resonances and waves", "[decay]") {
  const amplitude_model model = cascade_model();
  CHECK(model.term_names() ==
        std::vector<std::string>{"a1_1260_plus_rho0_770_S", "Kstarbar0_892_rho0_770_D", "Kstarbar0_892_rho0_770_P"});
  CHECK(model["rho0_770.mass"].value == 0.77526);
  CHECK(model["Kstarbar0_892_rho0_770_D.phase"].is_floating);
  CHECK_THAT(describe(model), has_text("permutations: (2 4 3 1) (3 4 2 1)"));

  const auto f0 = f0_980(pi_plus, pi_minus).named("f0");
  const amplitude_model renamed =
      (coupling(1, 0) * Ds(f0, K_plus)).named("first") + coupling(1, 0) * Ds(f0, K_plus).off();
  CHECK(renamed.term_names() == std::vector<std::string>{"first", "f0"});
  CHECK(std::ranges::count(renamed.parameters(), "f0.mass", &parameter::name) == 1);
  CHECK_FALSE(renamed.is_on("f0"));
}

TEST_CASE("a slip in a model or a name is an error", "[decay]") {
  const auto term_of = [](const auto& resonance) { return coupling(1, 0) * Ds(resonance(pi_plus, pi_minus), K_plus); };
  CHECK_THROWS_WITH(amplitude_model(term_of(f0_980) + term_of(f0_980)), has_text("two terms are called 'f0_980'"));
  CHECK_THROWS_WITH(amplitude_model(term_of(f0_980) + term_of(f0_980[breit_wigner(1.0)]).named("b")),
                    has_text("'f0_980.mass' is declared twice"));
  CHECK_THROWS_WITH(term_of(f0_980) + coupling(1, 0) * Ds.with({.parent_radius = 1})(f0_500(pi_plus, pi_minus), K_plus),
                    has_text("same masses and conventions"));
  CHECK_THROWS_WITH(lass.with(param("phi_f", 1)), has_text("did you mean 'phi_F'"));
  CHECK_THROWS_WITH(breit_wigner(1, 2, 3), has_text("at most 2 parameters"));
  amplitude_model model = support::three_terms();
  CHECK_THROWS_WITH(model.set("Kstar.widht", 1), has_text("did you mean 'Kstar.width'"));
  CHECK_THROWS_WITH(model.switch_off("kstar"), has_text("did you mean 'Kstar'"));
  CHECK_THROWS_WITH(model.set("rho.width", -0.1), has_text("cannot be negative"));
  const amplitude_model beyond = factor([](auto p) { return mass2(p[3]); }) * term_of(f0_980);
  CHECK_THROWS_WITH(generate(beyond, 1), has_text("p[3]"));
}

TEST_CASE("amplitudes are Lorentz invariant", "[decay]") {
  const amplitude_model three = support::three_terms() + coupling(1, 0) * Ds(f2_1270(pi_plus, pi_minus), K_plus) +
                                coupling(1, 0) * Ds[spin_formalism::zemach](K2star0_1430(K_plus, pi_minus), pi_plus);
  for (const amplitude_model& model : {three, amplitude_model(cascade_model())}) {
    const event_table events = generate(model, 101, {.flat = true});
    check_ratio(evaluate(model, events), evaluate(model, support::lorentz_transformed(events, 3)), 1, 1e-9);
  }
}

TEST_CASE("exchanging two daughters gives (-1)^L", "[decay]") {
  const auto formalism = GENERATE(spin_formalism::covariant, spin_formalism::zemach);
  const auto parent = Ds.with({.spin = formalism});
  const event_table events = generate(support::three_terms(), 20, {.flat = true});
  const auto values = [&](const auto& chain) { return evaluate(coupling(1, 0) * chain, events); };
  const auto vector = values(parent(rho0_770(pi_plus, pi_minus), K_plus));
  check_ratio(vector, values(parent(rho0_770(pi_minus, pi_plus), K_plus)), -1, 1e-12);
  check_ratio(vector, values(parent(K_plus, rho0_770(pi_plus, pi_minus))), -1, 1e-12);
  check_ratio(values(parent(f2_1270(pi_plus, pi_minus), K_plus)), values(parent(K_plus, f2_1270(pi_minus, pi_plus))), 1,
              1e-12);
}

TEST_CASE("identical particles are symmetrised, cached or not", "[decay]") {
  amplitude_model model = cascade_model();
  const event_table events = generate(model, 150);
  const event_table flat = generate(model, 300, {.flat = true});
  check_ratio(evaluate(model, events), evaluate(model, support::exchanged(events, 1, 2)), 1, 1e-12);

  likelihood cached(model, {{events, flat}});
  model = support::with_all_shapes_floating(model);
  likelihood floating(model, {{support::exchanged(events, 1, 2), flat}});
  CHECK_THAT(floating(floating.start()), WithinAbs(cached(cached.start()), 1e-9));
  support::check_derivatives(floating);
}

TEST_CASE("the normalised symmetrisation divides by the root of the orderings", "[decay]") {
  const auto term_of = [](const auto& parent) {
    return coupling(1, 0) * parent[S_wave](Kstarbar0_892(K_minus, pi_plus), rho0_770(pi_plus, pi_minus));
  };
  const event_table events = generate(term_of(D4), 10, {.flat = true});
  const auto normalised = term_of(D4.with({.identical_particles = symmetrisation::normalised}));
  check_ratio(evaluate(term_of(D4), events), evaluate(normalised, events), std::sqrt(2), 1e-13);
}

TEST_CASE("barrier normalisations only rescale the couplings", "[decay]") {
  const auto model_with = [](barrier form, double magnitude) -> amplitude_model {
    const auto parent = Ds.with({.parent_barrier = form, .resonance_barrier = form});
    return coupling(1, 0) * parent(f0_980(pi_plus, pi_minus), K_plus) +
           coupling(magnitude, 1) * parent(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  };
  const auto momentum2 = [](double m, double a, double b) {
    return (m * m - square(a + b)) * (m * m - square(a - b)) / (4 * m * m);
  };
  const double scale = std::sqrt((1 + 9 * momentum2(0.89555, 0.493677, 0.13957039)) *
                                 (1 + 25 * momentum2(1.96835, 0.89555, 0.13957039)));
  const double on_pole = fractions(model_with(barrier::at_pole, 1))["Kstar"].value;
  CHECK_THAT(fractions(model_with(barrier::unnormalised, scale))["Kstar"].value, WithinAbs(on_pole, 1e-12));
}

TEST_CASE("a pole beyond the limit follows the named convention", "[decay]") {
  const event_table events = generate(support::three_terms(), 5, {.flat = true});
  const auto values = [&](const auto& parent) {
    return evaluate(coupling(1, 0) * parent(rho0_1700(pi_plus, pi_minus), K_plus), events);
  };
  const auto root_n = [](double m) {
    const double parent2 = square(1.96835);
    return std::sqrt(
        1 + 25 * std::abs((parent2 - square(m + 0.493677)) * (parent2 - square(m - 0.493677)) / (4 * parent2)));
  };
  const double low = 2 * 0.13957039;
  const double range = 1.96835 - 0.493677 - low;
  const double effective = low + 0.5 * range * (1 + std::tanh((1.72 - low - 0.5 * range) / range));
  check_ratio(values(Ds), values(Ds[barrier::unnormalised]), 1, 1e-12);
  check_ratio(values(Ds[pole_outside::absolute]), values(Ds), root_n(1.72), 1e-12);
  check_ratio(values(Ds[pole_outside::effective_mass]), values(Ds), root_n(effective), 1e-12);
}

TEST_CASE("clamp changes only a negative squared momentum", "[decay]") {
  const event_table events = generate(support::three_terms(), 5, {.flat = true});
  const auto values = [&](const auto& parent, double mass) {
    return evaluate(coupling(1, 0) * parent(rho0_1700[fixed_width(mass)](pi_plus, pi_minus), K_plus), events);
  };
  // q0² is negative from M − m_K to M + m_K, which is 2.462.
  check_ratio(values(Ds, 2.4), values(Ds[barrier::unnormalised], 2.4), 1, 1e-12);
  check_ratio(values(Ds, 2.6), values(Ds[pole_outside::absolute], 2.6), 1, 1e-12);
}

TEST_CASE("the parent's barrier can take the bachelor's momentum in the resonance's frame", "[decay]") {
  const event_table events = generate(support::three_terms(), 20, {.flat = true});
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto n = [](double s) {
    const double energy = (square(1.96835) - s - square(0.493677)) / (2 * std::sqrt(s));
    return 1 + 25 * (square(energy) - square(0.493677));
  };
  const auto bare = evaluate(coupling(1, 0) * Ds[barrier::none](rho, K_plus), events);
  const auto chosen = evaluate(coupling(1, 0) * Ds[barrier_frame::resonance](rho, K_plus), events);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const double expected = std::sqrt(n(square(0.77526)) / n(support::mass2_of(events, e, {1, 2})));
    CHECK(std::abs(chosen.amplitudes[e] / bare.amplitudes[e] - expected) < 1e-10);
  }
  const amplitude_model whole = coupling(1, 0) * Ds.with({.parent_frame = barrier_frame::resonance})(K_plus, rho);
  check_ratio(evaluate(whole, events), chosen, -1, 1e-12);
  CHECK_THAT(describe(whole), has_text("in the resonance's frame"));
  CHECK_THROWS_WITH(amplitude_model(coupling(1, 0) * Ds(rho0_770[barrier_frame::resonance](pi_plus, pi_minus), K_plus)),
                    has_text("belongs on the parent"));
}

TEST_CASE("a user's particles and factor give the formula that they spell", "[decay]") {
  constexpr auto X = channel(heavy).to(light_1, light_2, light_3);
  const auto tilt = factor([](auto p, auto slope) { return 1 + slope * mass2(p[0] + p[2]); }, param("slope", 0.3));
  const auto pole = lineshape([](auto x) { return 1 / (1 - x.s - 0.2_i); });
  const amplitude_model model = coupling(2, 0.5) * tilt * X(bump[pole](light_3, light_1), light_2);
  const event_table events = generate(model, 9, {.flat = true});
  const auto table = evaluate(model, events);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto expected =
        (1 + 0.3 * support::mass2_of(events, e, {2, 1})) / std::complex(1 - support::mass2_of(events, e, {0, 2}), -0.2);
    CHECK(std::abs(table.amplitude(e, "bump") - expected) < 1e-13);
    CHECK_THAT(table.intensity[e], WithinRel(4 * std::norm(expected), 1e-12));
  }
}
