// The event-dependent side of a model: M = Σ_k C_k A_k, with one function A_k for each component.
//
// What no floating parameter changes is multiplied out once, into stored columns. A component without floating shapes
// is one such column. Any other is a sum of pieces, each a stored column times factors that are evaluated anew, from
// cached kinematics. The derivatives of the A_k are further functions of the basis, so the sums over events treat
// shapes and couplings alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/factor_set.hpp>

namespace amp::detail {

/// The components of some terms.
inline std::vector<const model_component*> components_of(const model_structure& structure,
                                                         const std::vector<std::size_t>& terms) {
  std::vector<const model_component*> selected;
  for (const auto& component : structure.components) {
    if (std::ranges::count(terms, component.term) != 0) selected.push_back(&component);
  }
  return selected;
}

/// target = (add ? target : 0) + first · Π columns[factors].
inline void multiply_columns(const complex_column& first, const complex_column* columns,
                             std::span<const std::size_t> factors, bool add, complex_column& target) {
  if (factors.size() == 1 && !add) {  // the usual case: one floating lineshape
    const complex_column& second = columns[factors[0]];
    for (std::size_t i = 0; i < packs_per_block; ++i) target.store(i, first.load(i) * second.load(i));
    return;
  }
  for (std::size_t i = 0; i < packs_per_block; ++i) {
    complex<pack> product = first.load(i);
    for (const std::size_t f : factors) product = product * columns[f].load(i);
    target.store(i, add ? target.load(i) + product : product);
  }
}

class amplitude_basis {
 public:
  /// The orderings of one component that have the same floating factors.
  struct piece {
    std::size_t component;
    std::vector<std::size_t> floating;
    std::vector<std::vector<std::size_t>> fixed = {};  ///< For each ordering.
  };

  /// One summand of a function: the piece's stored column times entries of the floating factors' jets.
  struct summand {
    std::size_t function;
    std::size_t piece;
    monomial factors;
    bool first;
  };

  /// One thread's scratch columns.
  struct workspace {
    std::vector<column> kinematics;
    std::vector<complex_column> jets;
    std::vector<complex_column> computed;
    std::vector<const complex_column*> functions;

    explicit workspace(const amplitude_basis& basis)
        : kinematics(basis.fixed_.kinematic_columns()),
          jets(std::max(basis.fixed_.jet_columns(), basis.shapes_.jet_columns())),
          computed(basis.summands_.empty() ? 0 : basis.layout_.entries.size()),
          functions(basis.layout_.entries.size()) {
      for (std::size_t c = 0; c < computed.size(); ++c) functions[c] = &computed[c];
    }
  };

  /// The parameters that do not float keep these values for good.
  amplitude_basis(const model_structure& structure, const std::vector<std::size_t>& terms,
                  std::span<const double> values, const floating_set& floating) {
    std::vector<model_factor> fixed;
    std::vector<model_factor> shapes;
    const auto components = components_of(structure, terms);
    for (std::size_t k = 0; k < components.size(); ++k) {
      for (const auto& product : components[k]->event_factors) {
        std::vector<std::size_t> fixed_part;
        std::vector<std::size_t> floating_part;
        for (const std::size_t f : product) {
          const model_factor& factor = structure.factors[f];
          dependencies_of(factor, floating).empty() ? fixed_part.push_back(place_in(fixed, factor))
                                                    : floating_part.push_back(place_in(shapes, factor));
        }
        piece_for(k, std::move(floating_part)).fixed.push_back(fixed_part);
      }
    }
    fixed_ = factor_set(std::move(fixed), {});
    bound_fixed_ = fixed_.bind(values, derivative_order::value);
    shapes_ = factor_set(std::move(shapes), floating);
    plan_functions(components.size());
  }

  /// The jets of the A_k.
  [[nodiscard]] const jet_layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<piece>& pieces() const { return pieces_; }
  /// The floating factors.
  [[nodiscard]] const factor_set& shapes() const { return shapes_; }
  [[nodiscard]] bool has_floating_shapes() const { return !summands_.empty(); }

  /// Those of the functions up to this order that have floating shapes.
  [[nodiscard]] std::span<const summand> summands(derivative_order order) const {
    return {summands_.begin(), std::ranges::lower_bound(summands_, layout_.size(order), {}, &summand::function)};
  }

  /// Fills a stored column for each piece, and the kinematic columns of the shapes.
  void store(const event_block& block, complex_column* stored, column* kinematics, workspace& scratch) const {
    fixed_.prepare(block, scratch.kinematics.data());
    bound_fixed_.run(scratch.kinematics.data(), scratch.jets.data());
    for (const auto& [component, floating, fixed] : pieces_) {
      for (const auto& product : fixed) {  // never empty: it holds the spin factor
        multiply_columns(scratch.jets[product[0]], scratch.jets.data(), std::span(product).subspan(1),
                         &product != fixed.data(), *stored);
      }
      ++stored;
    }
    shapes_.prepare(block, kinematics);
  }

  /// The functions up to the order of `bound` on a stored block. They last until the next use of `scratch`.
  std::span<const complex_column* const> functions(const bound_factors& bound, const complex_column* stored,
                                                   const column* kinematics, workspace& scratch) const {
    for (const std::size_t p : fixed_pieces_) scratch.functions[pieces_[p].component] = stored + p;
    const std::size_t count = layout_.size(bound.order);
    bound.run(kinematics, scratch.jets.data());
    for (const summand& s : summands_) {
      if (s.function >= count) break;
      multiply_columns(stored[s.piece], scratch.jets.data(), s.factors, !s.first, scratch.computed[s.function]);
    }
    return {scratch.functions.data(), count};
  }

 private:
  piece& piece_for(std::size_t component, std::vector<std::size_t> floating) {
    std::ranges::sort(floating);
    const auto same = [&](const piece& p) { return p.component == component && p.floating == floating; };
    const auto found = std::ranges::find_if(pieces_, same);
    return found != pieces_.end() ? *found : pieces_.emplace_back(piece{component, floating});
  }

  void plan_functions(std::size_t components) {
    std::vector<std::vector<const jet_places*>> factors(pieces_.size());
    std::vector<dependencies> of_components(components);
    for (std::size_t p = 0; p < pieces_.size(); ++p) {
      for (const std::size_t f : pieces_[p].floating) factors[p].push_back(&shapes_.layout().jets[f]);
      of_components[pieces_[p].component] = dependencies_of(factors[p]);  // the same for all its pieces
      if (factors[p].empty()) fixed_pieces_.push_back(p);
    }
    layout_ = jet_layout(of_components);
    for (std::size_t c = 0; c < layout_.entries.size(); ++c) {
      for (std::size_t p = 0; p < pieces_.size(); ++p) {
        if (pieces_[p].component != layout_.entries[c].quantity || factors[p].empty()) continue;
        for (auto& term : product_rule(factors[p], layout_.entries[c].by)) {
          summands_.push_back({c, p, std::move(term), summands_.empty() || summands_.back().function != c});
        }
      }
    }
  }

  factor_set fixed_;
  bound_factors bound_fixed_;
  factor_set shapes_;
  std::vector<piece> pieces_;
  std::vector<std::size_t> fixed_pieces_;
  jet_layout layout_;
  std::vector<summand> summands_;
};

}  // namespace amp::detail
