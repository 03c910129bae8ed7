// The floating shapes of events, from the polynomials of a node_grid. An event then costs the same whatever the
// lineshapes are, and however many of their parameters float: M needs one polynomial for each group, and the
// derivatives need only the sums of u conj(M) K x^a on each panel.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <amp/amplitude/node_grid.hpp>
#include <amp/core/log_sum.hpp>

namespace amp::detail {

/// M = Σ coefficients[k] column[k], with the indices of each coherent sum in `members`.
struct amplitude_terms {
  complex_vector coefficients;
  std::vector<std::vector<std::size_t>> members;
  std::size_t first_overlap = 0;  ///< No overlap is needed with the columns before it.
};

/// One for each thread.
class shape_interpolator {
 public:
  /// Gives the terms of `columns`: one for each group, and then the fixed pieces.
  amplitude_terms start(const node_functions& functions, complex_span coefficients) {
    functions_ = &functions;
    grid_ = functions.grid;
    amplitude_ = functions.combined(coefficients);
    sums_ = grid_->zero();
    positions_.resize(grid_->panel_sets().size());
    of_groups_.resize(grid_->groups().size());
    amplitude_terms terms{complex_vector(of_groups_.size(), 1), {}, of_groups_.size()};
    append(terms.coefficients, amplitude_.fixed);
    terms.members.resize(grid_->basis().coherent_sums());
    std::size_t k = 0;
    for (const node_grid::group& group : grid_->groups()) terms.members[group.sum].push_back(k++);
    for (const auto* piece : grid_->fixed_pieces())
      terms.members[grid_->basis().sum_of(piece->component)].push_back(k++);
    columns_.resize(k);
    return terms;
  }

  /// The calls below are then of this block.
  [[gnu::flatten]] function_columns columns(const stored_block& block) {
    grid_->locate(block, positions_);
    std::size_t k = 0;
    for (const node_grid::group& group : grid_->groups()) {
      evaluate(group, &amplitude_.panels[group.first_panel], block, false, of_groups_[k]);
      columns_[k] = &of_groups_[k];
      ++k;
    }
    for (const auto* piece : grid_->fixed_pieces()) columns_[k++] = block.stored + piece->column;
    return columns_;
  }

  /// Those of the basis, up to the first order.
  [[gnu::flatten]] function_columns functions(const stored_block& block) {
    computed_.resize(grid_->basis().layout().size(derivative_order::gradient));
    pointers_.assign(computed_.size(), nullptr);
    for (const auto* piece : grid_->fixed_pieces()) pointers_[piece->component] = block.stored + piece->column;
    for (const node_grid::segment& part : functions_->segments) {
      if (part.function >= computed_.size()) break;
      const bool adds = std::exchange(pointers_[part.function], &computed_[part.function]) != nullptr;
      evaluate(grid_->groups()[part.group], functions_->of(part).data(), block, adds, computed_[part.function]);
    }
    return pointers_;
  }

  /// `directions` has u conj(M)/w of each coherent sum.
  [[gnu::flatten]] void add(const cached_block& block, std::span<const complex_column> directions) {
    complex_column weights;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (const node_grid::group& group : grid_->groups()) {
      for (std::size_t i = 0; i < packs_per_block; ++i)
        weights.store(i, group.piece->times(directions[group.sum].load(i) * or_one(block.weight, i), block, i));
      positions_[group.mass].add_powers(weights, &sums_.panels[group.first_panel]);
    }
  }

  /// With the basis's functions, from those with `columns`.
  [[nodiscard]] complex_vector overlaps(complex_span with_columns, derivative_order order) {
    std::ranges::copy(with_columns.subspan(of_groups_.size()), sums_.fixed.begin());
    complex_vector result(grid_->basis().layout().size(order));
    functions_->add_overlaps(sums_, result);
    return result;
  }

 private:
  void evaluate(const node_grid::group& group, const panel_polynomial* function, const stored_block& block, bool adds,
                complex_column& target) const {
    const panel_positions& at = positions_[group.mass];
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const complex<pack> value = group.piece->times(at.values(function, i), block, i);
      target.store(i, adds ? target.load(i) + value : value);
    }
  }

  const node_functions* functions_ = nullptr;
  const node_grid* grid_ = nullptr;
  grid_vector amplitude_;
  grid_vector sums_;
  std::vector<panel_positions> positions_;
  std::vector<complex_column> of_groups_;
  std::vector<const complex_column*> columns_;
  std::vector<complex_column> computed_;
  std::vector<const complex_column*> pointers_;
};

}  // namespace amp::detail
