// CLEO's fit of 13 branching fractions of the Ds+ in 16 final states, and of the number of pairs (Phys. Rev. D 88
// (2013) 032009). The efficiencies, backgrounds and cross-feeds are invented. The systematic errors of each particle
// are the paper's.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  constexpr double pairs = 5.67e5;
  const measurement pi = systematic_factor("pions", 0.0036);
  const measurement K = systematic_factor("kaons", 0.008);
  const measurement pi0 = systematic_factor("π⁰", 0.015);
  const measurement KS = pi * pi * systematic_factor("Kₛ⁰", 0.009);
  const measurement photons = systematic_factor("η, η′ → γ", 0.04);

  const auto quoted = [](double value, double relative_error) {
    return measured(value, value * relative_error).as_systematic("daughters");
  };
  const measurement to_pipi = quoted(0.692, 0.0007);
  const measurement eta_gg = quoted(0.3931, 0.007);
  const measurement eta_3pi = quoted(0.2274, 0.012);
  const measurement eta_prime_pipieta = quoted(0.434, 0.016);
  const measurement eta_prime_rhogamma = quoted(0.293, 0.02);

  global_fit_inputs inputs{.pairs = param("pairs", pairs).floating(), .states = {}, .sideband = 3};
  std::vector<quantity> decays;
  std::vector<double> seen;   // the share of each state's single tags
  std::vector<double> noise;  // and the background under them, over the signal
  const auto decay = [&](const std::string& name, double per_cent) {
    parameter B = param("B_" + name, per_cent / 100).floating();
    decays.emplace_back(B);
    return B;
  };
  const auto state = [&](const char* name, const parameter& B, const measurement& daughters,
                         const measurement& efficiency, double background) {
    seen.push_back(B.value * daughters.value * efficiency.value);
    noise.push_back(background);
    inputs.states.push_back({name,
                             B * daughters,
                             {efficiency, 0.995 * efficiency},
                             0,
                             std::sqrt(pairs * seen.back() * (1 + 2 * background))});
  };
  state("KSK", decay("KSK", 1.52), to_pipi, 0.47 * KS * K, 0.1);
  state("KKpi", decay("KKpi", 5.55), 1, 0.41 * K * K * pi, 0.4);
  state("KSKpi0", decay("KSKpi0", 1.52), to_pipi, 0.17 * KS * K * pi0, 3);
  state("KSKSpi", decay("KSKSpi", 0.77), to_pipi * to_pipi, 0.23 * KS * KS * pi, 1);
  state("KKpipi0", decay("KKpipi0", 6.37), 1, 0.12 * K * K * pi * pi0, 3);
  state("KSKpipi", decay("KSKpipi", 1.03), to_pipi, 0.18 * KS * K * pi * pi, 3);
  state("KSKmpipi", decay("KSKmpipi", 1.69), to_pipi, 0.21 * KS * K * pi * pi, 1);
  state("pipipi", decay("pipipi", 1.11), 1, 0.52 * pi * pi * pi, 4);
  const parameter pi_eta = decay("pieta", 1.67);
  state("pieta_gg", pi_eta, eta_gg, 0.48 * pi * photons, 1);
  state("pieta_3pi", pi_eta, eta_3pi, 0.23 * pi * pi * pi * pi0, 0.5);
  state("pipi0eta", decay("pipi0eta", 9.2), eta_gg, 0.2 * pi * pi0 * photons, 3);
  const parameter pi_eta_prime = decay("pietaprime", 3.94);
  state("pietaprime_gg", pi_eta_prime, eta_prime_pipieta * eta_gg, 0.25 * pi * pi * pi * photons, 0.1);
  state("pietaprime_3pi", pi_eta_prime, eta_prime_pipieta * eta_3pi, 0.1 * pow(pi, 5) * pi0, 0.2);
  state("pietaprime_rhogamma", pi_eta_prime, eta_prime_rhogamma, 0.32 * pi * pi * pi * photons, 3);
  state("pipi0etaprime", decay("pipi0etaprime", 5.6), eta_prime_pipieta * eta_gg, 0.1 * pi * pi * pi * pi0 * photons,
        1);
  state("Kpipi", decay("Kpipi", 0.654), 1, 0.45 * K * pi * pi, 5);

  // [fit]
  const measurement open_charm = systematic_factor("cross-feed and peaking", 0.2);
  inputs.cross_feeds = {{"KSK", "Kpipi", 0.004 * open_charm}, {"KKpi", "KKpipi0", 0.001 * open_charm}};
  inputs.peaking = [&](std::size_t i, std::size_t j) { return 0.005 * pairs * seen[i] * seen[j] * open_charm; };
  inputs.background = [&](std::size_t i, std::size_t j) {
    return 0.03 * (noise[i] + noise[j]) * pairs * seen[i] * seen[j];
  };
  return run(global_fit(inputs) + derived{"sum", sum_of(decays)}, argc, argv);
  // [fit]
}
