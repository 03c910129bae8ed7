#pragma once

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <amp/core/error.hpp>
#include <amp/io/root_protocol.hpp>

namespace amp::detail {

/// A run of amp-root, which ends with this object. The program is that of the variable AMP_ROOT_PROGRAM, or else the
/// one that the target amp::root built, or else the one on the path.
class root_process {
 public:
  /// `file` is for messages.
  root_process(std::string file, std::vector<std::string> arguments) : file_(std::move(file)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw input_error(file_ + ": no socket to ROOT can be opened");
    socket_ = ends[0];
    arguments.insert(arguments.begin(), program());
    std::vector<char*> words;
    for (std::string& word : arguments) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], root_protocol::descriptor);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    const int fault = posix_spawnp(&child_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (fault == 0) return;
    close(socket_);
    throw input_error(file_ + ": ROOT files need amp's ROOT component, and this program has none (" + arguments[0] +
                      " is missing). Install ROOT, for example conda-forge's root_base, and run CMake again with "
                      "root-config on the PATH or with -DAMP_ROOT_CONFIG=/path/to/root-config");
  }
  root_process(const root_process&) = delete;
  root_process& operator=(const root_process&) = delete;
  ~root_process() {
    close(socket_);
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

  void send(root_protocol::kind what, std::string_view content) const {
    if (!root_protocol::send(socket_, what, content)) static_cast<void>(receive());
  }

  /// Throws for a fault, whose text starts with ": " or with ", row ".
  [[nodiscard]] root_protocol::message receive() const {
    auto answer = root_protocol::receive(socket_);
    if (!answer)
      throw input_error(file_ + ": ROOT ended without an answer; the file may be damaged, or `" + program() +
                        "` may no longer find its libraries");
    if (answer->kind == root_protocol::kind::fault) throw input_error(file_ + answer->content);
    return std::move(*answer);
  }

 private:
  static std::string program() {
    if (const char* chosen = std::getenv("AMP_ROOT_PROGRAM")) return chosen;  // NOLINT(concurrency-mt-unsafe)
#ifdef AMP_ROOT_PROGRAM
    if (access(AMP_ROOT_PROGRAM, X_OK) == 0) return AMP_ROOT_PROGRAM;
#endif
    return "amp-root";
  }

  std::string file_;
  int socket_ = -1;
  pid_t child_ = 0;
};

}  // namespace amp::detail
