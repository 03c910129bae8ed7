// Replaces a basis's floating factors by their values at interpolation nodes.
//
// A piece whose floating factors depend on one invariant mass is K(event) G(s). With G(s) ≈ Σ_a G(s_a) φ_a(s), M is a
// linear combination of functions that no parameter changes: one row for each fixed piece, and a row K φ_a for each
// node of each floating piece. The lineshapes stay black boxes, so this serves users' own as well.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/amplitude/panels.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

class node_grid {
 public:
  struct variable {
    particle_set particles;
    std::size_t s_column;  ///< Among a block's kinematic columns.
    panel_set panels = {};
  };

  struct floating_piece {
    std::size_t piece;
    std::size_t variable;
  };

  /// Panels on which each floating piece, at `values`, has a relative error of about `tolerance`. None if a piece
  /// depends on more than one mass, or no affordable panels can follow it.
  static std::optional<node_grid> adapt(const amplitude_basis& basis, const event_cache& events,
                                        std::span<const double> values, double tolerance, thread_team& team) {
    node_grid grid(basis, tolerance);
    if (!grid.find_variables() || !grid.find_ranges(events, team)) return {};
    const auto shapes = basis.shapes().bind(values, derivative_order::value);
    for (int level = 0; level < most_halvings; ++level) {
      grid.lay_out();
      const complex_matrix functions = grid.functions(shapes);
      if (!std::isfinite(inner(functions.entries(), functions.entries()).real())) return {};
      if (!grid.refine(functions)) return grid;
      if (std::ranges::any_of(grid.variables_, [](const variable& v) { return v.panels.size() > most_panels; })) break;
    }
    return {};
  }

  [[nodiscard]] const std::vector<variable>& variables() const { return variables_; }
  [[nodiscard]] const amplitude_basis::piece& piece(std::size_t p) const { return basis_->pieces()[p]; }
  /// Fixed piece number j is row j.
  [[nodiscard]] const std::vector<std::size_t>& fixed_pieces() const { return fixed_; }
  [[nodiscard]] const std::vector<floating_piece>& floating_pieces() const { return floating_; }
  [[nodiscard]] const panel_set& panels(const floating_piece& p) const { return variables_[p.variable].panels; }
  [[nodiscard]] std::size_t first_row(std::size_t piece) const { return first_row_[piece]; }
  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// Column c holds the basis function f_c as a combination of the rows.
  [[nodiscard]] complex_matrix functions(const bound_factors& shapes) const {
    complex_matrix result(rows_, basis_->layout().size(shapes.order));
    for (const std::size_t p : fixed_) result(first_row_[p], basis_->pieces()[p].component) = 1;
    std::vector<complex_column> jets(basis_->shapes().jet_columns());
    complex_column product{};
    for (std::size_t b = 0; b < kinematics_.size(); ++b) {
      shapes.run(kinematics_[b].data(), jets.data());
      for (const auto& s : basis_->summands(shapes.order)) {
        multiply_columns(jets[s.factors[0]], jets.data(), std::span(s.factors).subspan(1), false, product);
        for (std::size_t node = b * block_size; node < std::min((b + 1) * block_size, nodes_[s.piece]); ++node) {
          result(first_row_[s.piece] + node, s.function) +=
              std::complex(product.re.lanes[node % block_size], product.im.lanes[node % block_size]);
        }
      }
    }
    return result;
  }

  /// Whether the panels still follow the lineshapes, which have moved since they were chosen.
  [[nodiscard]] bool follows(const complex_matrix& functions) const {
    return std::ranges::all_of(floating_, [&](const floating_piece& p) {
      const auto errors = errors_of(p, functions);
      return std::accumulate(errors.begin(), errors.end(), 0.0) < square(headroom * tolerance_);
    });
  }

 private:
  static constexpr int most_halvings = 24;
  static constexpr std::size_t most_panels = 160;
  static constexpr double headroom = 30;

  node_grid(const amplitude_basis& basis, double tolerance) : basis_(&basis), tolerance_(tolerance) {}

  bool find_variables() {
    for (std::size_t p = 0; p < basis_->pieces().size(); ++p) {
      std::optional<variable> only;
      for (const std::size_t f : basis_->pieces()[p].floating) {
        const model_factor& factor = basis_->shapes().factors()[f];
        if (!factor.momenta.empty()) return false;
        for (std::size_t input = 0; input < factor.masses.size(); ++input) {
          const particle_set particles = factor.masses[input].particles;
          if (particles == 0) continue;
          if (only && only->particles != particles) return false;
          only = variable{particles, basis_->shapes().offset(f) + input};
        }
      }
      if (only) {
        const std::size_t known =
            std::ranges::find(variables_, only->particles, &variable::particles) - variables_.begin();
        if (known == variables_.size()) variables_.push_back(*only);
        floating_.push_back({p, known});
      } else {
        fixed_.push_back(p);
      }
    }
    return true;
  }

  bool find_ranges(const event_cache& events, thread_team& team) {
    std::vector<std::pair<double, double>> ranges(variables_.size());
    for_each_index(team, variables_.size(), [&](std::size_t /*worker*/, std::size_t v) {
      ranges[v] = range_of(events, variables_[v].s_column);
    });
    for (std::size_t v = 0; v < ranges.size(); ++v)
      std::tie(variables_[v].panels.s_min, variables_[v].panels.s_max) = ranges[v];
    return std::ranges::all_of(ranges, [](const auto& range) { return range.first < range.second; });
  }

  static std::pair<double, double> range_of(const event_cache& events, std::size_t s_column) {
    column lowest = events.blocks[0].kinematics[s_column];
    column highest = lowest;
    for (const auto& block : events.blocks) {
      for (std::size_t i = 0; i < packs_per_block; ++i) {
        const pack s = block.kinematics[s_column].load(i);
        lowest.store(i, min(s, lowest.load(i)));
        highest.store(i, max(s, highest.load(i)));
      }
    }
    return {std::ranges::min(lowest.lanes), std::ranges::max(highest.lanes)};
  }

  /// Numbers the rows, and makes blocks of pretended events that lie on the nodes.
  void lay_out() {
    first_row_.assign(basis_->pieces().size(), 0);
    nodes_.assign(basis_->pieces().size(), 1);
    rows_ = 0;
    for (const std::size_t p : fixed_) first_row_[p] = rows_++;
    for (const auto& p : floating_) {
      nodes_[p.piece] = panels(p).nodes();
      first_row_[p.piece] = std::exchange(rows_, rows_ + nodes_[p.piece]);
    }
    kinematics_.assign((std::ranges::max(nodes_) + block_size - 1) / block_size,
                       std::vector<column>(basis_->shapes().kinematic_columns()));
    for (std::size_t b = 0; b < kinematics_.size(); ++b) {
      const auto fill_mass = [&](particle_set particles, column& s) {
        const panel_set& set = std::ranges::find(variables_, particles, &variable::particles)->panels;
        for (std::size_t lane = 0; lane < block_size; ++lane) {
          s.lanes[lane] = set.s_of_node(std::min(b * block_size + lane, set.nodes() - 1));
        }
      };
      basis_->shapes().prepare_from_masses(fill_mass, kinematics_[b].data());
    }
  }

  [[nodiscard]] std::vector<double> errors_of(const floating_piece& p, const complex_matrix& functions) const {
    return panels(p).relative_errors2(&functions(first_row_[p.piece], basis_->pieces()[p.piece].component));
  }

  /// Halves each panel that takes more than a sixteenth of the allowed squared error. False if there is none.
  bool refine(const complex_matrix& functions) {
    std::vector<std::vector<bool>> coarse;
    for (const auto& v : variables_) coarse.emplace_back(v.panels.size());
    bool any = false;
    for (const auto& p : floating_) {
      const auto errors = errors_of(p, functions);
      for (std::size_t panel = 0; panel < errors.size(); ++panel) {
        if (errors[panel] > square(tolerance_) / 16) any = coarse[p.variable][panel] = true;
      }
    }
    for (std::size_t v = 0; v < variables_.size(); ++v) variables_[v].panels.halve(coarse[v]);
    return any;
  }

  const amplitude_basis* basis_;
  double tolerance_;
  std::vector<variable> variables_;
  std::vector<std::size_t> fixed_;
  std::vector<floating_piece> floating_;
  std::vector<std::size_t> first_row_;  // by piece
  std::vector<std::size_t> nodes_;      // by piece
  std::size_t rows_ = 0;
  std::vector<std::vector<column>> kinematics_;
};

}  // namespace amp::detail
