// Runs a fit's starts, and groups their minima.
//
// Where shapes float, most starts first fit the couplings alone, which is cheaper and keeps a mass from wandering off
// while the phases are still wrong. Each distinct minimum of that stage is then fitted once with everything floating.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include <amp/core/tasks.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/starts.hpp>

namespace amp::detail {

/// Minima closer than this in the NLL are the same.
inline constexpr double same_minimum = 2e-3;

struct minimum_group {
  const local_result* first;  ///< That of the earliest start.
  std::size_t count;
};

class start_search {
 public:
  start_search(likelihood& function, std::uint64_t seed, work_monitor monitor)
      : function_(&function),
        seed_(seed),
        team_(function.threads()),
        monitor_(std::move(monitor)),
        start_nll_(monitor_.saved ? function(function.start()) : 0) {
    for (std::size_t i = 0; const auto& p : function.parameters()) {
      if (p.role != parameter_role::shape) couplings_.push_back(i);
      ++i;
    }
  }

  [[nodiscard]] const std::vector<local_result>& results() const { return results_; }
  [[nodiscard]] std::size_t evaluations() const { return evaluations_; }

  void run_more(std::size_t count) {
    const std::size_t first = results_.size();
    if (first + count > 1 && !points_) points_.emplace(*function_, seed_);
    std::vector<task> couplings_only;
    for (std::size_t k = first; k < first + count; ++k) {
      if (is_staged(k)) couplings_only.push_back({k, &held_at(points_->shapes_of(k)), only_couplings((*points_)(k))});
    }
    const auto stages = solve("couplings", couplings_only);

    std::vector<task> whole;
    std::vector<std::size_t> leaders;
    auto stage = stages.begin();
    for (std::size_t k = first; k < first + count; ++k) {
      real_vector x = k == 0 ? function_->start() : (*points_)(k);
      leaders.push_back(k);
      if (is_staged(k)) {
        leaders.back() = leader_of(k, *stage);
        for (std::size_t c = 0; stage->status == outcome::converged && c < couplings_.size(); ++c)
          x[couplings_[c]] = stage->x[c];
        ++stage;
      }
      if (leaders.back() == k) whole.push_back({k, function_, x});
    }
    const auto minima = solve("starts", whole);
    results_.resize(first + count);
    for (std::size_t t = 0; t < whole.size(); ++t) results_[whole[t].start] = minima[t];
    for (std::size_t k = first; k < first + count; ++k) results_[k] = results_[leaders[k - first]];
  }

  /// Of the converged starts, lowest first.
  [[nodiscard]] std::vector<minimum_group> minima() const {
    std::vector<minimum_group> groups;
    for (const auto& result : results_) {
      if (result.status != outcome::converged) continue;
      const auto known =
          std::ranges::find_if(groups, [&](const auto& g) { return same(g.first->at.value, result.at.value); });
      known == groups.end() ? groups.push_back({&result, 1}) : static_cast<void>(++known->count);
    }
    std::ranges::sort(groups, {}, [](const auto& g) { return g.first->at.value; });
    return groups;
  }

  /// The lowest minimum, unless a start that did not converge went clearly lower: that would be hidden otherwise.
  [[nodiscard]] const local_result& best() const {
    const auto groups = minima();
    const local_result* lowest = groups.empty() ? results_.data() : groups.front().first;
    for (const auto& result : results_) {
      if (result.status == outcome::not_finite) continue;
      const bool lower = result.at.value < lowest->at.value && !same(result.at.value, lowest->at.value);
      if (lower || lowest->status == outcome::not_finite) lowest = &result;
    }
    return *lowest;
  }

 private:
  struct task {
    std::size_t start;
    const likelihood* function;
    real_vector x;
  };

  struct stage_minimum {
    start_shapes shapes;
    double value;
    std::size_t start;
  };

  [[nodiscard]] bool same(double a, double b) const { return std::abs(a - b) < same_minimum * function_->unit(); }

  [[nodiscard]] bool is_staged(std::size_t k) const {
    return k > 0 && !couplings_.empty() && points_->anchor(start_shapes::current).size() > couplings_.size() &&
           points_->shapes_of(k) != start_shapes::random;
  }

  const likelihood& held_at(start_shapes shapes) {
    if (!held_.contains(shapes)) held_.emplace(shapes, function_->with_shapes_held(points_->anchor(shapes)));
    return held_.at(shapes);
  }

  [[nodiscard]] real_vector only_couplings(const real_vector& x) const {
    real_vector part(couplings_.size());
    for (std::size_t c = 0; c < couplings_.size(); ++c) part[c] = x[couplings_[c]];
    return part;
  }

  /// The earliest start whose first stage ended where that of start k did.
  std::size_t leader_of(std::size_t k, const local_result& stage) {
    if (stage.status != outcome::converged) return k;
    const start_shapes shapes = points_->shapes_of(k);
    for (const auto& known : stage_minima_) {
      if (known.shapes == shapes && same(known.value, stage.at.value)) return known.start;
    }
    stage_minima_.push_back({shapes, stage.at.value, k});
    return k;
  }

  /// Threads take a start each, unless there are too few starts, or so many events that one start keeps them all busy.
  /// Every start has a fresh copy of the likelihood, so what one start adapts cannot affect another.
  std::vector<local_result> solve(const char* stage, const std::vector<task>& tasks) {
    const bool over_events = tasks.size() == 1 || function_->data_events() > 100'000 * team_.size();
    thread_team alone(1);
    task_list list{stage, tasks.size(), {start_nll_}};
    for (const auto& each : tasks) list.identity.insert(list.identity.end(), each.x.begin(), each.x.end());
    const auto records = run_tasks(over_events ? alone : team_, list, monitor_, [&](std::size_t t) {
      likelihood own = tasks[t].function->copy(over_events ? team_.size() : 1);
      // Each start sees other events first, so that a minimum which one part of the data lacks is still found.
      auto likeness = own.thinned(std::max<std::size_t>(4000, 200 * tasks[t].x.size()), tasks[t].start);
      minimiser solver(own, own.parameters());
      return (likeness && !tasks[t].x.empty() ? solver.from(tasks[t].x, *likeness) : solver.from(tasks[t].x)).record();
    });
    std::vector<local_result> solved;
    for (const auto& record : records) evaluations_ += solved.emplace_back(local_result::of(record)).evaluations;
    return solved;
  }

  likelihood* function_;
  std::uint64_t seed_;
  thread_team team_;
  work_monitor monitor_;
  double start_nll_;
  std::vector<std::size_t> couplings_;
  std::optional<start_points> points_;
  std::map<start_shapes, likelihood> held_;
  std::vector<stage_minimum> stage_minima_;
  std::vector<local_result> results_;
  std::size_t evaluations_ = 0;
};

}  // namespace amp::detail
