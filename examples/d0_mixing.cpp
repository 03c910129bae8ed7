// Mixing and CP violation in D0 -> K_S pi+ pi-, from the Dalitz plot and the decay time. The fit starts from no mixing.
#include <amp/columns.hpp>

#include "d0_to_kspipi.hpp"

using namespace amp;

int main(int argc, char** argv) {
  amplitude_model decay = d0_to_kspipi();
  for (const parameter& p : std::vector(decay.parameters())) decay.fix(p.name);

  // [model]
  const auto model =
      time_dependent(decay, {.mixing = {.x = param(0).floating(),
                                        .y = param(0).floating(),
                                        .lifetime = param(0.41).floating(),
                                        .q_over_p = param(1).floating(),
                                        .phi = param(0).floating()},
                             .resolution = {{.scale = param(1).floating(), .bias = param(0).floating()}},
                             .mistag = 0.02,
                             .simulated = {.time_error = shapes::chebyshev({"time_error", 0.05, 0.25})}});
  // [model]
  return run(model, argc, argv);
}
