// Replaces a basis's floating factors by polynomials through their values at nodes.
//
// A piece whose floating factors depend on one invariant mass is K(event) G(s). With G(s) ≈ Σ_a G_a x^a on each panel,
// M is a linear combination of functions that no parameter changes: the fixed pieces, and the K x^a. The lineshapes
// stay black boxes, so this serves users' own as well.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/event_cache.hpp>
#include <amp/amplitude/panels.hpp>
#include <amp/amplitude/plain_factors.hpp>
#include <amp/core/linear_algebra.hpp>

namespace amp::detail {

/// The coefficients of a function on a grid, or sums over events of the functions that they belong to.
struct grid_vector {
  complex_vector fixed;
  std::vector<panel_polynomial> panels;  ///< Of each group in turn.
};

class node_grid {
 public:
  static constexpr std::size_t most_panels = 400;  ///< Of one mass.
  static constexpr int most_halvings = 44;         ///< At a cusp each gains only a factor 2.

  /// The floating pieces that have one K, one mass and one coherent sum, as the shares of a K-matrix do.
  struct group {
    const amplitude_basis::piece* piece;  ///< The first of them.
    std::size_t mass;                     ///< Among factor_set::masses, and so a block's kinematic column.
    std::size_t sum;
    std::size_t first_panel = 0;  ///< In a grid_vector.
  };

  /// The part of one of the basis's functions that lies in one group.
  struct segment {
    std::size_t function;
    std::size_t group;
    std::size_t first_panel;  ///< In node_functions::polynomials.
  };

  /// The floating functions at some parameters.
  struct node_functions {
    const node_grid* grid;
    std::span<const segment> segments;
    std::vector<panel_polynomial> polynomials;
    double error = 0;  ///< The largest of a component, relative to its root mean square.

    [[nodiscard]] piecewise of(const segment& part) const {
      return piecewise(polynomials).subspan(part.first_panel, grid->panels(grid->groups_[part.group]).size());
    }

    /// Σ_c coefficients[c] f_c.
    [[nodiscard]] grid_vector combined(complex_span coefficients) const {
      grid_vector sum = grid->zero();
      for (std::size_t j = 0; const auto* piece : grid->fixed_) sum.fixed[j++] = coefficients[piece->component];
      for (const segment& part : segments) {
        if (part.function < coefficients.size() && coefficients[part.function] != 0.0)
          add_scaled(std::span(sum.panels).subspan(grid->groups_[part.group].first_panel), coefficients[part.function],
                     of(part));
      }
      return sum;
    }

    /// From the sums Σ z g over the grid's own functions g, adds Σ z f_c to each of `overlaps` that is of this coherent
    /// sum, or of any.
    void add_overlaps(const grid_vector& sums, std::span<std::complex<double>> overlaps,
                      std::optional<std::size_t> only = {}) const {
      const auto is_wanted = [&](std::size_t c) {
        return c < overlaps.size() && (!only || grid->basis_->sum_of(c) == *only);
      };
      for (std::size_t j = 0; j < sums.fixed.size(); ++j) {
        if (is_wanted(grid->fixed_[j]->component)) overlaps[grid->fixed_[j]->component] += sums.fixed[j];
      }
      for (const segment& part : segments) {
        if (is_wanted(part.function))
          overlaps[part.function] +=
              contraction(piecewise(sums.panels).subspan(grid->groups_[part.group].first_panel), of(part));
      }
    }
  };

  /// Panels on which each floating piece, at `values`, has a relative error of about `tolerance`. None if a piece
  /// depends on more than one mass, or no affordable panels can follow it.
  static std::optional<node_grid> adapt(const amplitude_basis& basis, const mass_ranges& ranges,
                                        std::span<const double> values, double tolerance) {
    node_grid grid(basis);
    if (!grid.find_groups() || ranges.each.empty()) return {};
    for (const auto& [low, high] : ranges.each) {
      if (!(low < high)) return {};
      grid.panel_sets_.emplace_back(low, high);
    }
    const auto shapes = basis.shapes().bind(values, derivative_order::value);
    for (int level = 0; level < most_halvings; ++level) {
      grid.lay_out();
      const node_functions at_nodes = grid.at_nodes(shapes);
      if (!std::isfinite(at_nodes.error)) return {};
      if (!grid.refine(at_nodes, tolerance)) return grid;
      if (std::ranges::any_of(grid.panel_sets_, [](const panel_set& set) { return set.size() > most_panels; })) break;
    }
    return {};
  }

  [[nodiscard]] const amplitude_basis& basis() const { return *basis_; }
  /// One for each mass.
  [[nodiscard]] const std::vector<panel_set>& panel_sets() const { return panel_sets_; }
  [[nodiscard]] const std::vector<const amplitude_basis::piece*>& fixed_pieces() const { return fixed_; }
  [[nodiscard]] const std::vector<group>& groups() const { return groups_; }
  [[nodiscard]] const panel_set& panels(const group& of) const { return panel_sets_[of.mass]; }
  [[nodiscard]] std::size_t panel_count() const { return groups_.back().first_panel + panels(groups_.back()).size(); }
  [[nodiscard]] grid_vector zero() const {
    return {complex_vector(fixed_.size()), std::vector<panel_polynomial>(panel_count())};
  }

  /// Whether an event costs less with the formulas themselves: one plain factor to a group, and one pass for its
  /// derivatives.
  [[nodiscard]] bool yields_to_formulas() const { return yields_to_formulas_; }

  [[nodiscard]] bool covers(const mass_ranges& ranges) const { return are_covered(panel_sets_, ranges); }

  static bool are_covered(const std::vector<panel_set>& sets, const mass_ranges& ranges) {
    return std::ranges::equal(sets, ranges.each, [](const panel_set& set, const auto& range) {
      return set.covers(range.first, range.second);
    });
  }

  /// The kinematic columns of pretended events that lie on the nodes.
  static std::vector<std::vector<column>> blocks_on_nodes(const factor_set& shapes,
                                                          const std::vector<panel_set>& sets) {
    const std::size_t nodes = std::ranges::max(mapped(sets, &panel_set::nodes));
    std::vector blocks((nodes + block_size - 1) / block_size, std::vector<column>(shapes.kinematic_columns()));
    std::vector<column> masses(sets.size());
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      for (std::size_t m = 0; m < masses.size(); ++m) {
        for (std::size_t lane = 0; lane < block_size; ++lane)
          masses[m].lanes[lane] = sets[m].s_of_node(std::min(b * block_size + lane, sets[m].nodes() - 1));
      }
      shapes.prepare(masses.data(), blocks[b].data());
    }
    return blocks;
  }

  /// One for each mass.
  void locate(const stored_block& block, std::span<panel_positions> positions) const {
    for (std::size_t m = 0; m < positions.size(); ++m) panel_sets_[m].locate(block.kinematics[m], positions[m]);
  }

  [[nodiscard]] node_functions functions(const bound_factors& shapes) const {
    node_functions result = at_nodes(shapes);
    const node_matrix& lagrange = panel_rule::get().lagrange;
    for (panel_polynomial& each : result.polynomials)
      each = {lagrange.lazyProduct(each.re), lagrange.lazyProduct(each.im)};
    return result;
  }

 private:
  explicit node_grid(const amplitude_basis& basis) : basis_(&basis) {}

  bool find_groups() {
    const factor_set& shapes = basis_->shapes();
    for (const amplitude_basis::piece& piece : basis_->products().pieces()) {
      std::vector<particle_set> masses;
      for (const std::size_t f : piece.floating) {
        if (!shapes.factors()[f].momenta.empty()) return false;
        for (const mass_input& mass : shapes.factors()[f].masses) {
          if (mass.particles != 0) find_or_add(masses, mass.particles);
        }
      }
      if (masses.size() > 1) return false;
      if (masses.empty()) {
        fixed_.push_back(&piece);
        group_of_piece_.push_back(0);
        continue;
      }
      const group own{&piece, index_in(shapes.masses(), masses[0]), basis_->sum_of(piece.component)};
      const auto known = std::ranges::find_if(groups_, [&](const group& other) {
        return other.mass == own.mass && other.sum == own.sum && other.piece->fixed == piece.fixed;
      });
      group_of_piece_.push_back(known - groups_.begin());
      if (known == groups_.end()) groups_.push_back(own);
    }
    const auto takes_one_pass = [](const jet_indices& jet) { return jet.parameters.size() <= 2; };
    yields_to_formulas_ = shapes.factors().size() <= groups_.size() &&
                          std::ranges::all_of(shapes.factors(), is_plain) &&
                          std::ranges::all_of(shapes.layout().jets, takes_one_pass);
    return true;
  }

  /// Numbers the panels and the segments, and places the nodes.
  void lay_out() {
    for (std::size_t next = 0; group & each : groups_)
      each.first_panel = std::exchange(next, next + panels(each).size());
    segments_.clear();
    segment_of_summand_.clear();
    for (std::size_t next = 0; const auto& summand : basis_->products().summands(derivative_order::hessian)) {
      const std::size_t g = group_of_piece_[summand.piece];
      const auto known = std::ranges::find_if(
          segments_, [&](const segment& other) { return other.function == summand.function && other.group == g; });
      segment_of_summand_.push_back(known - segments_.begin());
      if (known == segments_.end())
        segments_.push_back({summand.function, g, std::exchange(next, next + panels(groups_[g]).size())});
    }
    kinematics_ = blocks_on_nodes(basis_->shapes(), panel_sets_);
  }

  /// With the values at the nodes in place of the coefficients.
  [[nodiscard]] node_functions at_nodes(const bound_factors& shapes) const {
    constexpr std::size_t panels_per_block = block_size / panel_nodes;
    const auto end = std::ranges::lower_bound(segments_, basis_->layout().size(shapes.order), {}, &segment::function);
    node_functions result{this, {segments_.begin(), end}, {}};
    result.polynomials.resize(end[-1].first_panel + panels(groups_[end[-1].group]).size());
    std::vector<complex_column> jets(basis_->products().partials().columns());
    for (std::size_t b = 0; b < kinematics_.size(); ++b) {
      shapes.run(kinematics_[b].data(), jets.data());
      basis_->products().partials().run(shapes.order, jets.data());
      for (std::size_t k = 0; const auto& summand : basis_->products().summands(shapes.order)) {
        const segment& part = segments_[segment_of_summand_[k++]];
        const complex_column& values = jets[summand.jet];
        const std::size_t last = std::min((b + 1) * panels_per_block, panels(groups_[part.group]).size());
        for (std::size_t panel = b * panels_per_block, lane = 0; panel < last; ++panel, lane += panel_nodes) {
          result.polynomials[part.first_panel + panel].re += Eigen::Map<const node_vector>(&values.re.lanes[lane]);
          result.polynomials[part.first_panel + panel].im += Eigen::Map<const node_vector>(&values.im.lanes[lane]);
        }
      }
    }
    for (const segment& part : components_among(result)) {
      const std::vector<double> errors = panels(groups_[part.group]).relative_errors2(result.of(part));
      const double error = std::sqrt(std::accumulate(errors.begin(), errors.end(), 0.0));
      result.error = std::isfinite(error) ? std::max(result.error, error) : HUGE_VAL;
    }
    return result;
  }

  [[nodiscard]] std::span<const segment> components_among(const node_functions& all) const {
    const std::size_t components = basis_->layout().size(derivative_order::value);
    return {all.segments.begin(), std::ranges::lower_bound(all.segments, components, {}, &segment::function)};
  }

  /// Halves each panel that is too coarse. False if there is none.
  bool refine(const node_functions& at_nodes, double tolerance) {
    auto coarse = mapped(panel_sets_, [](const panel_set& set) { return std::vector<bool>(set.size()); });
    bool any = false;
    for (const segment& part : components_among(at_nodes)) {
      const group& own = groups_[part.group];
      any |= panels(own).mark_coarse(at_nodes.of(part), tolerance, coarse[own.mass]);
    }
    for (std::size_t m = 0; m < coarse.size(); ++m) panel_sets_[m].halve(coarse[m]);
    return any;
  }

  const amplitude_basis* basis_;
  std::vector<panel_set> panel_sets_;
  std::vector<const amplitude_basis::piece*> fixed_;
  std::vector<group> groups_;
  std::vector<std::size_t> group_of_piece_;
  std::vector<segment> segments_;  // by rising function
  std::vector<std::size_t> segment_of_summand_;
  std::vector<std::vector<column>> kinematics_;
  bool yields_to_formulas_ = false;
};

using node_functions = node_grid::node_functions;

}  // namespace amp::detail
