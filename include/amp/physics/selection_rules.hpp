// Which two-body vertices exist, and in which waves.
//
// Charge, baryon number, angular momentum and the symmetry of identical daughters hold at every vertex; parity and
// strangeness at strong ones alone. The helicity formalism also has C and G, where the particles declare them.
// Isospin and thresholds are not enforced.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <amp/physics/angular_momentum.hpp>
#include <amp/physics/particle.hpp>

namespace amp::detail {

/// The highest spin and orbital momentum of the covariant formalism,
inline constexpr int highest_tensor = 3;
/// and those of the helicity formalism.
inline constexpr double highest_spin = 4.5;
inline constexpr int highest_wave = 6;

inline constexpr std::string_view wave_letters = "SPDFGHI";

/// Stands for a wave, total spin or parity that the user left open.
inline constexpr int unnamed = -99;

/// The values that a state's strangeness may take: bit 16 + S is set for each.
using strangeness_set = std::uint32_t;

constexpr strangeness_set with_strangeness(int value) { return 1U << static_cast<unsigned>(16 + value); }

constexpr strangeness_set sum_of(strangeness_set a, strangeness_set b) {
  strangeness_set sums = 0;
  for (int i = -7; i <= 7; ++i) {
    for (int j = -7; j <= 7; ++j) {
      if ((a & with_strangeness(i)) != 0 && (b & with_strangeness(j)) != 0) sums |= with_strangeness(i + j);
    }
  }
  return sums;
}

struct quantum_numbers {
  int charge = 0;
  double spin = 0;
  int parity = -1;
  strangeness_set strangeness = with_strangeness(0);
  bool weak = false;
  int baryon = 0;
  int C = 0;
  int G = 0;
  bool is_massless = false;
};

constexpr quantum_numbers quantum_numbers_of(const particle_properties& p) {
  return {.charge = p.charge,
          .spin = p.spin,
          .parity = p.parity,
          .strangeness = with_strangeness(p.strangeness) | (p.mixed_strangeness ? with_strangeness(-p.strangeness) : 0),
          .weak = p.weak,
          .baryon = p.baryon,
          .C = p.C,
          .G = p.G,
          .is_massless = p.mass == 0};
}

enum class vertex_fault {
  none,
  charge,
  baryon_number,
  strangeness,
  spin_too_high,
  beyond_helicities,
  g_parity,
  angular_momentum,
  parity,
  bose_symmetry,
  charge_conjugation,
  several_waves,
  several_total_spins
};

struct vertex_request {
  quantum_numbers parent = {};
  quantum_numbers first = {};
  quantum_numbers second = {};
  bool identical_daughters = false;
  int wave = unnamed;           ///< The orbital momentum L.
  double total_spin = unnamed;  ///< S, to which the daughters' spins couple.
  bool by_helicities = false;
  bool conjugate_daughters = false;  ///< They are a particle and its antiparticle.
  bool is_electromagnetic = false;   ///< G need not hold.

  [[nodiscard]] constexpr bool conserves_parity() const { return !parent.weak && parent.parity != unnamed; }

  /// The (−1)^(L + S) that the daughters must have, or 0 if they may have either.
  [[nodiscard]] constexpr int exchange_sign() const {
    if (identical_daughters) return +1;
    return by_helicities && conjugate_daughters && !parent.weak ? parent.C : 0;
  }
};

struct vertex_choice {
  vertex_fault fault = vertex_fault::none;
  int wave = 0;
  double total_spin = 0;
};

constexpr int orbital_parity(int wave) { return sign_of_power(wave); }

/// The first rule, in the order of vertex_fault, that forbids L and S.
constexpr vertex_fault fault_of(const vertex_request& v, int wave, double total_spin) {
  if (!can_couple(v.first.spin, v.second.spin, total_spin) || !can_couple(wave, total_spin, v.parent.spin)) {
    return vertex_fault::angular_momentum;
  }
  if (v.conserves_parity() && v.parent.parity != v.first.parity * v.second.parity * orbital_parity(wave)) {
    return vertex_fault::parity;
  }
  if (v.exchange_sign() == 0 || v.exchange_sign() == sign_of_power(wave + total_spin)) return vertex_fault::none;
  return v.identical_daughters ? vertex_fault::bose_symmetry : vertex_fault::charge_conjugation;
}

constexpr vertex_fault helicity_fault(const vertex_request& v) {
  if (std::max({v.parent.spin, v.first.spin, v.second.spin}) > highest_spin || v.wave > highest_wave)
    return vertex_fault::beyond_helicities;
  if (!v.parent.weak && v.parent.C * v.first.C * v.second.C < 0) return vertex_fault::charge_conjugation;
  if (!v.parent.weak && !v.is_electromagnetic && v.parent.G * v.first.G * v.second.G < 0) return vertex_fault::g_parity;
  // A massless particle's helicity is its spin, which the others must be able to balance.
  const bool is_unbalanced = (v.first.is_massless && v.first.spin > v.second.spin + v.parent.spin) ||
                             (v.second.is_massless && v.second.spin > v.first.spin + v.parent.spin);
  return is_unbalanced ? vertex_fault::angular_momentum : vertex_fault::none;
}

constexpr vertex_fault conservation_fault(const vertex_request& v) {
  if (v.parent.charge != v.first.charge + v.second.charge) return vertex_fault::charge;
  if (v.parent.baryon != v.first.baryon + v.second.baryon) return vertex_fault::baryon_number;
  if (!v.parent.weak && (v.parent.strangeness & sum_of(v.first.strangeness, v.second.strangeness)) == 0) {
    return vertex_fault::strangeness;
  }
  if (v.by_helicities) return helicity_fault(v);
  const bool has_tensors = is_whole(v.parent.spin) && is_whole(v.first.spin) && is_whole(v.second.spin) &&
                           v.parent.spin <= highest_tensor && v.wave <= highest_tensor;
  return has_tensors ? vertex_fault::none : vertex_fault::spin_too_high;
}

/// Calls use(L, S) for each pair that the rules and the user's choices leave, the lowest first. If there is none, it
/// gives the fault of the pair that came closest.
constexpr vertex_fault for_each_wave(const vertex_request& v, const std::invocable<int, double> auto& use) {
  if (const auto fault = conservation_fault(v); fault != vertex_fault::none) return fault;
  vertex_fault closest = vertex_fault::angular_momentum;
  bool has_any = false;
  for (int wave = 0; wave <= (v.by_helicities ? highest_wave : highest_tensor); ++wave) {
    for (int twice = 0; twice <= 2 * (v.first.spin + v.second.spin); ++twice) {
      const double total_spin = twice / 2.0;
      if ((v.wave != unnamed && wave != v.wave) || (v.total_spin != unnamed && total_spin != v.total_spin)) continue;
      const vertex_fault fault = fault_of(v, wave, total_spin);
      closest = std::max(closest, fault);
      if (fault == vertex_fault::none) use(wave, total_spin);
      has_any = has_any || fault == vertex_fault::none;
    }
  }
  return has_any ? vertex_fault::none : closest;
}

/// The lowest (L, S), or the reason why there is none. The covariant formalism needs it to be the only one, and a
/// system without a parity of its own needs one parity.
constexpr vertex_choice choose_wave(const vertex_request& v) {
  vertex_choice choice{.wave = unnamed};
  const vertex_fault fault = for_each_wave(v, [&](int wave, double total_spin) {
    if (choice.wave == unnamed) {
      choice = {.wave = wave, .total_spin = total_spin};
    } else if (!v.by_helicities) {
      choice.fault = v.wave != unnamed ? vertex_fault::several_total_spins : vertex_fault::several_waves;
    } else if (v.parent.parity == unnamed && (wave - choice.wave) % 2 != 0) {
      choice.fault = vertex_fault::several_waves;
    }
  });
  return fault == vertex_fault::none ? choice : vertex_choice{.fault = fault};
}

}  // namespace amp::detail
