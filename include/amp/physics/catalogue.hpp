// The particles that amp knows. Masses and widths, in GeV, are those of the Particle Data Group's 2025 table for
// Monte Carlo programs (mass_width_2025.txt), which gives the middle of a range where the listings give only a range.
// The last three groups have other sources. docs/catalogue.md lists all states, their sources and their other names.
//
// A charged state ends in _plus or _minus. A neutral one has a 0 after its letters (rho0_770, Kstarbar0_892) or, where
// a spin index already stands there, at the end (a1_1260_0). States that are always neutral have none (f0_980).
#pragma once

#include <amp/physics/particle.hpp>

/// The built-in particles. docs/catalogue.md lists them, with their properties.
namespace amp::particles {

// Light pseudoscalars.
AMP_PARTICLE(pi_plus, .mass = 0.13957039, .charge = +1, .spin = 0, .parity = -1, .weak = true,
             .antiparticle = "pi_minus", .G = -1);
AMP_PARTICLE(pi_minus, .mass = 0.13957039, .charge = -1, .spin = 0, .parity = -1, .weak = true,
             .antiparticle = "pi_plus", .G = -1);
AMP_PARTICLE(pi0, .mass = 0.1349768, .spin = 0, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(eta, .mass = 0.547862, .width = 1.31e-6, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(eta_prime, .mass = 0.95778, .width = 1.88e-4, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(K_plus, .mass = 0.493677, .charge = +1, .spin = 0, .parity = -1, .strangeness = +1, .weak = true,
             .antiparticle = "K_minus");
AMP_PARTICLE(K_minus, .mass = 0.493677, .charge = -1, .spin = 0, .parity = -1, .strangeness = -1, .weak = true,
             .antiparticle = "K_plus");
AMP_PARTICLE(K0, .mass = 0.497611, .spin = 0, .parity = -1, .strangeness = +1, .weak = true, .antiparticle = "Kbar0");
AMP_PARTICLE(Kbar0, .mass = 0.497611, .spin = 0, .parity = -1, .strangeness = -1, .weak = true, .antiparticle = "K0");
AMP_PARTICLE(K_S, .mass = 0.497611, .spin = 0, .parity = -1, .strangeness = +1, .mixed_strangeness = true, .weak = true,
             .cp = +1);
AMP_PARTICLE(K_L, .mass = 0.497611, .spin = 0, .parity = -1, .strangeness = +1, .mixed_strangeness = true, .weak = true,
             .cp = -1);

// Heavy parents.
AMP_PARTICLE(D0, .mass = 1.86484, .spin = 0, .parity = -1, .weak = true, .antiparticle = "Dbar0", .charm = +1);
AMP_PARTICLE(Dbar0, .mass = 1.86484, .spin = 0, .parity = -1, .weak = true, .antiparticle = "D0", .charm = -1);
AMP_PARTICLE(D_plus, .mass = 1.86966, .charge = +1, .spin = 0, .parity = -1, .weak = true, .antiparticle = "D_minus",
             .charm = +1);
AMP_PARTICLE(D_minus, .mass = 1.86966, .charge = -1, .spin = 0, .parity = -1, .weak = true, .antiparticle = "D_plus",
             .charm = -1);
AMP_PARTICLE(Ds_plus, .mass = 1.96835, .charge = +1, .spin = 0, .parity = -1, .strangeness = +1, .weak = true,
             .antiparticle = "Ds_minus", .charm = +1);
AMP_PARTICLE(Ds_minus, .mass = 1.96835, .charge = -1, .spin = 0, .parity = -1, .strangeness = -1, .weak = true,
             .antiparticle = "Ds_plus", .charm = -1);
AMP_PARTICLE(B_plus, .mass = 5.27941, .charge = +1, .spin = 0, .parity = -1, .weak = true, .antiparticle = "B_minus",
             .beauty = +1);
AMP_PARTICLE(B_minus, .mass = 5.27941, .charge = -1, .spin = 0, .parity = -1, .weak = true, .antiparticle = "B_plus",
             .beauty = -1);
AMP_PARTICLE(Bd0, .mass = 5.27972, .spin = 0, .parity = -1, .weak = true, .antiparticle = "Bdbar0", .beauty = +1);
AMP_PARTICLE(Bdbar0, .mass = 5.27972, .spin = 0, .parity = -1, .weak = true, .antiparticle = "Bd0", .beauty = -1);
AMP_PARTICLE(Bs0, .mass = 5.36693, .spin = 0, .parity = -1, .strangeness = -1, .weak = true, .antiparticle = "Bsbar0",
             .beauty = +1);
AMP_PARTICLE(Bsbar0, .mass = 5.36693, .spin = 0, .parity = -1, .strangeness = +1, .weak = true, .antiparticle = "Bs0",
             .beauty = -1);
AMP_PARTICLE(eta_c, .mass = 2.9841, .width = 0.0305, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(chi_c0, .mass = 3.41471, .width = 0.0109, .spin = 0, .parity = +1, .C = +1, .G = +1);

// Unflavoured scalars.
AMP_PARTICLE(f0_500, .mass = 0.6, .width = 0.45, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f0_980, .mass = 0.99, .width = 0.06, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f0_1370, .mass = 1.35, .width = 0.35, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f0_1500, .mass = 1.522, .width = 0.108, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f0_1710, .mass = 1.733, .width = 0.15, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f0_2020, .mass = 1.982, .width = 0.44, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(a0_980_0, .mass = 0.98, .width = 0.075, .spin = 0, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a0_980_plus, .mass = 0.98, .width = 0.075, .charge = +1, .spin = 0, .parity = +1,
             .antiparticle = "a0_980_minus", .G = -1);
AMP_PARTICLE(a0_980_minus, .mass = 0.98, .width = 0.075, .charge = -1, .spin = 0, .parity = +1,
             .antiparticle = "a0_980_plus", .G = -1);
AMP_PARTICLE(a0_1450_0, .mass = 1.439, .width = 0.258, .spin = 0, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a0_1450_plus, .mass = 1.439, .width = 0.258, .charge = +1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1450_minus", .G = -1);
AMP_PARTICLE(a0_1450_minus, .mass = 1.439, .width = 0.258, .charge = -1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1450_plus", .G = -1);

// Unflavoured pseudoscalars.
AMP_PARTICLE(eta_1295, .mass = 1.294, .width = 0.055, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(eta_1405, .mass = 1.4087, .width = 0.0503, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(eta_1475, .mass = 1.476, .width = 0.096, .spin = 0, .parity = -1, .C = +1, .G = +1);
AMP_PARTICLE(pi0_1300, .mass = 1.3, .width = 0.4, .spin = 0, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(pi_1300_plus, .mass = 1.3, .width = 0.4, .charge = +1, .spin = 0, .parity = -1,
             .antiparticle = "pi_1300_minus", .G = -1);
AMP_PARTICLE(pi_1300_minus, .mass = 1.3, .width = 0.4, .charge = -1, .spin = 0, .parity = -1,
             .antiparticle = "pi_1300_plus", .G = -1);
AMP_PARTICLE(pi0_1800, .mass = 1.81, .width = 0.215, .spin = 0, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(pi_1800_plus, .mass = 1.81, .width = 0.215, .charge = +1, .spin = 0, .parity = -1,
             .antiparticle = "pi_1800_minus", .G = -1);
AMP_PARTICLE(pi_1800_minus, .mass = 1.81, .width = 0.215, .charge = -1, .spin = 0, .parity = -1,
             .antiparticle = "pi_1800_plus", .G = -1);

// Unflavoured vectors.
AMP_PARTICLE(rho0_770, .mass = 0.77526, .width = 0.1474, .spin = 1, .parity = -1, .C = -1, .G = +1);
AMP_PARTICLE(rho_770_plus, .mass = 0.77511, .width = 0.1491, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "rho_770_minus", .G = +1);
AMP_PARTICLE(rho_770_minus, .mass = 0.77511, .width = 0.1491, .charge = -1, .spin = 1, .parity = -1,
             .antiparticle = "rho_770_plus", .G = +1);
AMP_PARTICLE(rho0_1450, .mass = 1.465, .width = 0.4, .spin = 1, .parity = -1, .C = -1, .G = +1);
AMP_PARTICLE(rho_1450_plus, .mass = 1.465, .width = 0.4, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "rho_1450_minus", .G = +1);
AMP_PARTICLE(rho_1450_minus, .mass = 1.465, .width = 0.4, .charge = -1, .spin = 1, .parity = -1,
             .antiparticle = "rho_1450_plus", .G = +1);
AMP_PARTICLE(rho0_1700, .mass = 1.72, .width = 0.25, .spin = 1, .parity = -1, .C = -1, .G = +1);
AMP_PARTICLE(rho_1700_plus, .mass = 1.72, .width = 0.25, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "rho_1700_minus", .G = +1);
AMP_PARTICLE(rho_1700_minus, .mass = 1.72, .width = 0.25, .charge = -1, .spin = 1, .parity = -1,
             .antiparticle = "rho_1700_plus", .G = +1);
AMP_PARTICLE(omega_782, .mass = 0.78266, .width = 0.00868, .spin = 1, .parity = -1, .C = -1, .G = -1);
AMP_PARTICLE(omega_1420, .mass = 1.41, .width = 0.29, .spin = 1, .parity = -1, .C = -1, .G = -1);
AMP_PARTICLE(omega_1650, .mass = 1.67, .width = 0.315, .spin = 1, .parity = -1, .C = -1, .G = -1);
AMP_PARTICLE(phi_1020, .mass = 1.01946, .width = 0.004249, .spin = 1, .parity = -1, .C = -1, .G = -1);
AMP_PARTICLE(phi_1680, .mass = 1.68, .width = 0.15, .spin = 1, .parity = -1, .C = -1, .G = -1);
AMP_PARTICLE(pi1_1600_0, .mass = 1.645, .width = 0.37, .spin = 1, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(pi1_1600_plus, .mass = 1.645, .width = 0.37, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "pi1_1600_minus", .G = -1);
AMP_PARTICLE(pi1_1600_minus, .mass = 1.645, .width = 0.37, .charge = -1, .spin = 1, .parity = -1,
             .antiparticle = "pi1_1600_plus", .G = -1);

// Unflavoured axial vectors.
AMP_PARTICLE(a1_1260_0, .mass = 1.23, .width = 0.42, .spin = 1, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a1_1260_plus, .mass = 1.23, .width = 0.42, .charge = +1, .spin = 1, .parity = +1,
             .antiparticle = "a1_1260_minus", .G = -1);
AMP_PARTICLE(a1_1260_minus, .mass = 1.23, .width = 0.42, .charge = -1, .spin = 1, .parity = +1,
             .antiparticle = "a1_1260_plus", .G = -1);
AMP_PARTICLE(a1_1640_0, .mass = 1.655, .width = 0.25, .spin = 1, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a1_1640_plus, .mass = 1.655, .width = 0.25, .charge = +1, .spin = 1, .parity = +1,
             .antiparticle = "a1_1640_minus", .G = -1);
AMP_PARTICLE(a1_1640_minus, .mass = 1.655, .width = 0.25, .charge = -1, .spin = 1, .parity = +1,
             .antiparticle = "a1_1640_plus", .G = -1);
AMP_PARTICLE(b1_1235_0, .mass = 1.2295, .width = 0.142, .spin = 1, .parity = +1, .C = -1, .G = +1);
AMP_PARTICLE(b1_1235_plus, .mass = 1.2295, .width = 0.142, .charge = +1, .spin = 1, .parity = +1,
             .antiparticle = "b1_1235_minus", .G = +1);
AMP_PARTICLE(b1_1235_minus, .mass = 1.2295, .width = 0.142, .charge = -1, .spin = 1, .parity = +1,
             .antiparticle = "b1_1235_plus", .G = +1);
AMP_PARTICLE(h1_1170, .mass = 1.166, .width = 0.375, .spin = 1, .parity = +1, .C = -1, .G = -1);
AMP_PARTICLE(h1_1415, .mass = 1.409, .width = 0.078, .spin = 1, .parity = +1, .C = -1, .G = -1);
AMP_PARTICLE(f1_1285, .mass = 1.2818, .width = 0.023, .spin = 1, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f1_1420, .mass = 1.4284, .width = 0.0567, .spin = 1, .parity = +1, .C = +1, .G = +1);

// Unflavoured states of spin 2 and 3.
AMP_PARTICLE(f2_1270, .mass = 1.2754, .width = 0.1866, .spin = 2, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(f2_prime_1525, .mass = 1.5173, .width = 0.072, .spin = 2, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(a2_1320_0, .mass = 1.3182, .width = 0.107, .spin = 2, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a2_1320_plus, .mass = 1.3182, .width = 0.107, .charge = +1, .spin = 2, .parity = +1,
             .antiparticle = "a2_1320_minus", .G = -1);
AMP_PARTICLE(a2_1320_minus, .mass = 1.3182, .width = 0.107, .charge = -1, .spin = 2, .parity = +1,
             .antiparticle = "a2_1320_plus", .G = -1);
AMP_PARTICLE(a2_1700_0, .mass = 1.706, .width = 0.38, .spin = 2, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a2_1700_plus, .mass = 1.706, .width = 0.38, .charge = +1, .spin = 2, .parity = +1,
             .antiparticle = "a2_1700_minus", .G = -1);
AMP_PARTICLE(a2_1700_minus, .mass = 1.706, .width = 0.38, .charge = -1, .spin = 2, .parity = +1,
             .antiparticle = "a2_1700_plus", .G = -1);
AMP_PARTICLE(pi2_1670_0, .mass = 1.6706, .width = 0.258, .spin = 2, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(pi2_1670_plus, .mass = 1.6706, .width = 0.258, .charge = +1, .spin = 2, .parity = -1,
             .antiparticle = "pi2_1670_minus", .G = -1);
AMP_PARTICLE(pi2_1670_minus, .mass = 1.6706, .width = 0.258, .charge = -1, .spin = 2, .parity = -1,
             .antiparticle = "pi2_1670_plus", .G = -1);
AMP_PARTICLE(rho3_1690_0, .mass = 1.6888, .width = 0.161, .spin = 3, .parity = -1, .C = -1, .G = +1);
AMP_PARTICLE(rho3_1690_plus, .mass = 1.6888, .width = 0.161, .charge = +1, .spin = 3, .parity = -1,
             .antiparticle = "rho3_1690_minus", .G = +1);
AMP_PARTICLE(rho3_1690_minus, .mass = 1.6888, .width = 0.161, .charge = -1, .spin = 3, .parity = -1,
             .antiparticle = "rho3_1690_plus", .G = +1);

// Strange resonances.
AMP_PARTICLE(K0star0_700, .mass = 0.838, .width = 0.463, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0starbar0_700");
AMP_PARTICLE(K0starbar0_700, .mass = 0.838, .width = 0.463, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star0_700");
AMP_PARTICLE(K0star_700_plus, .mass = 0.838, .width = 0.463, .charge = +1, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0star_700_minus");
AMP_PARTICLE(K0star_700_minus, .mass = 0.838, .width = 0.463, .charge = -1, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star_700_plus");
AMP_PARTICLE(K0star0_1430, .mass = 1.43, .width = 0.27, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0starbar0_1430");
AMP_PARTICLE(K0starbar0_1430, .mass = 1.43, .width = 0.27, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star0_1430");
AMP_PARTICLE(K0star_1430_plus, .mass = 1.43, .width = 0.27, .charge = +1, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0star_1430_minus");
AMP_PARTICLE(K0star_1430_minus, .mass = 1.43, .width = 0.27, .charge = -1, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star_1430_plus");
AMP_PARTICLE(K0star0_1950, .mass = 1.957, .width = 0.17, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0starbar0_1950");
AMP_PARTICLE(K0starbar0_1950, .mass = 1.957, .width = 0.17, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star0_1950");
AMP_PARTICLE(K0star_1950_plus, .mass = 1.957, .width = 0.17, .charge = +1, .spin = 0, .parity = +1, .strangeness = +1,
             .antiparticle = "K0star_1950_minus");
AMP_PARTICLE(K0star_1950_minus, .mass = 1.957, .width = 0.17, .charge = -1, .spin = 0, .parity = +1, .strangeness = -1,
             .antiparticle = "K0star_1950_plus");
AMP_PARTICLE(Kstar0_892, .mass = 0.89555, .width = 0.0473, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstarbar0_892");
AMP_PARTICLE(Kstarbar0_892, .mass = 0.89555, .width = 0.0473, .spin = 1, .parity = -1, .strangeness = -1,
             .antiparticle = "Kstar0_892");
AMP_PARTICLE(Kstar_892_plus, .mass = 0.89167, .width = 0.0514, .charge = +1, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstar_892_minus");
AMP_PARTICLE(Kstar_892_minus, .mass = 0.89167, .width = 0.0514, .charge = -1, .spin = 1, .parity = -1,
             .strangeness = -1, .antiparticle = "Kstar_892_plus");
AMP_PARTICLE(Kstar0_1410, .mass = 1.414, .width = 0.232, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstarbar0_1410");
AMP_PARTICLE(Kstarbar0_1410, .mass = 1.414, .width = 0.232, .spin = 1, .parity = -1, .strangeness = -1,
             .antiparticle = "Kstar0_1410");
AMP_PARTICLE(Kstar_1410_plus, .mass = 1.414, .width = 0.232, .charge = +1, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstar_1410_minus");
AMP_PARTICLE(Kstar_1410_minus, .mass = 1.414, .width = 0.232, .charge = -1, .spin = 1, .parity = -1, .strangeness = -1,
             .antiparticle = "Kstar_1410_plus");
AMP_PARTICLE(Kstar0_1680, .mass = 1.718, .width = 0.32, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstarbar0_1680");
AMP_PARTICLE(Kstarbar0_1680, .mass = 1.718, .width = 0.32, .spin = 1, .parity = -1, .strangeness = -1,
             .antiparticle = "Kstar0_1680");
AMP_PARTICLE(Kstar_1680_plus, .mass = 1.718, .width = 0.32, .charge = +1, .spin = 1, .parity = -1, .strangeness = +1,
             .antiparticle = "Kstar_1680_minus");
AMP_PARTICLE(Kstar_1680_minus, .mass = 1.718, .width = 0.32, .charge = -1, .spin = 1, .parity = -1, .strangeness = -1,
             .antiparticle = "Kstar_1680_plus");
AMP_PARTICLE(K1_1270_0, .mass = 1.253, .width = 0.09, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1bar_1270_0");
AMP_PARTICLE(K1bar_1270_0, .mass = 1.253, .width = 0.09, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1270_0");
AMP_PARTICLE(K1_1270_plus, .mass = 1.253, .width = 0.09, .charge = +1, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1_1270_minus");
AMP_PARTICLE(K1_1270_minus, .mass = 1.253, .width = 0.09, .charge = -1, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1270_plus");
AMP_PARTICLE(K1_1400_0, .mass = 1.403, .width = 0.174, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1bar_1400_0");
AMP_PARTICLE(K1bar_1400_0, .mass = 1.403, .width = 0.174, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1400_0");
AMP_PARTICLE(K1_1400_plus, .mass = 1.403, .width = 0.174, .charge = +1, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1_1400_minus");
AMP_PARTICLE(K1_1400_minus, .mass = 1.403, .width = 0.174, .charge = -1, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1400_plus");
AMP_PARTICLE(K1_1650_0, .mass = 1.65, .width = 0.15, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1bar_1650_0");
AMP_PARTICLE(K1bar_1650_0, .mass = 1.65, .width = 0.15, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1650_0");
AMP_PARTICLE(K1_1650_plus, .mass = 1.65, .width = 0.15, .charge = +1, .spin = 1, .parity = +1, .strangeness = +1,
             .antiparticle = "K1_1650_minus");
AMP_PARTICLE(K1_1650_minus, .mass = 1.65, .width = 0.15, .charge = -1, .spin = 1, .parity = +1, .strangeness = -1,
             .antiparticle = "K1_1650_plus");
AMP_PARTICLE(K2star0_1430, .mass = 1.4324, .width = 0.109, .spin = 2, .parity = +1, .strangeness = +1,
             .antiparticle = "K2starbar0_1430");
AMP_PARTICLE(K2starbar0_1430, .mass = 1.4324, .width = 0.109, .spin = 2, .parity = +1, .strangeness = -1,
             .antiparticle = "K2star0_1430");
AMP_PARTICLE(K2star_1430_plus, .mass = 1.4273, .width = 0.1, .charge = +1, .spin = 2, .parity = +1, .strangeness = +1,
             .antiparticle = "K2star_1430_minus");
AMP_PARTICLE(K2star_1430_minus, .mass = 1.4273, .width = 0.1, .charge = -1, .spin = 2, .parity = +1, .strangeness = -1,
             .antiparticle = "K2star_1430_plus");
AMP_PARTICLE(K2star0_1980, .mass = 1.99, .width = 0.348, .spin = 2, .parity = +1, .strangeness = +1,
             .antiparticle = "K2starbar0_1980");
AMP_PARTICLE(K2starbar0_1980, .mass = 1.99, .width = 0.348, .spin = 2, .parity = +1, .strangeness = -1,
             .antiparticle = "K2star0_1980");
AMP_PARTICLE(K2star_1980_plus, .mass = 1.99, .width = 0.348, .charge = +1, .spin = 2, .parity = +1, .strangeness = +1,
             .antiparticle = "K2star_1980_minus");
AMP_PARTICLE(K2star_1980_minus, .mass = 1.99, .width = 0.348, .charge = -1, .spin = 2, .parity = +1, .strangeness = -1,
             .antiparticle = "K2star_1980_plus");
AMP_PARTICLE(K3star0_1780, .mass = 1.779, .width = 0.161, .spin = 3, .parity = -1, .strangeness = +1,
             .antiparticle = "K3starbar0_1780");
AMP_PARTICLE(K3starbar0_1780, .mass = 1.779, .width = 0.161, .spin = 3, .parity = -1, .strangeness = -1,
             .antiparticle = "K3star0_1780");
AMP_PARTICLE(K3star_1780_plus, .mass = 1.779, .width = 0.161, .charge = +1, .spin = 3, .parity = -1, .strangeness = +1,
             .antiparticle = "K3star_1780_minus");
AMP_PARTICLE(K3star_1780_minus, .mass = 1.779, .width = 0.161, .charge = -1, .spin = 3, .parity = -1, .strangeness = -1,
             .antiparticle = "K3star_1780_plus");

// Not in the table for Monte Carlo programs: averages of the Particle Data Group's 2026 listings. These call the
// f0(1770) f0(1810), and give the pi1(1400) as the eta pi mode of the pi1(1600).
AMP_PARTICLE(f0_1770, .mass = 1.785, .width = 0.137, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(a0_1710_0, .mass = 1.713, .width = 0.107, .spin = 0, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a0_1710_plus, .mass = 1.713, .width = 0.107, .charge = +1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1710_minus", .G = -1);
AMP_PARTICLE(a0_1710_minus, .mass = 1.713, .width = 0.107, .charge = -1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1710_plus", .G = -1);
AMP_PARTICLE(pi1_1400_0, .mass = 1.354, .width = 0.33, .spin = 1, .parity = -1, .C = +1, .G = -1);
AMP_PARTICLE(pi1_1400_plus, .mass = 1.354, .width = 0.33, .charge = +1, .spin = 1, .parity = -1,
             .antiparticle = "pi1_1400_minus", .G = -1);
AMP_PARTICLE(pi1_1400_minus, .mass = 1.354, .width = 0.33, .charge = -1, .spin = 1, .parity = -1,
             .antiparticle = "pi1_1400_plus", .G = -1);
AMP_PARTICLE(f1_1510, .mass = 1.518, .width = 0.073, .spin = 1, .parity = +1, .C = +1, .G = +1);

// Single measurements, as those listings quote them: BESIII's a0(1817), BES's X(1812) and LHCb's K(1460).
AMP_PARTICLE(a0_1817_0, .mass = 1.817, .width = 0.097, .spin = 0, .parity = +1, .C = +1, .G = -1);
AMP_PARTICLE(a0_1817_plus, .mass = 1.817, .width = 0.097, .charge = +1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1817_minus", .G = -1);
AMP_PARTICLE(a0_1817_minus, .mass = 1.817, .width = 0.097, .charge = -1, .spin = 0, .parity = +1,
             .antiparticle = "a0_1817_plus", .G = -1);
AMP_PARTICLE(X_1812, .mass = 1.812, .width = 0.105, .spin = 0, .parity = +1, .C = +1, .G = +1);
AMP_PARTICLE(K0_1460, .mass = 1.4824, .width = 0.3356, .spin = 0, .parity = -1, .strangeness = +1,
             .antiparticle = "Kbar0_1460");
AMP_PARTICLE(Kbar0_1460, .mass = 1.4824, .width = 0.3356, .spin = 0, .parity = -1, .strangeness = -1,
             .antiparticle = "K0_1460");
AMP_PARTICLE(K_1460_plus, .mass = 1.4824, .width = 0.3356, .charge = +1, .spin = 0, .parity = -1, .strangeness = +1,
             .antiparticle = "K_1460_minus");
AMP_PARTICLE(K_1460_minus, .mass = 1.4824, .width = 0.3356, .charge = -1, .spin = 0, .parity = -1, .strangeness = -1,
             .antiparticle = "K_1460_plus");

// BESIII's effective K Kbar S waves in Ds decays, each an f0 and an a0 that the data do not separate.
AMP_PARTICLE(S_980, .mass = 0.919, .width = 0.272, .spin = 0, .parity = +1);
AMP_PARTICLE(S_1710, .mass = 1.723, .width = 0.14, .spin = 0, .parity = +1);

}  // namespace amp::particles
