// One command of a model, as Python holds it: on arrays that are read in place, without the GIL, and stopped by Ctrl-C.
#pragma once

#include <chrono>
#include <concepts>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <amp/cli/hosted.hpp>
#include <amp/events/held_tables.hpp>

namespace amp::python {

namespace nb = nanobind;

/// The memory of an array of one dimension. Its owner cannot free or move it while this lives.
class array_view {
 public:
  explicit array_view(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  array_view(const array_view&) = delete;
  array_view& operator=(const array_view&) = delete;
  ~array_view() { PyBuffer_Release(&buffer_); }

  /// `type` is NumPy's, such as "<f8".
  [[nodiscard]] detail::held_piece piece(const std::string& type) const {
    const auto bytes = static_cast<std::size_t>(buffer_.itemsize);
    if (buffer_.ndim != 1 || (type.at(1) == 'f' && bytes != sizeof(float) && bytes != sizeof(double)))
      throw nb::type_error("a column has one dimension, and its floats have 4 or 8 bytes");
    return {static_cast<const char*>(buffer_.buf),
            static_cast<std::size_t>(*buffer_.shape),
            *buffer_.strides,
            {"", type[1], bytes, type[0] == '>', 0}};
  }

 private:
  Py_buffer buffer_{};
};

class call {
 public:
  /// A name, the arrays that follow one another, and any text.
  using column = std::tuple<std::string, std::vector<nb::object>, std::vector<std::string>>;

  explicit call(const detail::hosted_program& program) : hosted_(program.call()) {
    hosted_->caller.tables = tables_;
    hosted_->caller.on_progress = [this](const progress& state) {
      const std::scoped_lock lock(progress_mutex_);
      progress_ = {std::string(state.stage), state.done, state.total};
    };
  }
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  /// A forked process has none of the threads that the call would wait for.
  ~call() {
    if (is_inherited()) std::ignore = hosted_.release();
  }

  static void count_fork() { ++forks; }

  detail::hosted_call& hosted() { return *hosted_; }

  void add_table(const std::string& name, const std::vector<column>& columns) {
    std::vector<detail::held_column>& table = tables_->by_name[name];
    for (const auto& [label, arrays, words] : columns) {
      detail::held_column& added = table.emplace_back(detail::held_column{label, {}, words});
      for (const nb::object& array : arrays) {
        const array_view& view = *views_.emplace_back(std::make_unique<array_view>(array));
        added.pieces.push_back(view.piece(nb::cast<std::string>(array.attr("dtype").attr("str"))));
      }
    }
  }

  /// Runs short work on this thread. Python's other threads go on meanwhile, and take turns at this call.
  auto briefly(const std::invocable auto& work) {
    refuse_inherited();
    const nb::gil_scoped_release released;
    const std::scoped_lock lock(turn_);
    return work();
  }

  /// Runs long work on another thread, while this one heeds signals and calls tick(stage, done, total).
  auto watched(const nb::callable& tick, const std::invocable auto& work) {
    refuse_inherited();
    hosted_->caller.on_progress({"", 0, 0});
    auto outcome = std::async(std::launch::async, [&] {
      const std::scoped_lock lock(turn_);
      return work();
    });
    const auto is_done = [&] {
      const nb::gil_scoped_release released;
      return outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    try {
      while (!is_done()) {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        std::apply(tick, latest_progress());
      }
    } catch (const nb::python_error&) {
      hosted_->stop = true;
      while (!is_done()) {
      }
      hosted_->stop = false;
      throw;
    }
    return outcome.get();
  }

 private:
  using progress_state = std::tuple<std::string, std::size_t, std::size_t>;

  progress_state latest_progress() {
    const std::scoped_lock lock(progress_mutex_);
    return progress_;
  }

  [[nodiscard]] bool is_inherited() const { return forks_at_start_ != forks; }

  void refuse_inherited() const {
    if (is_inherited()) throw std::runtime_error("this was made before the process forked; make it again here");
  }

  static inline std::size_t forks = 0;

  std::size_t forks_at_start_ = forks;
  std::mutex turn_;
  std::mutex progress_mutex_;
  progress_state progress_;
  std::vector<std::unique_ptr<array_view>> views_;
  std::shared_ptr<detail::held_tables> tables_ = std::make_shared<detail::held_tables>();
  std::unique_ptr<detail::hosted_call> hosted_;  // last, since it refers to the others
};

}  // namespace amp::python
