// The common baryons, with the source and the names of catalogue.hpp. An antibaryon has `bar` after its letters, and
// its own charge.
#pragma once

#include <amp/physics/particle.hpp>

namespace amp::particles {

// Ground states.
AMP_PARTICLE(proton, .mass = 0.93827208816, .charge = +1, .spin = 0.5, .parity = +1, .antiparticle = "antiproton",
             .baryon = 1);
AMP_ANTIPARTICLE(antiproton, proton);
AMP_PARTICLE(neutron, .mass = 0.9395654205, .spin = 0.5, .parity = +1, .antiparticle = "antineutron", .baryon = 1);
AMP_ANTIPARTICLE(antineutron, neutron);
AMP_PARTICLE(Lambda, .mass = 1.115683, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Lambdabar", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar, Lambda);
AMP_PARTICLE(Sigma_plus, .mass = 1.18937, .charge = +1, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Sigmabar_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_minus, Sigma_plus);
AMP_PARTICLE(Sigma0, .mass = 1.192642, .width = 8.9e-6, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Sigmabar0", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0, Sigma0);
AMP_PARTICLE(Sigma_minus, .mass = 1.197449, .charge = -1, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Sigmabar_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_plus, Sigma_minus);
AMP_PARTICLE(Xi0, .mass = 1.31486, .spin = 0.5, .parity = +1, .strangeness = -2, .weak = true, .antiparticle = "Xibar0",
             .baryon = 1);
AMP_ANTIPARTICLE(Xibar0, Xi0);
AMP_PARTICLE(Xi_minus, .mass = 1.32171, .charge = -1, .spin = 0.5, .parity = +1, .strangeness = -2, .weak = true,
             .antiparticle = "Xibar_plus", .baryon = 1);
AMP_ANTIPARTICLE(Xibar_plus, Xi_minus);
AMP_PARTICLE(Omega_minus, .mass = 1.67245, .charge = -1, .spin = 1.5, .parity = +1, .strangeness = -3, .weak = true,
             .antiparticle = "Omegabar_plus", .baryon = 1);
AMP_ANTIPARTICLE(Omegabar_plus, Omega_minus);
AMP_PARTICLE(Lambda_c_plus, .mass = 2.28646, .charge = +1, .spin = 0.5, .parity = +1, .weak = true,
             .antiparticle = "Lambdabar_c_minus", .charm = +1, .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_c_minus, Lambda_c_plus);
AMP_PARTICLE(Xi_c_plus, .mass = 2.46771, .charge = +1, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Xibar_c_minus", .charm = +1, .baryon = 1);
AMP_ANTIPARTICLE(Xibar_c_minus, Xi_c_plus);
AMP_PARTICLE(Xi_c_0, .mass = 2.47044, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Xibar_c_0", .charm = +1, .baryon = 1);
AMP_ANTIPARTICLE(Xibar_c_0, Xi_c_0);
AMP_PARTICLE(Omega_c_0, .mass = 2.6953, .spin = 0.5, .parity = +1, .strangeness = -2, .weak = true,
             .antiparticle = "Omegabar_c_0", .charm = +1, .baryon = 1);
AMP_ANTIPARTICLE(Omegabar_c_0, Omega_c_0);
AMP_PARTICLE(Lambda_b_0, .mass = 5.61957, .spin = 0.5, .parity = +1, .weak = true, .antiparticle = "Lambdabar_b_0",
             .beauty = -1, .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_b_0, Lambda_b_0);
AMP_PARTICLE(Xi_b_0, .mass = 5.7917, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Xibar_b_0", .beauty = -1, .baryon = 1);
AMP_ANTIPARTICLE(Xibar_b_0, Xi_b_0);
AMP_PARTICLE(Xi_b_minus, .mass = 5.797, .charge = -1, .spin = 0.5, .parity = +1, .strangeness = -1, .weak = true,
             .antiparticle = "Xibar_b_plus", .beauty = -1, .baryon = 1);
AMP_ANTIPARTICLE(Xibar_b_plus, Xi_b_minus);

// Nucleon and Δ resonances.
AMP_PARTICLE(N_1440_plus, .mass = 1.44, .width = 0.35, .charge = +1, .spin = 0.5, .parity = +1,
             .antiparticle = "Nbar_1440_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1440_minus, N_1440_plus);
AMP_PARTICLE(N0_1440, .mass = 1.44, .width = 0.35, .spin = 0.5, .parity = +1, .antiparticle = "Nbar0_1440",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1440, N0_1440);
AMP_PARTICLE(N_1520_plus, .mass = 1.515, .width = 0.11, .charge = +1, .spin = 1.5, .parity = -1,
             .antiparticle = "Nbar_1520_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1520_minus, N_1520_plus);
AMP_PARTICLE(N0_1520, .mass = 1.515, .width = 0.11, .spin = 1.5, .parity = -1, .antiparticle = "Nbar0_1520",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1520, N0_1520);
AMP_PARTICLE(N_1535_plus, .mass = 1.53, .width = 0.15, .charge = +1, .spin = 0.5, .parity = -1,
             .antiparticle = "Nbar_1535_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1535_minus, N_1535_plus);
AMP_PARTICLE(N0_1535, .mass = 1.53, .width = 0.15, .spin = 0.5, .parity = -1, .antiparticle = "Nbar0_1535",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1535, N0_1535);
AMP_PARTICLE(N_1650_plus, .mass = 1.65, .width = 0.125, .charge = +1, .spin = 0.5, .parity = -1,
             .antiparticle = "Nbar_1650_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1650_minus, N_1650_plus);
AMP_PARTICLE(N0_1650, .mass = 1.65, .width = 0.125, .spin = 0.5, .parity = -1, .antiparticle = "Nbar0_1650",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1650, N0_1650);
AMP_PARTICLE(N_1675_plus, .mass = 1.675, .width = 0.145, .charge = +1, .spin = 2.5, .parity = -1,
             .antiparticle = "Nbar_1675_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1675_minus, N_1675_plus);
AMP_PARTICLE(N0_1675, .mass = 1.675, .width = 0.145, .spin = 2.5, .parity = -1, .antiparticle = "Nbar0_1675",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1675, N0_1675);
AMP_PARTICLE(N_1680_plus, .mass = 1.685, .width = 0.12, .charge = +1, .spin = 2.5, .parity = +1,
             .antiparticle = "Nbar_1680_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1680_minus, N_1680_plus);
AMP_PARTICLE(N0_1680, .mass = 1.685, .width = 0.12, .spin = 2.5, .parity = +1, .antiparticle = "Nbar0_1680",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1680, N0_1680);
AMP_PARTICLE(N_1700_plus, .mass = 1.72, .width = 0.2, .charge = +1, .spin = 1.5, .parity = -1,
             .antiparticle = "Nbar_1700_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1700_minus, N_1700_plus);
AMP_PARTICLE(N0_1700, .mass = 1.72, .width = 0.2, .spin = 1.5, .parity = -1, .antiparticle = "Nbar0_1700", .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1700, N0_1700);
AMP_PARTICLE(N_1710_plus, .mass = 1.71, .width = 0.14, .charge = +1, .spin = 0.5, .parity = +1,
             .antiparticle = "Nbar_1710_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1710_minus, N_1710_plus);
AMP_PARTICLE(N0_1710, .mass = 1.71, .width = 0.14, .spin = 0.5, .parity = +1, .antiparticle = "Nbar0_1710",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1710, N0_1710);
AMP_PARTICLE(N_1720_plus, .mass = 1.72, .width = 0.25, .charge = +1, .spin = 1.5, .parity = +1,
             .antiparticle = "Nbar_1720_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_1720_minus, N_1720_plus);
AMP_PARTICLE(N0_1720, .mass = 1.72, .width = 0.25, .spin = 1.5, .parity = +1, .antiparticle = "Nbar0_1720",
             .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_1720, N0_1720);
AMP_PARTICLE(N_2190_plus, .mass = 2.18, .width = 0.4, .charge = +1, .spin = 3.5, .parity = -1,
             .antiparticle = "Nbar_2190_minus", .baryon = 1);
AMP_ANTIPARTICLE(Nbar_2190_minus, N_2190_plus);
AMP_PARTICLE(N0_2190, .mass = 2.18, .width = 0.4, .spin = 3.5, .parity = -1, .antiparticle = "Nbar0_2190", .baryon = 1);
AMP_ANTIPARTICLE(Nbar0_2190, N0_2190);
AMP_PARTICLE(Delta_1232_plus_plus, .mass = 1.232, .width = 0.117, .charge = +2, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1232_minus_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1232_minus_minus, Delta_1232_plus_plus);
AMP_PARTICLE(Delta_1232_plus, .mass = 1.232, .width = 0.117, .charge = +1, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1232_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1232_minus, Delta_1232_plus);
AMP_PARTICLE(Delta0_1232, .mass = 1.232, .width = 0.117, .spin = 1.5, .parity = +1, .antiparticle = "Deltabar0_1232",
             .baryon = 1);
AMP_ANTIPARTICLE(Deltabar0_1232, Delta0_1232);
AMP_PARTICLE(Delta_1232_minus, .mass = 1.232, .width = 0.117, .charge = -1, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1232_plus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1232_plus, Delta_1232_minus);
AMP_PARTICLE(Delta_1600_plus_plus, .mass = 1.57, .width = 0.25, .charge = +2, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1600_minus_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1600_minus_minus, Delta_1600_plus_plus);
AMP_PARTICLE(Delta_1600_plus, .mass = 1.57, .width = 0.25, .charge = +1, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1600_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1600_minus, Delta_1600_plus);
AMP_PARTICLE(Delta0_1600, .mass = 1.57, .width = 0.25, .spin = 1.5, .parity = +1, .antiparticle = "Deltabar0_1600",
             .baryon = 1);
AMP_ANTIPARTICLE(Deltabar0_1600, Delta0_1600);
AMP_PARTICLE(Delta_1600_minus, .mass = 1.57, .width = 0.25, .charge = -1, .spin = 1.5, .parity = +1,
             .antiparticle = "Deltabar_1600_plus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1600_plus, Delta_1600_minus);
AMP_PARTICLE(Delta_1620_plus_plus, .mass = 1.61, .width = 0.13, .charge = +2, .spin = 0.5, .parity = -1,
             .antiparticle = "Deltabar_1620_minus_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1620_minus_minus, Delta_1620_plus_plus);
AMP_PARTICLE(Delta_1620_plus, .mass = 1.61, .width = 0.13, .charge = +1, .spin = 0.5, .parity = -1,
             .antiparticle = "Deltabar_1620_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1620_minus, Delta_1620_plus);
AMP_PARTICLE(Delta0_1620, .mass = 1.61, .width = 0.13, .spin = 0.5, .parity = -1, .antiparticle = "Deltabar0_1620",
             .baryon = 1);
AMP_ANTIPARTICLE(Deltabar0_1620, Delta0_1620);
AMP_PARTICLE(Delta_1620_minus, .mass = 1.61, .width = 0.13, .charge = -1, .spin = 0.5, .parity = -1,
             .antiparticle = "Deltabar_1620_plus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1620_plus, Delta_1620_minus);
AMP_PARTICLE(Delta_1700_plus_plus, .mass = 1.71, .width = 0.3, .charge = +2, .spin = 1.5, .parity = -1,
             .antiparticle = "Deltabar_1700_minus_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1700_minus_minus, Delta_1700_plus_plus);
AMP_PARTICLE(Delta_1700_plus, .mass = 1.71, .width = 0.3, .charge = +1, .spin = 1.5, .parity = -1,
             .antiparticle = "Deltabar_1700_minus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1700_minus, Delta_1700_plus);
AMP_PARTICLE(Delta0_1700, .mass = 1.71, .width = 0.3, .spin = 1.5, .parity = -1, .antiparticle = "Deltabar0_1700",
             .baryon = 1);
AMP_ANTIPARTICLE(Deltabar0_1700, Delta0_1700);
AMP_PARTICLE(Delta_1700_minus, .mass = 1.71, .width = 0.3, .charge = -1, .spin = 1.5, .parity = -1,
             .antiparticle = "Deltabar_1700_plus", .baryon = 1);
AMP_ANTIPARTICLE(Deltabar_1700_plus, Delta_1700_minus);

// Hyperon resonances.
AMP_PARTICLE(Lambda_1405, .mass = 1.4051, .width = 0.0505, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1405", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1405, Lambda_1405);
AMP_PARTICLE(Lambda_1520, .mass = 1.519, .width = 0.016, .spin = 1.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1520", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1520, Lambda_1520);
AMP_PARTICLE(Lambda_1600, .mass = 1.6, .width = 0.2, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Lambdabar_1600", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1600, Lambda_1600);
AMP_PARTICLE(Lambda_1670, .mass = 1.674, .width = 0.03, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1670", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1670, Lambda_1670);
AMP_PARTICLE(Lambda_1690, .mass = 1.69, .width = 0.07, .spin = 1.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1690", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1690, Lambda_1690);
AMP_PARTICLE(Lambda_1800, .mass = 1.8, .width = 0.2, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1800", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1800, Lambda_1800);
AMP_PARTICLE(Lambda_1810, .mass = 1.79, .width = 0.11, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Lambdabar_1810", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1810, Lambda_1810);
AMP_PARTICLE(Lambda_1820, .mass = 1.82, .width = 0.08, .spin = 2.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Lambdabar_1820", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1820, Lambda_1820);
AMP_PARTICLE(Lambda_1830, .mass = 1.825, .width = 0.09, .spin = 2.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_1830", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1830, Lambda_1830);
AMP_PARTICLE(Lambda_1890, .mass = 1.89, .width = 0.12, .spin = 1.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Lambdabar_1890", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_1890, Lambda_1890);
AMP_PARTICLE(Lambda_2100, .mass = 2.1, .width = 0.2, .spin = 3.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Lambdabar_2100", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_2100, Lambda_2100);
AMP_PARTICLE(Lambda_2110, .mass = 2.09, .width = 0.25, .spin = 2.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Lambdabar_2110", .baryon = 1);
AMP_ANTIPARTICLE(Lambdabar_2110, Lambda_2110);
AMP_PARTICLE(Sigma_1385_plus, .mass = 1.38283, .width = 0.0362, .charge = +1, .spin = 1.5, .parity = +1,
             .strangeness = -1, .antiparticle = "Sigmabar_1385_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1385_minus, Sigma_1385_plus);
AMP_PARTICLE(Sigma0_1385, .mass = 1.3837, .width = 0.036, .spin = 1.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Sigmabar0_1385", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0_1385, Sigma0_1385);
AMP_PARTICLE(Sigma_1385_minus, .mass = 1.3872, .width = 0.0394, .charge = -1, .spin = 1.5, .parity = +1,
             .strangeness = -1, .antiparticle = "Sigmabar_1385_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1385_plus, Sigma_1385_minus);
AMP_PARTICLE(Sigma_1660_plus, .mass = 1.66, .width = 0.2, .charge = +1, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Sigmabar_1660_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1660_minus, Sigma_1660_plus);
AMP_PARTICLE(Sigma0_1660, .mass = 1.66, .width = 0.2, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Sigmabar0_1660", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0_1660, Sigma0_1660);
AMP_PARTICLE(Sigma_1660_minus, .mass = 1.66, .width = 0.2, .charge = -1, .spin = 0.5, .parity = +1, .strangeness = -1,
             .antiparticle = "Sigmabar_1660_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1660_plus, Sigma_1660_minus);
AMP_PARTICLE(Sigma_1670_plus, .mass = 1.675, .width = 0.07, .charge = +1, .spin = 1.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1670_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1670_minus, Sigma_1670_plus);
AMP_PARTICLE(Sigma0_1670, .mass = 1.675, .width = 0.07, .spin = 1.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar0_1670", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0_1670, Sigma0_1670);
AMP_PARTICLE(Sigma_1670_minus, .mass = 1.675, .width = 0.07, .charge = -1, .spin = 1.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1670_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1670_plus, Sigma_1670_minus);
AMP_PARTICLE(Sigma_1750_plus, .mass = 1.75, .width = 0.15, .charge = +1, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1750_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1750_minus, Sigma_1750_plus);
AMP_PARTICLE(Sigma0_1750, .mass = 1.75, .width = 0.15, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar0_1750", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0_1750, Sigma0_1750);
AMP_PARTICLE(Sigma_1750_minus, .mass = 1.75, .width = 0.15, .charge = -1, .spin = 0.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1750_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1750_plus, Sigma_1750_minus);
AMP_PARTICLE(Sigma_1775_plus, .mass = 1.775, .width = 0.12, .charge = +1, .spin = 2.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1775_minus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1775_minus, Sigma_1775_plus);
AMP_PARTICLE(Sigma0_1775, .mass = 1.775, .width = 0.12, .spin = 2.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar0_1775", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar0_1775, Sigma0_1775);
AMP_PARTICLE(Sigma_1775_minus, .mass = 1.775, .width = 0.12, .charge = -1, .spin = 2.5, .parity = -1, .strangeness = -1,
             .antiparticle = "Sigmabar_1775_plus", .baryon = 1);
AMP_ANTIPARTICLE(Sigmabar_1775_plus, Sigma_1775_minus);
AMP_PARTICLE(Xi0_1530, .mass = 1.5318, .width = 0.0091, .spin = 1.5, .parity = +1, .strangeness = -2,
             .antiparticle = "Xibar0_1530", .baryon = 1);
AMP_ANTIPARTICLE(Xibar0_1530, Xi0_1530);
AMP_PARTICLE(Xi_1530_minus, .mass = 1.535, .width = 0.0099, .charge = -1, .spin = 1.5, .parity = +1, .strangeness = -2,
             .antiparticle = "Xibar_1530_plus", .baryon = 1);
AMP_ANTIPARTICLE(Xibar_1530_plus, Xi_1530_minus);

}  // namespace amp::particles
