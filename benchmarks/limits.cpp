// limits [--count N] [--threads N]: how often the 90 % limit on a fraction is above the truth, in independent
// experiments with fresh data and fresh Monte Carlo. The exit status is 1 if that is under 87 %; a fit that fails is a
// miss.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <amp/core/parallel.hpp>
#include <amp/fit.hpp>

namespace {

using namespace amp;
using namespace amp::particles;

constexpr std::size_t events = 3000;

/// The f2(1270) is the weak term.
amplitude_model declared() {
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  return coupling(1, 0).fixed() * Ds(rho0_770(pi_plus, pi_minus).named("rho"), K_plus) +
         coupling(1, 0) * Ds(Kstar0_892(K_plus, pi_minus).named("Kstar"), pi_plus) +
         coupling(1, 0) * Ds(f0_1370(pi_plus, pi_minus).named("f0"), K_plus) +
         coupling(1, 0) * Ds(f2_1270(pi_plus, pi_minus).named("weak"), K_plus);
}

std::vector<sample> simulated(const amplitude_model& truth, std::size_t count, std::uint64_t seed) {
  return {{generate(truth, count, {.seed = seed, .threads = 1}),
           generate(truth, 20 * count, {.flat = true, .seed = seed, .threads = 1})}};
}

/// The weak term's fraction is this many times its own error. That error is 8 times the one of 64 times the events.
amplitude_model truth_at(double errors) {
  amplitude_model truth = declared();
  truth.set("Kstar.magnitude", 0.6).set("Kstar.phase", 3).set("f0.magnitude", 1.5).set("f0.phase", 1);
  truth.set("weak.phase", 2);
  for (int round = 0; round < 3; ++round) {
    const fraction found = fractions(fit(truth, simulated(truth, 64 * events, 0), {.starts = 1}))["weak"];
    const double error_of_root = 8 * found.total_error / (2 * std::sqrt(found.value));
    const double root = std::sqrt(fractions(truth)["weak"].value);
    truth.set("weak.magnitude", truth["weak.magnitude"].value * 2 * errors * error_of_root / root);
  }
  return truth;
}

/// NaN if a fit fails.
double limit_of(const std::vector<sample>& samples) {
  const fit_result best = fit(declared(), samples, {.threads = 1});
  if (!best.converged) return NAN;
  const upper_limit_result limit = upper_limit(best, samples, "weak", {}, {.threads = 1});
  return limit.converged ? limit.value : NAN;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t count = 500;
  std::size_t threads = 0;
  CLI::App app("The coverage of upper limits");
  app.add_option("--count", count, "The experiments at each fraction");
  app.add_option("--threads", threads);
  CLI11_PARSE(app, argc, argv);

  fmt::print("| true fraction | in its errors | experiments | failed | covered |\n|---|---|---|---|---|\n");
  detail::thread_team team(threads);
  bool holds = true;
  for (const double errors : {1, 2, 4}) {
    const amplitude_model truth = truth_at(errors);
    const double share = fractions(truth)["weak"].value;
    real_vector limits(count);
    detail::for_each_index(team, count, [&](std::size_t /*worker*/, std::size_t k) {
      limits[k] = limit_of(simulated(truth, events, k + 1));
    });
    const auto above = std::ranges::count_if(limits, [&](double limit) { return limit >= share; });
    const double covered = static_cast<double>(above) / static_cast<double>(count);
    fmt::print("| {:.3g} % | {} | {} | {} | {:.1f} % |\n", 100 * share, errors, count,
               std::ranges::count_if(limits, [](double limit) { return std::isnan(limit); }), 100 * covered);
    std::fflush(stdout);
    holds &= covered >= 0.87;
  }
  return holds ? 0 : 1;
}
