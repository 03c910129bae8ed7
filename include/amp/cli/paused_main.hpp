// Runs a model's `main` up to its call of `run`, and holds it there. The model's lambdas may refer to the variables of
// `main`, so it must not return. It has a stack of its own but no thread, which a fork would lose.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <sys/mman.h>
#include <ucontext.h>

#include <amp/cli/offered_program.hpp>
#include <amp/core/interruption.hpp>

namespace amp::detail {

using main_function = int (*)(int, char**);

class paused_main {
 public:
  /// `words` are its argv. Throws what `main` throws, and if it returns.
  paused_main(main_function start, std::vector<std::string> words) : start_(start), words_(std::move(words)) {
    if (stack_.get() == MAP_FAILED) throw std::bad_alloc();
    mprotect(stack_.get(), guard_bytes, PROT_NONE);
    getcontext(&inside_);
    inside_.uc_stack.ss_sp = stack_.get();
    inside_.uc_stack.ss_size = stack_bytes;
    inside_.uc_link = &outside_;
    makecontext(&inside_, [] { starting->enter(); }, 0);
    starting = this;
    program_taker = [this](const offered_program& offered) {
      program_ = &offered;
      swapcontext(&inside_, &outside_);
      throw interrupted{};  // NOLINT(hicpp-exception-baseclass)
    };
    swapcontext(&outside_, &inside_);
    program_taker = {};
    starting = nullptr;
    if (error_) std::rethrow_exception(error_);
    if (program_ == nullptr) throw input_error("its main function has ended without a call of amp::run");
  }
  paused_main(const paused_main&) = delete;
  paused_main& operator=(const paused_main&) = delete;
  /// Unwinds `main`.
  ~paused_main() { swapcontext(&outside_, &inside_); }

  [[nodiscard]] const offered_program& program() const { return *program_; }

  /// From within a `main` that is starting, whose stack is given up.
  static void leave(int status) {
    if (starting == nullptr) return;
    starting->error_ =
        std::make_exception_ptr(input_error("its main function has called exit(" + std::to_string(status) + ")"));
    setcontext(&starting->outside_);
  }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{16} << 20U;
  static constexpr std::size_t guard_bytes = std::size_t{1} << 16U;
  static inline thread_local paused_main* starting = nullptr;

  struct unmap {
    void operator()(void* stack) const { munmap(stack, stack_bytes); }
  };

  void enter() {
    try {
      std::vector<char*> pointers;
      for (std::string& word : words_) pointers.push_back(word.data());
      pointers.push_back(nullptr);
      start_(static_cast<int>(words_.size()), pointers.data());
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  main_function start_;
  std::vector<std::string> words_;
  std::unique_ptr<void, unmap> stack_{
      mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
  ucontext_t inside_{};
  ucontext_t outside_{};
  const offered_program* program_ = nullptr;
  std::exception_ptr error_;
};

}  // namespace amp::detail
