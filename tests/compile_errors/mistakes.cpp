// One mistake in each block, with the text that its one error must hold. With no block chosen, the file compiles.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

namespace {
AMP_PARTICLE(f4_2050, .mass = 2.018, .width = 0.237, .spin = 4, .parity = +1);
}

int main(int argc, char** argv) {
  constexpr auto D = channel(D0).to(K_minus, pi_plus, pi_plus, pi_minus);
  [[maybe_unused]] constexpr auto Lc = channel(Lambda_c_plus).to(proton, K_minus, pi_plus);
  const auto rho = rho0_770(pi_plus, pi_minus);
  const auto Kstar = Kstarbar0_892(K_minus, pi_plus);
  const auto good = coupling(1, 0) * D[S_wave](Kstar, rho);
  [[maybe_unused]] const form_factors::scalar to_K{single_pole(2.1)};
  [[maybe_unused]] const auto in_model = [&](const auto& state) {
    return good + coupling(1, 0) * D(Kstar, state.named("x")).off();
  };

#if defined(CHARGE)  // does not conserve charge
  const auto model = in_model(rho0_770(pi_plus, pi_plus));
#elif defined(STRANGENESS)             // does not conserve strangeness
  const auto model = in_model(Kstar0_892(K_minus, pi_plus));
#elif defined(SPIN)                    // go up to 3
  const auto model = in_model(f4_2050(pi_plus, pi_minus));
#elif defined(ANGULAR_MOMENTUM)        // does not conserve angular momentum
  const auto model = in_model(rho0_770[D_wave](pi_plus, pi_minus));
#elif defined(PARITY)                  // does not conserve parity
  const auto model = in_model(a1_1260_plus[P_wave](rho, pi_plus));
#elif defined(BOSE)                    // symmetry forbids two identical particles
  const auto model = in_model(rho0_770(pi0, pi0));
#elif defined(SEVERAL_WAVES)           // several waves are allowed
  const auto model = good + coupling(1, 0) * D(Kstar, rho);
#elif defined(SEVERAL_SPINS)           // can couple in several ways
  const auto model = in_model(omega_1650[P_wave](rho, rho));
#elif defined(NOT_AN_OPTION)           // takes a wave, a total_spin, a lineshape
  const auto model = in_model(rho0_770[1.5](pi_plus, pi_minus));
#elif defined(TWO_WAVES)               // already has a wave
  const auto model = in_model(a1_1260_plus[S_wave][D_wave](rho, pi_plus));
#elif defined(TWO_LINESHAPES)          // already has a lineshape
  const auto model = in_model(f0_500[bugg][lass](pi_plus, pi_minus));
#elif defined(PARENT_LINESHAPE)        // the parent has no lineshape
  const auto model = good + coupling(1, 0) * D[bugg](Kstar, rho);
#elif defined(THREE_DAUGHTERS)         // a vertex has two daughters
  const auto model = in_model(omega_782(pi_plus, pi_minus, pi0));
#elif defined(NOT_A_DAUGHTER)          // a daughter is a particle
  const auto model = good + coupling(1, 0) * D(Kstar, f0_500[bugg]);
#elif defined(FINAL_STATE)             // does not end in the channel's final state
  const auto model = in_model(f0_980(K_plus, K_minus));
#elif defined(CHANNEL_SPIN)            // hadrons of a semileptonic channel have spin 0
  const auto model = coupling(1, 0) * channel(D0).to(rho_770_minus, e_plus, nu_e)[to_K](rho_770_minus, e_plus, nu_e);
#elif defined(CHANNEL_CHARGE)          // this channel does not conserve charge
  const auto model = good + coupling(1, 0) * channel(D0).to(K_minus, pi_plus, pi_plus)(Kstar, pi_plus);
#elif defined(CHANNEL_SIZE)            // at least three final particles
  const auto model = good + coupling(1, 0) * channel(D0).to(K_minus, pi_plus)(K_minus, pi_plus);
#elif defined(NO_COUPLING)             // each term needs a coupling
  const auto model = good + D[D_wave](Kstar, rho);
#elif defined(LONE_TERM)               // each term needs a coupling
  const auto model = D[D_wave](Kstar, rho);
#elif defined(TWO_CHANNELS)            // belong to one channel
  const auto model = good + coupling(1, 0) * channel(D0).to(K_minus, pi_plus, pi0)(Kstar, pi0);
#elif defined(TWO_RESONANCES)          // or to one resonance
  const auto model = in_model(rho + coupling(1, 0) * f0_500(pi_plus, pi_minus));
#elif defined(SYSTEM_PARITY)           // does not conserve parity
  const auto model = in_model(a1_1260_plus[S_wave](nonresonant<1>[S_wave](rho, pi0), pi_plus));
#elif defined(ARITY)                   // one more auto for each param
  const auto model = in_model(f0_500[lineshape([](auto x, auto a) { return a * x.s; })](pi_plus, pi_minus));
#elif defined(LEPTON_NUMBER)           // and the neutrino that goes with it
  const auto model = coupling(1, 0) * channel(D0).to(K_minus, e_plus, nu_mu)[to_K](K_minus, e_plus, nu_mu);
#elif defined(NO_FORM_FACTORS)         // a semileptonic decay needs form factors
  const auto model = coupling(1, 0) * channel(D0).to(K_minus, e_plus, nu_e)(K_minus, e_plus, nu_e);
#elif defined(FORM_FACTORS)            // for a hadron of another spin or parity
  const auto model = coupling(1, 0) * channel(D_plus).to(K_minus, pi_plus, e_plus, nu_e)[to_K](Kstar, e_plus, nu_e);
#elif defined(LEPTONS_LAST)            // are the hadron, the charged lepton and the neutrino
  const auto model = coupling(1, 0) * channel(D0).to(K_minus, e_plus, nu_e)[to_K](e_plus, nu_e, K_minus);
#elif defined(BOUND_MISTAKE)           // does not conserve charge
  const auto model = in_model(rho0_770(pi_plus, pi_plus));
  const auto amplitude = model.bind();
  const double value = amplitude.intensity(std::array<std::array<double, 4>, 4>{}) + std::norm(amplitude(argv));
#elif defined(BOUND_WITHOUT_COUPLING)  // coupling
  const auto model = good;
  const auto amplitude = D[S_wave](Kstar, rho).bind();
#elif defined(BARYON_NUMBER)           // this decay does not conserve baryon number
  const auto model = Lc(proton, Kstarbar0_892(antiproton, pi_plus));
#elif defined(CHANNEL_BARYONS)         // this channel does not conserve baryon number
  const auto model = channel(Lambda_c_plus).to(K_plus, K_minus, pi_plus)(K_plus, Kstar);
#elif defined(BARYON_PARITY)           // does not conserve parity
  const auto model = Lc(Lambda_1520[P_wave](proton, K_minus), pi_plus);
#elif defined(BARYON_WAVE)             // does not conserve angular momentum
  const auto model = Lc[S_wave](Lambda_1520(proton, K_minus), pi_plus);
#elif defined(PHOTON_HELICITY)         // does not conserve angular momentum
  const auto model = channel(J_psi).to(photon, pi0, pi0).from_beams()(K0star0_1430(photon, K0), pi0);
#elif defined(C_PARITY)                // does not conserve C parity
  const auto model = channel(J_psi).to(photon, pi_plus, pi_minus).from_beams()(rho, photon);
#elif defined(G_PARITY)                // does not conserve G parity
  const auto model = channel(J_psi).to(pi0, pi_plus, pi_minus).from_beams()(omega_782(pi_plus, pi_minus), pi0);
#elif defined(BEAMS)                   // beams make a parent of spin 1
  const auto model = Lc.from_beams()(proton, Kstar);
#else
  const auto model = in_model(f0_500(pi_plus, pi_minus));
#endif
  return run(model, argc, argv);
}
