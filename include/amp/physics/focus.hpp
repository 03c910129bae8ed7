// The Kπ S wave as the K-matrices of FOCUS, with the constants that AmpGen has. In GeV, with n = m_K² + m_π² and
// x = s/n − 1. Isospin 1/2 has the channels Kπ and Kη′, with ρ = 2q/√s:
//
//   K_ij = (s − 0.23)/n · [g_i g_j/(1.7919 − s) + C_ij(x)],   T = (1 − iKρ)⁻¹ K
//
// Isospin 3/2 has Kπ alone, with K = (s − 0.27)/n · D(x). C_ij and D are quadratic.
#pragma once

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

enum class focus_part { from_k_pi, from_k_eta_prime, isospin_three_halves };

template <focus_part Part>
struct focus_formula : basic_formula {
  static constexpr bool uses_daughters = false;

  static auto bind(const auto& /*vertex*/, auto values) {
    return [kaon = values[0], pion = values[1], eta_prime = values[2], n = square(values[0]) + square(values[1])](
               const any_vertex_point auto& at, any_cache auto /*cache*/) {
      return of(at.s, n, 1_i * phase_space(at.s, kaon, pion), [&] { return 1_i * phase_space(at.s, kaon, eta_prime); });
    };
  }

  /// From iρ of the first channel, and a function that gives it of the second. They are numbers, or their text.
  template <class Real, class Parameter, class Complex>
  static auto of(const Real& s, const Parameter& n, const Complex& i_rho1,
                 [[maybe_unused]] const std::invocable auto& second) {
    const auto x = s / n - 1.0;
    const auto quadratic = [&](double c0, double c1, double c2) { return c0 + x * (c1 + x * c2); };
    if constexpr (Part == focus_part::isospin_three_halves) {
      return 1.0 / (1.0 - i_rho1 * ((s - 0.27) / n * quadratic(-0.22147, 0.026637, -0.00092057)));
    } else {
      constexpr double g1 = 0.31072;
      constexpr double g2 = -0.02323;
      const auto c11 = quadratic(0.79299, -0.15099, 0.00811);
      const auto c12 = quadratic(0.15040, -0.038266, 0.0022596);
      const auto c22 = quadratic(0.17054, -0.0219, 0.00085655);
      // K and its determinant are multiplied by the distance from the pole, which leaves no singularity.
      const auto distance = 1.7919 - s;
      const auto adler = (s - 0.23) / n;
      const auto k11 = adler * (g1 * g1 + c11 * distance);
      const auto k22 = adler * (g2 * g2 + c22 * distance);
      const auto determinant =
          adler * adler * ((c11 * c22 - c12 * c12) * distance + g1 * g1 * c22 + g2 * g2 * c11 - 2 * g1 * g2 * c12);
      const auto i_rho2 = second();
      const auto elastic = k11 - i_rho2 * determinant;
      const auto denominator = distance - i_rho2 * k22 - i_rho1 * elastic;
      if constexpr (Part == focus_part::from_k_pi) {
        return elastic / denominator;
      } else {
        return adler * (g1 * g2 + c12 * distance) / denominator;
      }
    }
  }
};

template <focus_part Part>
lineshape_expression<focus_formula<Part>> focus_shape(const char* description) {
  return {{}, {positive("m_K", 0.493677), positive("m_pi", 0.13957018), positive("m_eta_prime", 0.95766)}, description};
}

}  // namespace detail

/// @{
/// T_11 and T_12 of isospin 1/2, and 1/(1 − iKρ) of isospin 3/2. Parameters: m_K, m_pi, m_eta_prime.
inline const auto focus_k_pi = detail::focus_shape<detail::focus_part::from_k_pi>("FOCUS from K pi");
inline const auto focus_k_eta_prime = detail::focus_shape<detail::focus_part::from_k_eta_prime>("FOCUS from K eta'");
inline const auto focus_three_halves =
    detail::focus_shape<detail::focus_part::isospin_three_halves>("FOCUS of isospin 3/2");
/// @}

}  // namespace amp
