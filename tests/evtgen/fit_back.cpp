// The events that EvtGen simulates for either flavour fit back to the model. The argument is evtgen_host.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>

#include <fmt/format.h>

#include <amp/fit.hpp>

#include "d0_to_kpipi0.hpp"

int main(int argc, char** argv) {
  const amp::amplitude_model truth = d0_to_kpipi0();
  amp::amplitude_model start = truth;
  start.set("Kstar.magnitude", 1)
      .set("Kstar.phase", 0)
      .set("Kstar0.magnitude", 1)
      .set("Kstar0.phase", -2)
      .set("Kstar.mass", 0.88);
  bool agrees = true;
  for (const std::string parent : {"D0", "anti-D0"}) {
    const std::string file = "evtgen_" + parent + ".csv";
    const std::string command = fmt::format("{} {} 100000 {} >/dev/null", std::span(argv, argc).back(), parent, file);
    if (std::system(command.c_str()) != 0) return 1;  // NOLINT(*-env33-c, *-command-processor, concurrency-mt-unsafe)
    const auto result =
        amp::fit(start, {amp::sample{.data = amp::event_file(file), .efficiency = 1, .conjugate = parent != "D0"}});
    agrees = agrees && result.converged;
    for (const amp::parameter& p : truth.bind().floating()) {
      const double pull = (result.value(p.name) - p.value) / result.total_error(p.name);
      std::cout << parent << ' ' << p.name << ": pull " << pull << '\n';
      agrees = agrees && std::abs(pull) < 3.5;
    }
  }
  return agrees ? 0 : 1;
}
