// R_jk(s) = Σ_spins ∫ conj(A_j) A_k dΦ of a resonance's decays and of their derivatives, on a table of masses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <span>
#include <vector>

#include <amp/model/block_evaluator.hpp>
#include <amp/model/decay_quadrature.hpp>
#include <amp/model/gram.hpp>

namespace amp::detail {

struct decay_integrals {
  struct of_production {
    jet_layout functions;                  ///< The jets of the A_k.
    std::vector<complex_matrix> products;  ///< Of those functions, at each mass.
  };

  double threshold = HUGE_VAL;
  std::vector<double> masses;
  std::vector<of_production> productions;

  /// Each production is a structure of lowering::of_decays.
  decay_integrals(const std::vector<model_structure>& all, double top, std::span<const double> values,
                  const floating_set& floating, derivative_order order) {
    std::vector<decay_quadrature> quadratures;
    std::set<mass_peak> openings;
    for (const model_structure& decays : all) {
      const decay_quadrature& added = quadratures.emplace_back(decays, values);
      threshold = std::min(threshold, added.threshold());
      openings.insert(added.openings().begin(), added.openings().end());
    }
    masses = rate_knots(threshold, openings, top, quadratures.front().stride());
    for (std::size_t p = 0; p < all.size(); ++p) integrate(all[p], quadratures[p], values, floating, order);
  }

 private:
  void integrate(const model_structure& decays, const decay_quadrature& quadrature, std::span<const double> values,
                 const floating_set& floating, derivative_order order) {
    std::vector<std::size_t> spin_states(decays.terms.size());
    std::iota(spin_states.begin(), spin_states.end(), 0);
    const amplitude_basis basis(decays, spin_states, values, floating);
    const bound_factors shapes = basis.shapes().bind(values, order);
    block_evaluator evaluate(basis, shapes);

    // Every spin state has the same functions, in the same order.
    std::vector<dependencies> by_decay(decays.components.size() / spin_states.size());
    for (std::size_t k = 0; k < by_decay.size(); ++k) by_decay[k] = basis.layout().jets[k].parameters;
    of_production& result = productions.emplace_back(of_production{jet_layout(by_decay), {}});
    std::vector<const complex_column*> columns(result.functions.size(order));
    gram_sum gram;
    for (const double mass : masses) {
      gram.reset(columns.size());
      quadrature.for_each_block(mass, [&](const event_block& block) {
        const function_columns functions = evaluate(block);
        for (const std::size_t state : spin_states) {
          for (std::size_t c = 0; c < columns.size(); ++c) columns[c] = functions[basis.members()[state][c]];
          gram.add(columns, &block.weight);
        }
      });
      result.products.push_back(hermitian_part(gram.total()));
    }
  }
};

}  // namespace amp::detail
