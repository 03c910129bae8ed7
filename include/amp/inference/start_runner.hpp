// Runs minimisations as the tasks of one stage of a search.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/indexing.hpp>
#include <amp/inference/local_result.hpp>
#include <amp/inference/tasks.hpp>

namespace amp::detail {

/// For processes that all work on each task, and so must all skip the same: the first one's checkpoint, if it has any.
class common_checkpoint final : public checkpoint {
 public:
  common_checkpoint(std::shared_ptr<checkpoint> own, process_group processes)
      : own_(processes.is_first() ? std::move(own) : nullptr), processes_(std::move(processes)) {}

  std::optional<task_record> recall(const std::string& task) override {
    const auto known = own_ ? own_->recall(task) : std::nullopt;
    if (!processes_.any(known.has_value())) return {};
    return processes_.gather(known.value_or(task_record{})).front();
  }

  void keep(const std::string& task, const task_record& numbers) override {
    if (own_) own_->keep(task, numbers);
  }

 private:
  std::shared_ptr<checkpoint> own_;
  process_group processes_;
};

struct start_task {
  std::size_t start;
  const fit_function* function;
  real_vector x;
};

class start_runner {
 public:
  /// It is given a fresh copy of the task's function, so that what one task adapts cannot affect another.
  using work = std::function<local_result(fit_function& own, std::size_t task)>;

  start_runner(fit_function& function, work_monitor monitor)
      : function_(&function),
        team_(function.threads()),
        monitor_(in_step(std::move(monitor), function.processes())),
        start_nll_(monitor_.needs_identities() ? function(function.start()) : 0) {}

  std::size_t evaluations = 0;

  /// Threads take a task each, unless there are too few, so many events that one task keeps them all busy, or other
  /// processes to keep in step with.
  std::vector<local_result> run(const std::string& stage, const std::vector<start_task>& tasks, bool is_on_subsamples,
                                const work& solve) {
    const bool are_long = tasks.size() == 1 || function_->data_events() > 100'000 * team_.size();
    const bool over_events = !function_->processes().is_alone() || (are_long && !is_on_subsamples);
    thread_team alone(1);
    task_list list{stage, tasks.size(), {start_nll_}};
    if (!is_on_subsamples) list.shared_events = function_->shared_events();
    for (const start_task& each : tasks) append(list.identity, each.x);
    const auto records = run_tasks(over_events ? alone : team_, list, monitor_, [&](std::size_t t) {
      return solve(*tasks[t].function->clone(over_events ? team_.size() : 1), t).record();
    });
    std::vector<local_result> solved = mapped(records, local_result::of);
    for (const local_result& end : solved) evaluations += end.evaluations;
    return solved;
  }

 private:
  /// Processes that share the events all work on every start.
  static work_monitor in_step(work_monitor monitor, const process_group& processes) {
    if (processes.is_alone()) return monitor;
    monitor.saved = std::make_shared<common_checkpoint>(monitor.saved, processes);
    monitor.processes = {};
    return monitor;
  }

  const fit_function* function_;
  thread_team team_;
  work_monitor monitor_;
  double start_nll_;
};

}  // namespace amp::detail
