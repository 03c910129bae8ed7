// Ds+ -> pi+ pi+ pi- with a model-independent S wave of 30 knots, as BESIII analyses it. The values are made up: the
// knots start on the sum of an f0(980), an f0(1370) and a constant, and the fractions are near BESIII's.
#include <complex>
#include <vector>

#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

int main(int argc, char** argv) {
  constexpr auto Ds = channel(Ds_plus).to(pi_plus, pi_plus, pi_minus);

  const auto guess = [](double m) {
    return 0.52 / std::complex(0.95 - m * m, -0.07) + 0.79 / std::complex(1.96 - m * m, -0.35) +
           std::complex(-0.5, 1.0);
  };
  // [spline]
  std::vector<knot> knots;
  for (const double mass :
       {0.279, 0.448, 0.55,  0.647, 0.736, 0.803, 0.873, 0.921, 0.951, 0.968, 0.981, 0.993, 1.024, 1.078, 1.135,
        1.193, 1.235, 1.267, 1.297, 1.323, 1.35,  1.376, 1.402, 1.427, 1.455, 1.492, 1.557, 1.64,  1.735, 1.829}) {
    knots.push_back({mass, coupling(std::abs(guess(mass)), std::arg(guess(mass)))});
  }
  const auto S = nonresonant<0>[spline_wave(knots)](pi_plus, pi_minus).named("pipi_S");
  // [spline]

  const auto rho = rho0_770[gounaris_sakurai](pi_plus, pi_minus).named("rho770");
  const auto rho1450 = rho0_1450[gounaris_sakurai](pi_plus, pi_minus).named("rho1450");
  const auto model = coupling(1, 0).fixed() * Ds(f2_1270(pi_plus, pi_minus), pi_plus) +
                     coupling(0.1, 5.4) * Ds(rho, pi_plus) + coupling(0.48, 1.0) * Ds(rho1450, pi_plus) +
                     coupling(1, 0).fixed() * Ds(S, pi_plus);
  return run(model, argc, argv);
}
