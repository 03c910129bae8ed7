// Tasks that loop over the same large sample spend their time waiting for memory. So they run in step, and each part of
// the sample is read once for all of them. Every task's arithmetic is what it would be alone.
//
// A minimiser calls its function, and cannot be called by it. So each task has a thread, but these take turns: one runs
// until it asks for a pass or ends, and the last to ask makes the passes of all.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <amp/core/parallel.hpp>

namespace amp::detail {

class shared_passes {
 public:
  using part_work = std::function<void(std::size_t worker, std::size_t part)>;

  /// A smaller sample stays in the processor's cache.
  static constexpr std::size_t least_bytes = 20'000'000;
  static constexpr std::size_t least_events = 60'000;

  /// As for_each_index, with up to eight tasks in step on each thread of the team.
  static void for_each_task(thread_team& team, std::size_t count, const std::function<void(std::size_t)>& task) {
    constexpr std::size_t most_in_step = 8;
    const std::size_t rounds = (count + most_in_step * team.size() - 1) / (most_in_step * team.size());
    const std::size_t groups = std::min(rounds * team.size(), count);
    for_each_index(team, groups, [&](std::size_t /*worker*/, std::size_t g) {
      shared_passes().run(g * count / groups, (g + 1) * count / groups, task);
    });
  }

  /// for_each_index over the parts of a sample. The caller must hold no lock that another task may want.
  static void pass(thread_team& team, std::size_t parts, const part_work& work) {
    if (current == nullptr) return for_each_index(team, parts, work);
    request own{&team, parts, &work};
    current->waiting_.push_back(&own);
    current->serve_if_all_wait();
    current->served_.wait(current->turn_, [&] { return own.is_served; });
    if (own.error) std::rethrow_exception(own.error);
  }

 private:
  struct request {
    thread_team* team;
    std::size_t parts;
    const part_work* work;
    std::exception_ptr error = {};
    bool is_served = false;
  };

  static inline thread_local shared_passes* current = nullptr;

  void run(std::size_t first, std::size_t last, const std::function<void(std::size_t)>& task) {
    if (last - first == 1) return task(first);
    std::vector<std::exception_ptr> errors(last - first);
    std::vector<std::thread> threads;
    const auto take_turns = [&, stop = heeded_flag::current()](std::size_t t) {
      const heeded_flag heeded(stop);
      const std::scoped_lock lock(turn_);
      current = this;
      try {
        task(t);
      } catch (...) {
        errors[t - first] = std::current_exception();
      }
      --running_;
      serve_if_all_wait();
    };
    try {
      const std::scoped_lock lock(turn_);
      for (std::size_t t = first; t < last; ++t, ++running_) threads.emplace_back(take_turns, t);
    } catch (...) {  // there are no more threads to be had
      errors.back() = std::current_exception();
    }
    for (std::thread& each : threads) each.join();
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

  /// The tasks' teams have one size. An error is that of the lowest part, for every task that was in the pass.
  void serve_if_all_wait() {
    if (waiting_.empty() || waiting_.size() < running_) return;
    std::exception_ptr error;
    try {
      const std::size_t parts = (*std::ranges::max_element(waiting_, {}, &request::parts))->parts;
      for_each_index(*waiting_[0]->team, parts, [&](std::size_t worker, std::size_t part) {
        for (const request* each : waiting_) {
          if (part < each->parts) (*each->work)(worker, part);
        }
      });
    } catch (...) {
      error = std::current_exception();
    }
    for (request* each : waiting_) *each = {each->team, each->parts, each->work, error, true};
    waiting_.clear();
    served_.notify_all();
  }

  std::mutex turn_;
  std::condition_variable_any served_;
  std::size_t running_ = 0;
  std::vector<request*> waiting_;
};

}  // namespace amp::detail
