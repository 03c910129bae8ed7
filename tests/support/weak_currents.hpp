// |M|² of a semileptonic decay as L_{μν} H^μ H^ν*, from explicit Dirac matrices. It has no helicities, no frames and no
// ε tensor, and so no sign of one to choose.
#pragma once

#include <array>
#include <complex>
#include <concepts>

#include <Eigen/Core>

#include <amp/physics/four_vector.hpp>

namespace support::dirac {

using number = std::complex<double>;
using momentum = amp::four_vector<double>;
using current = Eigen::Vector4cd;
using matrix = Eigen::Matrix4cd;

inline current components(const momentum& p) { return {p.E, p.px, p.py, p.pz}; }

/// γ^μ in the chiral representation.
inline const std::array<matrix, 4>& gammas() {
  static const std::array<matrix, 4> all = [] {
    const number i(0, 1);
    const std::array<std::array<number, 4>, 4> pauli{{{1, 0, 0, 1}, {0, 1, 1, 0}, {0, -i, i, 0}, {1, 0, 0, -1}}};
    std::array<matrix, 4> made;
    for (int mu = 0; mu < 4; ++mu) {
      made[mu].setZero();
      for (int k = 0; k < 4; ++k) {
        made[mu](k / 2, 2 + k % 2) = pauli[mu][k];
        made[mu](2 + k / 2, k % 2) = mu == 0 ? pauli[mu][k] : -pauli[mu][k];
      }
    }
    return made;
  }();
  return all;
}

inline matrix times(const matrix& a, const matrix& b) { return a.lazyProduct(b); }
template <std::same_as<matrix>... More>
matrix times(const matrix& a, const matrix& b, const matrix& c, const More&... more) {
  return times(times(a, b), c, more...);
}

inline matrix gamma5() { return number(0, 1) * times(gammas()[0], gammas()[1], gammas()[2], gammas()[3]); }

inline matrix slash(const current& v) {
  matrix sum = matrix::Zero();
  for (int mu = 0; mu < 4; ++mu) sum += (mu == 0 ? v[mu] : -v[mu]) * gammas()[mu];
  return sum;
}
inline matrix slash(const momentum& p) { return slash(components(p)); }

/// Σ_spins |ū H̸ (1 − γ₅) v|², where u is the neutrino's spinor if the lepton is positive. The lepton's mass drops out
/// of the trace, and is only in its momentum.
inline double squared(const current& H, const momentum& lepton, const momentum& neutrino, int charge) {
  const matrix left = matrix::Identity() - gamma5();
  const current conjugate = H.conjugate();
  return times(slash(charge > 0 ? neutrino : lepton), slash(H), left, slash(charge > 0 ? lepton : neutrino),
               slash(conjugate), left)
      .trace()
      .real();
}

/// To a hadron of momentum P without spin.
inline current to_spin_0(const momentum& P, const momentum& q, double f_plus, double f_zero) {
  const momentum p = P + q;
  const momentum along_q = (mass2(p) - mass2(P)) / mass2(q) * q;
  return components(f_plus * (p + P - along_q) + f_zero * along_q);
}

struct spin_1_form_factors {
  double mass;  ///< m_D + m for a vector.
  double A1;
  double A2;
  double V;
  double timelike_at_0;  ///< 2m A₀(0) = 2m A₃(0),
  double timelike_shape;
};

/// To a hadron of polarisation e, after Bauer, Stech and Wirbel. The sign of V is that of the quark model's
/// Tr[e̸ (P̸ + m) γ^μ (1 − γ₅) (p̸ + m_D) γ₅] = −4 (m m_D + p·P) e^μ + Tr[e̸ P̸ γ^μ p̸ γ₅] + …, and the opposite for an
/// antiquark.
inline current to_spin_1(const momentum& P, const momentum& q, const momentum& e, const spin_1_form_factors& f,
                         int quark_number) {
  const momentum p = P + q;
  const double A3 = f.mass * f.A1 - (mass2(p) - mass2(P)) / f.mass * f.A2;  // times 2m
  current H = components(f.mass * f.A1 * e - f.A2 * dot(e, q) / f.mass * (p + P) -
                         (A3 - f.timelike_at_0 * f.timelike_shape) * dot(e, q) / mass2(q) * q);
  for (int mu = 0; mu < 4; ++mu)
    H[mu] -= quark_number * f.V / (2 * f.mass) * times(slash(e), slash(P), gammas()[mu], slash(p), gamma5()).trace();
  return H;
}

}  // namespace support::dirac
