// gamma from B-+ -> D K-+ and D pi-+, with D -> K_S pi+ pi-. The D's model is fixed, and the B's parameters start near
// their measured values.
#include "d0_to_kspipi.hpp"

using namespace amp;

int main(int argc, char** argv) {
  // [model]
  amplitude_model D = d0_to_kspipi();
  for (const parameter& p : D.parameters()) D.fix(p.name);

  const auto gamma = param(1.15).floating();
  const std::vector decays{b_decay_tag("DK", param(0.1).floating(), param(2.2).floating(), gamma),
                           b_decay_tag("Dpi", param(0.005).floating(), param(5.1).floating(), gamma)};
  return run(D.with_tags(decays), {.default_tag = "DK"}, argc, argv);
  // [model]
}
