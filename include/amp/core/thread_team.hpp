#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <amp/core/allowed_cpus.hpp>

namespace amp::detail {

/// Threads that share one job at a time with the caller. Each fit owns its team: there is no global pool.
class thread_team {
 public:
  /// 0 stands for every allowed CPU. The threads start with the first job.
  explicit thread_team(std::size_t threads) : size_(threads == 0 ? allowed_cpus() : threads) {}
  thread_team(const thread_team&) = delete;
  thread_team& operator=(const thread_team&) = delete;
  ~thread_team() {
    announce([&] { stopping_ = true; });
    for (auto& helper : helpers_) helper.join();
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls job(0) here, and job(worker) on each other thread that is free in time. So each call must take work from a
  /// common supply until there is none. The job must not throw.
  void share(const std::function<void(std::size_t worker)>& job) {
    if (size_ == 1) return job(0);
    while (helpers_.size() + 1 < size_) helpers_.emplace_back([this, id = helpers_.size() + 1] { help(id); });
    announce([&] { job_ = &job; });
    job(0);
    std::unique_lock lock(mutex_);
    job_ = nullptr;
    wait(lock, [&] { return busy_ == 0; });
  }

 private:
  void announce(const auto& change) {
    {
      const std::scoped_lock lock(mutex_);
      change();
      ++announcements_;
    }
    changed_.notify_all();
  }

  /// Polls for a moment before it sleeps: a gradient takes about as long as waking a thread does.
  void wait(std::unique_lock<std::mutex>& lock, const auto& ready) {
    if (ready()) return;
    lock.unlock();
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    while (!ready() && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
    while (!lock.try_lock()) std::this_thread::yield();
    changed_.wait(lock, ready);
  }

  void help(std::size_t id) {
    std::unique_lock lock(mutex_);
    for (std::size_t seen = 0; !stopping_;) {
      wait(lock, [&] { return announcements_ != seen; });
      seen = announcements_;
      if (const auto* job = job_) {
        ++busy_;
        lock.unlock();
        (*job)(id);
        lock.lock();
        --busy_;
        changed_.notify_all();
      }
    }
  }

  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(std::size_t)>* job_ = nullptr;
  std::atomic<std::size_t> announcements_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace amp::detail
