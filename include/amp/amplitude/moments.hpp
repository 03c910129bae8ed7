// The Monte Carlo sums Σ w conj(g) g′ over the functions g of a node_grid. Once they are made, a normalisation costs
// the same whatever the size of the sample.
//
// An event lies in one panel of each mass, so two groups meet in one cell of 8 × 8 powers. Cells that no event reaches
// are not kept.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <amp/amplitude/event_sums.hpp>
#include <amp/amplitude/node_grid.hpp>

namespace amp::detail {

/// The sums over some of the events.
class moment_sums {
 public:
  /// Groups p ≤ q of one coherent sum, with Σ w conj(K_p) K_q x^a y^b in each cell. In one mass only equal panels meet,
  /// and the sum depends on a + b alone: a cell then has it for 0 to 15, in its first two columns.
  struct group_pair {
    const node_grid::group* p;
    const node_grid::group* q;
    std::size_t stride;  ///< The cell of two panels is panel_p · stride + panel_q. It is 0 in one mass.
    std::size_t cells;
    std::vector<node_matrix> re = {};
    std::vector<node_matrix> im = {};  ///< Empty if both K are real.
  };

  static std::vector<group_pair> pairs_of(const node_grid& grid) {
    std::vector<group_pair> all;
    for (auto p = grid.groups().begin(); p != grid.groups().end(); ++p) {
      for (auto q = p; q != grid.groups().end(); ++q) {
        const std::size_t stride = p->mass == q->mass ? 0 : grid.panels(*q).size();
        if (p->sum == q->sum)
          all.push_back({&*p, &*q, stride, grid.panels(*p).size() * std::max<std::size_t>(stride, 1)});
      }
    }
    return all;
  }

  std::vector<group_pair> pairs;
  real_matrix fixed;                     ///< The gram_sum of the fixed pieces.
  std::vector<panel_polynomial> border;  ///< Σ w conj(f_j) K x^a: for each panel in turn, with each fixed piece.

  moment_sums(const node_grid& grid, std::span<const cached_block> blocks)
      : pairs(pairs_of(grid)), border(grid.panel_count() * grid.fixed_pieces().size()) {
    for (group_pair& pair : pairs) {
      pair.re.resize(pair.cells, node_matrix::Zero());
      if (pair.p != pair.q && !(pair.p->piece->is_real && pair.q->piece->is_real)) pair.im = pair.re;
    }
    std::vector<panel_positions> positions(grid.panel_sets().size());
    std::vector<const complex_column*> fixed_columns(grid.fixed_pieces().size());
    gram_sum gram;
    gram.reset(fixed_columns.size());
    for (const cached_block& block : blocks) {
      grid.locate(block, positions);
      std::ranges::transform(grid.fixed_pieces(), fixed_columns.begin(),
                             [&](const auto* piece) { return block.stored + piece->column; });
      gram.add(fixed_columns, block.weight);
      for (const auto& group : grid.groups()) add_border(grid, group, block, positions[group.mass]);
      for (group_pair& pair : pairs) add_cells(pair, block, positions[pair.p->mass], positions[pair.q->mass]);
    }
    fixed = gram.total();
  }

  moment_sums& operator+=(const moment_sums& other) {
    fixed += other.fixed;
    add_scaled(border, 1, other.border);
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      for (std::size_t c = 0; c < pairs[k].re.size(); ++c) pairs[k].re[c] += other.pairs[k].re[c];
      for (std::size_t c = 0; c < pairs[k].im.size(); ++c) pairs[k].im[c] += other.pairs[k].im[c];
    }
    return *this;
  }

 private:
  /// w conj(K_a) K_b.
  static complex_column pair_weights(const cached_block& block, const amplitude_basis::piece& a,
                                     const amplitude_basis::piece& b) {
    complex_column result;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i)
      result.store(i, b.times(conj(a.load(block, i)) * or_one(block.weight, i), block, i));
    return result;
  }

  [[gnu::flatten]] void add_border(const node_grid& grid, const node_grid::group& group, const cached_block& block,
                                   const panel_positions& at) {
    const std::size_t count = grid.fixed_pieces().size();
    for (std::size_t j = 0; j < count; ++j) {
      const amplitude_basis::piece& other = *grid.fixed_pieces()[j];
      if (grid.basis().sum_of(other.component) == group.sum)
        at.add_powers(pair_weights(block, other, *group.piece), &border[group.first_panel * count + j], count);
    }
  }

  [[gnu::flatten]] static void add_cells(group_pair& pair, const cached_block& block, const panel_positions& p,
                                         const panel_positions& q) {
    const complex_column w = pair_weights(block, *pair.p->piece, *pair.q->piece);
    const auto add = [&, stride = pair.stride](const column& weights, node_matrix* cells) {
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        node_matrix& cell = cells[p.panel[lane] * stride + q.panel[lane]];
        const node_vector left = weights.lanes[lane] * p.powers[lane];
        if (stride == 0) {
          cell.col(1) += square(p.powers[lane][4]) * left;
          cell.col(0) += left;
          continue;
        }
#pragma GCC unroll 8
        for (int b = 0; b < panel_nodes; ++b) cell.col(b) += q.powers[lane][b] * left;
      }
    };
    add(w.re, pair.re.data());
    if (!pair.im.empty()) add(w.im, pair.im.data());
  }
};

class moment_table {
 public:
  /// None where the table would cost more to apply than the events do. The grid outlives it.
  static std::shared_ptr<const moment_table> build(const node_grid& grid, const event_cache& events,
                                                   thread_team& team) {
    std::size_t cells = 0;
    for (const auto& pair : moment_sums::pairs_of(grid)) cells += pair.cells;
    if (cells > std::min(events.blocks.size() * block_size / 2, most_cells)) return {};

    const auto runs = runs_of(events, std::clamp<std::size_t>(events.blocks.size() / cells, 2, 16));
    std::shared_ptr<moment_sums> total;
    pipeline::run(team, [&, next = runs.begin()]() mutable -> parallel_step {
      if (next == runs.end()) return {};
      return [&, run = *next++](std::size_t /*worker*/) -> commit_step {
        return [&total, part = std::make_shared<moment_sums>(grid, run)] {
          if (total) {
            *total += *part;
          } else {
            total = part;
          }
        };
      };
    });
    return std::make_shared<const moment_table>(grid, *total);
  }

  moment_table(const node_grid& grid, const moment_sums& sums)
      : grid_(&grid), corner_(hermitian_part(sums.fixed)), border_(grid.fixed_pieces().size()) {
    for (std::size_t k = 0; k < sums.border.size(); ++k) border_[k % border_.size()].push_back(sums.border[k]);
    for (const moment_sums::group_pair& pair : sums.pairs) {
      keep(pair, pair.re, false);
      keep(pair, pair.im, true);
    }
  }

  /// In the events that a loop would take as long for.
  [[nodiscard]] std::size_t cost() const { return cells_.size(); }

  /// What the loop over the events would give.
  [[nodiscard]] event_sums sums(const sum_request& request, const node_functions& functions) const {
    const amplitude_basis& basis = *request.basis;
    event_sums result{0, 0, complex_vector(basis.layout().size(request.shapes->order)), {}, {}};
    for (std::size_t s = 0; s < basis.coherent_sums(); ++s) {
      complex_vector own(request.coefficients.begin(), request.coefficients.end());
      for (std::size_t k = 0; k < own.size(); ++k) own[k] = basis.sum_of(k) == s ? own[k] : 0;
      functions.add_overlaps(overlaps_with(functions.combined(own)), result.overlaps, s);
    }
    result.take_value_from_overlaps(request.coefficients);
    if (request.shapes->order == derivative_order::hessian)
      result.hermitian = products(functions, basis.layout().size(derivative_order::gradient));
    return result;
  }

  /// Σ w conj(f_c) f_d of the first functions; 0 for those that do not interfere.
  [[nodiscard]] complex_matrix products(const node_functions& functions, std::size_t count) const {
    complex_matrix result(count, count);
    for (std::size_t c = 0; c < count; ++c) {
      complex_vector unit(count);
      complex_vector row(c + 1);
      unit[c] = 1;
      functions.add_overlaps(overlaps_with(functions.combined(unit)), row, grid_->basis().sum_of(c));
      for (std::size_t d = 0; d <= c; ++d) result(d, c) = std::conj(result(c, d) = row[d]);
    }
    return result;
  }

 private:
  static constexpr std::size_t most_cells = 60'000;  // of ½ kB, for each thread while the table is filled

  /// The cells that one panel of a group has with another group.
  struct strip {
    std::array<std::size_t, 2> groups;
    std::size_t panel;
    std::size_t first_cell;
    std::size_t end_cell;
    bool is_imaginary;
  };

  void keep(const moment_sums::group_pair& pair, const std::vector<node_matrix>& sums, bool is_imaginary) {
    const auto index_of = [&](const node_grid::group* own) {
      return static_cast<std::size_t>(own - grid_->groups().data());
    };
    for (std::size_t k = 0, before = strips_.size(); k < sums.size(); ++k) {
      if (sums[k].isZero(0)) continue;
      node_matrix& values = cells_.emplace_back(sums[k].transpose());
      for (int b = 0; pair.stride == 0 && b < panel_nodes; ++b)
        values.col(b) = Eigen::Map<const node_vector>(sums[k].data() + b);
      const std::size_t panel = pair.p->first_panel + (pair.stride == 0 ? k : k / pair.stride);
      other_panels_.push_back(pair.q->first_panel + (pair.stride == 0 ? k : k % pair.stride));
      if (strips_.size() == before || strips_.back().panel != panel)
        strips_.push_back({{index_of(pair.p), index_of(pair.q)}, panel, cells_.size() - 1, 0, is_imaginary});
      strips_.back().end_cell = cells_.size();
    }
  }

  /// sum += conj(part), times i or −i for a `turn` of ±1.
  static void add_conjugate(panel_polynomial& sum, const node_vector& re, const node_vector& im, double turn) {
    if (turn == 0) {
      sum.re += re;
      sum.im -= im;
      return;
    }
    sum.re += turn * im;
    sum.im += turn * re;
  }

  /// From the coefficients on the strip's own panel to the sums on the others.
  void add_outwards(const strip& row, const grid_vector& m, grid_vector& sums) const {
    const panel_polynomial own = m.panels[row.panel];
    for (std::size_t c = row.first_cell; c < row.end_cell; ++c) {
      panel_polynomial part;
#pragma GCC unroll 8
      for (int a = 0; a < panel_nodes; ++a) {
        const node_vector entries = cells_[c].col(a);
        part.re += own.re[a] * entries;
        part.im += own.im[a] * entries;
      }
      add_conjugate(sums.panels[other_panels_[c]], part.re, part.im, row.is_imaginary ? 1 : 0);
    }
  }

  /// The other way, while the strip is still in the first-level cache.
  void add_inwards(const strip& row, const grid_vector& m, grid_vector& sums) const {
    const auto part = [&](node_vector panel_polynomial::* which) -> node_vector {
      std::array<node_vector, panel_nodes> products;
      for (node_vector& each : products) each.setZero();
      for (std::size_t c = row.first_cell; c < row.end_cell; ++c) {
        const node_vector other = m.panels[other_panels_[c]].*which;
#pragma GCC unroll 8
        for (int a = 0; a < panel_nodes; ++a) products[a] += cells_[c].col(a).cwiseProduct(other);
      }
      return sums_of(products);
    };
    add_conjugate(sums.panels[row.panel], part(&panel_polynomial::re), part(&panel_polynomial::im),
                  row.is_imaginary ? -1 : 0);
  }

  /// Σ w conj(m) g for each of the grid's functions g.
  [[nodiscard, gnu::flatten]] grid_vector overlaps_with(const grid_vector& m) const {
    grid_vector sums = grid_->zero();
    for (std::size_t j = 0; j < border_.size(); ++j) {
      sums.fixed[j] = inner(m.fixed, corner_.col(j));
      if (m.fixed[j] != 0.0) add_scaled(sums.panels, std::conj(m.fixed[j]), border_[j]);
    }
    std::vector<char> is_in_m;
    for (const node_grid::group& group : grid_->groups()) {
      const piecewise own = piecewise(m.panels).subspan(group.first_panel, grid_->panels(group).size());
      const auto is_zero = [](const panel_polynomial& each) { return each.re.isZero(0) && each.im.isZero(0); };
      is_in_m.push_back(std::ranges::all_of(own, is_zero) ? 0 : 1);
      for (std::size_t j = 0; is_in_m.back() != 0 && j < border_.size(); ++j)
        sums.fixed[j] += std::conj(contraction(piecewise(border_[j]).subspan(group.first_panel), own));
    }
    for (const strip& row : strips_) {
      const auto [own, other] = row.groups;
      if (is_in_m[own] != 0) add_outwards(row, m, sums);
      if (is_in_m[other] != 0 && other != own) add_inwards(row, m, sums);
    }
    return sums;
  }

  const node_grid* grid_;
  complex_matrix corner_;
  std::vector<std::vector<panel_polynomial>> border_;  // by fixed piece
  std::vector<strip> strips_;
  std::vector<node_matrix> cells_;         // a column for each power on the strip's own panel
  std::vector<std::size_t> other_panels_;  // by cell
};

}  // namespace amp::detail
