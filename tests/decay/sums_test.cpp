// Non-resonant systems, sums of decays inside one resonance, and tied couplings.
#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/fractions.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

using support::D4;
using support::Ds;

TEST_CASE("a sum inside a resonance equals the sum of its chains", "[decay]") {
  const auto rho = rho0_770(pi_plus, pi_minus).named("rho");
  const auto S = a1_1260_plus[S_wave](rho, pi_plus).named("a1");
  const auto D = a1_1260_plus[D_wave](rho, pi_plus).named("a1");
  const auto sigma = a1_1260_plus(f0_500[bugg](pi_plus, pi_minus), pi_plus).named("a1");
  amplitude_model inside = coupling(2, 1).fixed() * D4(S + coupling(0.3, 1) * D - coupling(0.5, 2) * sigma, K_minus);
  const amplitude_model apart =
      coupling(2, 1) * D4(S, K_minus) + coupling(0.6, 2) * D4(D, K_minus) - coupling(1, 3) * D4(sigma, K_minus);
  CHECK(inside.term_names() == std::vector<std::string>{"a1"});
  CHECK(inside["a1_rho_D.magnitude"].value == 0.3);
  CHECK(inside["a1_f0_500.phase"].value == 2);
  const event_table events = generate(inside, 70);
  const auto expected = evaluate(apart, events).intensity;
  const auto table = evaluate(inside, events);
  for (std::size_t e = 0; e < events.size(); ++e) {
    CHECK_THAT(table.intensity[e], WithinRel(expected[e], 1e-12));
    CHECK_THAT(4 * std::norm(table.amplitude(e, "a1")),
               WithinRel(expected[e], 1e-12));  // inner couplings stay in a term
  }
  likelihood function(inside.release("a1.mass").release("rho.width"),
                      {{events, generate(inside, 200, {.flat = true})}});
  support::check_derivatives(function);
  CHECK_THROWS_WITH(coupling(1, 0) * D + coupling(1, 0) * D, has_text("would both be called 'a1_rho_D'"));
}

TEST_CASE("omega to three pions is antisymmetric in its pions", "[decay]") {
  constexpr auto D =
      channel(Ds_plus).to(pi_plus, pi_minus, pi0, K_plus).with_masses(1.96835, {0.138, 0.138, 0.138, 0.494});
  const auto shape = breit_wigner(0.775, 0.149).named("rho");
  const auto omega_to = omega_782[fixed_width];
  const auto omega = omega_to(rho0_770[shape](pi_plus, pi_minus), pi0) +
                     omega_to(rho_770_minus[shape](pi_minus, pi0), pi_plus) +
                     omega_to(rho_770_plus[shape](pi0, pi_plus), pi_minus);
  const amplitude_model model = coupling(1, 0) * D(omega, K_plus);
  const event_table events = generate(model, 20);
  const auto plain = evaluate(model, events).amplitudes;
  for (const auto& [a, b] : {std::pair{0, 1}, {1, 2}}) {
    const auto exchanged = evaluate(model, support::exchanged(events, a, b)).amplitudes;
    for (std::size_t e = 0; e < events.size(); ++e)
      CHECK(std::abs(plain[e] + exchanged[e]) < 1e-9 * std::abs(plain[e]));
  }
}

TEST_CASE("couplings of one name are tied", "[decay]") {
  constexpr auto D = channel(Ds_plus).to(pi_plus, pi0, eta);
  const auto c = coupling(0.7, 2).named("a0");
  const auto shape = fixed_width.named("a0");
  const amplitude_model model = coupling(1, 0).fixed() * D(rho_770_plus(pi_plus, pi0), eta) +
                                c * D(a0_980_plus[shape](pi_plus, eta), pi0) -
                                std::sqrt(0.5) * c * D(a0_980_0[shape](pi0, eta), pi_plus);
  const auto result = fit(model, {{generate(model, 2000), generate(model, 50'000, {.flat = true})}});
  REQUIRE(result.converged);
  CHECK(result.floating == std::vector<std::string>{"a0.magnitude", "a0.phase"});
  CHECK_THAT(result.value("a0.magnitude"), WithinAbs(0.7, 3.5 * result.error("a0.magnitude")));
  const auto table = fractions(result);
  CHECK_THAT(table["a0_980_0"].value / table["a0_980_plus"].value, WithinAbs(0.5, 0.01));  // the pions' masses differ
}

TEST_CASE("a non-resonant system has a spin factor and a barrier, and no lineshape", "[decay]") {
  const auto unit = lineshape([](auto /*x*/) { return 1.0; });
  const auto parent = Ds[barrier::at_threshold];
  const amplitude_model model =
      coupling(1, 0) * Ds(nonresonant<2>(pi_plus, pi_minus), K_plus) +
      coupling(1, 0) * parent(f2_1270[unit][barrier::at_threshold](pi_plus, pi_minus), K_plus) +
      coupling(1, 0) * Ds.phase_space_term();
  const auto table = evaluate(model, generate(model, 10));
  for (std::size_t e = 0; e < table.size(); ++e) {
    CHECK(std::abs(table.amplitude(e, "NR2_pi_plus_pi_minus") - table.amplitude(e, "f2_1270")) < 1e-14);
    CHECK(table.amplitude(e, "NR") == 1.0);
  }
  CHECK_THROWS_WITH(amplitude_model(coupling(1, 0) * Ds(nonresonant<0>[breit_wigner](pi_plus, pi_minus), K_plus)),
                    has_text("needs a value for 'mass'"));
}
