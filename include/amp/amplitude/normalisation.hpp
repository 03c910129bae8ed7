// The sum Σ w |M|² over a Monte Carlo sample, by the cheapest way that is right:
//
//   fixed shapes      a cached matrix. The events are read once and not kept.
//   floating shapes   a table of moments while it follows the lineshapes, and otherwise the loop over cached events.
//
// Processes that share a sample add their matrices once. With floating shapes each chooses its own way, and they add
// their sums at every step.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <amp/amplitude/moments.hpp>
#include <amp/amplitude/spread_sample.hpp>

namespace amp::detail {

/// Copies share their events and tables, and then adapt independently.
class normalisation {
 public:
  /// Of a model without floating shapes. The events are not kept.
  normalisation(event_reader& reader, const model_expansion& expansion, const amplitude_model& model,
                thread_team& team) {
    stream(reader, expansion, model, team);
  }

  /// `allowed_error` is the relative error of the sum that the likelihood can bear.
  normalisation(std::shared_ptr<const event_cache> events, const amplitude_basis& basis, const amplitude_model& model,
                double allowed_error, thread_team& team)
      : allowed_error_(allowed_error), totals_(events->totals), events_(std::move(events)) {
    if (basis.has_floating_shapes()) {
      adapt(basis, model.values(), team);
    } else {
      spread_ = std::make_shared<const spread_sample>(spread_of(*events_, basis, {}));
      fix_shapes(basis, {});
    }
  }

  [[nodiscard]] const weight_totals& totals() const { return totals_; }
  [[nodiscard]] bool is_compressed() const { return table_ != nullptr; }
  [[nodiscard]] bool loops_over_events() const { return events_ && !events_->blocks.empty() && !table_; }
  void stop_compressing() {
    table_ = nullptr;
    adaptations_left_ = 0;
  }

  event_sums sums(const sum_request& request, std::span<const double> values, parallel_summer& summer) {
    if (!events_) return from_matrix(request);
    event_sums own = own_sums(request, values, summer);
    if (request.shapes->order == derivative_order::value) own.overlaps.clear();  // only a table gives them then
    own.add_over(events_->processes);
    return own;
  }

  /// The events to estimate the sum's error from. They follow the peaks of floating shapes.
  std::shared_ptr<const spread_sample> spread(const model_point& point) {
    if (events_) {
      const amplitude_basis& basis = point.expansion->basis;
      const auto shapes_at = [&](const std::vector<double>& values) {
        return basis.shapes().bind(values, derivative_order::value);
      };
      const bound_factors shapes = shapes_at(point.values);
      if (!spread_ || !still_serves(*spread_, basis, shapes_at(spread_values_), shapes)) {
        spread_ = std::make_shared<const spread_sample>(spread_of(*events_, basis, shapes));
        spread_values_ = point.values;
      }
    }
    if (!spread_) throw input_error("a likelihood with its shapes fixed has no Monte Carlo errors");
    return spread_;
  }

  /// Checks the table against the loop over the events. If it is wrong, the answer is false and later sums are made
  /// another way: with a new table, and after that with the loop.
  bool confirm(const sum_request& request, std::span<const double> values, parallel_summer& summer) {
    if (!events_) return true;
    const auto compressed = table_ ? table_->sums(request) : std::nullopt;
    if (!events_->processes.any(compressed.has_value())) return true;
    const long double direct = summer.own_sum(request, *events_).value;
    std::array<long double, 2> both{compressed ? compressed->value : direct, direct};
    events_->processes.sum(both);
    if (std::abs(both[0] / both[1] - 1) < allowed_error_) return true;
    if (++failed_checks_ == 1) {
      adapt(*request.basis, values, summer.team());
    } else {
      stop_compressing();
    }
    return false;
  }

  /// With every shape fixed as in `shapes`. It has no `spread`.
  [[nodiscard]] normalisation with_shapes_fixed(const amplitude_basis& basis, const bound_factors& shapes) const {
    normalisation fixed = *this;
    fixed.fix_shapes(basis, shapes);
    fixed.spread_ = nullptr;
    return fixed;
  }

 private:
  static constexpr int patience = 6;  // about what a new table costs, in loops over the events

  event_sums own_sums(const sum_request& request, std::span<const double> values, parallel_summer& summer) {
    if (auto result = table_ ? table_->sums(request) : std::nullopt) {
      misses_ = 0;
      return std::move(*result);
    }
    // One miss is a step too far in a line search. Several in a row mean that the fit has moved on.
    if (adaptations_left_ > 0 && ++misses_ == patience) adapt(*request.basis, values, summer.team());
    return summer.own_sum(request, *events_);
  }

  void take_matrix(const amplitude_basis& basis, const real_matrix& own, const process_group& processes) {
    event_sums all{0, 0, {}, {}, own};
    all.add_over(processes);
    matrix_ = basis.interfering(hermitian_part(all.scores));
  }

  void fix_shapes(const amplitude_basis& basis, const bound_factors& shapes) {
    amplitude_basis::workspace scratch(basis);
    gram_sum gram;
    gram.reset(basis.layout().size(derivative_order::value));
    for (const auto& block : events_->blocks) gram.add(basis.functions(shapes, block, scratch), block.weight);
    take_matrix(basis, gram.total(), events_->processes);
    events_ = nullptr;
    table_ = nullptr;
  }

  void stream(event_reader& reader, const model_expansion& expansion, const amplitude_model& model, thread_team& team) {
    const bound_factors none;
    auto evaluators = one_for_each<block_evaluator>(team.size(), expansion.basis, none);
    std::vector<gram_sum> grams(team.size());
    grams[0].reset(expansion.components());
    real_matrix total = grams[0].total();
    spread_sampler sampler(expansion.components(), expansion.components(), 0);
    reader.read(team, [&](std::size_t worker, const event_chunk& chunk) -> commit_step {
      grams[worker].reset(expansion.components());
      auto found = sampler.start();
      for (std::size_t b = 0; b < chunk.blocks.size(); ++b) {
        const auto functions = evaluators[worker](chunk.blocks[b]);
        require_finite(functions, expansion, model, chunk, b);
        const event_block& block = chunk.blocks[b];
        grams[worker].add(functions, &block.weight);
        const column identities = identities_of(block);
        sampler.offer(found, functions, {{}, &block.weight, &block.background, &identities});
      }
      found.sizes = {};
      return [&, part = grams[worker].total(), totals = weight_totals(chunk), found = std::move(found)] {
        sampler.commit(found);
        total += part;
        totals_ += totals;
      };
    });
    totals_ = totals_.added_over(reader.processes());
    take_matrix(expansion.basis, total, reader.processes());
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
    const double tolerance = std::min(0.2 * allowed_error_ * std::sqrt(totals_.effective_events()), 3e-5);
    table_ = moment_table::build(basis, *events_, values, failed_checks_ == 0 ? tolerance : tolerance / 30, team);
    misses_ = 0;
    --adaptations_left_;
  }

  double allowed_error_ = 0;
  weight_totals totals_;
  complex_matrix matrix_;
  std::shared_ptr<const event_cache> events_;
  std::shared_ptr<const moment_table> table_;
  std::shared_ptr<const spread_sample> spread_;
  std::vector<double> spread_values_;  // the parameters for which floating shapes chose those events
  int misses_ = 0;
  int failed_checks_ = 0;
  int adaptations_left_ = 8;
};

}  // namespace amp::detail
