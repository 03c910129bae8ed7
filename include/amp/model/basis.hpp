// The event-dependent side of a model: M = Σ_k C_k A_k, with one function A_k for each component. The derivatives of
// the A_k are further functions of the basis, so the sums over events treat shapes and couplings alike.
//
// Where particles have spin, a function has a column for each spin state, one after the other, and every product of two
// functions is summed over those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/core/matrix.hpp>
#include <amp/model/spin_basis.hpp>

namespace amp::detail {

/// Whether the parent's spin states are weighted by its density matrix, or are its bare projections.
enum class parent_states : std::uint8_t { weighted, bare };

class amplitude_basis {
 public:
  using piece = product_basis::piece;

  /// One thread's scratch columns.
  struct workspace {
    product_basis::workspace products;
    std::vector<complex_column> expanded = {};
    std::vector<const complex_column*> functions = {};

    explicit workspace(const amplitude_basis& basis) : products(basis.products_) {}
  };

  /// The parameters that do not float keep these values for good.
  amplitude_basis(const model_structure& structure, const std::vector<std::size_t>& terms,
                  std::span<const double> values, const floating_set& floating,
                  parent_states states = parent_states::weighted)
      : products_(structure, products_of(structure, terms), values, floating),
        is_mirrored_(structure.declaration.channel.conjugated) {
    const auto components = components_of(structure, terms);
    std::vector<std::pair<std::size_t, std::size_t>> keys;
    const std::vector<std::size_t> sums = mapped(components, [&](const model_component* component) {
      return find_or_add(keys, {structure.terms[component->term].sum, component->helicity});
    });
    if (structure.by_helicities()) {
      spin_.emplace(structure.process(), components, products_, sums,
                    states == parent_states::bare ? std::nullopt : std::optional(density_of(structure, values)));
    }
    members_.resize(keys.size());
    for (const auto& entry : layout().entries) {
      members_[sums[entry.quantity]].push_back(sum_of_function_.size());
      sum_of_function_.push_back(sums[entry.quantity]);
    }
  }

  /// The jets of the A_k.
  [[nodiscard]] const jet_layout& layout() const { return spin_ ? spin_->layout() : products_.layout(); }
  /// The A_k themselves or, with spin, their radial functions.
  [[nodiscard]] const product_basis& products() const { return products_; }
  /// Null without spin.
  [[nodiscard]] const spin_basis* spin() const { return spin_ ? &*spin_ : nullptr; }
  [[nodiscard]] std::size_t states() const { return spin_ ? spin_->angular().states() : 1; }
  /// The floating factors.
  [[nodiscard]] const factor_set& shapes() const { return products_.shapes(); }
  [[nodiscard]] std::size_t stored_columns() const {
    return products_.stored_columns() + (spin_ ? 2 * spin_->angular().rotations() : 0);
  }
  [[nodiscard]] std::size_t kinematic_columns() const { return products_.kinematic_columns(); }
  [[nodiscard]] bool has_floating_shapes() const { return products_.has_floating_shapes(); }

  /// Only the functions of one coherent sum interfere. The sums are numbered from 0.
  [[nodiscard]] std::size_t coherent_sums() const { return members_.size(); }
  /// The functions of each of them, rising, so that the components come first.
  [[nodiscard]] const std::vector<std::vector<std::size_t>>& members() const { return members_; }
  [[nodiscard]] std::size_t sum_of(std::size_t function) const { return sum_of_function_[function]; }

  /// Zeroes the products conj(f_c) f_d of functions that do not interfere.
  [[nodiscard]] complex_matrix interfering(complex_matrix products) const {
    for (std::size_t d = 0; coherent_sums() > 1 && d < products.cols(); ++d) {
      for (std::size_t c = 0; c < products.rows(); ++c) {
        if (sum_of(c) != sum_of(d)) products(c, d) = 0;
      }
    }
    return products;
  }

  void store(const event_block& events, const stored_block& block, workspace& scratch) const {
    products_.store(events, block, scratch.products);
    if (spin_) spin_->store(events, is_mirrored_, block);
  }

  /// The functions up to the order of `bound`; with spin, up to the first. They last until the next use of `scratch`.
  function_columns functions(const bound_factors& bound, const stored_block& block, workspace& scratch) const {
    const function_columns own = products_.functions(bound, block, scratch.products);
    return spin_ ? expanded(std::min(bound.order, derivative_order::gradient), own, block, scratch) : own;
  }

  /// The values in two steps. The first serves any number of the second.
  void prepare(const stored_block& block, workspace& scratch) const { products_.prepare(block, scratch.products); }
  function_columns prepared_functions(const bound_factors& bound, const stored_block& block, workspace& scratch) const {
    const function_columns own = products_.prepared_functions(bound, block, scratch.products);
    return spin_ ? expanded(derivative_order::value, own, block, scratch) : own;
  }

  /// With spin, the functions that these radial ones give.
  function_columns expanded(derivative_order order, function_columns radial, const stored_block& block,
                            workspace& scratch) const {
    scratch.functions.resize(layout().size(order));
    scratch.expanded.resize(std::max(scratch.expanded.size(), scratch.functions.size() * states()));
    for (std::size_t c = 0; c < scratch.functions.size(); ++c)
      scratch.functions[c] = &scratch.expanded[spin_.value().first_equal(c) * states()];
    spin_.value().expand(order, radial, block, scratch.expanded);
    return scratch.functions;
  }

  /// The columns that the same basis would store with every shape fixed as in `bound`.
  std::vector<const complex_column*> with_shapes_fixed(const bound_factors& bound, const stored_block& block,
                                                       workspace& scratch) const {
    const function_columns own = products_.functions(bound, block, scratch.products);
    std::vector<const complex_column*> all(own.begin(), own.end());
    for (const complex_column& each : spin_ ? spin_->rotation_columns(block) : std::span<complex_column>{})
      all.push_back(&each);
    return all;
  }

 private:
  static std::vector<product_sum> products_of(const model_structure& structure, const std::vector<std::size_t>& terms) {
    const auto components = components_of(structure, terms);
    return structure.by_helicities() ? radial_products(components)
                                     : mapped(components, &model_component::event_factors);
  }

  product_basis products_;
  bool is_mirrored_;
  std::optional<spin_basis> spin_;
  std::vector<std::size_t> sum_of_function_;
  std::vector<std::vector<std::size_t>> members_;
};

/// Σ |f|² over a function's spin states, for pack i.
inline pack squared_size(const complex_column* function, std::size_t states, std::size_t i) {
  pack sum = norm(function->load(i));
  for (std::size_t s = 1; s < states; ++s) sum += norm(function[s].load(i));
  return sum;
}

}  // namespace amp::detail
