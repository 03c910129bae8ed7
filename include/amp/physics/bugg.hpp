// The f0(500) of Bugg, Sarantsev and Zou (Nucl. Phys. B 471, 59), as in BESIII, JHEP 08 (2022) 196, Eqs. 20–23. In GeV,
// with μ the channel's π± mass and each root continued to +i √|…| below its threshold:
//
//   1 / (m0² − s − i m0 Γ),   Γ = g_2π(s) ρ_2π(s)/ρ_2π(m0²) + g_4π ρ_4π(s)/ρ_4π(m0²)
//   g_2π = (b1 + b2 s) (s − μ²/2)/(m0² − μ²/2) exp((m0² − s)/a)
//   ρ_2π = √(1 − 4μ²/s),   ρ_4π = √(1 − 16μ²/s) / (1 + exp(3.5 (2.8 − s)))
#pragma once

#include <amp/physics/catalogue.hpp>
#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct bugg_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  enum cached : std::size_t { two_pions_re, two_pions_im, four_pions_re, four_pions_im, count };
  double pion = particles::pi_plus.properties.mass;

  bool take_masses(const reaction& process) { return take_mass(pion, particles::pi_plus.properties.name, process); }

  /// ρ of n pions without its damping. On the pole the root's argument keeps off 0, where the width would be infinite.
  [[nodiscard]] auto root(int pions, const real_number auto& s, double least = 0) const {
    const auto argument = 1.0 - pions * pions * square(pion) / s;
    return complex_sqrt(select(abs(argument) < least, least, argument));
  }
  [[nodiscard]] auto two_pions(const real_number auto& s, double least = 0) const {
    return (s - 0.5 * square(pion)) * root(2, s, least);
  }
  [[nodiscard]] auto four_pions(const real_number auto& s, double least = 0) const {
    return root(4, s, least) / (1.0 + exp(3.5 * (2.8 - s)));
  }

  static std::size_t cache_size() { return count; }

  void fill_cache(const any_vertex_point auto& x, any_cache auto cache) const {
    cache.set_complex(two_pions_re, two_pions(x.s));
    cache.set_complex(four_pions_re, four_pions(x.s));
  }

  [[nodiscard]] auto bind(const auto& /*vertex*/, auto values) const {
    const auto pole = square(values[0]);
    return [pole, b1 = values[1], b2 = values[2], inverse_a = 1.0 / values[3],
            per_two = -1_i * values[0] / two_pions(pole, 1e-16),
            per_four = -1_i * values[0] * values[4] / four_pions(pole, 1e-16)](const any_vertex_point auto& x,
                                                                               any_cache auto cache) {
      const auto strength = (b1 + b2 * x.s) * exp((pole - x.s) * inverse_a);
      return 1.0 / (pole - x.s + strength * (per_two * complex(cache[two_pions_re], cache[two_pions_im])) +
                    per_four * complex(cache[four_pions_re], cache[four_pions_im]));
    };
  }
};

}  // namespace detail

/// Parameters: mass, b1, b2, a, g_4pi.
inline const lineshape_expression<detail::bugg_formula> bugg{
    {},
    {detail::positive("mass", 0.9264), param("b1", 0.5843), param("b2", 1.6663), detail::positive("a", 1.082),
     param("g_4pi", 0.0024)},
    "Bugg"};

}  // namespace amp
