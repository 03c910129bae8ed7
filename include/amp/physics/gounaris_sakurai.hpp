// The P-wave ππ propagator of Gounaris and Sakurai (Phys. Rev. Lett. 21, 244), as in BESIII, JHEP 08 (2022) 196,
// Eqs. 13–17. In GeV, with μ the mean mass of the daughters and the width of running_width.hpp:
//
//   (1 + d Γ0/m0) / (m0² − s + f(s) − i m0 Γ(s))
//   f = Γ0 (m0²/q0³) [q² (h − h0) + (m0² − s) q0² h0′]
//   h = (2/π) (q/m) ln((m + 2q)/2μ),   h0′ = h0 (1/8q0² − 1/2m0²) + 1/2πm0²
//   d = (3/π) (μ²/q0²) ln((m0 + 2q0)/2μ) + m0/2πq0 − μ² m0/πq0³
#pragma once

#include <numbers>

#include <amp/physics/breit_wigner.hpp>

namespace amp {
namespace detail {

struct gounaris_sakurai_formula : basic_formula {
  using base = breit_wigner_formula;
  static constexpr std::size_t q2_times_h = base::count;
  static constexpr double pi = std::numbers::pi;

  static std::size_t cache_size() { return base::count + 1; }

  static void fill_cache(const any_vertex_point auto& x, any_cache auto cache) {
    base::fill_cache(x, cache);
    cache.set(q2_times_h, x.q2 * (2 / pi) * x.q_over_m() * log((x.m + 2.0 * x.q) / (sqrt(x.s_a) + sqrt(x.s_b))));
  }

  static auto bind(const auto& vertex, auto values) {
    const auto& m0 = values[0];
    const auto& width = values[1];
    const auto mu = 0.5 * (vertex.m_a + vertex.m_b);
    const auto q2 = vertex.pole_momentum2(m0);
    const auto q = sqrt(q2);
    const auto logarithm = log((m0 + 2.0 * q) / (2.0 * mu));
    const auto h = (2 / pi) * q / m0 * logarithm;
    const auto h_slope = h * (1.0 / (8.0 * q2) - 0.5 / square(m0)) + 1.0 / (2 * pi * square(m0));
    const auto d = (3.0 * square(mu) * logarithm / q2 + 0.5 * m0 / q - square(mu) * m0 / (q2 * q)) / pi;
    const auto scale = width * square(m0) / (q2 * q);
    // The whole denominator is divided by the numerator here, once, so that an event needs only its inverse.
    const auto shrink = 1.0 / (1.0 + d * width / m0);
    const auto slope = shrink * (1.0 + scale * q2 * h_slope);
    auto running = running_width_at(vertex, m0, width);
    running.strength = shrink * running.strength;
    return [running, slope, offset = slope * square(m0), per_q2h = shrink * scale, per_q2 = shrink * scale * h](
               const any_vertex_point auto& x, any_cache auto cache) {
      const auto real_part = offset - slope * x.s + per_q2h * cache[q2_times_h] - per_q2 * x.q2;
      return running.propagator(real_part, x.q2, cache[base::threshold]);
    };
  }
};

}  // namespace detail

/// Parameters: mass, width.
inline const lineshape_expression<detail::gounaris_sakurai_formula> gounaris_sakurai{
    {}, breit_wigner.parameters, "Gounaris-Sakurai"};

}  // namespace amp
