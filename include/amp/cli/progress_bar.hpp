#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>

#include <fmt/format.h>

#include <amp/inference/monitor.hpp>

namespace amp::detail {

/// One line of a terminal, which it leaves empty. It shows only once the work has taken half a second.
class progress_bar {
 public:
  using clock = std::chrono::steady_clock;

  explicit progress_bar(std::ostream& terminal, clock::time_point now = clock::now())
      : terminal_(&terminal), next_drawing_(now + std::chrono::milliseconds(500)) {}
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() { clear(); }

  void show(const progress& state, clock::time_point now = clock::now()) {
    if (state.stage != stage_ || state.done == state.resumed) {
      stage_ = state.stage;
      begun_ = now;
      done_before_ = state.done;
    }
    if (state.done == state.total) return clear();
    if (now < next_drawing_) return;
    next_drawing_ = now + std::chrono::milliseconds(100);
    const std::size_t filled = width * state.done / state.total;
    std::string line = fmt::format("{} [{}{}] {}/{}", stage_, std::string(filled, '='),
                                   std::string(width - filled, ' '), state.done, state.total);
    if (state.done > done_before_) {
      const double each =
          std::chrono::duration<double>(now - begun_).count() / static_cast<double>(state.done - done_before_);
      const long left = std::lround(each * static_cast<double>(state.total - state.done));
      line += fmt::format(", {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
    }
    *terminal_ << '\r' << line << erase_to_the_end << std::flush;
    visible_ = true;
  }

  void clear() {
    if (visible_) *terminal_ << '\r' << erase_to_the_end << std::flush;
    visible_ = false;
  }

 private:
  static constexpr std::size_t width = 24;
  static constexpr const char* erase_to_the_end = "\x1b[K";

  std::ostream* terminal_;
  std::string stage_;
  clock::time_point begun_;
  clock::time_point next_drawing_;
  std::size_t done_before_ = 0;
  bool visible_ = false;
};

}  // namespace amp::detail
