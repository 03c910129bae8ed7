// hand_kernel [DATA EVENTS]: times the hand-written kernel and amp in turn, on one thread and the same simulated events
// of the Ds -> K pi pi example, after checking that they agree. Prints JSON.
#include <string>

#include <fmt/format.h>

#include <amp/amp.hpp>

#include "hand_kernel.hpp"
#include "timing.hpp"

namespace {

std::vector<std::complex<double>> amplitudes_of(const amp::amplitude_model& model, const amp::event_table& events) {
  std::vector<std::complex<double>> kept;
  amp::evaluate_in_parts(model, events, [&](const amp::amplitude_table& part) {
    for (std::size_t i = 0; i < part.amplitudes.size(); ++i) {
      if (i % part.terms.size() < hand::terms) kept.push_back(part.amplitudes[i]);
    }
  });
  return kept;
}

}  // namespace

int run_benchmark(const amp::amplitude_model& model, int argc, char** argv) {
  const std::size_t count = (argc > 1 ? static_cast<std::size_t>(std::stod(argv[1])) : 100'000) / 32 * 32;
  const amp::event_table data = amp::generate(model, count);
  const amp::event_table mc = amp::generate(model, 1'000'000, {.flat = true});
  const hand::kernel kernel(amplitudes_of(model, data), amplitudes_of(model, mc));
  amp::likelihood function(model, {{data, mc}}, {.threads = 1});
  amp::likelihood with_shapes = [&] {
    auto floating = model;
    for (const std::string resonance : {"rho770", "f0_1370", "Kst892"})
      floating.release(resonance + ".mass").release(resonance + ".width");
    return amp::likelihood(floating, {{data, mc}}, {.threads = 1});
  }();

  hand::parameters x{};
  hand::parameters gradient{};
  std::ranges::copy(function.start(), x.begin());
  const amp::evaluation expected = function.evaluate(function.start(), amp::derivative_order::gradient);
  double difference = std::abs(kernel(x, gradient) - expected.value);
  for (std::size_t i = 0; i < x.size(); ++i)
    difference = std::max(difference, std::abs(gradient[i] - expected.gradient[i]));
  if (!(difference < 1e-10 * static_cast<double>(count))) {
    fmt::print(stderr, "the kernel and amp differ by {}\n", difference);
    return 1;
  }

  // The sides take turns, so that a slow spell of the machine hits all of them.
  std::array<std::vector<double>, 3> times;
  const auto gradient_of = [](amp::likelihood& f) {
    return [&f, y = f.start()] { f.evaluate(y, amp::derivative_order::gradient); };
  };
  for (int turn = 0; turn < 9; ++turn) {
    times[0].push_back(timing::median_seconds([&] { kernel(x, gradient); }, 0.05));
    times[1].push_back(timing::median_seconds(gradient_of(function), 0.05));
    times[2].push_back(timing::median_seconds(gradient_of(with_shapes), 0.05));
  }
  const auto ns = [&](std::size_t side) { return 1e9 * timing::median(times[side]) / static_cast<double>(count); };
  fmt::print(R"({{"events": {}, "hand_ns": {:.3f}, "couplings_ns": {:.3f}, "shapes_ns": {:.3f}}})"
             "\n",
             count, ns(0), ns(1), ns(2));
  return 0;
}
