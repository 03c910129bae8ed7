// Each floating factor and its derivatives as polynomials, on panels that follow the factors as they move.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include <amp/amplitude/node_grid.hpp>

namespace amp::detail {

/// Functions of one invariant mass each.
struct piecewise_functions {
  std::vector<panel_set> panel_sets = {};  ///< By mass.
  std::vector<std::size_t> masses = {};    ///< By function, as are the polynomials.
  std::vector<std::vector<panel_polynomial>> polynomials = {};
};

class factor_grid {
 public:
  /// Among the set's masses. None if the factor depends on several, or on momenta.
  static std::optional<std::size_t> mass_of(const model_factor& factor, const factor_set& shapes) {
    std::vector<particle_set> masses;
    for (const mass_input& mass : factor.masses) {
      if (mass.particles != 0) find_or_add(masses, mass.particles);
    }
    if (masses.size() != 1 || !factor.momenta.empty()) return {};
    return index_in(shapes.masses(), masses[0]);
  }

  /// None if no affordable panels follow the factors, of which each has one mass.
  static std::optional<factor_grid> adapt(const factor_set& shapes, const mass_ranges& ranges, const bound_factors& at,
                                          double tolerance) {
    factor_grid grid(shapes, tolerance);
    for (const auto& [low, high] : ranges.each) {
      if (!(low < high)) return {};
      grid.sets_.emplace_back(low, high);
    }
    for (int level = 0; level < node_grid::most_halvings; ++level) {
      grid.kinematics_ = node_grid::blocks_on_nodes(shapes, grid.sets_);
      if (!grid.refine(grid.at_nodes(at))) return grid;
      if (std::ranges::max(mapped(grid.sets_, &panel_set::size)) > node_grid::most_panels) break;
    }
    return {};
  }

  [[nodiscard]] bool covers(const mass_ranges& ranges) const { return node_grid::are_covered(sets_, ranges); }

  /// The jets up to the order of `at`. None if the panels do not follow one of them: a shape has moved, or a derivative
  /// has lost its digits at a node, as beside the bare pole of a K-matrix.
  [[nodiscard]] std::optional<piecewise_functions> functions(const bound_factors& at) const {
    piecewise_functions all = at_nodes(at);
    const node_matrix& lagrange = panel_rule::get().lagrange;
    for (std::size_t c = 0; c < all.masses.size(); ++c) {
      const std::vector<double> errors = sets_[all.masses[c]].relative_errors2(all.polynomials[c]);
      const double allowed = tolerance_ * (c < shapes_->factors().size() ? 30 : 1000);
      if (!(std::accumulate(errors.begin(), errors.end(), 0.0) < square(allowed))) return {};
      for (panel_polynomial& each : all.polynomials[c])
        each = {lagrange.lazyProduct(each.re), lagrange.lazyProduct(each.im)};
    }
    return all;
  }

 private:
  factor_grid(const factor_set& shapes, double tolerance) : shapes_(&shapes), tolerance_(tolerance) {}

  [[nodiscard]] piecewise_functions at_nodes(const bound_factors& at) const {
    piecewise_functions all{sets_};
    for (const auto& entry : std::span(shapes_->layout().entries).first(shapes_->layout().size(at.order)))
      all.masses.push_back(mass_of(shapes_->factors()[entry.quantity], *shapes_).value());
    all.polynomials.resize(all.masses.size());
    std::vector<complex_column> jets(shapes_->jet_columns());
    for (const std::vector<column>& block : kinematics_) {
      at.run(block.data(), jets.data());
      for (std::size_t c = 0; c < all.masses.size(); ++c) {
        std::vector<panel_polynomial>& own = all.polynomials[c];
        for (std::size_t lane = 0; lane < block_size && own.size() < sets_[all.masses[c]].size(); lane += panel_nodes)
          own.push_back({node_vector::Map(&jets[c].re.lanes[lane]), node_vector::Map(&jets[c].im.lanes[lane])});
      }
    }
    return all;
  }

  /// As node_grid does, by the values alone.
  bool refine(const piecewise_functions& values) {
    auto coarse = mapped(sets_, [](const panel_set& set) { return std::vector<bool>(set.size()); });
    bool any = false;
    for (std::size_t f = 0; f < shapes_->factors().size(); ++f)
      any |= sets_[values.masses[f]].mark_coarse(values.polynomials[f], tolerance_, coarse[values.masses[f]]);
    for (std::size_t m = 0; m < sets_.size(); ++m) sets_[m].halve(coarse[m]);
    return any;
  }

  const factor_set* shapes_;
  double tolerance_;  // of an estimate that is far too high for a smooth function
  std::vector<panel_set> sets_;
  std::vector<std::vector<column>> kinematics_;
};

/// It is made anew when it no longer follows the factors. Each time that this is in vain, the next try waits longer.
struct moving_grid {
  double tolerance = 1e-11;  ///< This leaves only rounding.
  std::shared_ptr<const factor_grid> grid = {};
  mass_ranges ranges = {};
  std::size_t misses = 0;

  std::optional<piecewise_functions> follow(const factor_set& shapes, const mass_ranges& needed,
                                            const bound_factors& at) {
    auto found = grid && grid->covers(needed) ? grid->functions(at) : std::nullopt;
    if (!found && std::has_single_bit(++misses)) {
      if (auto adapted = factor_grid::adapt(shapes, ranges += needed, at, tolerance)) {
        grid = std::make_shared<const factor_grid>(*std::move(adapted));
        found = grid->functions(at);
      }
    }
    if (found) misses = 0;
    return found;
  }
};

}  // namespace amp::detail
