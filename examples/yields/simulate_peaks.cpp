// Stands in for an experiment: writes the simulated "data" and "Monte Carlo" files that the examples beside it read,
// into the current folder. The yields are the papers'. The shapes and the backgrounds' sizes are invented.
#include <amp/yields.hpp>

using namespace amp;

namespace {

/// A detector's resolution has tails. `extra` is what the data have beyond their simulation.
shape peak(const observable& x, double mean, double sigma, double extra = 0) {
  return shapes::double_gaussian(x, mean, std::hypot(sigma, extra), std::hypot(2.2 * sigma, extra), 0.8);
}

void write_single_tags() {
  const observable m{"m_tag", 1.86, 2.07};
  write_table("tag_signal_mc.csv", generate(peak(m, 1.9683, 0.0055), 200'000, 1));
  write_table("tag_D_minus_mc.csv", generate(peak(m, 1.99, 0.02), 20'000, 2));
  const spectrum tags("tags", 31957 * peak(m, 1.9678, 0.0055, 0.0025) + 1724 * peak(m, 1.9895, 0.02, 0.0025) +
                                  32000 * shapes::chebyshev(m, {-0.2, 0.03}));
  write_table("tag_data.csv", generate(tags, 3)[0]);
}

void write_omega_pi_eta() {
  const observable m{"m_sig", 1.88, 2.06};
  const observable eta{"m_gg", 0.45, 0.63};
  const shape falling = shapes::exponential(m, -2);
  const shape eta_X = falling * peak(eta, 0.546, 0.009);
  const shape three_pi_two_pi0 = peak(m, 1.965, 0.017) * shapes::exponential(eta, -4);
  const shape other = falling * shapes::exponential(eta, -3);
  write_table("omega_signal_mc.csv", generate(peak(m, 1.967, 0.011) * peak(eta, 0.546, 0.009), 10'000, 4));
  write_table("omega_eta_X_mc.csv", generate(eta_X, 5000, 5));
  write_table("omega_3pi2pi0_mc.csv", generate(three_pi_two_pi0, 3000, 6));
  write_table("omega_other_mc.csv", generate(other, 8000, 7));
  const shape signal = peak(m, 1.966, 0.011, 0.004) * peak(eta, 0.5465, 0.009, 0.003);
  const spectrum both("both", 78 * signal + 250 * eta_X + 152.9 * three_pi_two_pi0 + 400 * other);
  write_table("omega_data.csv", generate(both, 8)[0]);
}

void write_KS_KS_pi_pi0() {
  const observable m{"m_sig", 1.88, 2.06};
  const shape signal =
      shapes::sum(0.6, shapes::gaussian(m, 1.967, 0.008), shapes::crystal_ball(m, 1.967, 0.014, 1.2, 5));
  const shape rho_phi = peak(m, 1.935, 0.02);
  const shape other = shapes::exponential(m, -3);
  write_table("ksks_signal_mc.csv", generate(signal, 50'000, 9));
  write_table("ksks_rho_phi_mc.csv", generate(rho_phi, 2000, 10));
  write_table("ksks_other_mc.csv", generate(other, 8000, 11));
  write_table("ksks_data.csv", generate(spectrum("both", 123.7 * signal + 25 * rho_phi + 200 * other), 12)[0]);
}

}  // namespace

int main() {
  write_single_tags();
  write_omega_pi_eta();
  write_KS_KS_pi_pi0();
}
