// The two-dimensional fit of Ds+ → ω π+ η (BESIII, Phys. Rev. D 107 (2023) 052010, section V). simulate_peaks writes
// its files.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  const observables plane{{"m_sig", 1.88, 2.06, "M(ωπ⁺η)"}, {"m_gg", 0.45, 0.63, "M(γγ)"}};
  // The resolutions stand in for those of control samples. Their errors, and that of the fixed yield, become systematic
  // errors of the result.
  const auto from_control = [](double value, double error) {
    return measured(value, error).as_systematic("signal shape");
  };
  const std::vector<resolution> corrections{{from_control(-0.001, 0.0005), from_control(0.004, 0.001)},
                                            {from_control(0.0005, 0.0005), from_control(0.003, 0.001)}};
  const measurement peaking = measured(152.9, 10).as_systematic("peaking background");

  const auto with_smoothing = [&](double smoothing) {
    const auto simulated = [&](const char* file) {
      return shapes::kernel_estimate(plane, table_file(file), smoothing);
    };
    return spectrum("omega_pi_eta",
                    param("signal", 78).floating() * simulated("omega_signal_mc.csv").convolved(corrections) +
                        param("eta_X", 250).floating() * simulated("omega_eta_X_mc.csv") +
                        (peaking * simulated("omega_3pi2pi0_mc.csv")).named("3π2π⁰") +
                        param("other", 400).floating() * simulated("omega_other_mc.csv"));
  };
  return run(with_smoothing(1.5), {{"smoothing", {with_smoothing(1), with_smoothing(2)}}}, argc, argv);
}
