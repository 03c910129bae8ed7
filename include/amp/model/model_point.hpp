#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/block_evaluator.hpp>
#include <amp/model/expansion.hpp>

namespace amp::detail {

/// A model at some values of its parameters, with derivatives up to an order.
struct model_point {
  const model_expansion* expansion;
  std::vector<double> values;
  complex_vector coefficients;
  bound_factors shapes;
  real_matrix jacobian;  ///< For the Hessian.

  model_point(const model_expansion& of, std::vector<double> at, derivative_order order, const held_widths& held = {})
      : expansion(&of),
        values(std::move(at)),
        coefficients(of.coefficients.evaluate(values, order)),
        shapes(of.basis.shapes().bind(values, order, held)) {
    if (order == derivative_order::hessian) jacobian = of.jacobian(coefficients);
  }

  /// The C_k without their derivatives.
  [[nodiscard]] std::span<const std::complex<double>> plain_coefficients() const {
    return std::span(coefficients).first(expansion->components());
  }

  /// Of a model of both flavours: own · A + other · Ā.
  [[nodiscard]] model_point with_flavours_scaled(std::complex<double> own, std::complex<double> other) const {
    model_point scaled = *this;
    scaled.coefficients = expansion->with_flavours_scaled(coefficients, own, other);
    if (shapes.order == derivative_order::hessian) scaled.jacobian = expansion->jacobian(scaled.coefficients);
    return scaled;
  }
};

/// The amplitude of one coherent sum on a pack of events, and its derivatives if the point has any.
struct amplitude_jet {
  complex<pack> value = 0.0;
  std::vector<complex<pack>> slopes;

  void fill(const model_point& point, function_columns functions, std::size_t i) {
    value = coherent_sum(point.plain_coefficients(), functions, i);
    if (point.shapes.order == derivative_order::value) return;
    slopes.assign(point.expansion->floating.size(), 0.0);
    for (const auto& [by, coefficient, function] : point.expansion->first_derivatives) {
      const std::complex<double>& c = point.coefficients[coefficient];
      if (c != 0.0) slopes[by.first] = multiply_add(broadcast(c), functions[function]->load(i), slopes[by.first]);
    }
  }

  /// 0 where there are none.
  [[nodiscard]] complex<pack> slope(std::size_t k) const { return k < slopes.size() ? slopes[k] : 0.0; }
};

/// Re(conj(a) b).
inline pack real_overlap(const complex<pack>& a, const complex<pack>& b) { return a.re * b.re + a.im * b.im; }

}  // namespace amp::detail
