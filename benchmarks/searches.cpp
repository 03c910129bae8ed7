// How often the default search finds the lowest minimum, on simulated samples with random true couplings.
//
// The lowest is that of the default search itself, of a fit from the truth, and of starts that see all the events from
// their first step. The exit status is 1 if more than one sample in a thousand is missed, or either side does not
// converge.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <amp/amp.hpp>
#include <amp/core/parallel.hpp>
#include <amp/inference/minimiser.hpp>

using namespace amp;

namespace {

/// Each magnitude is between a fifth of the model's and three times it.
amplitude_model with_random_couplings(amplitude_model model, random_stream& random) {
  for (const std::size_t index : model.floating_parameters()) {
    const parameter p = model.parameters()[index];
    if (p.role == parameter_role::magnitude) model.set(p.name, p.value * std::exp(random.uniform(-1.6, 1.1)));
    if (p.role == parameter_role::phase) model.set(p.name, random.uniform(0, detail::full_turn));
  }
  return model;
}

double lowest_without_screening(likelihood& function, const amplitude_model& truth, std::size_t starts) {
  const auto plan = function.starts({.seed = 2});
  double lowest = HUGE_VAL;
  for (std::size_t k = 0; k <= starts; ++k) {
    likelihood own = function.copy(1);
    const real_vector x = k == 0 ? detail::entries_at(truth.values(), truth.floating_parameters()) : plan->point(k);
    const detail::local_result end = detail::minimiser(own, own.parameters()).from(x);
    if (end.status == detail::outcome::converged) lowest = std::min(lowest, end.at.value);
  }
  return lowest;
}

}  // namespace

int run_benchmark(const amplitude_model& declared, int argc, char** argv) {
  std::size_t count = 100;
  std::size_t first = 0;
  std::size_t starts = 10;
  std::pair<double, double> events{4000, 64'000};
  std::vector<std::string> shapes;
  CLI::App app;
  app.add_option("--count", count, "Of samples");
  app.add_option("--first", first, "The number of the first sample");
  app.add_option("--events", events, "The least and the most of a sample");
  app.add_option("--starts", starts, "Of the search that is not screened");
  app.add_option("--float", shapes);
  CLI11_PARSE(app, argc, argv);

  amplitude_model model = declared;
  for (const std::string& name : shapes) model.release(name);
  const auto most = static_cast<std::size_t>(events.second);
  const likelihood pattern(model, {{generate(model, most), generate(model, 10 * most, {.flat = true})}});
  std::vector<double> excess(count);
  detail::thread_team team(0);
  detail::for_each_index(team, count, [&](std::size_t /*worker*/, std::size_t k) {
    random_stream random(1, detail::random_purpose::toy, first + k);
    const amplitude_model truth = with_random_couplings(model, random);
    const auto size = static_cast<std::size_t>(events.first * std::pow(events.second / events.first, random.uniform()));
    likelihood function = pattern.with_data(model, {{generate(truth, size, {.threads = 1})}});
    const fit_result found = fit(function, {.monte_carlo_errors = false});
    const double lowest = lowest_without_screening(function, truth, starts);
    excess[k] = found.converged && lowest < HUGE_VAL ? found.nll - lowest : HUGE_VAL;
    if (excess[k] > 0.01)
      fmt::print("sample {} of {} events: {:.3f} above the lowest; {}\n", first + k, size, excess[k], found.verdict);
  });
  const auto missed = static_cast<std::size_t>(std::ranges::count_if(excess, [](double each) { return each > 0.01; }));
  fmt::print("{} of {} were missed; in {} the search found a lower minimum than the other starts\n", missed, count,
             std::ranges::count_if(excess, [](double each) { return each < -0.01; }));
  return 1000 * missed > count ? 1 : 0;
}
