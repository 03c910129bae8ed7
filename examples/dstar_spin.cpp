// The spin and parity of the D*, from e+ e- -> D* Dbar at 4.178 GeV, as BESIII has tested them. Parity leaves one
// coupling at each vertex, so no hypothesis has a free parameter:
//
//   dstar_spin generate 500 --out data.csv
//   dstar_spin generate 2e5 --flat --out mc.csv
//   dstar_spin compare J1 J2 J3 --data data.csv --mc mc.csv --report spin.html
//
// The D*0 decays to D0 pi0. With "gamma" as its first word, the program is that of Ds*+ -> Ds+ gamma.
#include <string_view>

#include <amp/amp.hpp>

using namespace amp;
using namespace amp::particles;

AMP_PARTICLE(virtual_photon, .mass = 4.178, .spin = 1, .parity = -1, .C = -1);
AMP_PARTICLE(Dstar_2_plus, .mass = 2.00685, .spin = 2, .parity = +1);
AMP_PARTICLE(Dstar_3_minus, .mass = 2.00685, .spin = 3, .parity = -1);
AMP_PARTICLE(Dsstar_2_plus, .mass = 2.1122, .charge = +1, .spin = 2, .parity = +1, .strangeness = +1);
AMP_PARTICLE(Dsstar_3_minus, .mass = 2.1122, .charge = +1, .spin = 3, .parity = -1, .strangeness = +1);

int main(int argc, char** argv) {
  const auto hypotheses = [](auto D, auto neutral, auto Dbar, auto one, auto two, auto three) {
    const auto beams = channel(virtual_photon).to(D, neutral, Dbar).from_beams()[helicities{{1, 0, std::sqrt(0.5)}}];
    const helicities decay{{0, neutral.properties.spin, 1 / std::sqrt(1 + neutral.properties.spin)}};
    const auto as = [&](auto state) { return beams(state[decay](D, neutral), Dbar); };
    return as(one).named("J1") + as(two).named("J2").off() + as(three).named("J3").off();
  };
  if (argc > 1 && std::string_view(argv[1]) == "gamma")
    return run(hypotheses(Ds_plus, photon, Ds_minus, Dsstar_plus, Dsstar_2_plus, Dsstar_3_minus), argc - 1, argv + 1);
  return run(hypotheses(D0, pi0, Dbar0, Dstar0, Dstar_2_plus, Dstar_3_minus), argc, argv);
}
