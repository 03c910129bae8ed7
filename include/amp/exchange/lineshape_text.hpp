// The lineshapes of physics/, written out in σ at the values of their parameters. Each header there has the formula.
#pragma once

#include <cctype>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <typeinfo>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include <amp/exchange/ampgen_text.hpp>
#include <amp/exchange/expression_program.hpp>
#include <amp/exchange/k_matrix_text.hpp>
#include <amp/exchange/serialised_formulas.hpp>
#include <amp/physics/exponential.hpp>
#include <amp/physics/gaussian_form_factor.hpp>
#include <amp/physics/gounaris_sakurai_ampgen.hpp>
#include <amp/physics/pole.hpp>
#include <amp/physics/polynomial.hpp>
#include <amp/physics/rho_omega.hpp>
#include <amp/physics/spline_wave.hpp>

namespace amp::detail {

/// The fields of the format's BreitWigner.
struct breit_wigner_fields {
  double mass;
  double width;
  double m_a = 0;
  double m_b = 0;
  int wave = 0;
  double radius = 0;
};

class lineshape_text {
 public:
  /// Of a kernel in the pair frame. The radius is the first of `arguments`. Both outlive it.
  lineshape_text(const factor_kernel& kernel, const vertex_setting& setting, std::span<const double> arguments)
      : vertex_{setting, arguments[0], setting.first.low, setting.second.low},
        values_(arguments.subspan(1)),
        q2_(momentum2_text(s_, vertex_.m_a, vertex_.m_b)) {
    kernel.list_parts(parts_);
  }

  /// Throws the end of a sentence about its term, for a formula that has no text.
  [[nodiscard]] formula_text text() const {
    std::size_t next = 0;
    return from(next, values_);
  }

  /// If that is just what it is.
  [[nodiscard]] std::optional<breit_wigner_fields> as_breit_wigner() const {
    const formula_part& part = parts_.front();
    const auto& v = values_;
    const auto* const own = part.as<channel_widths_formula>();
    if (own != nullptr && own->given == channel_widths_formula::strength::width)
      return breit_wigner_fields{v[0], v[1], own->channels[0].m_a, own->channels[0].m_b, own->channels[0].wave, v[2]};
    if (part.as<fixed_width_formula>() != nullptr) return breit_wigner_fields{v[0], v[1]};
    const int wave = vertex_.setting.wave;
    // Outside its range a pole has a q0 by convention. Without a radius other readers would find 0/0.
    if (part.as<breit_wigner_formula>() == nullptr || v[0] <= vertex_.m_a + vertex_.m_b ||
        (wave > 0 && vertex_.radius == 0) ||
        (vertex_.setting.outside == pole_outside::effective_mass && v[0] > vertex_.setting.own.high))
      return {};
    return breit_wigner_fields{v[0], v[1], vertex_.m_a, vertex_.m_b, wave, vertex_.radius};
  }

 private:
  using values = std::span<const double>;
  static constexpr double pi = std::numbers::pi;

  formula_text from(std::size_t& next, values v) const {
    const formula_part& part = parts_[next++];
    if (part.formula != nullptr) {
      return first_of<constant_formula<double>, constant_formula<complex<double>>, parameter_formula, power_formula,
                      exponential_formula, fixed_width_formula, pole_formula, breit_wigner_formula,
                      gounaris_sakurai_formula, omega_mixing_formula, running_omega_mixing_formula, flatte_formula,
                      bugg_formula, lass_formula, lass_babar_formula, lass_laura_formula, knot_formula,
                      k_matrix_formula, channel_widths_formula, parsed_formula, gaussian_form_factor_formula,
                      gounaris_sakurai_ampgen_formula<false>, gounaris_sakurai_ampgen_formula<true>,
                      flatte_ampgen_formula, bugg_ampgen_formula, spline_width_formula, even_knot_formula,
                      focus_formula<focus_part::from_k_pi>, focus_formula<focus_part::from_k_eta_prime>,
                      focus_formula<focus_part::isospin_three_halves>>(part, v);
    }
    const formula_text left = from(next, v.first(part.left_parameters));
    const formula_text right = from(next, v.subspan(part.left_parameters));
    if (*part.type == typeid(std::plus<>)) return left + right;
    if (*part.type == typeid(std::minus<>)) return left - right;
    return *part.type == typeid(std::multiplies<>) ? left * right : left / right;
  }

  template <formula First, formula... Rest>
  [[nodiscard]] formula_text first_of(const formula_part& part, values v) const {
    if (const auto* own = part.as<First>()) return of(*own, v);
    if (const auto* own = part.as<normalised_formula<First>>()) return of(*own, v);
    if constexpr (sizeof...(Rest) > 0) return first_of<Rest...>(part, v);
    throw input_error("has a lineshape that only C++ code defines; a parsed_lineshape can be written");
  }

  [[nodiscard]] double lowest() const { return vertex_.setting.own.low; }
  [[nodiscard]] formula_text m() const { return sqrt(s_); }
  [[nodiscard]] formula_text q() const { return sqrt(q2_); }

  /// m0 Γ(s), over q/√s.
  [[nodiscard]] formula_text reduced_width(values v) const {
    const auto running = running_width_at(vertex_, v[0], v[1]);
    return running.strength * q2_.to_the(running.wave) / barrier_polynomial_text(running.wave, running.radius2 * q2_);
  }
  /// m0² − s − i m0 Γ(s).
  [[nodiscard]] formula_text denominator(values v) const {
    return square(v[0]) - s_ - 1_i * reduced_width(v) * sqrt(q2_ / s_);
  }

  template <number T>
  static formula_text of(const constant_formula<T>& f, values /*v*/) {
    return f.value;
  }
  static formula_text of(const parameter_formula& /*f*/, values v) { return v[0]; }
  [[nodiscard]] formula_text of(const power_formula& f, values /*v*/) const { return s_.to_the(f.power); }
  [[nodiscard]] formula_text of(const exponential_formula& /*f*/, values v) const {
    return exp(complex(-v[0], -v[1]) * s_);
  }
  [[nodiscard]] formula_text of(const fixed_width_formula& /*f*/, values v) const {
    return 1 / (complex(square(v[0]), -v[0] * v[1]) - s_);
  }
  [[nodiscard]] formula_text of(const pole_formula& /*f*/, values v) const {
    return 1 / (square(complex(v[0], -v[1] / 2)) - s_);
  }
  [[nodiscard]] formula_text of(const breit_wigner_formula& /*f*/, values v) const { return 1 / denominator(v); }
  [[nodiscard]] formula_text of(const omega_mixing_formula& /*f*/, values v) const {
    return s_ * of(fixed_width_formula{}, v);
  }
  [[nodiscard]] formula_text of(const running_omega_mixing_formula& /*f*/, values v) const {
    return square(v[0]) / denominator(v);
  }

  [[nodiscard]] formula_text of(const gounaris_sakurai_formula& /*f*/, values v) const {
    const double m0 = v[0];
    const double mu = (vertex_.m_a + vertex_.m_b) / 2;
    const double q0 = std::sqrt(vertex_.pole_momentum2(m0));
    const double logarithm = std::log((m0 + 2 * q0) / (2 * mu));
    const double h0 = 2 / pi * q0 / m0 * logarithm;
    const double slope = h0 * (1 / (8 * square(q0)) - 0.5 / square(m0)) + 1 / (2 * pi * square(m0));
    const double d = (3 * square(mu / q0) * logarithm + 0.5 * m0 / q0 - square(mu / q0) * m0 / q0) / pi;
    const formula_text h = 2 / pi * sqrt(q2_ / s_) * log((m() + 2 * q()) / (2 * mu));
    const formula_text f = v[1] * square(m0 / q0) / q0 * (q2_ * (h - h0) + square(q0) * slope * (square(m0) - s_));
    return (1 + d * v[1] / m0) / (denominator(v) + f);
  }

  [[nodiscard]] formula_text of(const flatte_formula& f, values v) const {
    formula_text width = 0.0;
    for (std::size_t c = 0; c < f.channels.size(); ++c)
      width = width + v[c + 1] * phase_space_text(f.channels[c], lowest());
    return 1 / (square(v[0]) - s_ - 1_i * width);
  }

  [[nodiscard]] formula_text of(const channel_widths_formula& f, values v) const {
    formula_text width = 0.0;
    for (std::size_t c = 0; const auto& [a, b, wave] : f.channels) {
      const formula_text q2 = (s_ - square(a + b)) * from_pseudothreshold(a, b, lowest()) / (4 * s_);
      width = width + f.strength_of(c, v) * phase_space_text(a, b, lowest()) * q2.to_the(wave) /
                          barrier_polynomial_text(wave, square(v[2 * c + 2]) * q2);
      ++c;
    }
    return 1 / (square(v[0]) - s_ - 1_i * width);
  }

  [[nodiscard]] formula_text of(const bugg_formula& f, values v) const {
    const double pole = square(v[0]);
    const auto root = [&](int pions) { return complex_sqrt(1 - square(pions * f.pion) / s_); };
    const formula_text two = v[0] / f.two_pions(pole, 1e-16) * (v[1] + v[2] * s_) * exp((pole - s_) / v[3]) *
                             (s_ - square(f.pion) / 2) * root(2);
    const formula_text four = v[0] * v[4] / f.four_pions(pole, 1e-16) * root(4) / (1 + exp(3.5 * (2.8 - s_)));
    return 1 / (pole - s_ - 1_i * (two + four));
  }

  /// With the argument ±δ_B.
  [[nodiscard]] formula_text background(double a, double r, double sign) const {
    return 1 + a * r / 2 * q2_ + complex(0.0, sign * a) * q();
  }

  [[nodiscard]] formula_text of(const lass_formula& /*f*/, values v) const {
    const formula_text of_background = polar(1.0, 2 * v[3]) * background(v[6], v[7], 1) / background(v[6], v[7], -1);
    const formula_text of_resonance = polar(1.0, 2 * v[5]) * (2 * (square(v[0]) - s_) / denominator(v) - 1);
    return -0.5_i * (of_background * (v[2] + v[4] * (of_resonance - 1)) - v[2]);
  }

  /// As lass_phases::over_phase_space.
  [[nodiscard]] formula_text over_phase_space(values v, double a, double r, const formula_text& F,
                                              const complex<double>& turn, const complex<double>& R) const {
    const formula_text least_q = (q() + 1e-4 + abs(q() - 1e-4)) / 2;
    const formula_text smooth = turn * F * m() * (turn.re * a + turn.im * (1 + a * r / 2 * q2_) / least_q);
    return (smooth + R * reduced_width(v) / denominator(v) * background(a, r, 1)) / background(a, r, -1);
  }
  [[nodiscard]] formula_text of(const lass_babar_formula& /*f*/, values v) const {
    return over_phase_space(v, v[6], v[7], v[2], polar(1.0, v[3]), polar(v[4], v[5] + 2 * v[3]));
  }
  [[nodiscard]] formula_text of(const lass_laura_formula& /*f*/, values v) const {
    return over_phase_space(v, v[2], v[3], v[4] >= vertex_.setting.own.high ? 1.0 : 1 - step(m() - v[4]), 1.0, 1.0);
  }

  /// It goes on straight at both ends.
  [[nodiscard]] formula_text of(const knot_formula& f, values /*v*/) const {
    const auto& pieces = f.spline.pieces();
    const auto beyond = [&](double mass) { return (m() - mass + abs(m() - mass)) / 2; };
    return pieces[0][2] * (m() - pieces[0][0] - beyond(pieces[0][0])) + level_spline_text(f.spline, m()) +
           pieces.back()[2] * beyond(pieces.back()[0]);
  }

  template <formula Shape>
  [[nodiscard]] formula_text of(const normalised_formula<Shape>& f, values v) const {
    return root_of_k(v[0], v[1]) * of(static_cast<const Shape&>(f), v);
  }

  template <bool HasBarrierInWidth>
  [[nodiscard]] formula_text of(const gounaris_sakurai_ampgen_formula<HasBarrierInWidth>& /*f*/, values v) const {
    lineshape_text own = *this;
    if (!HasBarrierInWidth) own.vertex_.radius = 0;
    return 1 / (own.denominator(v) + ampgen_text::dispersive_term(v));
  }

  [[nodiscard]] formula_text of(const gaussian_form_factor_formula& /*f*/, values v) const {
    return exp(-0.5 * square(v[0]) * q2_);
  }

  [[nodiscard]] formula_text of(const ampgen_text::written_there auto& f, values v) const {
    return ampgen_text::of(f, v, lowest());
  }

  [[nodiscard]] formula_text of(const k_matrix_formula& f, values v) const { return k_matrix_text::of(f, v, lowest()); }

  static formula_text of(const parsed_formula& f, values v) {
    const std::string& given = f.program->text;
    std::string text;
    std::size_t copied = 0;
    for (const auto& [start, length, parameter] : f.program->mentions) {
      const formula_text value = parameter ? v[*parameter] : formula_text::s();
      const bool follows_a_number =
          start > 0 && (std::isdigit(static_cast<unsigned char>(given[start - 1])) != 0 || given[start - 1] == '.');
      text += given.substr(copied, start - copied) +
              (follows_a_number || parameter ? "(" + value.text() + ")" : value.text());
      copied = start + length;
    }
    return formula_text::verbatim(boost::replace_all_copy(text + given.substr(copied), "**", "^"));
  }

  vertex_pole<double, double> vertex_;
  values values_;
  formula_text s_ = formula_text::s();
  formula_text q2_;
  std::vector<formula_part> parts_;
};

}  // namespace amp::detail
