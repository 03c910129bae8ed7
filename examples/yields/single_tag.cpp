// The single tags of Ds- → K_S K-, as in Fig. 1 of BESIII, Phys. Rev. D 107 (2023) 052010. simulate_peaks writes its
// files.
#include <amp/yields.hpp>

using namespace amp;

int main(int argc, char** argv) {
  // [model]
  const observable m{"m_tag", 1.90, 2.03, "M(Kₛ⁰K⁻)"};
  const auto shift = param("shift", 0).floating();
  const auto width = param("width", 0.002).floating();
  const auto simulated = [&](const char* file) {
    return shapes::histogram(m, table_file(file), {130}).convolved(shift, width);
  };
  const auto peaks = param("signal", 30000).floating() * simulated("tag_signal_mc.csv") +
                     param("D_minus", 1500).floating() * simulated("tag_D_minus_mc.csv");
  const auto background = param("background", 20000).floating();
  const auto c1 = param("c1", 0).floating();
  const spectrum tags("tags", peaks + background * shapes::chebyshev(m, {c1, param("c2", 0).floating()}));

  const auto window = m.between(1.948, 1.991);
  const auto with_results = [&](const spectrum& fitted) {
    return fitted + derived{"single_tags", fitted.yield_in("signal", window)} +
           derived{"purity", fitted.purity("signal", window)};
  };
  const spectrum linear("tags", peaks + background * shapes::chebyshev(m, {c1}));
  return run(with_results(tags), {{"background shape", {with_results(linear)}}}, argc, argv);
  // [model]
}
