// The side of a model that no event changes: the coefficient C_k of each component, with its derivatives. It is a
// product of a constant, couplings, and factors such as a barrier's value on the pole.
#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/matrix.hpp>
#include <amp/model/basis.hpp>

namespace amp::detail {

/// Whether a term's own coupling is part of the coefficients.
enum class term_couplings { included, left_out };

class coefficient_set {
 public:
  coefficient_set(const model_structure& structure, const std::vector<std::size_t>& terms,
                  std::span<const double> values, floating_set floating,
                  term_couplings outer = term_couplings::included)
      : floating_(std::move(floating)) {
    std::vector<model_factor> moving;
    std::vector<std::vector<std::size_t>> couplings;
    std::vector<std::vector<std::size_t>> factors;
    for (const auto* component : components_of(structure, terms)) {
      const auto term = outer == term_couplings::included ? structure.terms[component->term].weight : resolved_weight{};
      constants_.push_back(term.constant * component->weight.constant);
      couplings.emplace_back();
      for (const auto* list :
           {&term.couplings, &term.asymmetries, &component->weight.couplings, &component->weight.asymmetries}) {
        for (const auto& slots : *list) couplings.back().push_back(find_or_add(couplings_, slots));
      }
      factors.emplace_back();
      for (const std::size_t f : component->constant_factors) {
        const model_factor& factor = structure.factors[f];
        if (dependencies_of(factor, floating_).empty()) {
          constants_.back() *= jets_of(factor_set({factor}, {}), values, derivative_order::value).front();
        } else {
          factors.back().push_back(find_or_add(moving, factor));
        }
      }
    }
    factors_ = factor_set(std::move(moving), floating_);
    plan(couplings, factors);
  }

  /// The jets of the C_k.
  [[nodiscard]] const jet_layout& layout() const { return layout_; }

  [[nodiscard]] complex_vector evaluate(std::span<const double> values, derivative_order order) const {
    complex_vector scalars = coupling_jets(values, order);
    if (!factors_.factors().empty()) {
      const complex_vector more = jets_of(factors_, values, order);
      scalars.insert(scalars.end(), more.begin(), more.end());
    }
    complex_vector result(layout_.size(order));
    for (std::size_t e = 0; e < result.size(); ++e) {
      for (const monomial& term : monomials_[e]) {
        std::complex<double> product = constants_[layout_.entries[e].quantity];
        for (const std::size_t index : term) product *= scalars[index];
        result[e] += product;
      }
    }
    return result;
  }

 private:
  static complex_vector jets_of(const factor_set& set, std::span<const double> values, derivative_order order) {
    std::vector<column> kinematics(set.kinematic_columns());
    std::vector<complex_column> jets(set.jet_columns());
    set.prepare(nullptr, kinematics.data());
    set.bind(values, order).run(kinematics.data(), jets.data());
    complex_vector scalars(set.layout().size(order));
    for (std::size_t e = 0; e < scalars.size(); ++e) scalars[e] = {jets[e].re.lanes[0], jets[e].im.lanes[0]};
    return scalars;
  }

  [[nodiscard]] std::complex<double> cartesian_jet(const coupling_slots& c, derivative by,
                                                   std::span<const double> values) const {
    if (by.order() != 1) return by.order() == 0 ? c.at(values) : 0;
    const std::size_t moved = floating_.parameters()[by.first];
    const complex<double> slope = c.value([&](std::size_t p) { return p == moved ? 1.0 : 0.0; });  // it is linear
    return {slope.re, slope.im};
  }

  /// Of m e^{iφ}: a derivative by φ brings i, and one by m removes m.
  [[nodiscard]] complex_vector coupling_jets(std::span<const double> values, derivative_order order) const {
    complex_vector turns(couplings_.size());
    for (std::size_t c = 0; c < turns.size(); ++c)
      turns[c] = std::polar(1.0, couplings_[c].sign * values[couplings_[c].phase]);
    complex_vector jets(coupling_layout_.entries.size());
    for (std::size_t e = 0; e < coupling_layout_.size(order); ++e) {
      const auto& [c, by] = coupling_layout_.entries[e];
      if (couplings_[c].is_cartesian) {
        jets[e] = cartesian_jet(couplings_[c], by, values);
        continue;
      }
      std::complex<double> result = turns[c];
      double magnitude = couplings_[c].offset + couplings_[c].sign * values[couplings_[c].magnitude];
      double slope = 1;
      for (const int i : {by.first, by.second}) {
        if (i < 0) continue;
        result *= couplings_[c].sign;
        if (floating_.parameters()[i] == couplings_[c].phase) {
          result = {-result.imag(), result.real()};
        } else {
          magnitude = std::exchange(slope, 0);
        }
      }
      jets[e] = magnitude * result;
    }
    return jets;
  }

  /// The scalars are the couplings' jets, followed by the factors'.
  void plan(const std::vector<std::vector<std::size_t>>& couplings,
            const std::vector<std::vector<std::size_t>>& factors) {
    std::vector<dependencies> of_couplings(couplings_.size());
    for (std::size_t c = 0; c < couplings_.size(); ++c) {
      for (const std::size_t p : couplings_[c].parameters()) add_dependency(of_couplings[c], floating_.index_of(p));
    }
    coupling_layout_ = jet_layout(of_couplings);
    std::vector<jet_indices> shifted = factors_.layout().jets;
    for (auto& jet : shifted) {
      for (auto& [by, index] : jet.indices) index += coupling_layout_.entries.size();
    }
    std::vector<std::vector<const jet_indices*>> products(constants_.size());
    std::vector<dependencies> of_components;
    for (std::size_t k = 0; k < products.size(); ++k) {
      for (const std::size_t c : couplings[k]) products[k].push_back(&coupling_layout_.jets[c]);
      for (const std::size_t f : factors[k]) products[k].push_back(&shifted[f]);
      of_components.push_back(dependencies_of(products[k]));
    }
    layout_ = jet_layout(of_components);
    for (const auto& [k, by] : layout_.entries) monomials_.push_back(product_rule(products[k], by));
  }

  floating_set floating_;
  complex_vector constants_;
  std::vector<coupling_slots> couplings_;
  jet_layout coupling_layout_;
  factor_set factors_;
  jet_layout layout_;
  std::vector<std::vector<monomial>> monomials_;
};

}  // namespace amp::detail
