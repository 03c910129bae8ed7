// workload --data N --mc M [--float NAME]... [--threads T] [--fits R]: times whole fits of an example's model to
// simulated events in memory, each from one start near the truth, errors included. Prints JSON with the medians.
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amp.hpp>

#include "timing.hpp"

namespace {

struct settings {
  std::size_t data = 100'000;
  std::size_t mc = 1'000'000;
  std::size_t threads = 1;
  std::size_t fits = 5;
  std::vector<std::string> shapes;

  settings(int argc, char** argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
      const std::string option = argv[i];
      if (option == "--float") {
        shapes.emplace_back(argv[i + 1]);
      } else {
        const std::map<std::string, std::size_t*> counts{
            {"--data", &data}, {"--mc", &mc}, {"--threads", &threads}, {"--fits", &fits}};
        *counts.at(option) = static_cast<std::size_t>(std::stod(argv[i + 1]));
      }
    }
  }
};

/// Start number r, as the peers make it: couplings first, then shapes.
amp::amplitude_model near_the_truth(const amp::amplitude_model& truth, const std::vector<std::string>& shapes,
                                    std::size_t r) {
  std::vector<std::string> names;
  for (const std::size_t p : truth.floating_parameters()) {
    if (truth.parameters()[p].role != amp::parameter_role::shape) names.push_back(truth.parameters()[p].name);
  }
  names.insert(names.end(), shapes.begin(), shapes.end());
  amp::amplitude_model start = truth;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string owner = names[i].substr(0, names[i].rfind('.'));
    const double u = std::sin(1.7 * static_cast<double>(i + 1) + 2.3 * static_cast<double>(r));
    const double value = truth[names[i]].value;
    double step = 0.1 * value;
    if (names[i].ends_with(".magnitude")) step = 0.2 * value;
    if (names[i].ends_with(".phase")) step = 0.3;
    if (names[i].ends_with(".mass")) step = 0.05 * truth[owner + ".width"].value;
    start.set(names[i], value + step * u);
  }
  return start;
}

}  // namespace

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  const settings given(argc, argv);
  amp::amplitude_model truth = model;
  for (const auto& name : given.shapes) truth.release(name);
  amp::event_table data;
  const double generation = timing::median_seconds(
      [&] { data = amp::generate(truth, given.data, {.threads = given.threads}); }, 0, given.fits > 0 ? 3 : 1);
  const amp::event_table mc = amp::generate(truth, given.mc, {.flat = true});

  std::vector<double> setups;
  std::vector<double> fits;
  std::vector<double> evaluations;
  bool converged = true;
  double minimum = 0;
  for (std::size_t r = 0; r < given.fits; ++r) {
    std::optional<amp::likelihood> function;
    const auto start = near_the_truth(truth, given.shapes, r);
    setups.push_back(
        timing::seconds_of([&] { function = amp::likelihood(start, {{data, mc}}, {.threads = given.threads}); }));
    fits.push_back(timing::seconds_of([&] {
      const auto result = amp::fit(*function, {.starts = 1, .monte_carlo_errors = false, .check_errors = false});
      converged = converged && result.converged;
      minimum = result.nll;
      evaluations.push_back(static_cast<double>(result.evaluations));
    }));
  }

  const auto calls = amp::benchmark(truth, {{data, mc}}, {.threads = given.threads});
  amp::likelihood function(truth, {{data, mc}});
  fmt::print(R"({{"nll_at_truth": {}, "value_ns": {:.3f}, "gradient_ns": {:.3f}, "hessian_ns": {:.3f}, )"
             R"("generated_per_second": {:.0f}, "setup_seconds": {:.5f})",
             function(function.start()), calls.value_ns_per_event, calls.gradient_ns_per_event,
             calls.hessian_ns_per_event, static_cast<double>(given.data) / generation,
             setups.empty() ? calls.setup_seconds : timing::median(setups));
  if (given.fits > 0) {
    fmt::print(R"(, "fit_seconds": {:.6f}, "evaluations": {}, "converged": {}, "nll_minimum": {})",
               timing::median(fits), timing::median(evaluations), converged, minimum);
  }
  fmt::print("}}\n");
  return 0;
}
