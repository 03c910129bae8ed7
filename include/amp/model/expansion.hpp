// Joins the two sides of M = Σ_k C_k A_k. Every derivative of M is a sum of coefficient entries times basis functions.
#pragma once

#include <cstddef>
#include <vector>

#include <amp/model/amplitude_model.hpp>
#include <amp/model/coefficients.hpp>
#include <amp/model/floating_density.hpp>

namespace amp::detail {

struct model_expansion {
  /// ∂M/∂by holds coefficient · function.
  struct link {
    derivative by;
    std::size_t coefficient;
    std::size_t function;
  };

  floating_set floating;
  std::vector<std::size_t> terms;
  std::vector<std::size_t> term_of_component;  ///< As an index in `terms`.
  std::vector<bool> is_other_flavour;          ///< By component.
  amplitude_basis basis;
  coefficient_set coefficients;
  std::vector<link> first_derivatives;
  std::vector<link> second_derivatives;
  std::size_t first_differentiated = 0;  ///< The first function that is in a link.

  /// Of the terms that are on, by `floating_parameters`.
  model_expansion(const amplitude_model& model, const std::vector<std::size_t>& floating_parameters)
      : model_expansion(floating_set(floating_parameters),
                        with_density_in_coefficients(model, floating_set(floating_parameters))) {}

  [[nodiscard]] std::size_t components() const { return term_of_component.size(); }

  /// Of a model of both flavours: the coefficients of own · A + other · Ā, from those of A + Ā.
  [[nodiscard]] complex_vector with_flavours_scaled(complex_vector c, std::complex<double> own,
                                                    std::complex<double> other) const {
    for (std::size_t e = 0; e < c.size(); ++e)
      c[e] *= is_other_flavour[coefficients.layout().entries[e].quantity] ? other : own;
    return c;
  }

  /// J, with ∂M/∂θ_i = Σ_c J(c, i) f_c over the functions up to first order. Rows 2c and 2c + 1 hold its real and
  /// imaginary parts, as in a gram_sum.
  [[nodiscard]] real_matrix jacobian(const complex_vector& c) const {
    real_matrix j(2 * basis.layout().size(derivative_order::gradient), floating.size());
    for (const auto& [by, coefficient, function] : first_derivatives) {
      j(2 * function, by.first) += c[coefficient].real();
      j(2 * function + 1, by.first) += c[coefficient].imag();
    }
    return j;
  }

 private:
  model_expansion(floating_set by, const amplitude_model& model)
      : floating(std::move(by)),
        terms(model.active_terms()),
        basis(model.structure(), terms, model.values(), floating),
        coefficients(model.structure(), terms, model.values(), floating) {
    for (const auto* component : components_of(model.structure(), terms)) {
      const std::size_t k = term_of_component.size();
      term_of_component.push_back(find_or_add(terms, component->term));
      is_other_flavour.push_back(component->is_other_flavour);
      const std::vector<const jet_indices*> sides{&coefficients.layout().jets[k], &basis.layout().jets[k]};
      for (const auto& [quantity, along] : jet_layout({dependencies_of(sides)}).entries) {
        if (along.order() == 0) continue;
        auto& links = along.order() == 1 ? first_derivatives : second_derivatives;
        for (const auto& term : product_rule(sides, along)) links.push_back({along, term[0], term[1]});
      }
      if (first_derivatives.empty()) first_differentiated = k + 1;
    }
  }
};

}  // namespace amp::detail
