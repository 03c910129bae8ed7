// A smooth term, 1 + c_1 s + c_2 s² + …, with s in GeV² and complex couplings c_k. The term's coupling sets its size.
#pragma once

#include <string>
#include <vector>

#include <amp/physics/lineshape_sum.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct power_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr bool has_parameters = false;
  int power;

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto /*values*/) const {
    return [n = power](const any_vertex_point auto& x, any_cache auto /*cache*/) { return integer_power(x.s, n); };
  }
};

}  // namespace detail

/// The couplings are called RESONANCE_c1, RESONANCE_c2 and so on, unless they have names.
inline lineshape_sum<detail::power_formula> polynomial(const std::vector<coupling>& coefficients) {
  std::vector<weighted_lineshape<detail::power_formula>> powers{{{}, {{{}, 0}, {}, "1"}}};
  for (int k = 1; const auto& c : coefficients) {
    powers.push_back({c.named_by_default("_c" + std::to_string(k)), {{{}, k}, {}, "s^" + std::to_string(k)}});
    ++k;
  }
  return detail::sum_of_list(std::move(powers));
}

}  // namespace amp
