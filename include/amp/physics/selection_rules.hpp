// Which two-body vertices exist, and in which waves.
//
// Charge, angular momentum and Bose symmetry hold at every vertex; parity and strangeness at strong ones alone.
// Isospin, C parity and thresholds are not enforced.
#pragma once

#include <cstdint>

#include <amp/physics/particle.hpp>

namespace amp::detail {

/// The highest spin and orbital momentum that has a barrier factor.
inline constexpr int highest_wave = 3;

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
  int spin = 0;
  int parity = -1;
  strangeness_set strangeness = with_strangeness(0);
  bool weak = false;
};

constexpr quantum_numbers quantum_numbers_of(const particle_properties& p) {
  return {.charge = p.charge,
          .spin = p.spin,
          .parity = p.parity,
          .strangeness = with_strangeness(p.strangeness) | (p.mixed_strangeness ? with_strangeness(-p.strangeness) : 0),
          .weak = p.weak};
}

enum class vertex_fault {
  none,
  charge,
  strangeness,
  spin_too_high,
  angular_momentum,
  parity,
  bose_symmetry,
  several_waves,
  several_total_spins
};

struct vertex_request {
  quantum_numbers parent = {};
  quantum_numbers first = {};
  quantum_numbers second = {};
  bool identical_daughters = false;
  int wave = unnamed;        ///< The orbital momentum L.
  int total_spin = unnamed;  ///< S, to which the daughters' spins couple.
};

struct vertex_choice {
  vertex_fault fault = vertex_fault::none;
  int wave = 0;
  int total_spin = 0;
};

constexpr bool can_couple(int a, int b, int total) { return total <= a + b && a <= b + total && b <= a + total; }

constexpr int orbital_parity(int wave) { return wave % 2 == 0 ? +1 : -1; }

/// The first rule, in the order of vertex_fault, that forbids L and S.
constexpr vertex_fault fault_of(const vertex_request& v, int wave, int total_spin) {
  if (!can_couple(v.first.spin, v.second.spin, total_spin) || !can_couple(wave, total_spin, v.parent.spin)) {
    return vertex_fault::angular_momentum;
  }
  const bool parity_holds = !v.parent.weak && v.parent.parity != unnamed;
  if (parity_holds && v.parent.parity != v.first.parity * v.second.parity * orbital_parity(wave)) {
    return vertex_fault::parity;
  }
  return v.identical_daughters && (wave + total_spin) % 2 != 0 ? vertex_fault::bose_symmetry : vertex_fault::none;
}

constexpr vertex_fault conservation_fault(const vertex_request& v) {
  if (v.parent.charge != v.first.charge + v.second.charge) return vertex_fault::charge;
  if (!v.parent.weak && (v.parent.strangeness & sum_of(v.first.strangeness, v.second.strangeness)) == 0) {
    return vertex_fault::strangeness;
  }
  return v.parent.spin > highest_wave || v.wave > highest_wave ? vertex_fault::spin_too_high : vertex_fault::none;
}

/// The one (L, S) that the rules and the user's choices leave, or the reason why there is not exactly one.
constexpr vertex_choice choose_wave(const vertex_request& v) {
  if (const auto fault = conservation_fault(v); fault != vertex_fault::none) return {.fault = fault};
  vertex_choice choice{.fault = vertex_fault::angular_momentum};
  for (int wave = 0; wave <= highest_wave; ++wave) {
    for (int total_spin = 0; total_spin <= v.first.spin + v.second.spin; ++total_spin) {
      if ((v.wave != unnamed && wave != v.wave) || (v.total_spin != unnamed && total_spin != v.total_spin)) continue;
      const vertex_fault fault = fault_of(v, wave, total_spin);
      if (choice.fault == vertex_fault::none && fault == vertex_fault::none) {
        return {.fault = wave == choice.wave && v.wave != unnamed ? vertex_fault::several_total_spins
                                                                  : vertex_fault::several_waves};
      }
      // Of several faults, report that of the wave that came closest to being allowed.
      if (fault == vertex_fault::none || (choice.fault != vertex_fault::none && fault > choice.fault)) {
        choice = {.fault = fault, .wave = wave, .total_spin = total_spin};
      }
    }
  }
  return choice;
}

}  // namespace amp::detail
