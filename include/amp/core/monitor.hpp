// How long work tells of its progress, and keeps what it has finished.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace amp {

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

/// Neither part changes a result.
struct work_monitor {
  std::function<void(const progress&)> on_progress = {};  ///< Called by one thread at a time. It may throw, to stop.
  std::shared_ptr<checkpoint> saved = {};
};

}  // namespace amp
