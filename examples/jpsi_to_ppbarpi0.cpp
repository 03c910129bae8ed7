// e+ e- -> J/psi -> p pbar pi0, where each N* comes with its antiparticle. The couplings are invented.
#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

AMP_PARTICLE(rho2150, .mass = 2.15, .width = 0.35, .spin = 1, .parity = -1, .C = -1, .G = +1);

int main(int argc, char** argv) {
  constexpr conventions barriers{
      .parent_barrier = barrier::unnormalised, .resonance_barrier = barrier::unnormalised, .parent_radius = 3};
  constexpr auto plain = channel(J_psi).to(proton, antiproton, pi0).from_beams();
  constexpr auto psi = plain.with(barriers).with_masses(3.0969, {0.938272, 0.938272, 0.1349768});

  // [conjugates]
  const auto N = [&](const auto& state, const char* name, const waves& couplings) {
    return psi[couplings](state[fixed_width](proton, pi0).named(name), antiproton).with_conjugate();
  };
  // [conjugates]
  const auto rho = rho2150[fixed_width][waves{{0, 1, 1}, {2, 1, coupling(0.4 - 0.3_i)}}](proton, antiproton);
  // clang-format off
  const auto model =
      N(N_1440_plus, "N1440", {{0, 1, coupling(1, 0).fixed()}, {2, 1, coupling(0.3 + 0.4_i)}})
    + N(N_1520_plus, "N1520", {{1, 1, coupling(0.5 - 0.6_i)}, {1, 2, coupling(-0.4 + 0.2_i)}, {3, 2, coupling(0.3 + 0.7_i)}})
    + N(N_1535_plus, "N1535", {{1, 0, coupling(-0.3 + 0.2_i)}, {1, 1, coupling(0.2 + 0.4_i)}})
    + N(N_1675_plus, "N1675", {{1, 2, coupling(0.6 + 0.3_i)}, {3, 2, coupling(-0.5_i)}, {3, 3, coupling(0.8 - 0.2_i)}})
    + coupling(0.9 + 0.8_i) * psi(rho, pi0);
  // clang-format on
  return run(model, argc, argv);
}
