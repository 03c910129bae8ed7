// Independent experiments on B -> D K. Each fit starts far from the truth. The exit status is 1 if the study misses the
// limits of docs/validation.md.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "experiments.hpp"

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  std::size_t count = 200;
  std::size_t events = 10'000;
  std::size_t threads = 0;
  CLI::App app;
  app.add_option("--count", count);
  app.add_option("--events", events, "Of each charge");
  app.add_option("--threads", threads);
  CLI11_PARSE(app, argc, argv);

  amp::amplitude_model declared = model;
  declared.set("DK.r_B", 0.3).set("DK.delta_B", 0.5).set("gamma", 2.6);
  const auto samples = [&](std::uint64_t seed) {
    const auto of_charge = [&](bool conjugate) {
      const amp::amplitude_model truth = conjugate ? model.conjugate() : model;
      return amp::sample{.data = generate(truth, events, {.seed = seed, .threads = 1, .tag = "DK"}),
                         .efficiency = 1,
                         .conjugate = conjugate,
                         .tag = "DK"};
    };
    return std::vector{of_charge(false), of_charge(true)};
  };
  fmt::print("{}", experiments::heading);
  const std::string name = fmt::format("B → DK on {} events of each charge", events);
  return experiments::run(
             {.name = name, .declared = declared, .truth = model, .samples = samples, .has_fractions = false}, count,
             threads)
             ? 0
             : 1;
}
