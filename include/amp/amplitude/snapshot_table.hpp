// The normalisation of floating shapes that no node_grid can follow, since they depend on two masses or on the momenta,
// or the particles have spin.
//
// Near some values θ₀ of the shapes, each floating component is a combination of a few snapshots of itself:
//
//   A(event; θ) ≈ Σ_r c_r(θ) A(event; θ_r).
//
// The table has the Monte Carlo's sums over products of snapshots. The c_r and their derivatives are fitted at a
// thousand events, the nodes, and the residual there says whether the table is exact enough, or only an estimate. The
// θ_r are chosen greedily, as in the reduced-basis method (Prud'homme et al., J. Fluids Eng. 124 (2002) 70).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numbers>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <amp/amplitude/event_sums.hpp>
#include <amp/amplitude/snapshot_nodes.hpp>

namespace amp::detail {

/// Combinations of one component's snapshots that are orthonormal at the nodes.
struct snapshot_span {
  std::vector<complex_vector> at_nodes;
  std::vector<complex_vector> of_snapshots;
  std::size_t rough_columns = 0;  ///< So many of them serve a correction that is small anyway.

  /// Takes the projection out of `values`, and gives its coefficients.
  [[nodiscard]] complex_vector take_out(std::span<std::complex<double>> values) const {
    return mapped(at_nodes, [&](const complex_vector& unit) {
      const std::complex<double> along = inner(unit, values);
      add_scaled(values, -along, unit);
      return along;
    });
  }

  /// Snapshot number `index` has these values.
  void extend(complex_vector values, std::size_t index) {
    complex_vector combination(index + 1);
    combination[index] = 1;
    for (int pass = 0; pass < 2; ++pass) {  // one would leave the rounding of a large cancellation
      for (std::size_t r = 0; const std::complex<double> along : take_out(values))
        add_scaled(combination, -along, of_snapshots[r++]);
    }
    const double scale = 1 / length(values);
    add_scaled(at_nodes.emplace_back(values.size()), scale, values);
    add_scaled(of_snapshots.emplace_back(index + 1), scale, combination);
  }
};

class snapshot_table {
 public:
  /// The basis's functions at some parameters, each on the table's columns of its component.
  struct projection {
    std::vector<complex_vector> coefficients;
    double error = 0;  ///< The largest of a component, relative to its root mean square.
  };

  /// With a relative error of a component above this, the table is not even an estimate.
  static constexpr double roughest = 3e-3;

  static constexpr std::size_t usual_snapshots = 14;

  /// No more snapshots are taken than give each component this relative error.
  struct effort {
    double tolerance;
    std::size_t most_snapshots;
  };

  /// For a range around `values`. None if they serve no useful range, or the events are too few to repay them. The fit
  /// has come from `origin`. The basis outlives it.
  static std::shared_ptr<const snapshot_table> build(const amplitude_basis& basis, const event_cache& events,
                                                     std::span<const double> values, std::span<const double> origin,
                                                     effort wanted, thread_team& team) {
    if (events.blocks.size() < 16 * snapshot_nodes::most_blocks) return {};
    auto table = std::make_shared<snapshot_table>(
        basis, snapshot_nodes(basis, events, basis.shapes().bind(values, derivative_order::value)));
    const auto serves = [&](const real_vector& steps, double roughness) {
      return table->choose(table->points_around(values, steps, 4 * wanted.most_snapshots), wanted) <= roughness;
    };
    // A parameter that has gone far is poorly known, as a radius often is, and will go as far again.
    real_vector wide = table->steps_for(values, 0.25);
    bool has_gone_far = false;
    for (std::size_t p = 0; p < wide.size(); ++p) {
      const double way = std::abs(values[p] - origin[p]);
      if (wide[p] > 0 && way > wide[p]) std::tie(wide[p], has_gone_far) = std::pair(2 * way, true);
    }
    const auto serves_reach = [&](double reach) { return serves(table->steps_for(values, reach), roughest / 3); };
    if (!(has_gone_far && serves(wide, wanted.tolerance)) &&
        std::ranges::none_of(std::array{0.25, 0.12, 0.06}, serves_reach))
      return {};
    table->sum_products(events, team);
    return table;
  }

  /// A rough one for other events, whose weights all but cancel. It takes this one's projections, and makes none.
  [[nodiscard]] std::shared_ptr<const snapshot_table> rough_over(const event_cache& others, thread_team& team) const {
    auto table = std::make_shared<snapshot_table>(*basis_, nodes_);
    std::size_t snapshots = 1;
    for (const snapshot_span& each : spans_) {
      const auto kept = std::span(each.of_snapshots).first(each.rough_columns);
      table->spans_.push_back({{}, {kept.begin(), kept.end()}});
      if (!kept.empty()) snapshots = std::max(snapshots, kept.back().size());
    }
    table->snapshots_.assign(snapshots_.data(), snapshots_.data() + snapshots);
    table->sum_products(others, team);
    return table;
  }

  snapshot_table(const amplitude_basis& basis, snapshot_nodes nodes) : basis_(&basis), nodes_(std::move(nodes)) {}

  /// The largest error of a component in the range that it was made for.
  [[nodiscard]] double roughness() const { return roughness_; }

  [[nodiscard]] projection project(const bound_factors& shapes) const {
    std::vector<complex_vector> functions = nodes_.functions(shapes);
    projection result{{functions.size(), complex_vector{1}}};
    for (std::size_t c = 0; c < functions.size(); ++c) {
      result.coefficients[c] = result.coefficients[nodes_.first_twin(c)];
      if (functions[c].empty()) continue;
      const double size = length(functions[c]);
      result.coefficients[c] = spans_[component_of(c)].take_out(functions[c]);
      if (const double error = length(functions[c]) / size; c < spans_.size())
        result.error = std::isfinite(error) ? std::max(result.error, error) : HUGE_VAL;
    }
    return result;
  }

  /// What the loop over the events would give.
  [[nodiscard]] event_sums sums(const sum_request& request, const projection& functions) const {
    event_sums result{0, 0, overlaps_with(request.coefficients, functions), {}, {}};
    result.take_value_from_overlaps(request.coefficients);
    if (request.shapes->order == derivative_order::hessian)
      result.hermitian = products(functions, basis_->layout().size(derivative_order::gradient));
    return result;
  }

  /// Σ w conj(f_c) f_d of the first functions; 0 for those that do not interfere.
  [[nodiscard]] complex_matrix products(const projection& functions, std::size_t count) const {
    complex_matrix result(count, count);
    for (std::size_t c = 0; c < count; ++c) {
      complex_vector unit(c + 1);
      unit[c] = 1;
      const complex_vector row = overlaps_with(unit, functions);
      for (std::size_t d = 0; d <= c; ++d) result(d, c) = std::conj(result(c, d) = row[d]);
    }
    return result;
  }

 private:
  [[nodiscard]] std::size_t component_of(std::size_t function) const {
    return basis_->layout().entries[function].quantity;
  }

  /// In the table. A fixed component has one.
  [[nodiscard]] std::size_t columns_of(std::size_t component) const {
    return std::max<std::size_t>(spans_[component].of_snapshots.size(), 1);
  }

  /// For each parameter, a step that changes no component by more than `reach` of itself. It is 0 for those that change
  /// none.
  [[nodiscard]] real_vector steps_for(std::span<const double> values, double reach) const {
    const auto functions = nodes_.functions(basis_->shapes().bind(values, derivative_order::gradient));
    real_vector steps(values.size());
    for (std::size_t c = basis_->layout().size(derivative_order::value); c < functions.size(); ++c) {
      if (functions[c].empty()) continue;
      const std::size_t p = basis_->shapes().floating().parameters()[basis_->layout().entries[c].by.first];
      if (steps[p] == 0) steps[p] = values[p] != 0 ? 2 * reach * std::abs(values[p]) : 1;
      steps[p] = std::fmin(steps[p], reach * length(functions[component_of(c)]) / length(functions[c]));
    }
    return steps;
  }

  /// `values` itself, and points within these steps of it. A width or a radius keeps its sign.
  [[nodiscard]] std::vector<bound_factors> points_around(std::span<const double> values, const real_vector& steps,
                                                         std::size_t count) const {
    random_stream random(0, random_purpose::probing, 0);
    std::vector<bound_factors> points{basis_->shapes().bind(values, derivative_order::value)};
    const held_widths held{{values.begin(), values.end()}, derivative_order::hessian};
    while (points.size() < count) {
      real_vector moved(values.begin(), values.end());
      for (std::size_t p = 0; p < moved.size(); ++p) {
        if (steps[p] > 0) moved[p] += steps[p] * std::cos(std::numbers::pi * random.uniform());
        if (values[p] > 0) moved[p] = std::abs(moved[p]);
      }
      points.push_back(basis_->shapes().bind(moved, derivative_order::value, held));
    }
    return points;
  }

  /// The first point, and then always the one that the others serve worst. Gives the roughness.
  double choose(const std::vector<bound_factors>& points, effort wanted) {
    const auto [tolerance, most_snapshots] = wanted;
    auto residuals = mapped(points, [&](const bound_factors& shapes) { return nodes_.functions(shapes); });
    const auto lengths_of = [](const auto& all) {
      return mapped(all, [](const complex_vector& f) { return length(f); });
    };
    const std::vector<real_vector> sizes = mapped(residuals, lengths_of);
    spans_.assign(sizes[0].size(), {});
    snapshots_.clear();
    const auto error_of = [&](std::size_t p, std::size_t k) {
      return residuals[p][k].empty() ? 0 : length(residuals[p][k]) / sizes[p][k];
    };
    real_vector worst_of(spans_.size(), HUGE_VAL);
    for (std::size_t next = 0; snapshots_.empty() || (roughness_ > tolerance && snapshots_.size() < most_snapshots);) {
      const std::vector<complex_vector> exact = nodes_.functions(points[next]);
      for (std::size_t k = 0; k < spans_.size(); ++k) {
        if (!(error_of(next, k) > tolerance / 2)) continue;
        spans_[k].extend(exact[k], snapshots_.size());
        if (worst_of[k] > roughest / 10) spans_[k].rough_columns = spans_[k].at_nodes.size();
        const complex_vector& unit = spans_[k].at_nodes.back();
        for (auto& each : residuals) add_scaled(each[k], -inner(unit, each[k]), unit);
      }
      snapshots_.push_back(points[next]);
      worst_of.assign(spans_.size(), roughness_ = 0);
      for (std::size_t entry = 0; entry < points.size() * spans_.size(); ++entry) {
        const std::size_t k = entry % spans_.size();
        const double error = error_of(entry / spans_.size(), k);
        if (!std::isfinite(error)) return HUGE_VAL;
        worst_of[k] = std::max(worst_of[k], error);
        if (error > roughness_) std::tie(roughness_, next) = std::pair(error, entry / spans_.size());
      }
    }
    for (std::size_t k = 0; k < spans_.size(); ++k) {
      const snapshot_span& first = spans_[nodes_.first_twin(k)];
      if (&first != &spans_[k]) spans_[k] = {{}, first.of_snapshots, first.rough_columns};
    }
    return roughness_;
  }

  void sum_products(const event_cache& events, thread_team& team) {
    std::vector<std::size_t> sum_of_column;
    for (std::size_t k = 0; k < spans_.size(); ++k) {
      first_columns_.push_back(sum_of_column.size());
      sum_of_column.resize(sum_of_column.size() + columns_of(k), basis_->sum_of(k));
    }
    const auto runs = runs_of(events, 16);
    std::vector<real_matrix> parts(runs.size());
    for_each_index(team, runs.size(),
                   [&](std::size_t /*worker*/, std::size_t r) { parts[r] = gram_of(runs[r], sum_of_column.size()); });
    for (std::size_t r = 1; r < parts.size(); ++r) parts[0] += parts[r];
    products_ = hermitian_part(parts[0]);
    for (std::size_t d = 0; d < products_.cols(); ++d) {
      for (std::size_t c = 0; c < products_.rows(); ++c) {
        if (sum_of_column[c] != sum_of_column[d]) products_(c, d) = 0;
      }
    }
  }

  /// The snapshots are all but parallel, so they are combined before they are multiplied.
  [[nodiscard]] real_matrix gram_of(std::span<const cached_block> blocks, std::size_t count) const {
    amplitude_basis::workspace scratch(*basis_);
    const std::size_t states = basis_->states();
    std::vector<complex_column> columns(count * states);
    std::vector<const complex_column*> pointers;
    std::vector<std::size_t> distinct;  // the components; those of a floating density repeat
    for (std::size_t k = 0; k < spans_.size(); ++k) {
      const std::size_t own = basis_->spin() != nullptr ? basis_->spin()->first_equal(k) : k;
      if (own == k) distinct.push_back(k);
      for (std::size_t r = 0; r < columns_of(k); ++r) pointers.push_back(&columns[(first_columns_[own] + r) * states]);
    }
    std::vector taken(spans_.size() * states, std::vector<complex_column>(snapshots_.size()));
    gram_sum gram;
    gram.reset(count);
    for (const cached_block& block : blocks) {
      basis_->prepare(block, scratch);
      for (std::size_t s = 0; s < snapshots_.size(); ++s) {
        const function_columns functions = basis_->prepared_functions(snapshots_[s], block, scratch);
        for (const std::size_t k : distinct) {
          for (std::size_t state = 0; state < states && (s == 0 || nodes_.floats(k)); ++state)
            (nodes_.floats(k) ? taken[k * states + state][s] : columns[first_columns_[k] * states + state]) =
                functions[k][state];
        }
      }
      for (const std::size_t k : distinct) {
        for (std::size_t c = 0; c < spans_[k].of_snapshots.size() * states; ++c)
          combine(spans_[k].of_snapshots[c / states], taken[k * states + c % states],
                  columns[first_columns_[k] * states + c]);
      }
      gram.add(pointers, block.weight, states);
    }
    return gram.total();
  }

  [[gnu::flatten]] static void combine(complex_span weights, std::span<const complex_column> columns,
                                       complex_column& sum) {
    constexpr std::size_t tile = 4;
    for (std::size_t i = 0; i < packs_per_block; i += tile) {
      std::array<complex<pack>, tile> sums{};
      for (std::size_t s = 0; s < weights.size(); ++s) {
#pragma GCC unroll 4
        for (std::size_t t = 0; t < tile; ++t)
          sums[t] = multiply_add(broadcast(weights[s]), columns[s].load_once(i + t), sums[t]);
      }
#pragma GCC unroll 4
      for (std::size_t t = 0; t < tile; ++t) sum.store(i + t, sums[t]);
    }
  }

  /// Σ w conj(m) f_c for every function, where m = Σ_c weights[c] f_c.
  [[nodiscard]] complex_vector overlaps_with(complex_span weights, const projection& functions) const {
    const auto on_columns = [&](std::size_t c) {
      const complex_span all = functions.coefficients[c];
      return all.first(std::min(all.size(), columns_of(component_of(c))));
    };
    complex_vector with_columns(products_.rows());
    for (std::size_t c = 0; c < weights.size(); ++c) {
      if (weights[c] == 0.0) continue;
      for (std::size_t col = first_columns_[component_of(c)]; const std::complex<double> along : on_columns(c))
        add_scaled(with_columns, weights[c] * along, products_.col(col++));
    }
    complex_vector overlaps;
    for (std::size_t c = 0; c < functions.coefficients.size(); ++c) {
      const complex_span own = on_columns(c);
      overlaps.push_back(inner(complex_span(with_columns).subspan(first_columns_[component_of(c)], own.size()), own));
    }
    return overlaps;
  }

  const amplitude_basis* basis_;
  snapshot_nodes nodes_;
  std::vector<bound_factors> snapshots_;
  std::vector<snapshot_span> spans_;        // by component; empty for a fixed one
  std::vector<std::size_t> first_columns_;  // by component
  complex_matrix products_;
  double roughness_ = 0;
};

}  // namespace amp::detail
