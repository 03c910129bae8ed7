// Lists of tasks on several processes.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <amp/core/process_group.hpp>
#include <amp/core/tasks.hpp>

namespace amp::detail {

/// The processes take tasks in turn, and each gets all the records.
inline task_division divided_among(const process_group& processes) {
  return [processes](const task_list& /*list*/, const std::vector<std::size_t>& tasks, const task_runner& here) {
    std::vector<double> own;  // each record after its length
    for (const task_record& record : here(share_of(tasks, processes.rank(), processes.size()))) {
      own.push_back(static_cast<double>(record.size()));
      own.insert(own.end(), record.begin(), record.end());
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
  };
}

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

}  // namespace amp::detail
