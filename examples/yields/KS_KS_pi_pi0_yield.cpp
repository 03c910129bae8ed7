// The double tags of Ds+ → K_S K_S π+ π0, as in Fig. 3 of BESIII's first observation of that decay. simulate_peaks
// writes its files.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  // [model]
  const observable m{"m_sig", 1.88, 2.06, "M(Kₛ⁰Kₛ⁰π⁺π⁰)"};
  const auto simulated = [&](const char* file) { return shapes::kernel_estimate(m, table_file(file)); };
  const auto signal = param("signal", 123.7).floating();
  const spectrum double_tags("KS_KS_pi_pi0", signal * simulated("ksks_signal_mc.csv") +
                                                 param("rho_phi", 25) * simulated("ksks_rho_phi_mc.csv") +
                                                 param("other", 200).floating() * simulated("ksks_other_mc.csv"));
  // The single tags, their mean efficiency for the signal, and the branching fractions of K_S and π0.
  const measurement effective_tags =
      880'700 * 0.07227 * 0.692 * 0.692 * 0.98823 * systematic_factor("efficiency", 0.067);
  return run(double_tags + derived{"branching_fraction", signal / effective_tags}, argc, argv);
  // [model]
}
