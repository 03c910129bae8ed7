#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/model/expansion.hpp>

namespace amp::detail {

/// A sum of the products Re ∫conj(M_t) M_u, as the pairs (t, u) of indices among the terms that are on.
using term_pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// The pairs of ∫|Σ_t M_t|².
inline term_pairs coherent_pairs(const std::vector<std::size_t>& terms) {
  term_pairs pairs;
  for (const std::size_t t : terms) {
    for (const std::size_t u : terms) pairs.emplace_back(t, u);
  }
  return pairs;
}

/// Such sums and their gradients, from the integrals of a basis.
class term_shares {
 public:
  term_shares(const model_expansion& expansion, const complex_vector& c, const complex_matrix& integrals)
      : products_(expansion.terms.size(), expansion.terms.size()),
        slopes_(expansion.terms.size(), real_matrix(expansion.floating.size(), expansion.terms.size())) {
    const auto& term_of = expansion.term_of_component;
    for (std::size_t u = 0; u < products_.cols(); ++u) {
      complex_vector overlaps(integrals.rows());  // ∫conj(f_c) M_u
      for (std::size_t k = 0; k < term_of.size(); ++k) {
        if (term_of[k] == u) add_scaled(overlaps, c[k], integrals.col(k));
      }
      for (std::size_t k = 0; k < term_of.size(); ++k)
        products_(term_of[k], u) += (std::conj(c[k]) * overlaps[k]).real();
      for (const auto& [by, coefficient, function] : expansion.first_derivatives) {
        const std::size_t t = term_of[expansion.basis.layout().entries[function].quantity];
        slopes_[t](by.first, u) += (std::conj(c[coefficient]) * overlaps[function]).real();
      }
    }
  }

  [[nodiscard]] double value(const term_pairs& pairs) const {
    double sum = 0;
    for (const auto& [t, u] : pairs) sum += products_(t, u);
    return sum;
  }

  [[nodiscard]] real_vector gradient(const term_pairs& pairs) const {
    real_vector sum(slopes_.front().rows());
    for (const auto& [t, u] : pairs) {
      add_scaled(sum, 1, slopes_[t].col(u));
      add_scaled(sum, 1, slopes_[u].col(t));
    }
    return sum;
  }

 private:
  real_matrix products_;
  std::vector<real_matrix> slopes_;  // slopes_[t](i, u) = Re ∫conj(∂_i M_t) M_u
};

}  // namespace amp::detail
