#include <amp/analysis/amplitude_fit.hpp>
#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

void check_same_intensity(const amplitude_table& a, const amplitude_table& b) {
  for (std::size_t e = 0; e < a.size(); ++e) CHECK_THAT(a.intensity[e], WithinRel(b.intensity.at(e), 1e-12));
}

}  // namespace

TEST_CASE("the conjugate of a self-conjugate final state exchanges its particles, and keeps every setting", "[model]") {
  constexpr auto D = channel(D0).to(K_S, pi_plus, pi_minus).with({.parent_radius = 2});
  amplitude_model model = coupling(1, 0) * D(rho0_770[gounaris_sakurai][radius(1.2)](pi_plus, pi_minus), K_S) +
                          coupling(2, 1) * D(Kstar_892_minus(K_S, pi_minus), pi_plus) +
                          coupling(1, 2) * D(K0star_1430_minus[lass](K_S, pi_minus), pi_plus).off();
  model.set("Kstar_892_minus.width", 0.08).switch_on("K0star_1430_minus");
  const amplitude_model conjugate = model.conjugate();
  CHECK(conjugate.process().text() == "Dbar0 -> K_S pi_plus pi_minus");
  CHECK(conjugate.parameters() == model.parameters());
  const event_table events = generate(model, 30);
  check_same_intensity(evaluate(model, events), evaluate(conjugate, support::exchanged(events, 1, 2)));
  check_same_intensity(evaluate(model, events), evaluate(conjugate.conjugate(), events));
}

TEST_CASE("the conjugate of a four-body decay mirrors space", "[model]") {
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto odd = factor([](auto p) { return 1 + epsilon(p[0], p[1], p[2], p[3]); });
  const amplitude_model model =
      coupling(1, 0) * odd * support::D4[S_wave](Kstar, rho) + coupling(1, 0.5) * support::D4[P_wave](Kstar, rho);
  CHECK(model.conjugate().process().text() == "Dbar0 -> K_plus pi_minus pi_minus pi_plus");
  const event_table events = generate(model, 30);
  check_same_intensity(evaluate(model, events), evaluate(model.conjugate(), support::mirrored(events)));
  CHECK_THAT(evaluate(model.conjugate(), events).intensity[0], !WithinRel(evaluate(model, events).intensity[0], 1e-3));
}

TEST_CASE("CP-violating couplings are fitted to both flavours at once", "[model]") {
  const auto model_with = [](const coupling& c) -> amplitude_model {
    return coupling(1, 0).fixed() * support::Ds(rho0_770(pi_plus, pi_minus), K_plus) +
           c * support::Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus);
  };
  amplitude_model model = model_with(coupling(1, 1).cp_violating());
  const amplitude_model particle = model_with(coupling(1.1, 1.3));
  const amplitude_model antiparticle = model_with(coupling(0.9, 0.7)).conjugate();
  const event_table mc = generate(model, 100'000, {.flat = true});
  const std::vector<sample> samples{{generate(particle, 4000), mc},
                                    {.data = generate(antiparticle, 4000, {.seed = 2}), .mc = mc, .conjugate = true}};
  const auto result = fit(model.release("Kstar.mass"), samples);
  REQUIRE(result.converged);
  CHECK_THAT(result.value("Kstar.cp_magnitude"), WithinAbs(0.1, 3.5 * result.error("Kstar.cp_magnitude")));
  CHECK_THAT(result.value("Kstar.cp_phase"), WithinAbs(0.3, 3.5 * result.error("Kstar.cp_phase")));
  CHECK(result.error("Kstar.cp_phase") < 0.06);

  model.set("Kstar.cp_magnitude", 0.1).set("Kstar.cp_phase", 0.3);
  const event_table events = generate(model, 100);
  check_same_intensity(evaluate(model, events), evaluate(particle, events));
  check_same_intensity(evaluate(model.conjugate(), events), evaluate(antiparticle, events));
  likelihood function(model, {{events, events}, {.data = events, .mc = events, .conjugate = true}});
  support::check_derivatives(function);
}
