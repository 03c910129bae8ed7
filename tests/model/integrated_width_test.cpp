#include <complex>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/model/integrated_width.hpp>

#include "support/derivatives.hpp"
#include "support/events.hpp"
#include "support/models.hpp"

namespace {

/// Σ_spins ∫|A|² dΦ of a1 → ρπ in S wave, symmetrised, by the midpoint rule over the Dalitz plot. In the a1's frame A
/// is the three-vector Σ BW(s_i) t1(i, π−), over the two π+.
double a1_rate(double mass) {
  constexpr double pion2 = 0.13957039 * 0.13957039;
  constexpr int steps = 600;
  const double low = 4 * pion2;
  const double step = (square(mass - std::sqrt(pion2)) - low) / steps;
  const auto propagator = [](double s) { return 1.0 / std::complex(0.77526 * 0.77526 - s, -0.77526 * 0.1474); };
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    for (int j = 0; j < steps; ++j) {
      const double s1 = low + step * (i + 0.5);  // of the first π+ and the π−, which recoil against the second
      const double s2 = low + step * (j + 0.3);
      const double e1 = (mass * mass + pion2 - s2) / (2 * mass);
      const double e2 = (mass * mass + pion2 - s1) / (2 * mass);
      const double e3 = mass - e1 - e2;
      const double p1 = e1 * e1 - pion2;
      const double p2 = e2 * e2 - pion2;
      const double p12 = (e3 * e3 - pion2 - p1 - p2) / 2;
      if (e3 < 0 || p12 * p12 > p1 * p2) continue;
      const auto a = 2.0 * propagator(s1) + propagator(s2);  // p1 − p3 = 2 p1 + p2
      const auto b = propagator(s1) + 2.0 * propagator(s2);
      sum += std::norm(a) * p1 + std::norm(b) * p2 + 2 * (a * std::conj(b)).real() * p12;
    }
  }
  return sum * step * step / (mass * mass);
}

}  // namespace

TEST_CASE("the a1's width follows the integral of its decay", "[model]") {
  constexpr auto D = support::D4.with({.resonance_barrier = barrier::none});
  const auto rho = rho0_770[fixed_width](pi_plus, pi_minus);
  const auto unit = lineshape([](auto /*x*/, auto /*m0*/) { return 1.0; }, param("mass", 1.23));
  amplitude_model model =
      coupling(1, 0).fixed() *
          D(with_integrated_width(D, a1_1260_plus[S_wave](rho, pi_plus)).named("a1"), K_minus).named("with") +
      coupling(1, 0) * D(a1_1260_plus[S_wave][unit](rho, pi_plus), K_minus).named("without");
  const event_table events = generate(model, 12, {.flat = true});
  const auto table = evaluate(model, events);
  const double on_pole = a1_rate(1.23);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const double s = support::mass2_of(events, e, {1, 2, 3});
    const auto denominator = table.amplitude(e, "without") / table.amplitude(e, "with");
    CAPTURE(std::sqrt(s));
    CHECK_THAT(denominator.real(), WithinAbs(1.23 * 1.23 - s, 1e-10));
    CHECK_THAT(-denominator.imag(), WithinRel(1.23 * 0.42 * a1_rate(std::sqrt(s)) / on_pole, 3e-3));
  }
  likelihood function(model.release("a1.mass").release("a1.width"), {{events, generate(model, 200, {.flat = true})}});
  support::check_derivatives(function);
}
