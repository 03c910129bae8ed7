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

#include <amp/events/helper_protocol.hpp>
#include <amp/events/row_source.hpp>

namespace amp::detail {

/// A program that reads and writes one kind of file.
struct helper {
  const char* format;
  const char* name;
  const char* variable;  ///< Of the environment.
  const char* built;     ///< By CMake, or null.
  const char* remedy;

  /// That of the variable, or else the one that was built, or else the one on the path.
  [[nodiscard]] std::string program() const {
    if (const char* chosen = std::getenv(variable)) return chosen;  // NOLINT(concurrency-mt-unsafe)
    return built != nullptr && access(built, X_OK) == 0 ? built : name;
  }
};

#ifndef AMP_ROOT_PROGRAM
#define AMP_ROOT_PROGRAM nullptr
#endif
#ifndef AMP_PARQUET_PROGRAM
#define AMP_PARQUET_PROGRAM nullptr
#endif

constexpr helper root_helper{"ROOT", "amp-root", "AMP_ROOT_PROGRAM", AMP_ROOT_PROGRAM,
                             "Install ROOT, for example conda-forge's root_base, and run CMake again with root-config "
                             "on the PATH or with -DAMP_ROOT_CONFIG=/path/to/root-config"};
constexpr helper parquet_helper{"Parquet", "amp-parquet", "AMP_PARQUET_PROGRAM", AMP_PARQUET_PROGRAM,
                                "Install Apache Arrow, for example conda-forge's libparquet, and run CMake again in "
                                "its environment or with -DAMP_ARROW_PREFIX=/its/prefix"};

/// A run of a helper, which ends with this object.
class helper_process {
 public:
  /// `file` is for messages.
  helper_process(const helper& kind, std::string file, std::vector<std::string> arguments)
      : kind_(kind), file_(std::move(file)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw input_error(file_ + ": no socket to " + kind.name + " can be opened");
    socket_ = ends[0];
    arguments.insert(arguments.begin(), kind.program());
    std::vector<char*> words;
    for (std::string& word : arguments) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], helper_protocol::descriptor);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    const int fault = posix_spawnp(&child_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (fault == 0) return;
    close(socket_);
    throw input_error(file_ + ": " + kind.format + " files need amp's " + kind.format +
                      " component, and this program has none (" + arguments[0] + " is missing). " + kind.remedy);
  }
  helper_process(const helper_process&) = delete;
  helper_process& operator=(const helper_process&) = delete;
  ~helper_process() {
    close(socket_);
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

  void send(helper_protocol::kind what, std::string_view content) const {
    if (!helper_protocol::send(socket_, what, content)) static_cast<void>(receive());
  }

  /// Throws for a fault, whose text starts with ": " or with ", row ".
  [[nodiscard]] helper_protocol::message receive() const {
    auto answer = helper_protocol::receive(socket_);
    if (!answer)
      throw input_error(file_ + ": its reader ended without an answer; the file may be damaged, or `" +
                        kind_.program() + "` may no longer find its libraries");
    if (answer->kind == helper_protocol::kind::fault) throw input_error(file_ + answer->content);
    if (answer->kind == helper_protocol::kind::no_table) throw empty_file(file_ + answer->content);
    return std::move(*answer);
  }

 private:
  helper kind_;
  std::string file_;
  int socket_ = -1;
  pid_t child_ = 0;
};

}  // namespace amp::detail
