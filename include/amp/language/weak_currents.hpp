// The amplitude of D → X ℓ ν is H_μ L^μ. docs/semileptonic.md has the conventions.
//
// In the frame of the lepton pair, let n point along the charged lepton, (e₁, e₂, n) be right-handed, and q̂ = q/√q².
// The two helicities of an ℓ⁺ then have
//
//   L = N (e₁ − i e₂)   and   L = N (m/√q²) (q̂ − n),   with N² = (q² − m²)/2.
//
// They do not interfere, and the azimuth of e₁ only turns the first by a phase.
#pragma once

#include <cstddef>

#include <amp/physics/covariant.hpp>
#include <amp/physics/user_formula.hpp>

namespace amp::detail {

/// The part of a hadronic current that one form factor multiplies. With ε the hadron's polarisation, p and P the
/// momenta of the parent and the hadron, M the sum of their masses, and ⊥ and ∥ across and along q:
enum class current_part {
  f_plus,          ///< (p + P)⊥
  f_zero,          ///< (p + P)∥
  first,           ///< M ε⊥
  second,          ///< −(ε·q) (p + P)⊥ / M
  parity_odd,      ///< 2i ε^{μνρσ} ε_ν p_ρ P_σ / M, with the sign that favours the helicity −1
  first_timelike,  ///< M ε∥
  second_timelike  ///< −(ε·q) (p + P)∥ / M
};

constexpr bool is_timelike(current_part part) {
  return part == current_part::f_zero || part == current_part::first_timelike || part == current_part::second_timelike;
}

struct current_setting {
  current_part part;
  bool flipped;  ///< The charged lepton has the helicity that its mass allows.
  double lepton_mass;
  int lepton_charge;
  int quark_number;   ///< +1 if a quark decays, and −1 if an antiquark does.
  double fixed_mass;  ///< M, if it is a constant.
};

template <real_number T>
four_vector<T> as_vector(const symmetric_tensor<T, 1>& x) {
  return {x.c[0], x.c[1], x.c[2], x.c[3]};
}

/// The frame of the lepton pair.
template <real_number T>
struct lepton_frame {
  four_vector<T> q;
  T q2;
  four_vector<T> time;
  four_vector<T> n;
  four_vector<T> e1;
  four_vector<T> e2;

  /// e₁ points to the hadrons' side. Where they are collinear with the leptons, any side will do.
  lepton_frame(const four_vector<T>& lepton, const four_vector<T>& neutrino, const four_vector<T>& hadrons)
      : q(lepton + neutrino),
        q2(abs(mass2(q))),
        time(q / sqrt(q2)),
        n(unit(lepton - neutrino - dot(time, lepton - neutrino) * time)),
        e1(unit(across(across(hadrons + four_vector<T>{0.0, 1e-13, 1.7e-13, 0.6e-13})))),
        e2(as_vector(cross<0>(time, as_tensor(n), as_tensor(e1)))) {}

  /// H·L for a real H.
  [[nodiscard]] complex<T> contracted(const four_vector<T>& H, const current_setting& setting) const {
    // Rounding may put an event below q² = m². Its N then falls with √q², since H grows with 1/√q² in this frame.
    const T m2 = square(setting.lepton_mass);
    const T allowed_q2 = max(q2, m2);
    const T size = sqrt(0.5 * abs(q2 - m2) * q2 / allowed_q2);
    if (!setting.flipped) return {size * dot(H, e1), -setting.lepton_charge * size * dot(H, e2)};
    return size * setting.lepton_mass / sqrt(allowed_q2) * (is_timelike(setting.part) ? dot(H, time) : -dot(H, n));
  }

 private:
  static four_vector<T> unit(const four_vector<T>& v) { return v / sqrt(abs(mass2(v)) + 1e-300); }
  [[nodiscard]] four_vector<T> across(const four_vector<T>& v) const { return v - dot(v, time) * time + dot(v, n) * n; }
};

/// `polarisation` is ignored by the parts of a hadron without spin.
template <real_number T>
[[gnu::noinline]] complex<T> current_amplitude(const current_setting& setting, const four_vector<T>& hadrons,
                                               const four_vector<T>& polarisation, const four_vector<T>& lepton,
                                               const four_vector<T>& neutrino) {
  using enum current_part;
  const lepton_frame<T> leptons(lepton, neutrino, hadrons);
  const four_vector<T> parent = hadrons + leptons.q;
  const four_vector<T> both = parent + hadrons;
  const T mass = setting.fixed_mass > 0 ? T(setting.fixed_mass) : sqrt(abs(mass2(parent))) + sqrt(abs(mass2(hadrons)));
  if (setting.part == f_plus || setting.part == f_zero) return leptons.contracted(both, setting);
  if (setting.part == first || setting.part == first_timelike) return leptons.contracted(mass * polarisation, setting);
  if (setting.part != parity_odd) return leptons.contracted(-dot(polarisation, leptons.q) / mass * both, setting);
  // Contracted with any d it is epsilon(ε, p, P, d).
  const four_vector<T> normal = as_vector(cross<0>(polarisation, as_tensor(parent), as_tensor(hadrons)));
  return 1_i * leptons.contracted(2.0 * setting.quark_number / mass * normal, setting);
}

/// The momenta are those of the hadron's tree, the charged lepton, and the neutrino. For a spin of 2 the polarisation
/// is m² ε^{μν} q_ν.
template <class Spins>
struct current_formula : basic_formula {
  static constexpr bool has_parameters = false;
  static constexpr bool needs_double = true;  // at small q²
  current_setting setting;

  [[nodiscard]] auto bind(const vertex_setting& /*vertex*/, auto /*values*/) const {
    return [this]<any_momenta Momenta>(const Momenta& p, any_cache auto /*cache*/) {
      using T = Momenta::number;
      const auto [hadrons, tensor] = Spins::template state<T>(p.unchecked(), 0);
      const four_vector<T> lepton = p[Spins::leaves];
      const four_vector<T> neutrino = p[Spins::leaves + 1];
      if constexpr (Spins::spin == 0) {
        return tensor.c[0] * current_amplitude(setting, hadrons, hadrons, lepton, neutrino);
      } else if constexpr (Spins::spin == 1) {
        return current_amplitude(setting, hadrons, as_vector(tensor), lepton, neutrino);
      } else {
        return current_amplitude(setting, hadrons,
                                 mass2(hadrons) * as_vector(contract<1>(tensor, as_tensor(lepton + neutrino))), lepton,
                                 neutrino);
      }
    };
  }
};

}  // namespace amp::detail
