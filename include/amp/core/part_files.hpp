// The temporary files that are being written, which a signal that ends the program takes with it.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

#include <unistd.h>

namespace amp::detail {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
inline std::array<std::atomic<const char*>, 16> part_files;

/// Lists a path, which outlives it. The handlers are set only where a signal would end the program anyway, and stay.
class listed_part {
 public:
  explicit listed_part(const char* path) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGXFSZ}) {
      struct sigaction before{};
      if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
        static_cast<void>(std::signal(signal, remove_all));
    }
    for (auto& slot : part_files) {
      if (const char* none = nullptr; slot_ == nullptr && slot.compare_exchange_strong(none, path)) slot_ = &slot;
    }
  }
  listed_part(const listed_part&) = delete;
  listed_part& operator=(const listed_part&) = delete;
  ~listed_part() {
    if (slot_ != nullptr) *slot_ = nullptr;
  }

 private:
  static void remove_all(int signal) {
    for (const auto& slot : part_files) {
      if (const char* path = slot) unlink(path);
    }
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
  }

  std::atomic<const char*>* slot_ = nullptr;
};

}  // namespace amp::detail
