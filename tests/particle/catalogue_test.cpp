#include <algorithm>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include <amp/physics/angular_momentum.hpp>
#include <amp/physics/catalogue.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

using namespace amp;
using namespace amp::particles;

namespace {

template <any_particle... States>
std::vector<particle_properties> properties_of_states(States... /*states*/) {
  return {States::properties...};
}

std::vector<particle_properties> whole_catalogue() {
  return properties_of_states(
      pi_plus, pi_minus, pi0, eta, eta_prime, K_plus, K_minus, K0, Kbar0, K_S, K_L, D0, Dbar0, D_plus, D_minus, Ds_plus,
      Ds_minus, B_plus, B_minus, Bd0, Bdbar0, Bs0, Bsbar0, eta_c, chi_c0, f0_500, f0_980, f0_1370, f0_1500, f0_1710,
      f0_2020, a0_980_0, a0_980_plus, a0_980_minus, a0_1450_0, a0_1450_plus, a0_1450_minus, eta_1295, eta_1405,
      eta_1475, pi0_1300, pi_1300_plus, pi_1300_minus, pi0_1800, pi_1800_plus, pi_1800_minus, rho0_770, rho_770_plus,
      rho_770_minus, rho0_1450, rho_1450_plus, rho_1450_minus, rho0_1700, rho_1700_plus, rho_1700_minus, omega_782,
      omega_1420, omega_1650, phi_1020, phi_1680, pi1_1600_0, pi1_1600_plus, pi1_1600_minus, a1_1260_0, a1_1260_plus,
      a1_1260_minus, a1_1640_0, a1_1640_plus, a1_1640_minus, b1_1235_0, b1_1235_plus, b1_1235_minus, h1_1170, h1_1415,
      f1_1285, f1_1420, f2_1270, f2_prime_1525, a2_1320_0, a2_1320_plus, a2_1320_minus, a2_1700_0, a2_1700_plus,
      a2_1700_minus, pi2_1670_0, pi2_1670_plus, pi2_1670_minus, rho3_1690_0, rho3_1690_plus, rho3_1690_minus,
      K0star0_700, K0starbar0_700, K0star_700_plus, K0star_700_minus, K0star0_1430, K0starbar0_1430, K0star_1430_plus,
      K0star_1430_minus, K0star0_1950, K0starbar0_1950, K0star_1950_plus, K0star_1950_minus, Kstar0_892, Kstarbar0_892,
      Kstar_892_plus, Kstar_892_minus, Kstar0_1410, Kstarbar0_1410, Kstar_1410_plus, Kstar_1410_minus, Kstar0_1680,
      Kstarbar0_1680, Kstar_1680_plus, Kstar_1680_minus, K1_1270_0, K1bar_1270_0, K1_1270_plus, K1_1270_minus,
      K1_1400_0, K1bar_1400_0, K1_1400_plus, K1_1400_minus, K1_1650_0, K1bar_1650_0, K1_1650_plus, K1_1650_minus,
      K2star0_1430, K2starbar0_1430, K2star_1430_plus, K2star_1430_minus, K2star0_1980, K2starbar0_1980,
      K2star_1980_plus, K2star_1980_minus, K3star0_1780, K3starbar0_1780, K3star_1780_plus, K3star_1780_minus, f0_1770,
      a0_1710_0, a0_1710_plus, a0_1710_minus, pi1_1400_0, pi1_1400_plus, pi1_1400_minus, f1_1510, a0_1817_0,
      a0_1817_plus, a0_1817_minus, X_1812, K0_1460, Kbar0_1460, K_1460_plus, K_1460_minus, S_980, S_1710);
}

std::string spin_parity_label(const particle_properties& state) {
  return detail::spin_text(state.spin) + (state.parity > 0 ? "⁺" : "⁻");
}

void check_spin_parity(const std::string& expected, any_particle auto... states) {
  for (const auto& state : properties_of_states(states...)) {
    CAPTURE(state.name);
    CHECK(spin_parity_label(state) == expected);
  }
}

}  // namespace

TEST_CASE("an antiparticle mirrors charge and strangeness, and shares the rest", "[particle]") {
  const auto all = whole_catalogue();
  for (const auto& state : all) {
    CAPTURE(state.name);
    const auto anti = std::ranges::find(all, state.antiparticle.empty() ? state.name : state.antiparticle,
                                        &particle_properties::name);
    REQUIRE(anti != all.end());
    CHECK(anti->antiparticle == (state.antiparticle.empty() ? "" : state.name));
    CHECK(anti->charge == -state.charge);
    CHECK((anti->strangeness == -state.strangeness || state.mixed_strangeness));
    CHECK(anti->mass == state.mass);
    CHECK(anti->width == state.width);
    CHECK(anti->weak == state.weak);
    CHECK(spin_parity_label(*anti) == spin_parity_label(state));
  }
}

TEST_CASE("a state's name tells its charge, its strangeness and roughly its mass", "[particle]") {
  for (const auto& state : whole_catalogue()) {
    const std::string name(state.name);
    CAPTURE(name);
    CHECK(state.charge == int{name.ends_with("_plus")} - int{name.ends_with("_minus")});
    if (name.starts_with('K')) {
      CHECK(state.strangeness == (state.charge < 0 || name.find("bar") != std::string::npos ? -1 : +1));
    }
    std::istringstream parts(name);
    for (std::string part; std::getline(parts, part, '_');) {
      if (part.size() < 3 || part.find_first_not_of("0123456789") != std::string::npos) continue;
      const double nominal = std::stod(part) / 1000;
      CHECK_THAT(state.mass, WithinAbs(nominal, 0.01 + state.width / 2));
      CHECK(state.width > 0);
    }
  }
}

TEST_CASE("the states of BESIII's charm analyses have their spins and parities", "[particle]") {
  check_spin_parity("0⁻", eta, eta_prime, eta_1295, eta_1405, eta_1475, pi0_1300, pi_1300_plus, K0_1460, K_1460_plus);
  check_spin_parity("0⁺", f0_500, f0_980, f0_1370, f0_1500, f0_1710, f0_1770, X_1812, S_980, S_1710, a0_980_0,
                    a0_980_plus, a0_1450_0, a0_1450_plus, a0_1710_0, a0_1710_plus, a0_1817_0, a0_1817_plus, K0star0_700,
                    K0star_700_plus, K0star0_1430, K0star_1430_plus);
  check_spin_parity("1⁻", rho0_770, rho_770_plus, rho0_1450, rho_1450_plus, rho0_1700, rho_1700_plus, omega_782,
                    phi_1020, phi_1680, pi1_1400_0, pi1_1400_plus, pi1_1600_0, pi1_1600_plus, Kstar0_892,
                    Kstar_892_plus, Kstar0_1410, Kstar_1410_plus, Kstar0_1680, Kstar_1680_plus);
  check_spin_parity("1⁺", a1_1260_0, a1_1260_plus, b1_1235_0, b1_1235_plus, f1_1285, f1_1420, f1_1510, K1_1270_0,
                    K1_1270_plus, K1_1400_0, K1_1400_plus, K1_1650_0, K1_1650_plus);
  check_spin_parity("2⁺", f2_1270, f2_prime_1525, a2_1320_0, a2_1320_plus, a2_1700_0, a2_1700_plus, K2star0_1430,
                    K2star_1430_plus, K2star0_1980, K2star_1980_plus);
  check_spin_parity("3⁻", K3star0_1780, K3star_1780_plus);
}

TEST_CASE("the manual and this file list the whole catalogue", "[particle]") {
  const auto all = whole_catalogue();
  std::istringstream header(support::read_text(AMP_SOURCE_DIR "/include/amp/physics/catalogue.hpp"));
  std::size_t defined = 0;
  for (std::string line; std::getline(header, line);) defined += line.starts_with("AMP_PARTICLE(") ? 1 : 0;
  CHECK(all.size() == defined);

  const std::string page = support::read_text(AMP_SOURCE_DIR "/docs/catalogue.md");
  for (const auto& state : all) {
    CAPTURE(state.name);
    const std::size_t place = page.find('`' + std::string(state.name) + '`', page.find("## States"));
    REQUIRE(place != std::string::npos);
    std::istringstream cells(page.substr(page.find('|', place)));
    char bar = 0;
    std::string label;
    double mass = 0;
    double width = 0;
    cells >> bar >> label >> bar >> mass >> bar >> width;
    CHECK(label == spin_parity_label(state));
    CHECK(mass == state.mass);
    CHECK(width == state.width);
  }
}
