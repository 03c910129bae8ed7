// What a number says of a particle, as a charge or as a code of the PDG's Monte Carlo numbering scheme.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <amp/physics/particle.hpp>

namespace amp::detail {

struct coded_particle {
  int code;
  double mass;  ///< GeV
  int charge;   ///< For the positive code.

  /// By mass, so that it holds for a particle of the user's own too. The sign of the charge does not count.
  [[nodiscard]] bool is(const particle_properties& particle) const {
    return std::abs(particle.mass - mass) < 0.012 && std::abs(particle.charge) == std::abs(charge);
  }
};

/// Those that are tracks, clusters or parents in an amplitude analysis. Null for any other number.
inline const coded_particle* particle_with_code(double value) {
  static constexpr auto all = std::to_array<coded_particle>(
      {{11, 0.0005, -1},  {12, 0, 0},       {13, 0.1057, -1}, {14, 0, 0},       {15, 1.7769, -1}, {16, 0, 0},
       {22, 0, 0},        {111, 0.1350, 0}, {130, 0.4976, 0}, {211, 0.1396, 1}, {221, 0.5479, 0}, {310, 0.4976, 0},
       {311, 0.4976, 0},  {321, 0.4937, 1}, {331, 0.9578, 0}, {411, 1.8697, 1}, {413, 2.0103, 1}, {421, 1.8648, 0},
       {431, 1.9684, 1},  {433, 2.1122, 1}, {511, 5.2797, 0}, {521, 5.2794, 1}, {531, 5.3669, 0}, {541, 6.2745, 1},
       {2112, 0.9396, 0}, {2212, 0.9383, 1}});
  const auto* found = std::ranges::find(all, std::abs(value),
                                        [](const coded_particle& each) { return static_cast<double>(each.code); });
  return found != all.end() ? found : nullptr;
}

/// Of a charge or a code. None for any other number.
inline std::optional<int> charge_in(double value) {
  if (value == 0 || std::abs(value) == 1) return static_cast<int>(value);
  const coded_particle* found = particle_with_code(value);
  if (found == nullptr) return {};
  return value > 0 ? found->charge : -found->charge;
}

}  // namespace amp::detail
