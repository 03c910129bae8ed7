// Direct CP violation in B+- -> pi+- pi+ pi-: an extended fit of the Dalitz plot and the mass of both charges, with an
// efficiency and a background in the square Dalitz plot. The numbers are typical ones, and no experiment's.
#include <amp/columns.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto B = channel(B_plus).to(pi_plus, pi_plus, pi_minus);
  const auto decay =
      cartesian(1, 0).fixed() * B(rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho"), pi_plus) +
      cartesian(0.1, 0.2).cp_violating(0.02, -0.04) * B(f2_1270(pi_plus, pi_minus), pi_plus) +
      cartesian(-0.4, 0.6).cp_violating(0.05, 0) * B(rho0_1450(pi_plus, pi_minus).named("rho1450"), pi_plus) +
      cartesian(15, -10).cp_violating(-2, 1) *
          B(f0_500[breit_wigner(0.56, 0.5)](pi_plus, pi_minus).named("sigma"), pi_plus);

  const observable mass{"mass", 5.15, 5.45, "m(πππ)", "GeV"};
  const auto model = extended(
      decay,
      {.yield = param(20'000).floating(),
       .shape = shapes::gaussian(mass, param("peak", 5.279).floating(), param("width", 0.018).floating())},
      {{.name = "combinatorial",
        .yield = param(12'000).floating(),
        .shape = shapes::exponential(mass, param("slope", -2).floating()),
        .phase_space = square_dalitz([](double m, double theta) { return (1 - m) * m * (0.1 + square(theta - 0.5)); })},
       {.name = "Kpipi",  // with the kaon taken for a pion
        .yield = param(2000).floating(),
        .shape = shapes::gaussian(mass, 5.235, 0.025),
        .phase_space = intensity(B(f0_500[breit_wigner(0.72, 0.12)](pi_plus, pi_minus), pi_plus))}});

  return run(model,
             {.efficiency = square_dalitz([](double m, double theta) { return 1 - 0.3 * m - square(theta - 0.5); }),
              .selection = veto("m13", 1.84, 1.89)},  // D0 -> pi+ pi-
             argc, argv);
}
