// B0 -> K_S pi+ pi- at the Upsilon(4S): the Dalitz plot, the time difference and the energy difference in one extended
// fit. It measures the phase of the mixing, which is -2 beta. The numbers are typical ones, and no experiment's.
#include <amp/columns.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto B = channel(Bd0).to(K_S, pi_plus, pi_minus);
  const auto decay =
      coupling(1, 0).fixed() * B(f0_980[breit_wigner(0.975, 0.07)](pi_plus, pi_minus).named("f0"), K_S) +
      coupling(0.1, 1.0) * B(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), K_S) +
      coupling(0.06, 2.5).cp_violating(param(0.1).floating(), 0) *
          B(Kstar_892_plus(K_S, pi_plus).named("Kstar"), pi_minus) +
      coupling(3.5, 4.0) * B(K0star_1430_plus[breit_wigner(1.425, 0.27)](K_S, pi_plus).named("K0star"), pi_minus);

  // [times]
  const observable error{"time_error", 0.2, 2.5};
  const auto oscillating = time_dependent(
      decay, {.mixing = {.delta_m = 0.5069, .lifetime = 1.517, .phi = param(-0.77).floating()},
              .two_sided = true,
              .resolution = {{.scale = 1.05, .bias = -0.05}, {.scale = 3, .bias = -0.3, .share = 0.08}},
              .mistag = category_mistags{{0.42, 0.25, 0.05}},
              .range = {{-20, 20}},
              .simulated = {.time_error = shapes::gaussian(error, 0.6, 0.25), .categories = {0.4, 0.3, 0.3}}});
  // [times]

  // [extended]
  const observable energy{"delta_E", -0.1, 0.1, "ΔE", "GeV"};
  const auto model = extended(
      oscillating,
      {.yield = param(6000).floating(),
       .shape = shapes::gaussian(energy, param("peak", 0).floating(), param("sigma", 0.018).floating())},
      {{.name = "continuum",
        .yield = param(6000).floating(),
        .shape = shapes::chebyshev(energy, {param("slope", -0.2).floating()}),
        .phase_space = [](auto p) { return 1 + 20 * exp(-mass2(p[1] + p[2]) / 2); },
        .times = {{.lifetime = param(0.9).floating(),
                   .prompt_share = param(0.7).floating(),
                   .simulated = {{.time_error = shapes::gaussian(error, 0.9, 0.4), .categories = {0.7, 0.2, 0.1}}}}}}});
  // [extended]
  return run(model, argc, argv);
}
