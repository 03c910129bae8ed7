// How long work tells of its progress, keeps what it has finished, and is divided.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <amp/core/process_group.hpp>

namespace amp {

/// How far a stage of the work has come.
struct progress {
  std::string_view stage;  ///< Such as "toys".
  std::size_t done;
  std::size_t total;
  std::size_t resumed = 0;  ///< Of `done`, those that a checkpoint had.
};

/// A store for the numbers that finished tasks gave. checkpoint_file makes one. It is called by one thread at a time.
class checkpoint {
 public:
  checkpoint() = default;
  checkpoint(const checkpoint&) = delete;
  checkpoint& operator=(const checkpoint&) = delete;
  virtual ~checkpoint() = default;

  virtual std::optional<std::vector<double>> recall(const std::string& task) = 0;
  virtual void keep(const std::string& task, const std::vector<double>& numbers) = 0;
};

namespace detail {

using task_record = std::vector<double>;

struct task_list {
  std::string stage;
  std::size_t count;
  /// Numbers that tell this work from other work of the stage, such as the seed and an NLL.
  std::vector<double> identity;
  std::size_t shared_events = 0;  ///< Those that every task loops over many times.
};

/// Gives the records of these tasks, in their order.
using task_runner = std::function<std::vector<task_record>(const std::vector<std::size_t>& tasks)>;

/// The same, but it has `here` run only some, and gets the other records elsewhere.
using task_division = std::function<std::vector<task_record>(
    const task_list& list, const std::vector<std::size_t>& tasks, const task_runner& here)>;

}  // namespace detail

/// No part changes a result.
struct work_monitor {
  std::function<void(const progress&)> on_progress = {};  ///< Called by one thread at a time. It may throw, to stop.
  std::shared_ptr<checkpoint> saved = {};
  /// For shards. Each passes some of the tasks on, to the next one or to be run, and gets the other records elsewhere.
  std::vector<detail::task_division> divisions = {};
  process_group processes = {};  ///< They take the tasks that are to be run in turn.

  [[nodiscard]] bool needs_identities() const { return saved || !divisions.empty(); }
};

}  // namespace amp
