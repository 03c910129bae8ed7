// Bugg's later f0(500), with KK, ηη and a dispersive term, in the form and with the numbers of AmpGen. In GeV:
//
//   1 / (m0² − s − G A [j(s) − j(m0²)] − i (G A ρ_ππ + Σ_c g_c G (s/m0²) e^{−α |s − 4m_c²|} ρ_c + m0 Γ_4π))
//   G = m0 (b1 + b2 s) e^{(m0² − s)/a},   A = (s − s_A m_π²)/(m0² − s_A m_π²)
//   j = (2 + ρ_ππ ln((1 − ρ_ππ)/(1 + ρ_ππ)))/π
//   Γ_4π = g_4π (1 + e^{λ (s_4π − m0²)})/(1 + e^{λ (s_4π − s)}) above 16 m_π², and 0 below
//
// c runs over KK and ηη, and ρ = √(1 − 4m²/s) is imaginary below its threshold, but in j it is 0 there.
#pragma once

#include <numbers>

#include <amp/physics/expression.hpp>
#include <amp/physics/vertex.hpp>

namespace amp {
namespace detail {

struct bugg_ampgen_formula : basic_formula {
  static constexpr bool uses_daughters = false;
  static constexpr double pion = 0.13957;
  static constexpr double kaon = 0.493677;
  static constexpr double eta = 0.547863;

  /// j, but for its constant.
  static auto dispersive(const real_number auto& s) {
    const auto rho = sqrt(at_least(1.0 - 4 * pion * pion / s, 1e-30));
    return rho * log((1.0 - rho) / (1.0 + rho)) / std::numbers::pi;
  }

  static auto bind(const auto& /*vertex*/, auto values) {
    const auto s0 = square(values[0]);
    const auto zero = values[8] * (pion * pion);
    return [m0 = values[0], s0, b1 = values[1], b2 = values[2], a = values[3], g_KK = values[5], g_eta_eta = values[6],
            alpha = values[7], zero, s_4pi = values[9], lambda = values[10], j0 = dispersive(s0),
            four_pions = values[0] * values[4] * (1.0 + exp(values[10] * (values[9] - s0)))](
               const any_vertex_point auto& x, any_cache auto /*cache*/) {
      const auto heavy = [&](double m) { return exp(-alpha * abs(x.s - 4 * m * m)) * phase_space(x.s, m, m); };
      const auto g = m0 * (b1 + b2 * x.s) * exp((s0 - x.s) / a);
      const auto elastic = g * (x.s - zero) / (s0 - zero);
      const auto width = elastic * phase_space(x.s, pion, pion) +
                         g * x.s / s0 * (g_KK * heavy(kaon) + g_eta_eta * heavy(eta)) +
                         select(x.s > 16 * pion * pion, four_pions / (1.0 + exp(lambda * (s_4pi - x.s))), 0.0);
      return 1.0 / complex(s0 - x.s - elastic * (dispersive(x.s) - j0) + width.im, -width.re);
    };
  }
};

}  // namespace detail

/// Parameters: mass, b1, b2, a, g_4pi, g_KK, g_eta_eta, alpha, s_A, s_4pi, lambda.
inline const lineshape_expression<detail::bugg_ampgen_formula> bugg_ampgen{
    {},
    {detail::positive("mass", 0.935), param("b1", 1.302), param("b2", 0.34), param("a", 2.426), param("g_4pi", 0.011),
     param("g_KK", 0.6), param("g_eta_eta", 0.2), param("alpha", 1.3), param("s_A", 0.41),
     param("s_4pi", 7.082 / 2.845), param("lambda", 2.845)},
    "Bugg of AmpGen"};

}  // namespace amp
