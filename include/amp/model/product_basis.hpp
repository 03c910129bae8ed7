// Functions of an event that are sums of products of a model's factors, with their derivatives.
//
// What no floating parameter changes is multiplied out once, into stored columns. A function without floating shapes
// is one such column. Any other is a sum of pieces, each a stored column times factors that are evaluated anew, from
// cached masses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/model/column_products.hpp>
#include <amp/model/partial_products.hpp>

namespace amp::detail {

/// What a basis keeps of a block of events.
struct stored_block {
  complex_column* stored = nullptr;
  column* kinematics = nullptr;  ///< What the floating factors keep, then the stored columns that are real.
};

using function_columns = std::span<const complex_column* const>;

/// The indices of some factors of a structure, for each product.
using product_sum = std::vector<std::vector<std::size_t>>;

class product_basis {
 public:
  /// The orderings of one component that have the same floating factors.
  struct piece {
    std::size_t component;
    std::vector<std::size_t> floating;
    std::vector<column_product> fixed = {};  ///< For each ordering.
    bool is_real = false;  ///< Only for a floating piece, whose fixed factors are often just spin factors and barriers.
    std::size_t column = 0;
    bool repeats_column = false;  ///< An earlier piece has the same fixed factors.

    [[nodiscard]] complex<pack> load(const stored_block& block, std::size_t i) const {
      return is_real ? block.kinematics[column].load(i) : block.stored[column].load(i);
    }
    [[nodiscard]] complex<pack> times(const complex<pack>& z, const stored_block& block, std::size_t i) const {
      return is_real ? z * block.kinematics[column].load(i) : z * block.stored[column].load(i);
    }
  };

  /// One summand of a function: the piece's stored column times an entry of the jet of its floating factors.
  struct summand {
    std::size_t function;
    std::size_t piece;
    std::size_t jet;
    bool first;
    bool in_kernel;  ///< It is the whole function, and its factor's kernel multiplies it out.
  };

  /// One thread's scratch columns.
  struct workspace {
    std::vector<column> kinematics;
    std::vector<complex_column> jets;
    std::vector<complex_column> computed;
    std::vector<const complex_column*> functions;

    explicit workspace(const product_basis& basis)
        : kinematics(std::max(basis.fixed_.kinematic_columns(), basis.shapes_.kinematic_columns())),
          jets(std::max(basis.fixed_.jet_columns(), basis.partials_.columns())),
          computed(basis.summands_.empty() ? 0 : basis.layout_.entries.size()),
          functions(basis.layout_.entries.size()) {
      for (const summand& s : basis.summands_)
        functions[s.function] = s.in_kernel ? &jets[s.jet] : &computed[s.function];
    }
  };

  /// The parameters that do not float keep these values for good.
  product_basis(const model_structure& structure, const std::vector<product_sum>& components,
                std::span<const double> values, const floating_set& floating) {
    std::vector<model_factor> fixed;
    std::vector<model_factor> shapes;
    for (std::size_t k = 0; k < components.size(); ++k) {
      for (const auto& product : components[k]) {
        column_product fixed_part;
        std::vector<std::size_t> floating_part;
        for (const std::size_t f : product) {
          const model_factor& factor = structure.factors[f];
          if (dependencies_of(factor, floating).empty()) {
            (factor.kernel->is_real() ? fixed_part.real_factors : fixed_part.complex_factors)
                .push_back(find_or_add(fixed, factor));
          } else {
            floating_part.push_back(find_or_add(shapes, factor));
          }
        }
        piece_for(k, std::move(floating_part)).fixed.push_back(fixed_part);
      }
    }
    fixed_ = factor_set(std::move(fixed), {});
    bound_fixed_ = fixed_.bind(values, derivative_order::value);
    shapes_ = factor_set(std::move(shapes), floating);
    plan_columns(structure.process().mixes);
    plan_functions(components.size());
  }

  /// The jets of the functions.
  [[nodiscard]] const jet_layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<piece>& pieces() const { return pieces_; }
  /// The floating factors.
  [[nodiscard]] const factor_set& shapes() const { return shapes_; }
  /// The products of several of those.
  [[nodiscard]] const partial_products& partials() const { return partials_; }
  [[nodiscard]] std::size_t stored_columns() const { return stored_columns_; }
  [[nodiscard]] std::size_t kinematic_columns() const { return kinematic_columns_; }
  [[nodiscard]] bool has_floating_shapes() const { return !summands_.empty(); }

  /// Those of the functions up to this order that have floating shapes.
  [[nodiscard]] std::span<const summand> summands(derivative_order order) const {
    return {summands_.begin(), std::ranges::lower_bound(summands_, layout_.size(order), {}, &summand::function)};
  }

  /// Fills a stored column for each piece, and what the shapes keep.
  void store(const event_block& events, const stored_block& block, workspace& scratch) const {
    fixed_.evaluate_once(events, bound_fixed_, scratch.kinematics.data(), scratch.jets.data());
    for (const piece& p : pieces_) {
      if (p.repeats_column) continue;
      complex_column& sum = p.is_real ? scratch.computed[0] : block.stored[p.column];
      for (const auto& product : p.fixed) product.evaluate(scratch.jets.data(), &product != p.fixed.data(), sum);
      if (p.is_real) block.kinematics[p.column] = sum.re;
    }
    shapes_.keep(events, block.kinematics);
  }

  /// Up to the order of `bound`.
  function_columns functions(const bound_factors& bound, const stored_block& block, workspace& scratch) const {
    shapes_.prepare(block.kinematics, scratch.kinematics.data(), bound.stand_in_for(block.kinematics));
    return prepared_functions(bound, block, scratch);
  }

  /// The same in two steps. The first serves any number of the second.
  void prepare(const stored_block& block, workspace& scratch) const {
    shapes_.prepare(block.kinematics, scratch.kinematics.data());
  }
  function_columns prepared_functions(const bound_factors& bound, const stored_block& block, workspace& scratch) const {
    for (const std::size_t p : fixed_pieces_)
      scratch.functions[pieces_[p].component] = block.stored + pieces_[p].column;
    const std::size_t count = layout_.size(bound.order);
    bound.run(scratch.kinematics.data(), scratch.jets.data(), block.kinematics, scales_);
    partials_.run(bound.order, scratch.jets.data());
    for (const summand& s : summands_) {
      if (s.function >= count) break;
      const piece& p = pieces_[s.piece];
      complex_column& target = scratch.computed[s.function];
      if (p.is_real) {
        if (!s.in_kernel) multiply_columns(block.kinematics[p.column], scratch.jets[s.jet], !s.first, target);
      } else {
        multiply_columns(block.stored[p.column], scratch.jets[s.jet], !s.first, target);
      }
    }
    return {scratch.functions.data(), count};
  }

  void prefetch_kinematics(const stored_block& next) const {
    for (std::size_t c = 0; next.kinematics != nullptr && c < kinematic_columns_; ++c) {
      for (std::size_t i = 0; i < packs_per_block; ++i) next.kinematics[c].prefetch(i);
    }
  }

 private:
  piece& piece_for(std::size_t component, std::vector<std::size_t> floating) {
    std::ranges::sort(floating);
    const auto same = [&](const piece& p) { return p.component == component && p.floating == floating; };
    const auto found = std::ranges::find_if(pieces_, same);
    return found != pieces_.end() ? *found : pieces_.emplace_back(piece{component, floating});
  }

  /// Fixed pieces have a column each, in their order, unless they may share too.
  void plan_columns(bool fixed_may_share) {
    kinematic_columns_ = shapes_.kept_columns();
    for (piece& p : pieces_) {
      p.is_real = !p.floating.empty() && p.fixed.front().complex_factors.empty();
      const piece& first = *std::ranges::find_if(pieces_, [&](const piece& other) {
        const bool may_share = p.floating.empty() ? fixed_may_share && other.floating.empty() : !other.floating.empty();
        return &other == &p || (may_share && other.fixed == p.fixed);
      });
      p.repeats_column = &first != &p;
      p.column = p.repeats_column ? first.column : (p.is_real ? kinematic_columns_ : stored_columns_)++;
    }
  }

  /// The usual floating piece: a real column times one lineshape, neither of which is shared with another piece.
  [[nodiscard]] bool stands_alone(const piece& p) const {
    const auto shares = [&](const piece& other) {
      return other.component == p.component || std::ranges::count(other.floating, p.floating[0]) != 0;
    };
    return p.is_real && p.floating.size() == 1 && std::ranges::count_if(pieces_, shares) == 1;
  }

  void plan_functions(std::size_t components) {
    partials_ = partial_products(shapes_);
    std::vector<jet_indices> jets(pieces_.size());
    std::vector<dependencies> of_components(components);
    for (std::size_t p = 0; p < pieces_.size(); ++p) {
      if (pieces_[p].floating.empty()) {
        fixed_pieces_.push_back(p);
      } else {
        jets[p] = partials_.add(shapes_, pieces_[p].floating);
      }
      of_components[pieces_[p].component] = jets[p].parameters;  // the same for all its pieces
    }
    scales_.resize(shapes_.factors().size());
    for (const piece& p : pieces_) {
      if (stands_alone(p)) scales_[p.floating[0]] = p.column;
    }
    layout_ = jet_layout(of_components);
    for (std::size_t c = 0; c < layout_.entries.size(); ++c) {
      for (std::size_t p = 0; p < pieces_.size(); ++p) {
        const auto entry = jets[p].indices.find(layout_.entries[c].by);
        if (pieces_[p].component != layout_.entries[c].quantity || entry == jets[p].indices.end()) continue;
        summands_.push_back(
            {c, p, entry->second, summands_.empty() || summands_.back().function != c, stands_alone(pieces_[p])});
      }
    }
  }

  factor_set fixed_;
  bound_factors bound_fixed_;
  factor_set shapes_;
  partial_products partials_;
  std::vector<piece> pieces_;
  std::vector<std::size_t> fixed_pieces_;
  std::size_t stored_columns_ = 0;
  std::size_t kinematic_columns_ = 0;
  jet_layout layout_;
  std::vector<summand> summands_;
  std::vector<std::optional<std::size_t>> scales_;  // by floating factor
};

}  // namespace amp::detail
