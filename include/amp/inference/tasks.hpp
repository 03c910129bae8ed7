// Starts, toys, refits and the points of a scan are all lists of independent tasks, each of which gives some numbers.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <amp/core/shared_passes.hpp>
#include <amp/inference/monitor.hpp>

namespace amp::detail {

using task_work = std::function<task_record(std::size_t task)>;

/// Runs those of `tasks` that the monitor's checkpoint does not have, and gives the records of all of them.
inline std::vector<task_record> run_here(thread_team& team, const task_list& list,
                                         const std::vector<std::size_t>& tasks, const work_monitor& monitor,
                                         const task_work& work) {
  const std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(list.identity.data()), list.identity.size() * sizeof(double)});
  const auto key = [&](std::size_t k) { return fmt::format("{} {:x} {}", list.stage, hash, tasks[k]); };
  std::vector<task_record> records(tasks.size());
  std::vector<std::size_t> pending;
  for (std::size_t k = 0; k < tasks.size(); ++k) {
    auto known = monitor.saved ? monitor.saved->recall(key(k)) : std::nullopt;
    if (known) records[k] = std::move(*known);
    if (!known) pending.push_back(k);
  }
  if (pending.empty()) return records;
  progress state{list.stage, tasks.size() - pending.size(), tasks.size(), tasks.size() - pending.size()};
  if (monitor.on_progress) monitor.on_progress(state);
  std::mutex mutex;
  const auto run_one = [&](std::size_t p) {
    const std::size_t k = pending[p];
    records[k] = work(tasks[k]);
    const std::scoped_lock lock(mutex);
    if (monitor.saved) monitor.saved->keep(key(k), records[k]);
    ++state.done;
    if (monitor.on_progress) monitor.on_progress(state);
  };
  if (list.shared_events >= shared_passes::least_events) {
    shared_passes::for_each_task(team, pending.size(), run_one);
  } else {
    for_each_index(team, pending.size(), [&](std::size_t /*worker*/, std::size_t p) { run_one(p); });
  }
  return records;
}

/// Every `count`-th task, from index `index` on.
inline std::vector<std::size_t> share_of(const std::vector<std::size_t>& tasks, std::size_t index, std::size_t count) {
  std::vector<std::size_t> own;
  for (std::size_t k = index; k < tasks.size(); k += count) own.push_back(tasks[k]);
  return own;
}

/// The processes take tasks in turn, and each gets all the records.
inline std::vector<task_record> run_in_turn(const process_group& processes, const std::vector<std::size_t>& tasks,
                                            const task_runner& here) {
  if (processes.is_alone()) return here(tasks);
  std::vector<double> own;  // each record after its length
  for (const task_record& record : here(share_of(tasks, processes.rank(), processes.size()))) {
    own.push_back(static_cast<double>(record.size()));
    append(own, record);
  }
  std::vector<task_record> records(tasks.size());
  for (std::size_t rank = 0; const auto& numbers : processes.gather(own)) {
    auto next = numbers.begin();
    for (std::size_t k = rank++; k < tasks.size(); k += processes.size()) {
      const auto length = static_cast<std::ptrdiff_t>(*next++);
      records[k].assign(next, next + length);
      next += length;
    }
  }
  return records;
}

/// The records of all the tasks, wherever the monitor has them run.
inline std::vector<task_record> run_tasks(thread_team& team, const task_list& list, const work_monitor& monitor,
                                          const task_work& work) {
  if (list.count == 0) return {};
  const task_runner here = [&](const auto& tasks) { return run_here(team, list, tasks, monitor, work); };
  task_runner runner = [&](const auto& tasks) { return run_in_turn(monitor.processes, tasks, here); };
  for (std::size_t d = monitor.divisions.size(); d-- > 0;)
    runner = [&, d, inner = runner](const auto& tasks) { return monitor.divisions[d](list, tasks, inner); };
  std::vector<std::size_t> all(list.count);
  std::iota(all.begin(), all.end(), 0);
  return runner(all);
}

/// A shard throws it after its share of a stage: what follows would need the other shards' records.
struct share_done : std::exception {};

/// Steps that do not need each other's results, so that a shard does its share of each.
inline void run_independent(const std::vector<std::function<void()>>& steps) {
  bool is_share = false;
  for (const auto& step : steps) {
    try {
      step();
    } catch (const share_done&) {
      is_share = true;
    }
  }
  if (is_share) throw share_done();
}

}  // namespace amp::detail
