#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <amp/core/column.hpp>

namespace amp::detail {

/// Keeps apart the streams that different uses draw from one seed.
enum class random_purpose : std::uint32_t {
  start,
  integration,
  pilot,
  generation,
  flat_generation,
  background_generation,
  mixing,
  normalisation,
  toy,
  covariance_draw,
  frequencies,
  pairing,
  probing,
  background_toy,
  hypothesis_toy
};

}  // namespace amp::detail

namespace amp {

/// Random numbers for a simulation. It is an engine for the distributions of std and of Boost.
///
/// Stream number `index` of a seed. Work is split by index, so results do not depend on which thread does what.
///
/// It is SplitMix64 (Steele, Lea and Flood, OOPSLA 2014): a hash of a counter, so that a column of numbers is one
/// vector loop. The streams of one seed are disjoint stretches of 2³² numbers.
class random_stream {
 public:
  random_stream(std::uint64_t seed, detail::random_purpose purpose, std::uint64_t index)
      : state_(mix(mix(seed + step) + static_cast<std::uint64_t>(purpose)) + (index << 32U) * step) {}

  std::uint64_t bits() { return mix(state_ += step); }

  // As an engine for Boost.Random's distributions, which give the same numbers with every standard library.
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return bits(); }

  /// In the open interval (0, 1).
  double uniform() { return to_unit_interval(bits()); }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  void fill(detail::column& uniforms) {
    std::uint64_t state = state_;
    for (double& u : uniforms.lanes) u = to_unit_interval(mix(state += step));
    state_ = state;
  }

  /// The top 52 bits as the fraction of a number in [1, 2), moved to the middle of its interval.
  static double to_unit_interval(std::uint64_t word) {
    return std::bit_cast<double>(word >> 12U | 0x3FF0000000000000U) - (1 - 0x1p-53);
  }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15U;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
    return z ^ z >> 31U;
  }

  std::uint64_t state_;
};

namespace detail {

inline std::vector<std::size_t> shuffled_order(std::size_t count, random_stream& random) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t left = count; left > 1; --left) {
    std::swap(order[left - 1], order[static_cast<std::size_t>(random.uniform() * static_cast<double>(left))]);
  }
  return order;
}

}  // namespace detail
}  // namespace amp
