#include <algorithm>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include <amp/physics/angular_momentum.hpp>
#include <amp/physics/baryons.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/physics/charmonia.hpp>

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
      a0_1817_plus, a0_1817_minus, X_1812, K0_1460, Kbar0_1460, K_1460_plus, K_1460_minus, S_980, S_1710, proton,
      antiproton, neutron, antineutron, Lambda, Lambdabar, Sigma_plus, Sigmabar_minus, Sigma0, Sigmabar0, Sigma_minus,
      Sigmabar_plus, Xi0, Xibar0, Xi_minus, Xibar_plus, Omega_minus, Omegabar_plus, Lambda_c_plus, Lambdabar_c_minus,
      Xi_c_plus, Xibar_c_minus, Xi_c_0, Xibar_c_0, Omega_c_0, Omegabar_c_0, Lambda_b_0, Lambdabar_b_0, Xi_b_0,
      Xibar_b_0, Xi_b_minus, Xibar_b_plus, N_1440_plus, Nbar_1440_minus, N0_1440, Nbar0_1440, N_1520_plus,
      Nbar_1520_minus, N0_1520, Nbar0_1520, N_1535_plus, Nbar_1535_minus, N0_1535, Nbar0_1535, N_1650_plus,
      Nbar_1650_minus, N0_1650, Nbar0_1650, N_1675_plus, Nbar_1675_minus, N0_1675, Nbar0_1675, N_1680_plus,
      Nbar_1680_minus, N0_1680, Nbar0_1680, N_1700_plus, Nbar_1700_minus, N0_1700, Nbar0_1700, N_1710_plus,
      Nbar_1710_minus, N0_1710, Nbar0_1710, N_1720_plus, Nbar_1720_minus, N0_1720, Nbar0_1720, N_2190_plus,
      Nbar_2190_minus, N0_2190, Nbar0_2190, Delta_1232_plus_plus, Deltabar_1232_minus_minus, Delta_1232_plus,
      Deltabar_1232_minus, Delta0_1232, Deltabar0_1232, Delta_1232_minus, Deltabar_1232_plus, Delta_1600_plus_plus,
      Deltabar_1600_minus_minus, Delta_1600_plus, Deltabar_1600_minus, Delta0_1600, Deltabar0_1600, Delta_1600_minus,
      Deltabar_1600_plus, Delta_1620_plus_plus, Deltabar_1620_minus_minus, Delta_1620_plus, Deltabar_1620_minus,
      Delta0_1620, Deltabar0_1620, Delta_1620_minus, Deltabar_1620_plus, Delta_1700_plus_plus,
      Deltabar_1700_minus_minus, Delta_1700_plus, Deltabar_1700_minus, Delta0_1700, Deltabar0_1700, Delta_1700_minus,
      Deltabar_1700_plus, Lambda_1405, Lambdabar_1405, Lambda_1520, Lambdabar_1520, Lambda_1600, Lambdabar_1600,
      Lambda_1670, Lambdabar_1670, Lambda_1690, Lambdabar_1690, Lambda_1800, Lambdabar_1800, Lambda_1810,
      Lambdabar_1810, Lambda_1820, Lambdabar_1820, Lambda_1830, Lambdabar_1830, Lambda_1890, Lambdabar_1890,
      Lambda_2100, Lambdabar_2100, Lambda_2110, Lambdabar_2110, Sigma_1385_plus, Sigmabar_1385_minus, Sigma0_1385,
      Sigmabar0_1385, Sigma_1385_minus, Sigmabar_1385_plus, Sigma_1660_plus, Sigmabar_1660_minus, Sigma0_1660,
      Sigmabar0_1660, Sigma_1660_minus, Sigmabar_1660_plus, Sigma_1670_plus, Sigmabar_1670_minus, Sigma0_1670,
      Sigmabar0_1670, Sigma_1670_minus, Sigmabar_1670_plus, Sigma_1750_plus, Sigmabar_1750_minus, Sigma0_1750,
      Sigmabar0_1750, Sigma_1750_minus, Sigmabar_1750_plus, Sigma_1775_plus, Sigmabar_1775_minus, Sigma0_1775,
      Sigmabar0_1775, Sigma_1775_minus, Sigmabar_1775_plus, Xi0_1530, Xibar0_1530, Xi_1530_minus, Xibar_1530_plus,
      photon, J_psi, psi_2S, psi_3770, psi_4040, psi_4160, psi_4415, chi_c1, chi_c2, Upsilon_1S, Upsilon_2S, Upsilon_4S,
      Dstar0, Dstarbar0, Dstar_plus, Dstar_minus, Dsstar_plus, Dsstar_minus, D0star0_2300, D0starbar0_2300,
      D0star_2300_plus, D0star_2300_minus, D1_2420_0, D1bar_2420_0, D1_2420_plus, D1_2420_minus, D1_2430_0,
      D1bar_2430_0, D2star0_2460, D2starbar0_2460, D2star_2460_plus, D2star_2460_minus);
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
    CHECK(anti->spin == state.spin);
    CHECK(anti->parity == (state.baryon != 0 ? -state.parity : state.parity));
  }
}

TEST_CASE("a state's name tells its charge, its strangeness and roughly its mass", "[particle]") {
  for (const auto& state : whole_catalogue()) {
    const std::string name(state.name);
    CAPTURE(name);
    const auto count = [&](const std::string& end) {
      return int{name.ends_with(end)} + int{name.ends_with(end + end)};
    };
    CHECK(state.charge == (name.ends_with("proton") ? state.baryon : count("_plus") - count("_minus")));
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
  const std::string folder = AMP_SOURCE_DIR "/include/amp/physics/";
  std::istringstream header(support::read_text(folder + "catalogue.hpp") + support::read_text(folder + "baryons.hpp") +
                            support::read_text(folder + "charmonia.hpp"));
  std::size_t defined = 0;
  for (std::string line; std::getline(header, line);) defined += line.starts_with("AMP_") ? 1 : 0;
  CHECK(all.size() == defined);

  const std::string page = support::read_text(AMP_SOURCE_DIR "/docs/catalogue.md");
  for (const auto& state : all) {
    CAPTURE(state.name);
    if (state.baryon < 0) continue;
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
