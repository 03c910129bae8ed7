// The model of the AmpTools Dalitz tutorial, from a user's own particles: a parent of 3 GeV, three scalars of 0.2 GeV,
// and a resonance in each of the pairs (1 2) and (1 3).
#include <amp/amp.hpp>

using namespace amp;

AMP_PARTICLE(X, .mass = 3.0, .parity = +1);
AMP_PARTICLE(P1, .mass = 0.2, .parity = +1);
AMP_PARTICLE(P2, .mass = 0.2, .parity = +1);
AMP_PARTICLE(P3, .mass = 0.2, .parity = +1);
AMP_PARTICLE(R12, .mass = 1.0, .width = 0.2, .parity = +1);
AMP_PARTICLE(R13, .mass = 1.5, .width = 0.15, .parity = +1);

int main(int argc, char** argv) {
  constexpr auto parent = channel(X).to(P1, P2, P3);
  const auto model = coupling(1, 0).fixed() * parent(R12[fixed_width](P1, P2), P3) +
                     coupling(1, 0) * parent(R13[fixed_width](P1, P3), P2);
  return run(model, argc, argv);
}
