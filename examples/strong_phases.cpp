// D0 -> K_S pi+ pi- in correlated pairs. Without a command it gives the strong phases in eight equal-phase bins.
// The tags' parameters are rounded values of BESIII's measurements.
#include "d0_to_kspipi.hpp"

using namespace amp;

int main(int argc, char** argv) {
  // [tags]
  const double degree = std::numbers::pi / 180;
  const std::vector tags{flavour_tag("Kpi", 0.059, 1, 187.6 * degree), flavour_tag("Kpipi0", 0.044, 0.75, 209 * degree),
                         flavour_tag("Kpipipi", 0.055, 0.51, 182 * degree), cp_tag("pipipi0", 0.94)};
  return run(d0_to_kspipi(), {.tags = tags, .default_command = "phases"}, argc, argv);
  // [tags]
}
