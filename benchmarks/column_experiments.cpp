// The independent experiments of docs/validation.md on an example with further columns. Each fit starts away from the
// truth. The exit status is 1 if the study misses that page's limits.
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <boost/random/poisson_distribution.hpp>

#include "experiments.hpp"

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  std::size_t count = 200;
  std::size_t events = 20'000;
  std::size_t threads = 0;
  std::vector<std::pair<std::string, double>> true_values;
  CLI::App app;
  app.add_option("--count", count);
  app.add_option("--events", events, "Unless the fit is extended. The Monte Carlo has ten times as many");
  app.add_option("--truth", true_values, "NAME VALUE, where it is not the example's own");
  app.add_option("--threads", threads);
  CLI11_PARSE(app, argc, argv);

  amp::amplitude_model truth = model;
  for (const auto& [name, value] : true_values) truth.set(name, value);
  amp::amplitude_model declared = model;
  double yields = 0;
  for (const amp::parameter& p : model.parameters()) {
    if (p.name.ends_with(".yield")) yields += p.value;
    const bool is_angle = p.role == amp::parameter_role::phase || p.name == "mixing.phi";
    if (p.is_floating && p.name != "peak") declared.set(p.name, is_angle ? 0 : 0.8 * p.value);
  }
  const auto samples = [&](std::uint64_t seed) {
    amp::random_stream random(seed, amp::detail::random_purpose::toy, 0);
    const std::size_t size = yields > 0 ? boost::random::poisson_distribution<std::size_t>(yields)(random) : events;
    return amp::by_flavour(declared,
                           {{generate(truth, size, {.seed = seed, .threads = 1}),
                             generate(truth, 10 * size, {.flat = true, .seed = seed, .threads = 1})}},
                           1);
  };
  fmt::print("{}", experiments::heading);
  return experiments::run({model.process().text(), declared, truth, samples}, count, threads) ? 0 : 1;
}
