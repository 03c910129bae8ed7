// y_CP from semileptonic decays beside CP tags at the psi(3770). The yields and efficiencies are invented, and
// `generate` simulates the counts.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  // [model]
  const std::vector<cp_tag_mode> tags{{"KK", 1, 380'000, 0.62},
                                      {"pipipi0", measured(0.9406, 0.0042), 800'000, 0.38},
                                      {"KSpi0", 0, 470'000, 0.39},
                                      {"KSomega", 0, 170'000, 0.15}};
  const std::vector<semileptonic_mode> decays{{"Kenu", param("B_Kenu", 0.0355).floating(), {0.42, 0.25, 0.26, 0.10}},
                                              {"Kmunu", param("B_Kmunu", 0.0341).floating(), {0.34, 0.20, 0.21, 0.08}}};
  return run(cp_tagged_yields(param("y_CP", 0.007).floating(), tags, decays), argc, argv);
  // [model]
}
