// How a caller stops long work from another thread, as Ctrl-C does in Python. Every parallel loop looks between its
// pieces, so no study has to.
#pragma once

#include <atomic>
#include <utility>

namespace amp::detail {

/// It is no std::exception, so that nothing takes it for the failure of one task.
struct interrupted {};

/// While one lives, the work of its thread heeds this flag. Threads that help are given the same.
class heeded_flag {
 public:
  explicit heeded_flag(const std::atomic<bool>* stop) : earlier_(std::exchange(current_, stop)) {}
  heeded_flag(const heeded_flag&) = delete;
  heeded_flag& operator=(const heeded_flag&) = delete;
  ~heeded_flag() { current_ = earlier_; }

  static const std::atomic<bool>* current() { return current_; }

  static void stop_if_set() {
    // NOLINTNEXTLINE(hicpp-exception-baseclass)
    if (current_ != nullptr && current_->load(std::memory_order_relaxed)) throw interrupted{};
  }

 private:
  static inline thread_local const std::atomic<bool>* current_ = nullptr;
  const std::atomic<bool>* earlier_;
};

}  // namespace amp::detail
