// Starts, toys, refits and the points of a scan are all lists of independent tasks, each of which gives some numbers.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <amp/core/monitor.hpp>
#include <amp/core/parallel.hpp>

namespace amp::detail {

using task_record = std::vector<double>;

struct task_list {
  std::string stage;
  std::size_t count;
  /// Numbers that tell this work from other work of the stage, such as the seed and an NLL, for a checkpoint.
  std::vector<double> identity;

  [[nodiscard]] std::string key(std::size_t task) const {
    const std::string_view bytes(reinterpret_cast<const char*>(identity.data()), identity.size() * sizeof(double));
    return fmt::format("{} {:x} {}", stage, std::hash<std::string_view>{}(bytes), task);
  }
};

/// Runs those tasks that the monitor's checkpoint does not have, and gives the records of all.
inline std::vector<task_record> run_tasks(thread_team& team, const task_list& list, const work_monitor& monitor,
                                          const std::function<task_record(std::size_t task)>& work) {
  std::vector<task_record> records(list.count);
  std::vector<std::size_t> pending;
  for (std::size_t task = 0; task < list.count; ++task) {
    auto known = monitor.saved ? monitor.saved->recall(list.key(task)) : std::nullopt;
    if (known) records[task] = std::move(*known);
    if (!known) pending.push_back(task);
  }
  if (pending.empty()) return records;
  progress state{list.stage, list.count - pending.size(), list.count, list.count - pending.size()};
  if (monitor.on_progress) monitor.on_progress(state);
  std::mutex mutex;
  for_each_index(team, pending.size(), [&](std::size_t /*worker*/, std::size_t k) {
    const std::size_t task = pending[k];
    records[task] = work(task);
    const std::scoped_lock lock(mutex);
    if (monitor.saved) monitor.saved->keep(list.key(task), records[task]);
    ++state.done;
    if (monitor.on_progress) monitor.on_progress(state);
  });
  return records;
}

}  // namespace amp::detail
