// AmpGen's names for the particles of the catalogue.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include <amp/exchange/ampgen_particles.hpp>
#include <amp/physics/catalogue.hpp>
#include <amp/physics/charmonia.hpp>

namespace amp::detail::ampgen {

/// Without the antiparticles.
inline const std::map<std::string_view, particle_properties>& catalogue_by_name() {
  using namespace particles;
  static const std::map<std::string_view, particle_properties> all{{"pi+", pi_plus.properties},
                                                                   {"pi0", pi0.properties},
                                                                   {"eta0", eta.properties},
                                                                   {"eta'(958)0", eta_prime.properties},
                                                                   {"K+", K_plus.properties},
                                                                   {"K0", K0.properties},
                                                                   {"K0S0", K_S.properties},
                                                                   {"K0L0", K_L.properties},
                                                                   {"D0", D0.properties},
                                                                   {"D+", D_plus.properties},
                                                                   {"D(s)+", Ds_plus.properties},
                                                                   {"B+", B_plus.properties},
                                                                   {"B0", Bd0.properties},
                                                                   {"B(s)0", Bs0.properties},
                                                                   {"eta(c)(1S)0", eta_c.properties},
                                                                   {"chi(c0)(1P)0", chi_c0.properties},
                                                                   {"chi(c2)(1P)0", chi_c2.properties},
                                                                   {"J/psi0", J_psi.properties},
                                                                   {"psi(2S)0", psi_2S.properties},
                                                                   {"psi(3770)0", psi_3770.properties},
                                                                   {"f(0)(600)0", f0_500.properties},
                                                                   {"f(0)(980)0", f0_980.properties},
                                                                   {"f(0)(1370)0", f0_1370.properties},
                                                                   {"f(0)(1500)0", f0_1500.properties},
                                                                   {"f(0)(1710)0", f0_1710.properties},
                                                                   {"f(0)(2020)0", f0_2020.properties},
                                                                   {"a(0)(980)0", a0_980_0.properties},
                                                                   {"a(0)(980)+", a0_980_plus.properties},
                                                                   {"a(0)(1450)0", a0_1450_0.properties},
                                                                   {"a(0)(1450)+", a0_1450_plus.properties},
                                                                   {"eta(1295)0", eta_1295.properties},
                                                                   {"eta(1405)0", eta_1405.properties},
                                                                   {"eta(1475)0", eta_1475.properties},
                                                                   {"pi(1300)0", pi0_1300.properties},
                                                                   {"pi(1300)+", pi_1300_plus.properties},
                                                                   {"pi(1800)0", pi0_1800.properties},
                                                                   {"pi(1800)+", pi_1800_plus.properties},
                                                                   {"rho(770)0", rho0_770.properties},
                                                                   {"rho(770)+", rho_770_plus.properties},
                                                                   {"rho(1450)0", rho0_1450.properties},
                                                                   {"rho(1450)+", rho_1450_plus.properties},
                                                                   {"rho(1700)0", rho0_1700.properties},
                                                                   {"rho(1700)+", rho_1700_plus.properties},
                                                                   {"omega(782)0", omega_782.properties},
                                                                   {"omega(1420)0", omega_1420.properties},
                                                                   {"omega(1650)0", omega_1650.properties},
                                                                   {"phi(1020)0", phi_1020.properties},
                                                                   {"phi(1680)0", phi_1680.properties},
                                                                   {"pi(1)(1400)0", pi1_1400_0.properties},
                                                                   {"pi(1)(1400)+", pi1_1400_plus.properties},
                                                                   {"pi(1)(1600)0", pi1_1600_0.properties},
                                                                   {"pi(1)(1600)+", pi1_1600_plus.properties},
                                                                   {"a(1)(1260)0", a1_1260_0.properties},
                                                                   {"a(1)(1260)+", a1_1260_plus.properties},
                                                                   {"a(1)(1640)0", a1_1640_0.properties},
                                                                   {"a(1)(1640)+", a1_1640_plus.properties},
                                                                   {"b(1)(1235)0", b1_1235_0.properties},
                                                                   {"b(1)(1235)+", b1_1235_plus.properties},
                                                                   {"h(1)(1170)0", h1_1170.properties},
                                                                   {"f(1)(1285)0", f1_1285.properties},
                                                                   {"f(1)(1420)0", f1_1420.properties},
                                                                   {"f(1)(1510)0", f1_1510.properties},
                                                                   {"f(2)(1270)0", f2_1270.properties},
                                                                   {"f(2)'(1525)0", f2_prime_1525.properties},
                                                                   {"a(2)(1320)0", a2_1320_0.properties},
                                                                   {"a(2)(1320)+", a2_1320_plus.properties},
                                                                   {"a(2)(1700)0", a2_1700_0.properties},
                                                                   {"a(2)(1700)+", a2_1700_plus.properties},
                                                                   {"pi(2)(1670)0", pi2_1670_0.properties},
                                                                   {"pi(2)(1670)+", pi2_1670_plus.properties},
                                                                   {"K(0)*(800)0", K0star0_700.properties},
                                                                   {"K(0)*(800)+", K0star_700_plus.properties},
                                                                   {"K(0)*(1430)0", K0star0_1430.properties},
                                                                   {"K(0)*(1430)+", K0star_1430_plus.properties},
                                                                   {"K(0)*(1950)0", K0star0_1950.properties},
                                                                   {"K(0)*(1950)+", K0star_1950_plus.properties},
                                                                   {"K*(892)0", Kstar0_892.properties},
                                                                   {"K*(892)+", Kstar_892_plus.properties},
                                                                   {"K*(1410)0", Kstar0_1410.properties},
                                                                   {"K*(1410)+", Kstar_1410_plus.properties},
                                                                   {"K*(1680)0", Kstar0_1680.properties},
                                                                   {"K*(1680)+", Kstar_1680_plus.properties},
                                                                   {"K(1)(1270)0", K1_1270_0.properties},
                                                                   {"K(1)(1270)+", K1_1270_plus.properties},
                                                                   {"K(1)(1400)0", K1_1400_0.properties},
                                                                   {"K(1)(1400)+", K1_1400_plus.properties},
                                                                   {"K(1)(1650)0", K1_1650_0.properties},
                                                                   {"K(1)(1650)+", K1_1650_plus.properties},
                                                                   {"K(2)*(1430)0", K2star0_1430.properties},
                                                                   {"K(2)*(1430)+", K2star_1430_plus.properties},
                                                                   {"K(2)*(1980)0", K2star0_1980.properties},
                                                                   {"K(2)*(1980)+", K2star_1980_plus.properties},
                                                                   {"K(1460)0", K0_1460.properties},
                                                                   {"K(1460)+", K_1460_plus.properties},
                                                                   {"D*(2007)0", Dstar0.properties},
                                                                   {"D*(2010)+", Dstar_plus.properties},
                                                                   {"D(0)*(2300)0", D0star0_2300.properties},
                                                                   {"D(0)*(2300)+", D0star_2300_plus.properties},
                                                                   {"D(1)(2420)0", D1_2420_0.properties},
                                                                   {"D(1)(2420)+", D1_2420_plus.properties},
                                                                   {"D(1)(2430)0", D1_2430_0.properties},
                                                                   {"D(2)*(2460)0", D2star0_2460.properties},
                                                                   {"D(2)*(2460)+", D2star_2460_plus.properties}};
  return all;
}

/// Unless the table gives it another spin, parity or charge.
inline std::optional<particle_properties> in_catalogue(const table_particle& p) {
  const auto& all = catalogue_by_name();
  const auto own = all.find(p.name);
  const auto other = all.find(p.conjugate().name);
  if (own == all.end() && (other == all.end() || other->second.antiparticle.empty())) return {};
  const particle_properties found = own != all.end() ? own->second : antiparticle_of(other->second);
  if (found.spin != p.spin || found.parity != p.parity || found.charge != p.charge) return {};
  return found;
}

}  // namespace amp::detail::ampgen
