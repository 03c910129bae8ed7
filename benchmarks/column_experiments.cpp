// The independent experiments of docs/validation.md on an example with further columns. Each fit starts away from the
// truth. The exit status is 1 if the study misses that page's limits.
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <boost/random/poisson_distribution.hpp>

#include "experiments.hpp"
#include "on_example.hpp"
#undef run

namespace {

/// By term, and as "total". Each flavour's rate is its yield over its mean efficiency, which flat events give here.
std::map<std::string, double> asymmetries_of(const amp::amplitude_model& truth) {
  if (!truth.has_parameter("signal.cp_asymmetry")) return {};
  amp::event_table few = generate(truth, 100);
  std::erase_if(few.columns, [](const amp::data_column& each) { return each.name == "flavour"; });
  std::map<std::string, std::array<double, 2>> rates;
  for (const std::size_t side : {0, 1}) {
    const amp::amplitude_model own = side == 0 ? truth : truth.conjugate();
    const auto mean = [&](const amp::event_function& efficiency) {
      amp::likelihood function(own, {{.data = few, .efficiency = efficiency}});
      return function.mean_intensity(function.start()) * function.samples()[0].mean_efficiency.value();
    };
    const double yield = 1 + (side == 0 ? -1 : 1) * truth["signal.cp_asymmetry"].value;
    rates["total"][side] = yield * mean(1) / mean(example_setup.efficiency * example_setup.selection);
    for (const amp::fraction& each : amp::fractions(own).terms)
      rates[each.name][side] = each.value * rates["total"][side];
  }
  std::map<std::string, double> all;
  for (const auto& [name, rate] : rates) all[name] = (rate[1] - rate[0]) / (rate[1] + rate[0]);
  return all;
}

}  // namespace

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  std::size_t count = 200;
  std::size_t events = 20'000;
  std::size_t threads = 0;
  std::vector<std::pair<std::string, double>> true_values;
  CLI::App app;
  app.add_option("--count", count);
  app.add_option("--events", events,
                 "Unless the fit is extended. Without an efficiency, ten times as many are Monte Carlo");
  app.add_option("--truth", true_values, "NAME VALUE, where it is not the example's own");
  app.add_option("--threads", threads);
  CLI11_PARSE(app, argc, argv);

  amp::amplitude_model truth = model;
  for (const auto& [name, value] : true_values) truth.set(name, value);
  amp::amplitude_model declared = model;
  double yields = 0;
  bool has_fractions = false;
  for (const amp::parameter& p : model.parameters()) {
    has_fractions |= p.is_floating && amp::detail::scales_a_term(p.role);
    if (p.name.ends_with(".yield")) yields += p.value;
    const bool is_angle = p.role == amp::parameter_role::phase || p.name == "mixing.phi";
    if (p.is_floating && p.name != "peak")
      declared.set(p.name, is_angle || amp::detail::is_cp_parameter(p) ? 0 : 0.8 * p.value);
  }
  const auto samples = [&](std::uint64_t seed) {
    amp::random_stream random(seed, amp::detail::random_purpose::toy, 0);
    const std::size_t size = yields > 0 ? boost::random::poisson_distribution<std::size_t>(yields)(random) : events;
    amp::generate_options options{
        .seed = seed, .threads = 1, .efficiency = example_setup.efficiency, .selection = example_setup.selection};
    amp::sample group{.data = generate(truth, size, options), .selection = example_setup.selection};
    if (example_setup.efficiency) {
      group.efficiency = example_setup.efficiency;
    } else {
      options.flat = true;
      group.mc = generate(truth, 10 * size, options);
    }
    return amp::by_flavour(declared, {group}, 1);
  };
  fmt::print("{}", experiments::heading);
  return experiments::run({model.process().text(), declared, truth, samples, asymmetries_of(truth), has_fractions},
                          count, threads)
             ? 0
             : 1;
}
