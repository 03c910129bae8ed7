// Ds+ → K+ π+ π− with a ρ, a K*, an f0(1370), an f0(980) and an f2(1270), as a careful physicist would write it in
// scalar code: in invariants, with all that no event changes taken out, and with what the terms share computed once.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include <amp/language.hpp>

class five_terms_by_hand {
 public:
  using event = std::array<std::array<double, 4>, 3>;

  /// `value(name)` gives a parameter of the model in five_terms.hpp.
  explicit five_terms_by_hand(const auto& value) {
    const auto resonance_of = [&](const std::string& name, int wave, double m_a, double m_b, double m_c) {
      const double m0 = value(name + ".mass");
      const double q2 = momentum2(m0 * m0, m_a * m_a, m_b * m_b);
      const double n = polynomial(wave, r2 * q2);
      const double of_parent = polynomial(wave, parent_r2 * std::max(momentum2(parent2, m0 * m0, m_c * m_c), 0.0));
      return resonance{std::polar(value(name + ".magnitude") * std::sqrt(n * of_parent), value(name + ".phase")),
                       m0 * m0, m0 * m0 * value(name + ".width") * n / std::pow(q2, wave + 0.5)};
    };
    rho_ = resonance_of("rho", 1, pion, pion, kaon);
    Kstar_ = resonance_of("Kstar", 1, kaon, pion, pion);
    f0_ = resonance_of("f0", 0, pion, pion, kaon);
    f2_ = resonance_of("f2", 2, pion, pion, kaon);
    flatte_ = {std::polar(value("f980.magnitude"), value("f980.phase")), std::pow(value("f980.mass"), 2),
               value("f980.g_pipi")};
    g_KK_ = value("f980.g_KK");

    const double m0 = value("rho.mass");
    const double q0 = std::sqrt(m0 * m0 / 4 - pion2);
    const double logarithm = std::log((m0 + 2 * q0) / (2 * pion));
    h0_ = 2 / pi * q0 / m0 * logarithm;
    h0_slope_ = q0 * q0 * (h0_ * (1 / (8 * q0 * q0) - 0.5 / (m0 * m0)) + 1 / (2 * pi * m0 * m0));
    gs_scale_ = value("rho.width") * m0 * m0 / (q0 * q0 * q0);
    const double d = 3 / pi * pion2 / (q0 * q0) * logarithm + m0 / (2 * pi * q0) - pion2 * m0 / (pi * q0 * q0 * q0);
    rho_.coupling *= 1 + d * value("rho.width") / m0;
  }

  [[nodiscard]] double intensity(const event& p) const {
    const double s = mass2(p[1], p[2]);
    const double t = mass2(p[0], p[2]);
    const double u = parent2 + kaon2 + 2 * pion2 - s - t;
    double re = 0;
    double im = 0;
    // Adds coupling · factor / (real_part − i width).
    const auto add = [&](const resonance& term, double factor, double real_part, double width) {
      const double scale = factor / (real_part * real_part + width * width);
      re += scale * (term.coupling.real() * real_part - term.coupling.imag() * width);
      im += scale * (term.coupling.real() * width + term.coupling.imag() * real_part);
    };

    const double m = std::sqrt(s);
    const double q2 = s / 4 - pion2;
    const double q = std::sqrt(q2);
    const double q_over_m = q / m;
    const double p2 = momentum2(parent2, s, kaon2);
    const double energy = (parent2 + s - kaon2) / (2 * parent2);  // of the pair, over the parent's mass
    const double zemach = t - u;
    const double n1 = polynomial(1, r2 * q2);
    const double h = 2 / pi * q_over_m * std::log((m + 2 * q) / (2 * pion));
    add(rho_, energy * zemach / std::sqrt(n1 * polynomial(1, parent_r2 * p2)),
        rho_.pole - s + gs_scale_ * (q2 * (h - h0_) + (rho_.pole - s) * h0_slope_), rho_.strength * q2 * q_over_m / n1);
    add(f0_, 1, f0_.pole - s, f0_.strength * q_over_m);
    const double kaons = g_KK_ * std::sqrt(std::abs(1 - 4 * kaon2 / s));
    add(flatte_, 1, flatte_.pole - s + (s < 4 * kaon2 ? kaons : 0),
        flatte_.strength * 2 * q_over_m + (s < 4 * kaon2 ? 0 : kaons));
    const double n2 = polynomial(2, r2 * q2);
    const double tensor =
        zemach * zemach * (energy * energy - p2 / (3 * parent2)) - 16.0 / 9 * p2 * q2 * (3 + 2 * p2 / s);
    add(f2_, tensor / std::sqrt(n2 * polynomial(2, parent_r2 * p2)), f2_.pole - s,
        f2_.strength * q2 * q2 * q_over_m / n2);

    const double k2 = momentum2(t, kaon2, pion2);
    const double n = polynomial(1, r2 * k2);
    const double spin = (parent2 + t - pion2) / (2 * parent2) * (s - u + (parent2 - pion2) * (kaon2 - pion2) / t);
    add(Kstar_, spin / std::sqrt(n * polynomial(1, parent_r2 * momentum2(parent2, t, pion2))), Kstar_.pole - t,
        Kstar_.strength * k2 * std::sqrt(k2 / t) / n);
    return re * re + im * im;
  }

 private:
  struct resonance {
    std::complex<double> coupling;
    double pole = 0;
    double strength = 0;
  };

  static constexpr double pi = std::numbers::pi;
  static constexpr double pion = amp::particles::pi_plus.properties.mass;
  static constexpr double kaon = amp::particles::K_plus.properties.mass;
  static constexpr double pion2 = pion * pion;
  static constexpr double kaon2 = kaon * kaon;
  static constexpr double parent2 = amp::particles::Ds_plus.properties.mass * amp::particles::Ds_plus.properties.mass;
  static constexpr double r2 = 9;
  static constexpr double parent_r2 = 25;

  static double mass2(const std::array<double, 4>& a, const std::array<double, 4>& b) {
    const std::array sum{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
    return sum[0] * sum[0] - sum[1] * sum[1] - sum[2] * sum[2] - sum[3] * sum[3];
  }
  static double momentum2(double s, double s_a, double s_b) {
    return (s + s_a - s_b) * (s + s_a - s_b) / (4 * s) - s_a;
  }
  static double polynomial(int wave, double z) { return std::array{1.0, 1 + z, 9 + z * (3 + z)}[wave]; }

  resonance rho_;
  resonance Kstar_;
  resonance f0_;
  resonance f2_;
  resonance flatte_;
  double g_KK_;
  double h0_;
  double h0_slope_;
  double gs_scale_;
};
