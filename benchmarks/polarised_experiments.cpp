// The independent experiments of docs/validation.md on a polarised baryon. Each fit starts unpolarised, with couplings
// that are all alike. The exit status is 1 if the study misses that page's limits.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "experiments.hpp"

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  std::size_t count = 200;
  std::size_t events = 100'000;
  std::size_t threads = 0;
  CLI::App app;
  app.add_option("--count", count);
  app.add_option("--events", events, "The Monte Carlo has four times as many");
  app.add_option("--threads", threads);
  CLI11_PARSE(app, argc, argv);

  amp::amplitude_model declared = model;
  for (const amp::parameter& p : model.parameters()) {
    if (p.is_floating) declared.set(p.name, p.role == amp::parameter_role::magnitude ? 3 : 0);
  }
  amp::amplitude_model truth = model;
  for (const auto& [axis, value] : {std::pair{"x", 0.3}, {"y", -0.5}, {"z", 0.6}}) {
    declared.release(std::string("polarisation.") + axis);
    truth.set(std::string("polarisation.") + axis, value);
  }
  const auto samples = [&](std::uint64_t seed) {
    return std::vector<amp::sample>{{generate(truth, events, {.seed = seed, .threads = 1}),
                                     generate(truth, 4 * events, {.flat = true, .seed = seed, .threads = 1})}};
  };
  fmt::print("{}", experiments::heading);
  const std::string name = fmt::format("Λc → pKπ on {} events, with its polarisation floating", events);
  return experiments::run({name, declared, truth, samples}, count, threads) ? 0 : 1;
}
