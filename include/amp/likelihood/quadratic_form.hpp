// The chain rule, from sums over events to derivatives by parameters.
#pragma once

#include <Eigen/Core>

#include <amp/likelihood/event_sums.hpp>

namespace amp::detail {

/// X(θ) = Σ u |M(θ)|² with the u held fixed:
///   ∂_i X = 2 Re Σ u conj(M) ∂_i M,   ∂_i ∂_j X = 2 Re Σ u (conj(∂_i M) ∂_j M + conj(M) ∂_i ∂_j M).
struct quadratic_form {
  double value = 0;
  Eigen::VectorXd gradient;
  Eigen::MatrixXd hessian;
  Eigen::VectorXd slopes2;  ///< Σ u |∂_i M|², with the Hessian.

  /// `sums` holds at least the overlaps. With a `jacobian` it holds all that the Hessian needs.
  quadratic_form(const model_expansion& expansion, const complex_values& c, const event_sums& sums,
                 const Eigen::MatrixXcd* jacobian)
      : gradient(Eigen::VectorXd::Zero(expansion.floating.size())) {
    const auto overlap = [&](std::size_t coefficient, std::size_t function) {
      return (c[coefficient] * sums.overlaps[function]).real();
    };
    for (std::size_t k = 0; k < expansion.components(); ++k) value += overlap(k, k);
    for (const auto& [by, coefficient, function] : expansion.first_derivatives) {
      gradient[by.first] += 2 * overlap(coefficient, function);
    }
    if (jacobian == nullptr) return;

    const Eigen::MatrixXcd applied = sums.hermitian.lazyProduct(*jacobian);
    hessian = 2 * jacobian->adjoint().lazyProduct(applied).real();
    slopes2 = 0.5 * hessian.diagonal();
    for (const auto& [by, coefficient, function] : expansion.second_derivatives) {
      hessian(by.first, by.second) += 2 * overlap(coefficient, function);
      hessian(by.second, by.first) = hessian(by.first, by.second);
    }
  }
};

/// Σ w (∂_i ln p)(∂_j ln p). The density holds M/√N, whose derivative is (∂M − ½ M ∂ln N)/√N.
inline Eigen::MatrixXd score_products(const model_expansion& expansion, const complex_values& c,
                                      Eigen::MatrixXcd jacobian, const Eigen::VectorXd& log_norm_gradient,
                                      const Eigen::MatrixXd& scores) {
  Eigen::MatrixXd real_jacobian(2 * jacobian.rows(), jacobian.cols());
  for (Eigen::Index i = 0; i < jacobian.cols(); ++i) {
    for (std::size_t k = 0; k < expansion.components(); ++k) jacobian(k, i) -= 0.5 * log_norm_gradient[i] * c[k];
    for (Eigen::Index f = 0; f < jacobian.rows(); ++f) {
      real_jacobian(2 * f, i) = 2 * jacobian(f, i).real();
      real_jacobian(2 * f + 1, i) = -2 * jacobian(f, i).imag();
    }
  }
  const Eigen::MatrixXd applied = scores.lazyProduct(real_jacobian);
  return real_jacobian.transpose().lazyProduct(applied);
}

}  // namespace amp::detail
