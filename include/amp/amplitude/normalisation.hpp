// The sum Σ w |M|² over a Monte Carlo sample, by the cheapest way that is right:
//
//   fixed shapes      a cached matrix. The events are read once and not kept.
//   floating shapes   a table of moments, or of snapshots with spin or where they depend on more than one mass. While
//                     it does not follow the lineshapes, the loop over cached events.
//
// Processes that share a sample add their matrices once. With floating shapes each chooses its own way, and they add
// their sums at every step.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <amp/amplitude/moments.hpp>
#include <amp/amplitude/snapshot_table.hpp>
#include <amp/amplitude/spread_sample.hpp>

namespace amp::detail {

/// What the grid of floating shapes must achieve.
struct grid_needs {
  double norm_error = 0;    ///< The relative error of the sum that the likelihood can bear; 0 for no grid.
  double event_error = 0;   ///< The same of the amplitude at one data event.
  mass_ranges ranges = {};  ///< Of the data.
};

/// Copies share their events and tables, and then adapt independently.
class normalisation {
 public:
  /// Of a model without floating shapes. The events are not kept.
  normalisation(event_reader& reader, const model_expansion& expansion, const amplitude_model& model,
                thread_team& team) {
    stream(reader, expansion, model, team);
  }

  normalisation(std::shared_ptr<const event_cache> events, const amplitude_basis& basis, const amplitude_model& model,
                const grid_needs& needs, thread_team& team)
      : needs_(needs), totals_(events->totals), events_(std::move(events)) {
    needs_.ranges += events_->ranges;
    if (!basis.has_floating_shapes()) {
      spread_ = std::make_shared<const spread_sample>(spread_of(*events_, basis, {}));
      fix_shapes(basis, {});
    } else if (needs.norm_error > 0) {
      adapt(basis, origin_ = model.values(), team);
    } else {
      stop_compressing();
    }
  }

  [[nodiscard]] const weight_totals& totals() const { return totals_; }
  /// Of the masses that its grid covers.
  [[nodiscard]] const mass_ranges& ranges() const { return needs_.ranges; }
  [[nodiscard]] bool is_compressed() const { return grid_ || snapshots_; }
  [[nodiscard]] bool has_grid() const { return grid_ != nullptr; }
  /// Whether a table of snapshots gives at least an estimate near the shapes of the last sums.
  [[nodiscard]] bool is_near_snapshots() const { return snapshots_ && snapshot_error_ < snapshot_table::roughest; }

  /// In words.
  [[nodiscard]] const char* method() const {
    if (!events_) return "a fixed matrix";
    if (table_) return "a table of moments";
    if (snapshots_) return "a table of snapshots";
    return grid_ ? "a sum over the events, with interpolated shapes" : "a direct sum over the events";
  }

  /// Of one sum, in events. Snapshots count in an estimate, and for steps that stay near if they are exact there.
  [[nodiscard]] std::size_t cost(bool stays_near = false) const {
    if (table_) return table_->cost();
    if (snapshots_ && (is_rough_ || (stays_near && projected_ && is_well_served())))
      return snapshot_nodes::most_blocks * block_size;
    return events_ ? events_->blocks.size() * block_size : 0;
  }

  /// See objective::tolerate. `factor` is that error over the usual one.
  void tolerate(double factor) { leniency_ = std::max(factor, 1.0); }

  /// For a rough estimate: it keeps to its grid wherever the shapes go, so that it stays smooth. Without a table it
  /// loops over about so many events. Snapshots serve only one that stays near, and give it no value further out.
  [[nodiscard]] normalisation subsampled(std::size_t events, std::size_t offset, bool stays_near) const {
    normalisation rough = *this;
    if (events_) rough.events_ = std::make_shared<const event_cache>(events_->subsampled(events, offset));
    if (!stays_near || !is_near_snapshots()) rough.snapshots_ = nullptr;
    rough.projected_ = nullptr;
    rough.adaptations_left_ = 0;
    rough.is_rough_ = true;
    return rough;
  }

  event_sums sums(const sum_request& request, std::span<const double> values, parallel_summer& summer) {
    if (!events_) return from_matrix(request);
    // One miss is a step too far in a line search. Several in a row mean that the fit has moved on.
    // Snapshots take longer to make than a descent to a minimum that needs no precision.
    if (misses_ >= (grid_ ? price_of_moments : price_of_snapshots) && adaptations_left_ > 0 &&
        (grid_ || leniency_ == 1))
      adapt(*request.basis, values, summer.team());
    follow(*request.shapes);
    misses_ = misses_after_a_sum();
    event_sums own = own_sums(request, summer);
    if (request.shapes->order == derivative_order::value) own.overlaps.clear();  // only a table gives them then
    own.add_over(events_->processes);
    return own;
  }

  /// Whether it can make the same kind of table for these events.
  [[nodiscard]] bool can_tabulate(const event_cache& others) const {
    return !events_ || is_near_snapshots() || (table_ && grid_->covers(others.ranges));
  }

  /// What such a table would add to the cost of a sum.
  [[nodiscard]] std::size_t cost_of_another_table() const { return table_ ? table_->cost() : 0; }

  /// The matrix or the table of other events, which are not kept. None if they are too few for a table. That of
  /// snapshots is rough, so the events' weights must all but cancel.
  [[nodiscard]] std::optional<normalisation> tabulated(const event_cache& others, const amplitude_basis& basis,
                                                       thread_team& team) const {
    normalisation sums = *this;
    if (!events_) sums.take_matrix(basis, products_over(others, basis, {}), {});
    if (snapshots_) sums.snapshots_ = snapshots_->rough_over(others, team);
    if (grid_) sums.table_ = moment_table::build(*grid_, others, team);
    return !grid_ || sums.table_ ? std::optional(std::move(sums)) : std::nullopt;
  }

  /// From that alone, at the shapes of the last sums of the normalisation that made it. The value is NaN where no
  /// table followed them.
  [[nodiscard]] event_sums tabulated_sums(const sum_request& request, const normalisation& maker) const {
    if (!events_) return from_matrix(request);
    if (maker.projected_) return snapshots_->sums(request, *maker.projected_);
    return maker.followed_ ? table_->sums(request, *maker.followed_) : event_sums{NAN};
  }

  /// The floating shapes of the last sums, for other events too. Null unless the grid followed them.
  [[nodiscard]] const node_functions* interpolated() const { return followed_.get(); }

  /// Whether those events are better off with the exact shapes. An estimate's must be as rough as its own.
  [[nodiscard]] bool prefers_formulas() const { return grid_ && grid_->yields_to_formulas() && !is_rough_; }

  /// The events to estimate the sum's error from. They follow the peaks of floating shapes.
  std::shared_ptr<const spread_sample> spread(const model_point& point) {
    if (events_ && point.values != spread_values_) {
      const amplitude_basis& basis = point.expansion->basis;
      const bound_factors shapes = basis.shapes().bind(point.values, derivative_order::value);
      auto known = spread_ ? carried_over(*spread_, basis, shapes) : std::nullopt;
      spread_ = std::make_shared<const spread_sample>(known ? *std::move(known) : spread_of(*events_, basis, shapes));
      spread_values_ = point.values;
    }
    if (!spread_) throw input_error("a likelihood with its shapes fixed has no Monte Carlo errors");
    return spread_;
  }

  /// The relative error of `sums`, against the direct loop over the events.
  double error_at(const sum_request& request, parallel_summer& summer) {
    if (!events_) return 0;
    follow(*request.shapes);
    if (!events_->processes.any(is_following())) return 0;
    std::array<long double, 2> both{own_sums(request, summer).value, summer.own_sum(request, *events_).value};
    events_->processes.sum(both);
    return static_cast<double>(std::abs(both[0] / both[1] - 1));
  }

  /// Makes the tables anew if they do not serve these shapes, and new ones would.
  void centre_on(const model_point& point, thread_team& team) {
    if (adaptations_left_ == 0 || !(grid_ || (snapshots_ && is_well_served()))) return;
    follow(point.shapes);
    if (!is_following() || snapshot_error_ > 10 * tolerance_) adapt(point.expansion->basis, point.values, team);
    follow(point.shapes);
  }

  /// Much work will follow near these values. Snapshots that are only estimates there are made anew, and more of them.
  void refine(const model_point& point, thread_team& team) {
    if (!snapshots_ || is_well_served() || adaptations_left_ == 0) return;
    most_snapshots_ = 2 * snapshot_table::usual_snapshots;
    adapt(point.expansion->basis, point.values, team);
  }

  /// After a failed check later sums are made another way: on a finer grid, and after that directly. Snapshots are left
  /// to estimates.
  void mend(const amplitude_basis& basis, std::span<const double> values, thread_team& team) {
    if (snapshots_) {
      tolerance_ = 0;
    } else {
      ++failed_checks_ == 1 ? adapt(basis, values, team) : stop_compressing();
    }
  }

  /// With every shape fixed as in `shapes`. It has no `spread`.
  [[nodiscard]] normalisation with_shapes_fixed(const amplitude_basis& basis, const bound_factors& shapes) const {
    normalisation fixed = *this;
    fixed.fix_shapes(basis, shapes);
    fixed.spread_ = nullptr;
    return fixed;
  }

  /// That of just these components, where no shape floats.
  [[nodiscard]] normalisation of_components(const std::vector<std::size_t>& components) const {
    normalisation fewer = *this;
    fewer.matrix_ = submatrix(matrix_, components);
    std::vector<std::size_t> with_background = components;
    with_background.push_back(matrix_.rows());
    fewer.spread_ = std::make_shared<const spread_sample>(spread_sample{
        detail::of_components(spread_->events, components), spread_->chances,
        entries_at(spread_->sums, with_background), entries_at(spread_->effective_events, with_background)});
    return fewer;
  }

 private:
  // The errors of snapshots are smooth, and cancel to about a thirtieth.
  static constexpr double snapshot_headroom = 20;
  // About what a new table costs, in loops over the events.
  static constexpr int price_of_moments = 4;
  static constexpr int price_of_snapshots = 8;

  void stop_compressing() {
    drop_tables();
    adaptations_left_ = 0;
  }

  void drop_tables() {
    followed_ = nullptr;
    table_ = nullptr;
    grid_ = nullptr;
    projected_ = nullptr;
    snapshots_ = nullptr;
  }

  /// Whether the snapshots are exact over their whole range.
  [[nodiscard]] bool is_well_served() const { return snapshots_->roughness() < snapshot_headroom * tolerance_; }

  [[nodiscard]] bool is_following() const { return followed_ || projected_; }

  /// Near snapshots an estimate does most of the work, so a new table must wait longer. It is never made if it would be
  /// no more exact.
  [[nodiscard]] double misses_after_a_sum() const {
    if (is_following()) return 0;
    if (!is_near_snapshots()) return misses_ + 1;
    return is_well_served() ? misses_ + 1.0 / 3 : 0;
  }

  void follow(const bound_factors& shapes) {
    const double headroom = grid_ ? 30 : snapshot_headroom;
    constexpr double roughest = 0.02;
    followed_ = grid_ ? std::make_shared<const node_functions>(grid_->functions(shapes)) : nullptr;
    const double allowed = is_rough_ ? HUGE_VAL : std::min(headroom * leniency_ * tolerance_, roughest);
    if (followed_ && !(followed_->error < allowed)) followed_ = nullptr;
    if (!snapshots_) return;
    projected_ = std::make_shared<const snapshot_table::projection>(snapshots_->project(shapes));
    snapshot_error_ = projected_->error;
    if (!is_rough_ && !(snapshot_error_ < std::min(allowed, snapshot_table::roughest))) projected_ = nullptr;
  }

  event_sums own_sums(sum_request request, parallel_summer& summer) const {
    if (projected_) {
      event_sums sums = snapshots_->sums(request, *projected_);
      // An estimate would jump if it went over to its events.
      if (!(snapshot_error_ < snapshot_table::roughest)) sums.value = NAN;
      return sums;
    }
    request.interpolated = followed_.get();
    return followed_ && table_ ? table_->sums(request, *followed_) : summer.own_sum(request, *events_);
  }

  void take_matrix(const amplitude_basis& basis, complex_matrix own, const process_group& processes) {
    event_sums all{0, 0, {}, std::move(own), {}};
    all.add_over(processes);
    matrix_ = basis.interfering(all.hermitian);
  }

  static complex_matrix products_over(const event_cache& events, const amplitude_basis& basis,
                                      const bound_factors& shapes) {
    amplitude_basis::workspace scratch(basis);
    gram_sum gram;
    gram.reset(basis.layout().size(derivative_order::value));
    for (const auto& block : events.blocks)
      gram.add(basis.functions(shapes, block, scratch), block.weight, basis.states());
    return hermitian_part(gram.total());
  }

  void fix_shapes(const amplitude_basis& basis, const bound_factors& shapes) {
    const std::size_t components = basis.layout().size(derivative_order::value);
    const auto products = [&] {
      if (followed_ && table_) return table_->products(*followed_, components);
      if (projected_) return snapshots_->products(*projected_, components);
      return products_over(*events_, basis, shapes);
    };
    follow(shapes);
    take_matrix(basis, products(), events_->processes);
    events_ = nullptr;
    stop_compressing();
  }

  void stream(event_reader& reader, const model_expansion& expansion, const amplitude_model& model, thread_team& team) {
    const bound_factors none;
    auto evaluators = one_for_each<block_evaluator>(team.size(), expansion.basis, none);
    std::vector<gram_sum> grams(team.size());
    grams[0].reset(expansion.components());
    real_matrix total = grams[0].total();
    spread_sampler sampler(expansion.basis, reader.inputs.count);
    reader.read(team, [&](std::size_t worker, const event_chunk& chunk) -> commit_step {
      grams[worker].reset(expansion.components());
      auto found = sampler.start();
      std::vector<column> inputs(reader.inputs.count);
      for (std::size_t b = 0; b < chunk.blocks.size(); ++b) {
        const auto functions = evaluators[worker](chunk.blocks[b]);
        require_finite(functions, expansion, model, chunk, b);
        const event_block& block = chunk.blocks[b];
        grams[worker].add(functions, &block.weight, expansion.basis.states());
        const column identities = identities_of(block);
        if (!inputs.empty()) reader.inputs.fill(block, inputs.data());
        sampler.offer(found, functions,
                      {evaluators[worker].kept(), &block.weight, &block.background, &identities, inputs});
      }
      found.sizes = {};
      return [&, part = grams[worker].total(), totals = weight_totals(chunk), found = std::move(found)] {
        sampler.commit(found);
        total += part;
        totals_ += totals;
      };
    });
    totals_ = totals_.added_over(reader.processes());
    take_matrix(expansion.basis, hermitian_part(total), reader.processes());
    spread_ = std::make_shared<const spread_sample>(sampler.finish(reader.processes()));
  }

  [[nodiscard]] event_sums from_matrix(const sum_request& request) const {
    event_sums result{0, 0, times(matrix_, request.coefficients), {}, {}};
    result.value = result.intensity = inner(result.overlaps, request.coefficients).real();
    for (auto& overlap : result.overlaps) overlap = std::conj(overlap);
    if (request.shapes->order == derivative_order::hessian) result.hermitian = matrix_;
    return result;
  }

  void adapt(const amplitude_basis& basis, std::span<const double> values, thread_team& team) {
    // The errors of single events cancel like noise, so their mean is smaller than each by √(effective events).
    tolerance_ = std::min({0.2 * needs_.norm_error * std::sqrt(totals_.effective_events()), needs_.event_error, 3e-5});
    if (failed_checks_ > 0) tolerance_ /= 30;
    const bool may_have_grid = !events_->blocks.empty() && basis.spin() == nullptr;
    auto grid = may_have_grid ? node_grid::adapt(basis, needs_.ranges, values, tolerance_) : std::nullopt;
    drop_tables();
    if (grid) {
      grid_ = std::make_shared<const node_grid>(std::move(*grid));
      table_ = moment_table::build(*grid_, *events_, team);
    } else {
      tolerance_ = needs_.norm_error;
      snapshots_ = snapshot_table::build(basis, *events_, values, origin_, {tolerance_, most_snapshots_}, team);
    }
    misses_ = 0;
    --adaptations_left_;
  }

  grid_needs needs_;
  double tolerance_ = 0;
  double leniency_ = 1;
  double snapshot_error_ = 0;  // at the last sums
  bool is_rough_ = false;
  weight_totals totals_;
  complex_matrix matrix_;
  std::shared_ptr<const event_cache> events_;
  std::shared_ptr<const node_grid> grid_;
  std::shared_ptr<const moment_table> table_;
  std::shared_ptr<const node_functions> followed_;
  std::shared_ptr<const snapshot_table> snapshots_;
  std::shared_ptr<const snapshot_table::projection> projected_;
  std::shared_ptr<const spread_sample> spread_;
  std::vector<double> spread_values_;  // the parameters at which it has its sums
  std::vector<double> origin_;         // the parameters of the first table
  double misses_ = 0;
  std::size_t most_snapshots_ = snapshot_table::usual_snapshots;
  int failed_checks_ = 0;
  int adaptations_left_ = 8;
};

}  // namespace amp::detail
