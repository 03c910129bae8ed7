#pragma once

#include <cstdint>
#include <random>

namespace amp::detail {

/// Keeps apart the streams that different uses draw from one seed.
enum class random_purpose : std::uint32_t { start, integration, pilot, generation, flat_generation };

/// Stream number `index` of a seed. Work is split by index, so results do not depend on which thread does what.
class random_stream {
 public:
  random_stream(std::uint64_t seed, random_purpose purpose, std::uint64_t index) {
    std::seed_seq words{seed, seed >> 32U, static_cast<std::uint64_t>(purpose), index, index >> 32U};
    engine_.seed(words);
  }

  std::uint64_t bits() { return engine_(); }

  /// In the open interval (0, 1). The standard's distributions differ between libraries; this does not.
  double uniform() { return to_unit_interval(bits()); }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  static double to_unit_interval(std::uint64_t word) {
    return (static_cast<double>(static_cast<std::int64_t>(word >> 12U)) + 0.5) * 0x1p-52;
  }

 private:
  std::mt19937_64 engine_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded in the constructor
};

}  // namespace amp::detail
