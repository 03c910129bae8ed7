// The Monte Carlo sum Σ w conj(row) row′ over the rows of a node_grid. Once it is filled, a normalisation costs the
// same whatever the size of the sample.
//
// An event lies in one panel of each mass, so two floating pieces meet in one cell of 8 × 8 nodes. Cells that no
// event reaches are not kept.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <amp/amplitude/event_sums.hpp>
#include <amp/amplitude/node_grid.hpp>

namespace amp::detail {

/// The sums over some of the events.
class moment_sums {
 public:
  template <class Matrix>
  struct parts {
    Matrix re = Matrix::Zero();
    Matrix im = Matrix::Zero();
    bool used = false;
  };

  /// Floating pieces p ≤ q, and where their cells begin. In one variable only equal panels meet: `stride` is then 0.
  struct piece_pair {
    node_grid::floating_piece p;
    node_grid::floating_piece q;
    std::size_t first_cell;
    std::size_t stride;
    std::size_t cells;
  };

  static std::vector<piece_pair> pairs_of(const node_grid& grid) {
    std::vector<piece_pair> all;
    const auto& pieces = grid.floating_pieces();
    std::size_t next = 0;
    for (auto p = pieces.begin(); p != pieces.end(); ++p) {
      for (auto q = p; q != pieces.end(); ++q) {
        const std::size_t stride = p->variable == q->variable ? 0 : grid.panels(*q).size();
        all.push_back({*p, *q, next, stride, stride == 0 ? grid.panels(*q).size() : grid.panels(*p).size() * stride});
        next += all.back().cells;
      }
    }
    return all;
  }

  std::vector<piece_pair> pairs;
  real_matrix fixed;                       ///< The gram_sum of the fixed pieces.
  std::vector<parts<node_vector>> border;  ///< For each panel of each floating piece in turn, with each fixed piece.
  std::vector<parts<node_matrix>> cells;

  moment_sums(const node_grid& grid, std::span<const cached_block> blocks)
      : pairs(pairs_of(grid)),
        border((grid.rows() - grid.fixed_pieces().size()) / panel_nodes * grid.fixed_pieces().size()),
        cells(pairs.back().first_cell + pairs.back().cells) {
    std::vector<panel_positions> positions(grid.variables().size());
    std::vector<const complex_column*> fixed_columns(grid.fixed_pieces().size());
    gram_sum gram;
    gram.reset(fixed_columns.size());
    for (const cached_block& block : blocks) {
      for (std::size_t v = 0; v < positions.size(); ++v) {
        grid.variables()[v].panels.locate(block.kinematics[grid.variables()[v].s_column], positions[v]);
      }
      std::ranges::transform(grid.fixed_pieces(), fixed_columns.begin(),
                             [&](std::size_t p) { return block.stored + grid.piece(p).column; });
      gram.add(fixed_columns, block.weight);
      for (const auto& p : grid.floating_pieces()) add_border(grid, p, block, positions[p.variable]);
      for (const auto& pair : pairs)
        add_cells(grid, pair, block, positions[pair.p.variable], positions[pair.q.variable]);
    }
    fixed = gram.total();
  }

  moment_sums& operator+=(const moment_sums& other) {
    const auto add = [](auto& to, const auto& from) {
      for (std::size_t k = 0; k < to.size(); ++k) {
        to[k].re += from[k].re;
        to[k].im += from[k].im;
        to[k].used |= from[k].used;
      }
    };
    fixed += other.fixed;
    add(border, other.border);
    add(cells, other.cells);
    return *this;
  }

 private:
  /// w conj(K_a) K_b.
  static complex_column pair_weights(const cached_block& block, const amplitude_basis::piece& a,
                                     const amplitude_basis::piece& b) {
    complex_column result;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < packs_per_block; ++i) {
      const pack w = or_one(block.weight, i);
      result.store(i, conj(a.load(block, i)) * b.load(block, i) * w);
    }
    return result;
  }

  [[gnu::flatten]] void add_border(const node_grid& grid, const node_grid::floating_piece& p, const cached_block& block,
                                   const panel_positions& at) {
    const std::size_t count = grid.fixed_pieces().size();
    for (std::size_t j = 0; j < count; ++j) {
      const complex_column w = pair_weights(block, grid.piece(grid.fixed_pieces()[j]), grid.piece(p.piece));
      auto* first = &border[(grid.first_row(p.piece) - count) / panel_nodes * count + j];
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        auto& sums = first[at.panel[lane] * count];
        sums.re += w.re.lanes[lane] * at.shares[lane];
        sums.im += w.im.lanes[lane] * at.shares[lane];
      }
    }
  }

  [[gnu::flatten]] void add_cells(const node_grid& grid, const piece_pair& pair, const cached_block& block,
                                  const panel_positions& p, const panel_positions& q) {
    const complex_column w = pair_weights(block, grid.piece(pair.p.piece), grid.piece(pair.q.piece));
    auto* first = &cells[pair.first_cell];
    const std::size_t stride = pair.stride;
    const auto add = [&](const column& weights, node_matrix parts<node_matrix>::* part) {
      for (std::size_t lane = 0; lane < block_size; ++lane) {
        auto& both = first[p.panel[lane] * stride + q.panel[lane]];
        both.used = true;
        node_matrix& cell = both.*part;
        const node_vector left = weights.lanes[lane] * p.shares[lane];
#pragma GCC unroll 8
        for (int b = 0; b < panel_nodes; ++b) cell.col(b) += q.shares[lane][b] * left;
      }
    };
    add(w.re, &parts<node_matrix>::re);
    if (!grid.piece(pair.p.piece).is_real || !grid.piece(pair.q.piece).is_real) add(w.im, &parts<node_matrix>::im);
  }
};

class moment_table {
 public:
  /// None where no grid adapts, or where the table would cost more to apply than the events do.
  static std::shared_ptr<const moment_table> build(const amplitude_basis& basis, const event_cache& events,
                                                   std::span<const double> values, double tolerance,
                                                   thread_team& team) {
    if (events.blocks.empty()) return {};
    auto grid = node_grid::adapt(basis, events, values, tolerance, team);
    if (!grid) return {};
    const auto last = moment_sums::pairs_of(*grid).back();
    if (last.first_cell + last.cells > std::min(events.blocks.size() * block_size / 8, most_cells)) return {};

    const auto runs = runs_of(events, 16);
    std::shared_ptr<moment_sums> total;
    pipeline::run(team, [&, next = runs.begin()]() mutable -> parallel_step {
      if (next == runs.end()) return {};
      return [&, run = *next++](std::size_t /*worker*/) -> commit_step {
        return [&total, part = std::make_shared<moment_sums>(*grid, run)] {
          if (total) {
            *total += *part;
          } else {
            total = part;
          }
        };
      };
    });
    return std::make_shared<const moment_table>(std::move(*grid), *total);
  }

  moment_table(node_grid grid, const moment_sums& sums)
      : grid_(std::move(grid)), border_(grid_.rows(), grid_.fixed_pieces().size()) {
    const std::size_t fixed = border_.cols();
    const complex_matrix corner = hermitian_part(sums.fixed);
    for (std::size_t j = 0; j < fixed; ++j) std::ranges::copy(corner.col(j), border_.col(j).begin());
    for (std::size_t k = 0; k < sums.border.size(); ++k) {
      for (int a = 0; a < panel_nodes; ++a) {
        border_(fixed + k / fixed * panel_nodes + a, k % fixed) = {sums.border[k].re[a], -sums.border[k].im[a]};
      }
    }
    for (const auto& [p, q, first_cell, stride, count] : sums.pairs) {
      for (std::size_t k = 0; k < count; ++k) {
        const auto& [re, im, used] = sums.cells[first_cell + k];
        if (!used) continue;
        const std::size_t row = (grid_.first_row(p.piece) - fixed) / panel_nodes + (stride == 0 ? k : k / stride);
        const std::size_t column = (grid_.first_row(q.piece) - fixed) / panel_nodes + (stride == 0 ? k : k % stride);
        cells_.push_back({re, im, row, column, im != node_matrix::Zero()});
        if (row != column) cells_.push_back({re.transpose(), -im.transpose(), column, row, cells_.back().is_complex});
      }
    }
  }

  /// What the loop over the events would give. None if the lineshapes have moved further than the panels can follow.
  [[nodiscard]] std::optional<event_sums> sums(const sum_request& request) const {
    const complex_matrix functions = grid_.functions(*request.shapes);
    if (!grid_.follows(functions)) return {};
    event_sums result{0, 0, complex_vector(functions.cols()), {}, {}};
    for (std::size_t s = 0; s < request.basis->coherent_sums(); ++s) {
      complex_vector amplitude(functions.rows());
      for (std::size_t k = 0; k < request.coefficients.size(); ++k) {
        if (request.basis->sum_of(k) == s) add_scaled(amplitude, request.coefficients[k], functions.col(k));
      }
      const complex_vector applied = apply(amplitude);
      result.value = result.intensity += inner(applied, amplitude).real();
      for (std::size_t c = 0; c < functions.cols(); ++c) {
        if (request.basis->sum_of(c) == s) result.overlaps[c] = inner(applied, functions.col(c));
      }
    }
    if (request.shapes->order == derivative_order::hessian) {
      const std::size_t count = request.basis->layout().size(derivative_order::gradient);
      result.hermitian = complex_matrix(count, count);
      for (std::size_t d = 0; d < count; ++d) {
        const complex_vector column = apply(functions.col(d));
        for (std::size_t c = 0; c <= d; ++c) {
          result.hermitian(c, d) = inner(functions.col(c), column);
          result.hermitian(d, c) = std::conj(result.hermitian(c, d));
        }
      }
    }
    return result;
  }

 private:
  static constexpr std::size_t most_cells = 30'000;  // of 1 kB, for each thread while the table is filled

  /// `row` and `column` count the panels of the floating pieces.
  struct cell {
    node_matrix re;
    node_matrix im;
    std::size_t row;
    std::size_t column;
    bool is_complex;
  };

  /// The table, a Hermitian matrix, times x.
  [[nodiscard]] complex_vector apply(complex_span x) const {
    const std::size_t fixed = border_.cols();
    complex_vector y = times(border_, x.first(fixed));
    for (std::size_t j = 0; j < fixed; ++j) y[j] += inner(border_.col(j).subspan(fixed), x.subspan(fixed));
    std::vector<moment_sums::parts<node_vector>> sums((x.size() - fixed) / panel_nodes);
    for (const auto& [re, im, row, column, is_complex] : cells_) {
      const std::complex<double>* from = &x[fixed + column * panel_nodes];
      if (std::all_of(from, from + panel_nodes, [](auto z) { return z == 0.0; })) continue;  // most of a basis function
      auto sum = sums[row];
      for (int b = 0; b < panel_nodes; ++b) {
        sum.re += from[b].real() * re.col(b);
        sum.im += from[b].imag() * re.col(b);
        if (!is_complex) continue;
        sum.re += -from[b].imag() * im.col(b);
        sum.im += from[b].real() * im.col(b);
      }
      sums[row] = sum;
    }
    for (std::size_t r = 0; fixed + r < y.size(); ++r) {
      y[fixed + r] +=
          std::complex(sums[r / panel_nodes].re[r % panel_nodes], sums[r / panel_nodes].im[r % panel_nodes]);
    }
    return y;
  }

  node_grid grid_;
  complex_matrix border_;  // the columns of the fixed pieces
  std::vector<cell> cells_;
};

}  // namespace amp::detail
