// Runs the starts of an amplitude fit.
//
// Where shapes float, most starts first fit the couplings alone, which is cheaper and keeps a mass from wandering off
// while the phases are still wrong. Each distinct minimum of that stage is then fitted once with everything floating.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include <amp/core/process_tasks.hpp>
#include <amp/fit/minimiser.hpp>
#include <amp/fit/places.hpp>
#include <amp/fit/start_results.hpp>
#include <amp/fit/starts.hpp>

namespace amp::detail {

class start_search {
 public:
  start_search(likelihood& function, std::uint64_t seed, work_monitor monitor)
      : function_(&function),
        seed_(seed),
        team_(function.threads()),
        monitor_(in_step(std::move(monitor), function.processes())),
        start_nll_(monitor_.needs_identities() ? function(function.start()) : 0),
        results_{function.unit()} {
    for (std::size_t i = 0; const auto& p : function.parameters()) {
      if (p.role != parameter_role::shape) couplings_.push_back(i);
      ++i;
    }
  }

  [[nodiscard]] const start_results& results() const { return results_; }

  void run_more(std::size_t count) {
    const std::size_t first = results_.ends.size();
    if (first + count > 1 && !points_) points_.emplace(*function_, seed_);
    std::vector<task> couplings_only;
    for (std::size_t k = first; k < first + count; ++k) {
      if (is_staged(k))
        couplings_only.push_back({k, &held_at(points_->shapes_of(k)), entries_at((*points_)(k), couplings_)});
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
    results_.ends.resize(first + count);
    for (std::size_t t = 0; t < whole.size(); ++t) results_.ends[whole[t].start] = minima[t];
    for (std::size_t k = first; k < first + count; ++k) results_.ends[k] = results_.ends[leaders[k - first]];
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

  static work_monitor in_step(work_monitor monitor, const process_group& processes) {
    if (!processes.is_alone()) monitor.saved = std::make_shared<common_checkpoint>(monitor.saved, processes);
    return monitor;
  }

  [[nodiscard]] bool is_staged(std::size_t k) const {
    return k > 0 && !couplings_.empty() && points_->anchor(start_shapes::current).size() > couplings_.size() &&
           points_->shapes_of(k) != start_shapes::random;
  }

  const likelihood& held_at(start_shapes shapes) {
    if (!held_.contains(shapes)) held_.emplace(shapes, function_->with_shapes_held(points_->anchor(shapes)));
    return held_.at(shapes);
  }

  /// The earliest start whose first stage ended where that of start k did.
  std::size_t leader_of(std::size_t k, const local_result& stage) {
    if (stage.status != outcome::converged) return k;
    const start_shapes shapes = points_->shapes_of(k);
    for (const auto& known : stage_minima_) {
      if (known.shapes == shapes && results_.same(known.value, stage.at.value)) return known.start;
    }
    stage_minima_.push_back({shapes, stage.at.value, k});
    return k;
  }

  /// Threads take a start each, unless there are too few starts, so many events that one start keeps them all busy,
  /// or other processes to keep in step with. Every start has a fresh copy of the likelihood, so what one start
  /// adapts cannot affect another.
  std::vector<local_result> solve(const char* stage, const std::vector<task>& tasks) {
    const bool over_events =
        tasks.size() == 1 || !function_->processes().is_alone() || function_->data_events() > 100'000 * team_.size();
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
    for (const auto& record : records)
      results_.evaluations += solved.emplace_back(local_result::of(record)).evaluations;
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
  start_results results_;
};

}  // namespace amp::detail
