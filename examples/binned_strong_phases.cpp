// c_i and s_i of D0 -> K_S pi+ pi- from the yields of correlated pairs, without a model of the decay. The fit starts at
// the centres of the equal-phase bins.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  // [model]
  std::vector<binned_phases::bin_start> start;
  for (int bin = 0; bin < 8; ++bin) {
    const double phase = bin * std::numbers::pi / 4;
    start.push_back({.F = 0.095, .F_mirror = 0.03, .c = 0.7 * std::cos(phase), .s = 0.7 * std::sin(phase)});
  }
  const binned_phases KSpipi(start);
  const auto h = [](const char* name, double events) { return param(name, events).floating(); };
  const yield_terms yields = KSpipi.beside("flavour", h("h_flavour", 50'000)) +
                             KSpipi.beside("cp_even", h("h_even", 4000), cp_tag("KK", 1)) +
                             KSpipi.beside("cp_odd", h("h_odd", 4000), cp_tag("KSpi0", 0)) +
                             KSpipi.pairs("pairs", h("h_pairs", 2000)) + KSpipi.first_share();
  // [model]
  return run(yields, argc, argv);
}
