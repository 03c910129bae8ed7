#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include <amp/model/expansion.hpp>

namespace amp::detail {

/// A sum of the products Re ∫conj(M_t) M_u, as the pairs (t, u) of places among the terms that are on.
using term_pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Those products over ∫|M|², and their gradients, from the integrals of a basis.
class term_shares {
 public:
  term_shares(const model_expansion& expansion, const complex_values& c, const Eigen::MatrixXcd& integrals)
      : products_(Eigen::MatrixXd::Zero(expansion.terms.size(), expansion.terms.size())),
        slopes_(expansion.terms.size(), Eigen::MatrixXd::Zero(expansion.floating.size(), expansion.terms.size())),
        total_slope_(Eigen::VectorXd::Zero(expansion.floating.size())) {
    const auto& term_of = expansion.term_of_component;
    Eigen::MatrixXcd overlaps = Eigen::MatrixXcd::Zero(integrals.rows(), products_.cols());  // ∫conj(f_c) M_u
    for (std::size_t k = 0; k < term_of.size(); ++k) overlaps.col(term_of[k]) += integrals.col(k) * c[k];
    for (std::size_t k = 0; k < term_of.size(); ++k) products_.row(term_of[k]) += (std::conj(c[k]) * overlaps.row(k)).real();
    for (const auto& [by, coefficient, function] : expansion.first_derivatives) {
      const std::size_t t = term_of[expansion.basis.layout().entries[function].quantity];
      slopes_[t].row(by.first) += (std::conj(c[coefficient]) * overlaps.row(function)).real();
    }
    total_ = products_.sum();
    for (const auto& slope : slopes_) total_slope_ += 2 * slope.rowwise().sum();
  }

  [[nodiscard]] double total() const { return total_; }

  [[nodiscard]] double value(const term_pairs& pairs) const {
    double sum = 0;
    for (const auto& [t, u] : pairs) sum += products_(t, u);
    return sum / total_;
  }

  [[nodiscard]] Eigen::VectorXd gradient(const term_pairs& pairs) const {
    Eigen::VectorXd sum = -value(pairs) * total_slope_;
    for (const auto& [t, u] : pairs) sum += slopes_[t].col(u) + slopes_[u].col(t);
    return sum / total_;
  }

 private:
  Eigen::MatrixXd products_;
  std::vector<Eigen::MatrixXd> slopes_;  // slopes_[t](i, u) = Re ∫conj(∂_i M_t) M_u
  double total_ = 0;
  Eigen::VectorXd total_slope_;
};

}  // namespace amp::detail
