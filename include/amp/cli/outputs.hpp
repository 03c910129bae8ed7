// Where a command's results go: the terminal, --out, --report, and a checkpoint meanwhile.
#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <unistd.h>

#include <amp/cli/arguments.hpp>
#include <amp/cli/progress_bar.hpp>
#include <amp/io/checkpoint_file.hpp>
#include <amp/io/output_file.hpp>
#include <amp/io/result_file.hpp>
#include <amp/report/report.hpp>

namespace amp::detail {

class outputs {
 public:
  /// Checks, before any long work, that the outputs can be written and are none of the inputs.
  outputs(const arguments& given, std::ostream& out, std::ostream& errors) : given_(given), out_(out) {
    check(given.out, "--out");
    check(given.report, "--report");
    if (!given.out.empty() && !given.report.empty() &&
        std::filesystem::weakly_canonical(given.out) == std::filesystem::weakly_canonical(given.report)) {
      throw input_error("--out and --report are the same file");
    }
    if (&errors == &std::cerr && isatty(STDERR_FILENO) != 0) bar_.emplace(errors);
    // The files are written after the summary, and `| head` must not end the program before that.
    if (&out == &std::cout && !(given.out.empty() && given.report.empty()))
      on_broken_pipe_ = std::signal(SIGPIPE, SIG_IGN);
  }
  outputs(const outputs&) = delete;
  outputs& operator=(const outputs&) = delete;
  ~outputs() {
    if (on_broken_pipe_) std::signal(SIGPIPE, *on_broken_pipe_);
  }

  [[nodiscard]] std::function<void(const progress&)> on_progress() {
    if (!bar_) return {};
    return [this](const progress& state) { bar_->show(state); };
  }

  /// With the checkpoint of an interrupted run of the same command, if there is one.
  work_monitor monitor() {
    if (const auto path = checkpoint_path()) {
      saved_ = std::make_shared<checkpoint_file>(*path);
      if (saved_->size() > 0)
        say(fmt::format("Resuming with the {} finished tasks in {}\n", saved_->size(), path->string()));
    }
    return {on_progress(), saved_};
  }

  void say(const std::string& text) {
    if (bar_) bar_->clear();
    out_ << text << std::flush;
  }

  void finish(const amplitude_model& model, const result_parts& parts) {
    if (!given_.out.empty()) write_whole(given_.out, to_json(model, parts));
    if (!given_.report.empty()) {
      write_report(given_.report, model, parts);
      say(fmt::format("\nWrote the report {}, with its plots and tables in {}\n", given_.report,
                      report_folder(given_.report).string()));
    }
    if (saved_) saved_->discard();
  }

 private:
  void check(const std::string& output, const char* option) const {
    if (output.empty()) return;
    std::error_code absent;
    for (const auto& input : given_.input_files()) {
      if (std::filesystem::equivalent(input, output, absent))
        throw input_error(fmt::format("{} would overwrite the input {}", option, input));
    }
    if (!std::filesystem::is_other(output, absent)) const output_file trial(output);
  }

  /// Its name holds a hash of the arguments, and of the size and time of the program and of each input. So no other
  /// run ever takes it up. There is none if an input is a pipe.
  [[nodiscard]] std::optional<std::filesystem::path> checkpoint_path() const {
    std::error_code fault;
    std::string identity = given_.identity;
    auto files = given_.input_files();
    files.emplace_back("/proc/self/exe");
    for (const std::filesystem::path file : files) {
      if (!is_regular_file(file, fault)) return {};
      identity += fmt::format("\n{} {}", file_size(file), last_write_time(file).time_since_epoch().count());
    }
    std::filesystem::path beside = given_.out.empty() ? given_.report : given_.out;
    if (beside.empty() || is_other(beside, fault)) {
      beside = std::filesystem::temp_directory_path(fault) / fmt::format("amp-{}-{}", getuid(), given_.command);
      if (fault || access(beside.parent_path().c_str(), W_OK) != 0) return {};
    }
    return beside += fmt::format(".{:016x}.checkpoint", std::hash<std::string>{}(identity));
  }

  const arguments& given_;
  std::ostream& out_;
  std::optional<progress_bar> bar_;
  std::optional<void (*)(int)> on_broken_pipe_;
  std::shared_ptr<checkpoint_file> saved_;
};

}  // namespace amp::detail
