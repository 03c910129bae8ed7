// The leptons, with the masses of the Particle Data Group's 2024 review.
#pragma once

#include <amp/physics/particle.hpp>

namespace amp::particles {

AMP_PARTICLE(e_minus, .mass = 0.00051099895, .charge = -1, .spin = 0.5, .parity = +1, .antiparticle = "e_plus",
             .lepton_family = 1);
AMP_PARTICLE(e_plus, .mass = 0.00051099895, .charge = +1, .spin = 0.5, .parity = -1, .antiparticle = "e_minus",
             .lepton_family = -1);
AMP_PARTICLE(nu_e, .spin = 0.5, .parity = +1, .antiparticle = "nubar_e", .lepton_family = 1);
AMP_PARTICLE(nubar_e, .spin = 0.5, .parity = -1, .antiparticle = "nu_e", .lepton_family = -1);
AMP_PARTICLE(mu_minus, .mass = 0.1056583755, .charge = -1, .spin = 0.5, .parity = +1, .antiparticle = "mu_plus",
             .lepton_family = 2);
AMP_PARTICLE(mu_plus, .mass = 0.1056583755, .charge = +1, .spin = 0.5, .parity = -1, .antiparticle = "mu_minus",
             .lepton_family = -2);
AMP_PARTICLE(nu_mu, .spin = 0.5, .parity = +1, .antiparticle = "nubar_mu", .lepton_family = 2);
AMP_PARTICLE(nubar_mu, .spin = 0.5, .parity = -1, .antiparticle = "nu_mu", .lepton_family = -2);
AMP_PARTICLE(tau_minus, .mass = 1.77693, .charge = -1, .spin = 0.5, .parity = +1, .antiparticle = "tau_plus",
             .lepton_family = 3);
AMP_PARTICLE(tau_plus, .mass = 1.77693, .charge = +1, .spin = 0.5, .parity = -1, .antiparticle = "tau_minus",
             .lepton_family = -3);
AMP_PARTICLE(nu_tau, .spin = 0.5, .parity = +1, .antiparticle = "nubar_tau", .lepton_family = 3);
AMP_PARTICLE(nubar_tau, .spin = 0.5, .parity = -1, .antiparticle = "nu_tau", .lepton_family = -3);

}  // namespace amp::particles
