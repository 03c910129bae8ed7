#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace amp::detail {

/// The eigensystem of D A D, for a symmetric A and a diagonal D that takes the parameters' units out of it.
struct scaled_spectrum {
  Eigen::VectorXd values;   ///< Ascending.
  Eigen::MatrixXd vectors;  ///< Orthonormal columns.
  Eigen::VectorXd scales;   ///< D.

  scaled_spectrum(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& by) : scales(by) {
    if (by.size() == 0) return;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(by.asDiagonal() * matrix * by.asDiagonal()));
    values = solver.eigenvalues();
    vectors = solver.eigenvectors();
  }

  /// Scaled to a unit diagonal. A row of zeros stays one.
  explicit scaled_spectrum(const Eigen::MatrixXd& matrix)
      : scaled_spectrum(matrix, matrix.diagonal().unaryExpr([](double d) { return d == 0 ? 1 : 1 / std::sqrt(std::abs(d)); })) {}

  [[nodiscard]] bool positive() const { return values.size() == 0 || values[0] > 0; }

  /// The eigenvectors in the parameters' own units.
  [[nodiscard]] Eigen::MatrixXd directions() const { return scales.asDiagonal() * vectors; }

  /// A⁻¹.
  [[nodiscard]] Eigen::MatrixXd inverse() const {
    const Eigen::MatrixXd right = directions();
    const Eigen::MatrixXd left = right * values.cwiseInverse().asDiagonal();
    return left.lazyProduct(right.transpose());
  }
};

}  // namespace amp::detail
