#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include <Eigen/Core>

#include <amp/core/matrix.hpp>

namespace amp::detail {

using real_span = std::span<const double>;
using complex_span = std::span<const std::complex<double>>;

inline auto as_eigen(const real_matrix& m) { return Eigen::Map<const Eigen::MatrixXd>(m.data(), m.rows(), m.cols()); }
inline auto as_eigen(real_matrix& m) { return Eigen::Map<Eigen::MatrixXd>(m.data(), m.rows(), m.cols()); }

inline real_matrix product(const real_matrix& a, const real_matrix& b) {
  real_matrix result(a.rows(), b.cols());
  as_eigen(result).noalias() = as_eigen(a).lazyProduct(as_eigen(b));
  return result;
}

inline real_matrix transposed(const real_matrix& a) {
  real_matrix result(a.cols(), a.rows());
  as_eigen(result) = as_eigen(a).transpose();
  return result;
}

/// These rows, and the same columns.
template <class T>
matrix<T> submatrix(const matrix<T>& a, std::span<const std::size_t> indices) {
  matrix<T> result(indices.size(), indices.size());
  for (std::size_t c = 0; c < indices.size(); ++c) {
    for (std::size_t r = 0; r < indices.size(); ++r) result(r, c) = a(indices[r], indices[c]);
  }
  return result;
}

/// Jᵀ A J.
inline real_matrix congruence(const real_matrix& a, const real_matrix& j) {
  return product(transposed(j), product(a, j));
}

/// The change of a quadratic form when coordinate i changes its unit.
inline void scale_row_and_column(real_matrix& a, std::size_t i, double factor) {
  for (std::size_t k = 0; k < a.rows(); ++k) {
    a(i, k) *= factor;
    a(k, i) *= factor;
  }
}

inline double inner(real_span a, real_span b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

inline double length(real_span a) { return std::sqrt(inner(a, a)); }

/// Σ conj(a) b.
inline std::complex<double> inner(complex_span a, complex_span b) {
  return Eigen::Map<const Eigen::VectorXcd>(a.data(), std::ssize(a))
      .dot(Eigen::Map<const Eigen::VectorXcd>(b.data(), std::ssize(a)));
}

inline double length(complex_span a) { return std::sqrt(inner(a, a).real()); }

/// y += scale x.
inline void add_scaled(std::span<double> y, double scale, real_span x) {
  for (std::size_t k = 0; k < x.size(); ++k) y[k] += scale * x[k];
}

inline void add_scaled(std::span<std::complex<double>> y, std::complex<double> scale, complex_span x) {
  for (std::size_t k = 0; k < x.size(); ++k) {
    y[k] += std::complex(scale.real() * x[k].real() - scale.imag() * x[k].imag(),
                         scale.real() * x[k].imag() + scale.imag() * x[k].real());
  }
}

/// A x. Columns beyond the end of x are left out.
template <class T>
std::vector<T> times(const matrix<T>& a, std::type_identity_t<std::span<const T>> x) {
  std::vector<T> result(a.rows());
  for (std::size_t c = 0; c < x.size(); ++c) add_scaled(result, x[c], a.col(c));
  return result;
}

/// A† x.
template <class T>
std::vector<T> adjoint_times(const matrix<T>& a, std::type_identity_t<std::span<const T>> x) {
  std::vector<T> result(a.cols());
  for (std::size_t c = 0; c < a.cols(); ++c) result[c] = inner(a.col(c), x);
  return result;
}

inline bool all_finite(real_span values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

}  // namespace amp::detail
