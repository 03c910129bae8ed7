// The photon, quarkonia and excited D mesons, with the source and the names of catalogue.hpp. Quarkonia have no G,
// since many of their decays pass through a photon.
#pragma once

#include <amp/physics/particle.hpp>

namespace amp::particles {

AMP_PARTICLE(photon, .spin = 1, .parity = -1, .C = -1);

// Charmonia and bottomonia. catalogue.hpp has those without spin.
AMP_PARTICLE(J_psi, .mass = 3.0969, .width = 9.26e-5, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(psi_2S, .mass = 3.686097, .width = 0.000293, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(psi_3770, .mass = 3.7737, .width = 0.0272, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(psi_4040, .mass = 4.04, .width = 0.085, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(psi_4160, .mass = 4.191, .width = 0.069, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(psi_4415, .mass = 4.415, .width = 0.11, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(chi_c1, .mass = 3.51067, .width = 0.00084, .spin = 1, .parity = +1, .C = +1);
AMP_PARTICLE(chi_c2, .mass = 3.55617, .width = 0.00197, .spin = 2, .parity = +1, .C = +1);
AMP_PARTICLE(Upsilon_1S, .mass = 9.4604, .width = 5.4e-5, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(Upsilon_2S, .mass = 10.0234, .width = 3.2e-5, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(Upsilon_4S, .mass = 10.5794, .width = 0.0205, .spin = 1, .parity = -1, .C = -1);

// Excited D mesons. The widths of the D*0 and the Ds* are too small to have been measured.
AMP_PARTICLE(Dstar0, .mass = 2.00685, .spin = 1, .parity = -1, .antiparticle = "Dstarbar0", .charm = +1);
AMP_ANTIPARTICLE(Dstarbar0, Dstar0);
AMP_PARTICLE(Dstar_plus, .mass = 2.01026, .width = 8.34e-5, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "Dstar_minus", .charm = +1);
AMP_ANTIPARTICLE(Dstar_minus, Dstar_plus);
AMP_PARTICLE(Dsstar_plus, .mass = 2.1122, .charge = +1, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Dsstar_minus", .charm = +1);
AMP_ANTIPARTICLE(Dsstar_minus, Dsstar_plus);
AMP_PARTICLE(D0star0_2300, .mass = 2.343, .width = 0.229, .spin = 0, .parity = +1, .antiparticle = "D0starbar0_2300",
             .charm = +1);
AMP_ANTIPARTICLE(D0starbar0_2300, D0star0_2300);
AMP_PARTICLE(D0star_2300_plus, .mass = 2.343, .width = 0.229, .charge = +1, .spin = 0, .parity = +1,
             .antiparticle = "D0star_2300_minus", .charm = +1);
AMP_ANTIPARTICLE(D0star_2300_minus, D0star_2300_plus);
AMP_PARTICLE(D1_2420_0, .mass = 2.4221, .width = 0.0313, .spin = 1, .parity = +1, .antiparticle = "D1bar_2420_0",
             .charm = +1);
AMP_ANTIPARTICLE(D1bar_2420_0, D1_2420_0);
AMP_PARTICLE(D1_2420_plus, .mass = 2.4221, .width = 0.0313, .charge = +1, .spin = 1, .parity = +1,
             .antiparticle = "D1_2420_minus", .charm = +1);
AMP_ANTIPARTICLE(D1_2420_minus, D1_2420_plus);
AMP_PARTICLE(D1_2430_0, .mass = 2.412, .width = 0.314, .spin = 1, .parity = +1, .antiparticle = "D1bar_2430_0",
             .charm = +1);
AMP_ANTIPARTICLE(D1bar_2430_0, D1_2430_0);
AMP_PARTICLE(D2star0_2460, .mass = 2.4611, .width = 0.0473, .spin = 2, .parity = +1, .antiparticle = "D2starbar0_2460",
             .charm = +1);
AMP_ANTIPARTICLE(D2starbar0_2460, D2star0_2460);
AMP_PARTICLE(D2star_2460_plus, .mass = 2.4611, .width = 0.0473, .charge = +1, .spin = 2, .parity = +1,
             .antiparticle = "D2star_2460_minus", .charm = +1);
AMP_ANTIPARTICLE(D2star_2460_minus, D2star_2460_plus);

}  // namespace amp::particles
