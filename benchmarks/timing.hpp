#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <vector>

namespace timing {

inline double seconds_of(const std::invocable auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median of at least `least` calls, which take `budget` seconds together.
inline double median_seconds(const std::invocable auto& work, double budget = 0.3, std::size_t least = 5) {
  std::vector<double> times;
  for (double spent = 0; times.size() < least || spent < budget; spent += times.back())
    times.push_back(seconds_of(work));
  return median(times);
}

}  // namespace timing
