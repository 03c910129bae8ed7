#include <amp/physics/catalogue.hpp>
#include <amp/physics/selection_rules.hpp>

#include "support/catch.hpp"

using namespace amp::particles;
using amp::detail::unnamed;
using amp::detail::vertex_fault;

namespace {

template <class Parent, class First, class Second>
constexpr auto rule(Parent /*parent*/, First /*first*/, Second /*second*/, int wave = unnamed, double spin = unnamed) {
  using amp::detail::quantum_numbers_of;
  return amp::detail::choose_wave({quantum_numbers_of(Parent::properties), quantum_numbers_of(First::properties),
                                   quantum_numbers_of(Second::properties), std::same_as<First, Second>, wave, spin});
}

}  // namespace

TEST_CASE("a vertex with one allowed wave gets it", "[particle]") {
  const auto wave_of = [](auto choice) { return choice.fault == vertex_fault::none ? choice.wave : -1; };
  CHECK(wave_of(rule(rho0_770, pi_plus, pi_minus)) == 1);
  CHECK(wave_of(rule(f2_1270, pi0, pi0)) == 2);
  CHECK(wave_of(rule(omega_782, rho0_770, pi0)) == 1);
  CHECK(wave_of(rule(a2_1320_plus, rho0_770, pi_plus)) == 2);
  CHECK(wave_of(rule(D0, a1_1260_plus, K_minus)) == 1);  // a weak decay: it violates parity
  CHECK(wave_of(rule(Kstar_892_plus, K_S, pi_plus)) == 1);
  CHECK(wave_of(rule(Kstar_892_minus, K_S, pi_minus)) == 1);
  CHECK(wave_of(rule(phi_1020, K_S, K_L)) == 1);
  CHECK(wave_of(rule(f0_500, K_plus, K_minus)) == 0);  // thresholds are not enforced
}

TEST_CASE("each rule forbids its decays", "[particle]") {
  CHECK(rule(rho0_770, pi_plus, pi0).fault == vertex_fault::charge);
  CHECK(rule(rho0_770, K_plus, pi_minus).fault == vertex_fault::strangeness);
  CHECK(rule(Kstar0_892, K_minus, pi_plus).fault == vertex_fault::strangeness);
  CHECK(rule(rho0_770, K_S, pi0).fault == vertex_fault::strangeness);
  CHECK(rule(rho0_770, pi_plus, pi_minus, 2).fault == vertex_fault::angular_momentum);
  CHECK(rule(a1_1260_plus, pi_plus, pi0).fault == vertex_fault::parity);
  CHECK(rule(a1_1260_plus, rho0_770, pi_plus, 1).fault == vertex_fault::parity);
  CHECK(rule(rho0_770, pi0, pi0).fault == vertex_fault::bose_symmetry);
}

TEST_CASE("no wave is chosen silently", "[particle]") {
  CHECK(rule(a1_1260_plus, rho0_770, pi_plus).fault == vertex_fault::several_waves);
  CHECK(rule(D0, Kstarbar0_892, rho0_770).fault == vertex_fault::several_waves);
  CHECK(rule(D0, Kstarbar0_892, rho0_770, 2).total_spin == 2);
  CHECK(rule(phi_1680, omega_782, rho0_770, 1).fault == vertex_fault::several_total_spins);
  CHECK(rule(phi_1680, omega_782, rho0_770, 1, 2).fault == vertex_fault::none);
}
