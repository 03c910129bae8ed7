// The chain rule, from sums over events to derivatives by parameters.
#pragma once

#include <amp/amplitude/event_sums.hpp>

namespace amp::detail {

/// X(θ) = Σ u |M(θ)|² with the u fixed:
///   ∂_i X = 2 Re Σ u conj(M) ∂_i M,   ∂_i ∂_j X = 2 Re Σ u (conj(∂_i M) ∂_j M + conj(M) ∂_i ∂_j M).
struct quadratic_form {
  double value = 0;
  real_vector gradient;
  real_matrix hessian;
  real_vector slopes2;  ///< Σ u |∂_i M|², with the Hessian.

  quadratic_form() = default;

  /// Up to the order of the point, which is that of the sums.
  quadratic_form(const model_point& point, const event_sums& sums) : value(static_cast<double>(sums.value)) {
    if (point.shapes.order == derivative_order::value) return;
    const model_expansion& expansion = *point.expansion;
    const complex_vector& c = point.coefficients;
    const real_matrix& jacobian = point.jacobian;
    value = sums.intensity;
    gradient.resize(expansion.floating.size());
    const auto overlap = [&](std::size_t coefficient, std::size_t function) {
      return (c[coefficient] * sums.overlaps[function]).real();
    };

    for (const auto& [by, coefficient, function] : expansion.first_derivatives) {
      gradient[by.first] += 2 * overlap(coefficient, function);
    }
    if (point.shapes.order != derivative_order::hessian) return;

    real_matrix twice(jacobian.rows(), jacobian.rows());  // 2 Re(z† H z′) as a real form
    for (std::size_t d = 0; d < sums.hermitian.cols(); ++d) {
      for (std::size_t f = 0; f < sums.hermitian.rows(); ++f) {
        if (expansion.basis.sum_of(f) != expansion.basis.sum_of(d)) continue;
        twice(2 * f, 2 * d) = twice(2 * f + 1, 2 * d + 1) = 2 * sums.hermitian(f, d).real();
        twice(2 * f + 1, 2 * d) = twice(2 * d, 2 * f + 1) = 2 * sums.hermitian(f, d).imag();
      }
    }
    hessian = congruence(twice, jacobian);
    for (std::size_t i = 0; i < gradient.size(); ++i) slopes2.push_back(0.5 * hessian(i, i));
    for (const auto& [by, coefficient, function] : expansion.second_derivatives) {
      hessian(by.first, by.second) += 2 * overlap(coefficient, function);
      hessian(by.second, by.first) = hessian(by.first, by.second);
    }
  }

  static quadratic_form zero(std::size_t size, derivative_order order) {
    quadratic_form form;
    if (order != derivative_order::value) form.gradient.resize(size);
    if (order == derivative_order::hessian) form.hessian = real_matrix(size, size);
    return form;
  }

  /// A form without derivatives is a constant.
  [[nodiscard]] double slope(std::size_t i) const { return i < gradient.size() ? gradient[i] : 0; }

  void add_scaled(double factor, const quadratic_form& other) {
    value += factor * other.value;
    detail::add_scaled(gradient, factor, other.gradient);
    detail::add_scaled({hessian.data(), hessian.entries().size()}, factor, other.hessian.entries());
  }

  void add_product(double factor, const quadratic_form& a, const quadratic_form& b) {
    add_scaled(factor * b.value, a);
    add_scaled(factor * a.value, b);
    value -= factor * a.value * b.value;
    for (std::size_t j = 0; j < hessian.cols(); ++j) {
      for (std::size_t i = 0; i < hessian.rows(); ++i)
        hessian(i, j) += factor * (a.slope(i) * b.slope(j) + a.slope(j) * b.slope(i));
    }
  }

  [[nodiscard]] real_vector log_gradient() const {
    real_vector result = gradient;
    for (double& slope : result) slope /= value;
    return result;
  }
};

/// The matrix that makes an event's ∂_i ln p of its score columns, which have `rows` real parts. The density holds
/// M/√N, whose derivative is (∂M − ½ M ∂ln N)/√N.
inline real_matrix score_map(complex_span values, const real_matrix& jacobian, const real_vector& log_norm_gradient,
                             std::size_t rows) {
  real_matrix map(rows, jacobian.cols());
  for (std::size_t i = 0; i < jacobian.cols(); ++i) {
    for (std::size_t f = 0; 2 * f < jacobian.rows(); ++f) {
      const std::complex<double> shift = f < values.size() ? log_norm_gradient[i] * values[f] : 0;
      map(2 * f, i) = 2 * jacobian(2 * f, i) - shift.real();  // 2 Re(J B) = 2 Re J Re B − 2 Im J Im B
      map(2 * f + 1, i) = shift.imag() - 2 * jacobian(2 * f + 1, i);
    }
  }
  return map;
}

}  // namespace amp::detail
