// The rates of leptonic decays and of D → P ℓ ν (Eqs. 1–4 of BESIII's review of charm physics). Widths are in GeV, and
// lifetimes in femtoseconds.
#pragma once

#include <string>
#include <vector>

#include <amp/language/form_factors.hpp>
#include <amp/physics/leptons.hpp>
#include <amp/yields/parts.hpp>

namespace amp {

inline constexpr double fermi_constant = 1.1663788e-5;  ///< In 1/GeV².
inline constexpr double hbar = 6.582119569e-10;         ///< In GeV fs.

/// Any particle converts to it.
struct particle_value : particle_properties {
  template <any_particle Particle>
  particle_value(Particle /*particle*/) : particle_properties(Particle::properties) {}
};

/// Of a meson of spin 0 or 1 to ℓ ν, for its decay constant in GeV times |V|.
AMP_INLINE measurement leptonic_width(const particle_value& meson, const particle_value& lepton,
                                      const measurement& f_times_V);

/// f |V| in GeV. `radiative_factor` is what radiation multiplies the width by.
AMP_INLINE measurement decay_constant_times_V(const particle_value& meson, const particle_value& lepton,
                                              const measurement& branching_fraction, const measurement& lifetime,
                                              const measurement& radiative_factor = 1);

/// In GeV².
struct q2_range {
  double low = 0;
  double high = unbounded;  ///< Both ends are moved into the kinematic range.
};

/// The rates of one decay to a pseudoscalar, as quantities for a fit. Its form factors' parameters are named as in a
/// model of events.
class semileptonic_rates {
 public:
  /// `f_times_V` is f₊(0) |V|, times any isospin factor, such as 1/√2 for a π⁰.
  AMP_INLINE semileptonic_rates(const particle_value& parent, const particle_value& hadron,
                                const particle_value& lepton, quantity f_times_V, const form_factors::scalar& factors);

  [[nodiscard]] AMP_INLINE quantity width(const q2_range& range = {}) const;
  [[nodiscard]] quantity branching_fraction(const quantity& lifetime) const { return width() * lifetime / hbar; }
  /// Forward is where the charged lepton follows its pair's direction of flight.
  [[nodiscard]] AMP_INLINE quantity forward_backward_asymmetry(const q2_range& range = {}) const;

  /// The widths between these edges in q², in 1/ns. They are called NAME1, NAME2 and so on. Those of several modes
  /// make one gaussian_values, with their whole covariance.
  [[nodiscard]] AMP_INLINE std::vector<named_quantity> partial_rates(const std::string& name,
                                                                     const real_vector& edges) const;

 private:
  enum class integrand { vector_part, scalar_part, asymmetry };
  [[nodiscard]] AMP_INLINE quantity integral(integrand kind, const q2_range& range) const;

  double parent_mass_;
  double hadron_mass_;
  double lepton_mass_;
  quantity f_times_V_;
  std::vector<detail::form_factor> factors_;
};

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/leptonic_rates.ipp>
#endif
