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
#include <cmath>
#include <cstddef>
#include <memory>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <amp/amplitude/event_sums.hpp>
#include <amp/amplitude/spread_sample.hpp>

namespace amp::detail {

/// Events that show every component's peaks.
class snapshot_nodes {
 public:
  static constexpr std::size_t most_blocks = 16;

  snapshot_nodes(const amplitude_basis& basis, event_cache events, const bound_factors& shapes) : basis_(&basis) {
    events.processes = {};
    const spread_sample spread = spread_of(events, basis, shapes);
    const std::size_t stride = (spread.events.blocks.size() + most_blocks - 1) / most_blocks;
    events_.memory = spread.events.memory;
    for (std::size_t b = 0; b < spread.events.blocks.size(); b += stride) {
      const cached_block& block = events_.blocks.emplace_back(spread.events.blocks[b]);
      for (std::size_t lane = 0; lane < block_size; ++lane)
        scales_.push_back(std::sqrt(std::abs(block.weight->lanes[lane]) / spread.chances[b * block_size + lane]));
    }
  }

  /// A column for each function, and a row for each spin state of each event. The scales of the rows make a sum over
  /// them an estimate of that over all events.
  [[nodiscard]] complex_matrix functions(const bound_factors& shapes) const {
    complex_matrix all(scales_.size() * basis_->states(), basis_->layout().size(shapes.order));
    amplitude_basis::workspace scratch(*basis_);
    for (std::size_t first = 0; const cached_block& block : events_.blocks) {
      for (std::size_t c = 0; const complex_column* values : basis_->functions(shapes, block, scratch, shapes.order)) {
        for (std::size_t state = 0; floats(c) && state < basis_->states(); ++state) {
          const auto& [re, im] = values[state];
          std::complex<double>* rows = &all(state * scales_.size() + first, c);
          for (std::size_t lane = 0; lane < block_size; ++lane)
            rows[lane] = scales_[first + lane] * std::complex(re.lanes[lane], im.lanes[lane]);
        }
        ++c;
      }
      first += block_size;
    }
    return all;
  }

  /// The columns of the other functions are left at 0.
  [[nodiscard]] bool floats(std::size_t function) const {
    const jet_layout& layout = basis_->layout();
    return !layout.jets[layout.entries[function].quantity].parameters.empty();
  }

 private:
  const amplitude_basis* basis_;
  event_cache events_;
  real_vector scales_;
};

/// Combinations of one component's snapshots that are orthonormal at the nodes.
struct snapshot_span {
  std::vector<complex_vector> at_nodes;
  std::vector<complex_vector> of_snapshots;

  /// In the table. A fixed component has one.
  [[nodiscard]] std::size_t columns() const { return std::max<std::size_t>(at_nodes.size(), 1); }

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

  /// For a range around `values`, with no more snapshots than give each component a relative error of `tolerance`. None
  /// if they serve no useful range, or the events are too few to repay them. The basis outlives it.
  static std::shared_ptr<const snapshot_table> build(const amplitude_basis& basis, const event_cache& events,
                                                     std::span<const double> values, double tolerance,
                                                     thread_team& team) {
    if (events.blocks.size() < 16 * snapshot_nodes::most_blocks) return {};
    auto table = std::make_shared<snapshot_table>(
        basis, snapshot_nodes(basis, events, basis.shapes().bind(values, derivative_order::value)));
    for (const double reach : {0.25, 0.12, 0.06}) {
      const std::vector<bound_factors> snapshots = table->choose(table->points_around(values, reach), tolerance);
      if (snapshots.empty()) continue;
      table->sum_products(snapshots, events, team);
      return table;
    }
    return {};
  }

  snapshot_table(const amplitude_basis& basis, snapshot_nodes nodes) : basis_(&basis), nodes_(std::move(nodes)) {}

  /// The largest error of a component in the range that it was made for.
  [[nodiscard]] double roughness() const { return roughness_; }

  [[nodiscard]] projection project(const bound_factors& shapes) const {
    complex_matrix functions = nodes_.functions(shapes);
    projection result{{functions.cols(), complex_vector{1}}};
    for (std::size_t c = 0; c < functions.cols(); ++c) {
      if (!nodes_.floats(c)) continue;
      const double size = length(functions.col(c));
      result.coefficients[c] = spans_[component_of(c)].take_out(functions.col(c));
      if (const double error = length(functions.col(c)) / size; c < spans_.size())
        result.error = std::isfinite(error) ? std::max(result.error, error) : HUGE_VAL;
    }
    return result;
  }

  /// What the loop over the events would give.
  [[nodiscard]] event_sums sums(const sum_request& request, const projection& functions) const {
    event_sums result{0, 0, overlaps_with(request.coefficients, functions), {}, {}};
    for (std::size_t k = 0; k < request.coefficients.size(); ++k)
      result.value = result.intensity += (request.coefficients[k] * result.overlaps[k]).real();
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
  static constexpr std::size_t most_snapshots = 14;
  static constexpr std::size_t candidates = 4 * most_snapshots;

  [[nodiscard]] std::size_t component_of(std::size_t function) const {
    return basis_->layout().entries[function].quantity;
  }

  /// `values` itself, and points of a box in which no one parameter changes a component by more than `reach` of itself.
  [[nodiscard]] std::vector<bound_factors> points_around(std::span<const double> values, double reach) const {
    const complex_matrix functions = nodes_.functions(basis_->shapes().bind(values, derivative_order::gradient));
    real_vector steps(values.size(), HUGE_VAL);
    for (std::size_t c = basis_->layout().size(derivative_order::value); c < functions.cols(); ++c) {
      double& step = steps[basis_->shapes().floating().parameters()[basis_->layout().entries[c].by.first]];
      step = std::fmin(step, reach * length(functions.col(component_of(c))) / length(functions.col(c)));
    }
    random_stream random(0, random_purpose::probing, 0);
    std::vector<bound_factors> points{basis_->shapes().bind(values, derivative_order::value)};
    const held_widths held{{values.begin(), values.end()}, derivative_order::hessian};
    while (points.size() < candidates) {
      real_vector moved(values.begin(), values.end());
      for (std::size_t p = 0; p < moved.size(); ++p) {
        // A width or a radius keeps its sign.
        const double step = std::min(steps[p], values[p] != 0 ? 2 * reach * std::abs(values[p]) : 1);
        if (steps[p] < HUGE_VAL) moved[p] += step * std::cos(std::numbers::pi * random.uniform());
      }
      points.push_back(basis_->shapes().bind(moved, derivative_order::value, held));
    }
    return points;
  }

  /// The first point, and then always the one that the others serve worst. None if the most leave it too rough.
  std::vector<bound_factors> choose(const std::vector<bound_factors>& points, double tolerance) {
    const auto exact = mapped(points, [&](const bound_factors& shapes) { return nodes_.functions(shapes); });
    std::vector<complex_matrix> residuals = exact;
    spans_.assign(exact[0].cols(), {});
    const auto error_of = [&](std::size_t p, std::size_t k) {
      return nodes_.floats(k) ? length(residuals[p].col(k)) / length(exact[p].col(k)) : 0;
    };
    std::vector<bound_factors> chosen;
    for (std::size_t next = 0;;) {
      for (std::size_t k = 0; k < spans_.size(); ++k) {
        if (!(error_of(next, k) > tolerance / 2)) continue;
        spans_[k].extend({exact[next].col(k).begin(), exact[next].col(k).end()}, chosen.size());
        const complex_vector& unit = spans_[k].at_nodes.back();
        for (complex_matrix& each : residuals) add_scaled(each.col(k), -inner(unit, each.col(k)), unit);
      }
      chosen.push_back(points[next]);
      double worst = 0;
      for (std::size_t p = 0; p < points.size(); ++p) {
        for (std::size_t k = 0; k < spans_.size(); ++k) {
          const double error = error_of(p, k);
          if (!std::isfinite(error)) return {};
          if (error > worst) std::tie(worst, next) = std::pair(error, p);
        }
      }
      roughness_ = worst;
      if (worst <= tolerance || chosen.size() == most_snapshots)
        return worst < roughest / 3 ? chosen : std::vector<bound_factors>{};
    }
  }

  void sum_products(const std::vector<bound_factors>& snapshots, const event_cache& events, thread_team& team) {
    std::vector<std::size_t> sum_of_column;
    for (std::size_t k = 0; k < spans_.size(); ++k) {
      first_columns_.push_back(sum_of_column.size());
      sum_of_column.resize(sum_of_column.size() + spans_[k].columns(), basis_->sum_of(k));
    }
    const auto runs = runs_of(events, 16);
    std::vector<real_matrix> parts(runs.size());
    for_each_index(team, runs.size(), [&](std::size_t /*worker*/, std::size_t r) {
      parts[r] = gram_of(snapshots, runs[r], sum_of_column.size());
    });
    for (std::size_t r = 1; r < parts.size(); ++r) parts[0] += parts[r];
    products_ = hermitian_part(parts[0]);
    for (std::size_t d = 0; d < products_.cols(); ++d) {
      for (std::size_t c = 0; c < products_.rows(); ++c) {
        if (sum_of_column[c] != sum_of_column[d]) products_(c, d) = 0;
      }
    }
  }

  /// The snapshots are all but parallel, so they are combined before they are multiplied.
  [[nodiscard]] real_matrix gram_of(const std::vector<bound_factors>& snapshots, std::span<const cached_block> blocks,
                                    std::size_t count) const {
    amplitude_basis::workspace scratch(*basis_);
    const std::size_t states = basis_->states();
    std::vector<complex_column> columns(count * states);
    std::vector<const complex_column*> pointers;
    std::vector<std::size_t> distinct;  // the components; those of a floating density repeat
    for (std::size_t k = 0; k < spans_.size(); ++k) {
      const std::size_t own = basis_->spin() != nullptr ? basis_->spin()->first_equal(k) : k;
      if (own == k) distinct.push_back(k);
      for (std::size_t r = 0; r < spans_[k].columns(); ++r)
        pointers.push_back(&columns[(first_columns_[own] + r) * states]);
    }
    std::vector taken(spans_.size() * states, std::vector<complex_column>(snapshots.size()));
    gram_sum gram;
    gram.reset(count);
    for (const cached_block& block : blocks) {
      basis_->prepare(block, scratch);
      for (std::size_t s = 0; s < snapshots.size(); ++s) {
        const function_columns functions = basis_->prepared_functions(snapshots[s], block, scratch);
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
    complex_vector m(products_.cols());
    for (std::size_t c = 0; c < weights.size(); ++c)
      add_scaled(std::span(m).subspan(first_columns_[component_of(c)]), weights[c], functions.coefficients[c]);
    const complex_vector with_columns = times(products_, m);
    complex_vector overlaps;
    for (std::size_t c = 0; const complex_vector& own : functions.coefficients)
      overlaps.push_back(inner(complex_span(with_columns).subspan(first_columns_[component_of(c++)], own.size()), own));
    return overlaps;
  }

  const amplitude_basis* basis_;
  snapshot_nodes nodes_;
  std::vector<snapshot_span> spans_;        // by component; empty for a fixed one
  std::vector<std::size_t> first_columns_;  // by component
  complex_matrix products_;
  double roughness_ = 0;
};

}  // namespace amp::detail
