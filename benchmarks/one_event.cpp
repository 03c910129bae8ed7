// The bound model of five terms against the same physics by hand. It prints the nanoseconds an event, as JSON.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

#include <amp/language.hpp>

#include "support/five_terms.hpp"

using namespace amp;

int main() {
  const auto amplitude = support::five_terms().bind();
  const auto differentiated = amplitude.with_gradient();
  const five_terms_by_hand by_hand = support::by_hand_at(amplitude.parameters());
  const std::vector<support::event> events = support::flat_events(20'000);
  double worst = 0;
  for (const support::event& p : events)
    worst = std::max(worst, std::abs(amplitude.intensity(p) / by_hand.intensity(p) - 1));

  std::vector<double> results(events.size());
  std::vector<float> floats(events.size());
  std::vector<double> gradient(differentiated.size());
  const auto one_by_one = [&](const auto& function) {
    return [&events, &results, function] { std::ranges::transform(events, results.begin(), function); };
  };
  // They take turns, so that a slow spell of the machine meets them all.
  std::array<double, 5> least{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const auto time = [&](std::size_t k, const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    least.at(k) = std::min(least.at(k), results.back() > 0 ? taken.count() / static_cast<double>(events.size()) : NAN);
  };
  for (int round = 0; round < 100; ++round) {
    time(0, one_by_one([&](const support::event& p) { return by_hand.intensity(p); }));
    time(1, one_by_one([&](const support::event& p) { return amplitude.intensity(p); }));
    time(2, one_by_one([&](const support::event& p) { return differentiated.intensity(p, gradient); }));
    time(3, [&] { amplitude.intensity(events, results); });
    time(4, [&] { amplitude.intensity(events, floats); });
  }
  std::printf(
      R"({"by_hand": %.2f, "value": %.2f, "gradient": %.2f, "span": %.2f, "floats": %.2f, "parameters": %zu, "lanes": %zu, "difference": %.1e})"  // NOLINT(*-vararg)
      "\n",
      least[0], least[1], least[2], least[3], least[4], gradient.size(), pack::size, worst);
}
