// The factors of one ordering of a three-body component, sorted into what a serialised chain has: a constant, a form
// factor at each vertex, and a lineshape, which takes whatever function of s is left.
//
// With p and q the momenta at the parent's vertex and the resonance's, θ the helicity angle of the resonance's first
// daughter, γ = E/√s of the resonance in the parent's frame, and c_L = 1, 1, 2/3, 2/5, the spin factors are
//
//   Zemach's    c_L (−4 p q)^L P_L(cos θ) (M/√s)^L
//   covariant   c_L (−4 p q)^L P_L(cos θ) times 1, γ, (2γ² + 1)/3 or γ (2γ² + 3)/5.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <amp/exchange/lineshape_text.hpp>
#include <amp/model/structure.hpp>

namespace amp::detail {

class chain_dynamics {
 public:
  /// q^l or, with a radius, √(z^l/n_l(z)).
  struct form_factor {
    int wave = 0;
    double radius = 0;
  };

  std::complex<double> constant = 1;
  std::array<form_factor, 2> form_factors;  ///< The parent's, then the resonance's.
  formula_text lineshape = 1.0;
  std::optional<breit_wigner_fields> breit_wigner;  ///< If the lineshape is just that.

  /// `spectator` is the index of the particle beside the resonance. Throws the end of a sentence about the term.
  chain_dynamics(const model_structure& structure, const model_component& component, std::size_t nth,
                 std::size_t spectator, std::span<const double> values)
      : M_(structure.process().parent.mass), m_c_(structure.process().final_state[spectator].mass) {
    const auto mass_of = [&](std::size_t k) { return structure.process().final_state[(spectator + k) % 3].mass; };
    momenta2_ = {(square(M_ + m_c_) - s_) * (square(M_ - m_c_) - s_) / (4 * square(M_)),
                 momentum2_text(s_, mass_of(1), mass_of(2))};
    formula_text shape = 1.0;
    for (const std::size_t f : component.event_factors[nth]) {
      const model_factor& factor = structure.factors[f];
      const std::vector<double> arguments =
          mapped(factor.arguments, [&](const auto& each) { return each.value(values); });
      if (factor.masses.size() == 1) {
        const lineshape_text own(*factor.kernel, factor.setting, arguments);
        shape = own.text();
        breit_wigner = own.as_breit_wigner();
      } else {
        add(factor, arguments);
      }
    }
    for (std::size_t v = 0; v < 2; ++v) settle(v);
    if (!rest_.number()) breit_wigner.reset();
    constant *= rest_.number().value_or(1);
    lineshape = rest_.number() ? shape : rest_ * shape;
  }

 private:
  void add(const model_factor& factor, const std::vector<double>& arguments) {
    std::vector<formula_part> parts;
    factor.kernel->list_parts(parts);
    const formula_part& part = parts.front();
    if (part.as<barrier_formula>() != nullptr)
      return add_barrier(factor.masses[0].particles == 0 ? 0 : 1, factor.setting, arguments[0]);
    if (part.as<barrier_norm_formula>() != nullptr) return add_norm(factor.setting, arguments[0]);
    if (part.as<three_body_formula>() != nullptr) return add_tensors(factor.setting.wave, factor.setting.is_zemach);
    if (const auto* own = part.as<legendre_formula>()) return add_legendre(own->spin);
    if (part.as<covariant_formula<spin_leaf>>() != nullptr) return;
    const auto* own = part.as<form_factor_formula>();
    if (own == nullptr) throw input_error("has a factor that only C++ code defines");
    const std::size_t vertex = factor.momenta.size() == 3 ? 0 : 1;
    powers_[vertex] += own->wave;
    if (arguments.empty()) return;
    constant *= std::pow(arguments[0], own->wave);
    dampings_[vertex] = {own->wave, arguments[0]};
  }

  /// Two vertices in the wave J, with the resonance first, give (−1)^J √(2J + 1) P_J.
  void add_legendre(int J) { constant *= sign_of_power(J) / std::sqrt(2 * J + 1); }

  void add_tensors(int wave, bool is_zemach) {
    add_legendre(wave);
    constant *= std::array{1.0, 1.0, 2 / 3.0, 0.4}[wave] * std::pow(-4, wave);
    for (int& power : powers_) power += wave;
    const formula_text gamma = (square(M_) - square(m_c_) + s_) / (2 * M_ * sqrt(s_));
    const std::array<formula_text, 4> covariant{1.0, gamma, (2 * gamma.to_the(2) + 1) / 3,
                                                gamma * (2 * gamma.to_the(2) + 3) / 5};
    rest_ = rest_ * (is_zemach ? (M_ / sqrt(s_)).to_the(wave) : covariant[wave]);
  }

  /// The squared momentum in a barrier's frame, over that in the frame of its vertex.
  [[nodiscard]] formula_text frame_ratio(const vertex_setting& setting) const {
    return setting.frame == rest_frame::own ? 1.0 : square(M_) / s_;
  }

  void add_barrier(std::size_t vertex, const vertex_setting& setting, double radius) {
    const int wave = setting.wave;
    constant *= std::sqrt(barrier_polynomial(wave, 0.0) / barrier_damping(setting.form, wave, 0.0));
    if (setting.form == barrier::with_momentum) {
      powers_[vertex] += wave;
      if (!setting.bare_momentum) constant *= std::pow(radius, wave);
      rest_ = rest_ * sqrt(frame_ratio(setting)).to_the(wave);
    }
    if (setting.frame == rest_frame::own) {
      dampings_[vertex] = {wave, radius};
    } else {
      rest_ = rest_ / sqrt(barrier_polynomial_text(wave, square(radius) * frame_ratio(setting) * momenta2_[vertex]));
    }
  }

  /// It depends on the event only at the parent's vertex, with pole_daughters::event. Then q0 is the event's momentum.
  void add_norm(const vertex_setting& setting, double radius) {
    const auto z = [&](double size) { return square(size) * frame_ratio(setting) * momenta2_[0]; };
    rest_ =
        rest_ *
        sqrt(barrier_polynomial_text(setting.wave, z(radius)) /
             z(setting.bare_momentum ? 1 : radius).to_the(setting.form == barrier::with_momentum ? setting.wave : 0));
  }

  /// Makes a form factor of a vertex's power of the momentum and its 1/√n(z). It has at least the power of its barrier.
  void settle(std::size_t vertex) {
    const auto [wave, radius] = dampings_[vertex];
    if (wave == 0 || radius == 0) {
      constant /= std::sqrt(barrier_polynomial(wave, 0.0));
      form_factors[vertex] = {powers_[vertex]};
      return;
    }
    constant /= std::pow(radius, wave);
    form_factors[vertex] = {wave, radius};
    rest_ = rest_ * sqrt(momenta2_[vertex]).to_the(powers_[vertex] - wave);
  }

  double M_;
  double m_c_;
  formula_text s_ = formula_text::s();
  std::array<formula_text, 2> momenta2_{0.0, 0.0};
  std::array<int, 2> powers_{};
  std::array<form_factor, 2> dampings_;
  formula_text rest_ = 1.0;
};

}  // namespace amp::detail
