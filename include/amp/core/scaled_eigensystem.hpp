#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <Eigen/Jacobi>

#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

/// The eigensystem of D A D, for a symmetric A and a diagonal D that takes the parameters' units out of it.
///
/// It comes from Jacobi rotations, which need no memory of Eigen's own and find small eigenvalues accurately.
struct scaled_eigensystem {
  real_vector values;
  real_matrix vectors;  ///< Orthonormal columns.
  real_vector scales;   ///< D.

  /// Entries off the diagonal are left if they are below `precision` times the mean of theirs on it.
  scaled_eigensystem(real_matrix a, const real_vector& by, double precision = 1e-14)
      : values(by.size()), vectors(by.size(), by.size()), scales(by) {
    for (std::size_t j = 0; j < by.size(); ++j) {
      vectors(j, j) = 1;
      for (std::size_t i = 0; i < by.size(); ++i) a(i, j) *= by[i] * by[j];
    }
    constexpr int most_sweeps = 50;
    for (int done = 0; done < most_sweeps && sweep(a, precision * precision);) ++done;
    for (std::size_t i = 0; i < by.size(); ++i) values[i] = a(i, i);
  }

  /// Scaled to a unit diagonal. A row of zeros stays one.
  explicit scaled_eigensystem(const real_matrix& a) : scaled_eigensystem(a, unit_scales(a)) {}

  [[nodiscard]] std::size_t lowest() const { return std::ranges::min_element(values) - values.begin(); }
  [[nodiscard]] bool exceeds(double floor) const { return values.empty() || values[lowest()] > floor; }

  /// The eigenvectors in the parameters' own units, each times its own factor.
  [[nodiscard]] real_matrix directions(const std::invocable<std::size_t> auto& factor) const {
    real_matrix result = vectors;
    for (std::size_t e = 0; e < scales.size(); ++e) {
      const double size = factor(e);
      for (std::size_t i = 0; i < scales.size(); ++i) result(i, e) *= scales[i] * size;
    }
    return result;
  }

  /// A⁻¹, for a positive definite A.
  [[nodiscard]] real_matrix inverse() const {
    const real_matrix root = directions([&](std::size_t e) { return 1 / std::sqrt(values[e]); });
    return product(root, transposed(root));
  }

  /// The same within the directions that are not flat.
  [[nodiscard]] real_matrix pseudo_inverse() const {
    const real_matrix root = directions([&](std::size_t e) { return values[e] > 1e-9 ? 1 / std::sqrt(values[e]) : 0; });
    return product(root, transposed(root));
  }

 private:
  static real_vector unit_scales(const real_matrix& a) {
    real_vector result(a.rows());
    for (std::size_t i = 0; i < a.rows(); ++i) result[i] = a(i, i) == 0 ? 1 : 1 / std::sqrt(std::abs(a(i, i)));
    return result;
  }

  /// False if `a` was diagonal already.
  bool sweep(real_matrix& a, double negligible) {
    bool rotated = false;
    for (std::size_t q = 1; q < a.rows(); ++q) {
      for (std::size_t p = 0; p < q; ++p) {
        Eigen::JacobiRotation<double> rotation;
        if (a(p, q) * a(p, q) <= negligible * std::abs(a(p, p) * a(q, q)) ||
            !rotation.makeJacobi(a(p, p), a(p, q), a(q, q)))
          continue;
        const double shift = rotation.s() / rotation.c() * a(p, q);
        const double first = a(p, p) - shift;
        const double second = a(q, q) + shift;
        as_eigen(vectors).applyOnTheRight(p, q, rotation);
        as_eigen(a).applyOnTheRight(p, q, rotation);
        a(p, p) = first;
        a(q, q) = second;
        a(p, q) = a(q, p) = 0;
        for (std::size_t k = 0; k < a.rows(); ++k) {  // the rotation from the left, by symmetry
          a(p, k) = a(k, p);
          a(q, k) = a(k, q);
        }
        rotated = true;
      }
    }
    return rotated;
  }
};

/// A matrix R for which R Rᵀ is this covariance, less any negative eigenvalues.
inline real_matrix root_of(const real_matrix& covariance) {
  const scaled_eigensystem spectrum(covariance);
  real_matrix root = spectrum.vectors;
  for (std::size_t e = 0; e < root.cols(); ++e) {
    for (std::size_t i = 0; i < root.rows(); ++i)
      root(i, e) *= std::sqrt(std::max(spectrum.values[e], 0.0)) / spectrum.scales[i];
  }
  return root;
}

}  // namespace amp::detail
