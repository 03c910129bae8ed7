// Parallel loops whose results, and errors, are those of the serial loop bit for bit.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include <amp/core/interruption.hpp>
#include <amp/core/thread_team.hpp>

namespace amp::detail {

/// Calls body(worker, i) for each i below `count`. If some throw, the error of the lowest i is rethrown.
inline void for_each_index(thread_team& team, std::size_t count,
                           const std::function<void(std::size_t worker, std::size_t i)>& body) {
  heeded_flag::stop_if_set();
  if (count == 1) return body(0, 0);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::map<std::size_t, std::exception_ptr> errors;
  const std::atomic<bool>* const stop = heeded_flag::current();
  team.share([&](std::size_t worker) {
    const heeded_flag heeded(stop);
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        heeded_flag::stop_if_set();
        body(worker, i);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        errors[i] = std::current_exception();
        next = count;
      }
    }
  });
  if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
}

/// The last stage of a pipeline's task. Commits run one at a time, in the order in which their tasks were issued.
using commit_step = std::function<void()>;
/// The stage that runs in parallel.
using parallel_step = std::function<commit_step(std::size_t worker)>;

/// Work of unknown length: `issue` gives one task after another, and an empty one at the end.
class pipeline {
 public:
  static void run(thread_team& team, const std::function<parallel_step()>& issue) {
    pipeline state(4 * team.size());
    const std::atomic<bool>* const stop = heeded_flag::current();
    team.share([&](std::size_t worker) {
      const heeded_flag heeded(stop);
      while (state.run_one(issue, worker)) {
      }
    });
    if (state.error_) std::rethrow_exception(state.error_);
  }

 private:
  explicit pipeline(std::size_t window) : window_(window) {}

  bool run_one(const std::function<parallel_step()>& issue, std::size_t worker) {
    std::unique_lock issuing(issue_mutex_);
    if (ended_) return false;
    const std::size_t index = issued_++;
    commit_step commit = [] {};
    try {
      heeded_flag::stop_if_set();
      const parallel_step task = issue();
      if (!task) ended_ = true;
      issuing.unlock();
      if (task) commit = task(worker);
    } catch (...) {
      ended_ = true;
      if (issuing) issuing.unlock();
      commit = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    finish(index, std::move(commit));
    return true;
  }

  void finish(std::size_t index, commit_step commit) {
    std::unique_lock lock(commit_mutex_);
    waiting_.emplace(index, std::move(commit));
    for (; waiting_.contains(committed_); waiting_.erase(committed_++)) {
      try {
        if (!error_) waiting_[committed_]();
      } catch (...) {
        error_ = std::current_exception();
        ended_ = true;
      }
    }
    progressed_.notify_all();
    progressed_.wait(lock, [&] { return index < committed_ + window_; });  // bounds the memory of waiting results
  }

  std::size_t window_;
  std::mutex issue_mutex_;
  std::mutex commit_mutex_;
  std::condition_variable progressed_;
  std::atomic<bool> ended_ = false;
  std::size_t issued_ = 0;
  std::size_t committed_ = 0;
  std::map<std::size_t, commit_step> waiting_;
  std::exception_ptr error_;
};

}  // namespace amp::detail
