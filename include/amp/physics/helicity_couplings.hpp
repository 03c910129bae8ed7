// The H(λa, λb) that one coupling of a vertex X → a b stands for, in the convention of Jacob and Wick
// (Ann. Phys. 7 (1959) 404).
#pragma once

#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include <amp/physics/selection_rules.hpp>

namespace amp::detail {

using helicity_pair = std::pair<double, double>;

/// It lists no zeros.
using helicity_table = std::map<helicity_pair, double>;

/// Those with |λa − λb| ≤ J, from the highest down.
inline std::vector<helicity_pair> helicity_pairs(const vertex_request& v) {
  std::vector<helicity_pair> all;
  for (const double a : projections(v.first.spin, v.first.is_massless)) {
    for (const double b : projections(v.second.spin, v.second.is_massless)) {
      if (std::abs(a - b) <= v.parent.spin) all.emplace_back(a, b);
    }
  }
  return all;
}

/// √((2L + 1)/(2J + 1)) ⟨ja λa; jb −λb | S λ⟩ ⟨L 0; S λ | J λ⟩, with λ = λa − λb.
inline helicity_table table_of_wave(const vertex_request& v, int wave, double total_spin) {
  helicity_table table;
  for (const auto& [a, b] : helicity_pairs(v)) {
    const double value = std::sqrt((2 * wave + 1) / (2 * v.parent.spin + 1)) *
                         clebsch_gordan(v.first.spin, a, v.second.spin, -b, total_spin) *
                         clebsch_gordan(wave, 0, total_spin, a - b, v.parent.spin);
    if (value != 0) table[{a, b}] = value;
  }
  return table;
}

/// (−1)^(J − ja − jb).
constexpr int mirror_sign(const vertex_request& v) {
  return sign_of_power(v.parent.spin - v.first.spin - v.second.spin);
}

/// 1 for this pair, and what parity and an exchange of the daughters make of that. It is empty where they forbid it.
inline helicity_table table_of_helicities(const vertex_request& v, const helicity_pair& pair) {
  helicity_table table{{pair, 1}};
  bool is_forbidden = false;
  const auto add_images = [&](int sign, const auto& image_of) {
    for (const auto& [known, value] : sign != 0 ? table : helicity_table{})
      is_forbidden |= table.try_emplace(image_of(known), sign * value).first->second != sign * value;
  };
  add_images(v.conserves_parity() ? v.parent.parity * v.first.parity * v.second.parity * mirror_sign(v) : 0,
             [](const helicity_pair& h) { return helicity_pair(-h.first, -h.second); });
  add_images(v.exchange_sign() * sign_of_power(v.parent.spin),
             [](const helicity_pair& h) { return helicity_pair(h.second, h.first); });
  return is_forbidden ? helicity_table{} : table;
}

/// ±1 if H(−λa, −λb) = ±(−1)^(J − ja − jb) H(λa, λb) throughout, and otherwise 0.
inline int mirror_eigenvalue(const vertex_request& v, const helicity_table& table) {
  int eigenvalue = 0;
  for (const auto& [pair, value] : table) {
    const auto image = table.find({-pair.first, -pair.second});
    if (image == table.end() || std::abs(std::abs(image->second / value) - 1) > 1e-9) return 0;
    const int own = (image->second * value > 0 ? 1 : -1) * mirror_sign(v);
    if (std::exchange(eigenvalue, own) == -own) return 0;
  }
  return eigenvalue;
}

}  // namespace amp::detail
