// Where a command's results go: the terminal, --out, --report, and a checkpoint meanwhile. Of several processes only
// the first writes results, and each has a checkpoint of its own.
#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <amp/cli/arguments.hpp>
#include <amp/cli/progress_bar.hpp>
#include <amp/core/named_files.hpp>
#include <amp/core/output_file.hpp>
#include <amp/events/event_writers.hpp>
#include <amp/inference/checkpoint_file.hpp>
#include <amp/inference/tasks.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

class outputs {
 public:
  /// Checks, before any long work, that the outputs can be written and are none of the inputs.
  outputs(const arguments& given, std::ostream& out, std::ostream& errors)
      : given_(given), out_(out), shard_(given.own_shard) {
    if (!given.processes.is_first()) return;
    if (shard_) {
      if (given.out.empty()) throw input_error("--shard needs a file in --out");
      static_cast<void>(to_json(shard{.origin = {.arguments = given.words}}));
    }
    check(given.out, "--out");
    check_report(given.report);
    check(given.tag_out, "--tag-out");
    check_formats();
    for (const auto& [other, option] : {std::pair{&given.report, "--report"}, {&given.tag_out, "--tag-out"}}) {
      if (!given.out.empty() && !other->empty() &&
          std::filesystem::weakly_canonical(given.out) == std::filesystem::weakly_canonical(*other))
        throw input_error(fmt::format("--out and {} are the same file", option));
    }
    const bool gives_json = !given.traits.writes_table && (!given.out.empty() || given.caller != nullptr);
    if (given.merged || !given.report.empty() || gives_json || (given.caller != nullptr && given.traits.fits)) {
      inputs_ = std::async(given.threads == 1 ? std::launch::deferred : std::launch::async,
                           [files = given.input_files()] { return mapped(files, record_of); });
    }
    if (given.merged) given.merged->require_inputs(inputs_.get());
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
    if (given_.caller != nullptr) return given_.caller->on_progress;
    if (!bar_) return {};
    return [this](const progress& state) { bar_->show(state); };
  }

  /// Runs a command. That of a shard ends with its share of the work, which is then written.
  /// Returns whether every fit converged.
  bool of(const std::function<bool()>& command) {
    bool converged = false;
    try {
      converged = command();
    } catch (const share_done&) {
      converged = true;
    }
    if (shard_ && given_.processes.is_first()) {
      shard_->program = record_of(own_program()).xxh64;
      shard_->origin = origin();
      write_whole(given_.out, to_json(*shard_));
      say(fmt::format("Wrote shard {}/{} to {}\n", shard_->index, shard_->count, given_.out));
    }
    // No checkpoint goes before the result is safe.
    given_.processes.together([] {});
    if (saved_) saved_->discard();
    return converged;
  }

  /// With the checkpoint of an interrupted run of the same command, if there is one.
  work_monitor monitor(bool is_blind) {
    if (shard_) shard_->is_blind = is_blind;
    if (const auto path = checkpoint_path()) {
      saved_ = std::make_shared<checkpoint_file>(*path);
      if (is_blind) saved_->hide_numbers();
      if (saved_->size() > 0)
        say(fmt::format("Resuming with the {} finished tasks in {}\n", saved_->size(), path->string()));
    }
    work_monitor all{on_progress(), saved_};
    if (shard_) all.divisions.push_back(shard_->recorder(given_.traits.divided_stages));
    if (given_.merged) all.divisions.push_back(given_.merged->player());
    all.processes = given_.processes;
    return all;
  }

  void say(const std::string& text) {
    if (bar_) bar_->clear();
    out_ << text << std::flush;
  }

  /// Whether an output of this name goes to the caller's memory.
  [[nodiscard]] bool is_held(const std::string& output) const {
    return given_.caller != nullptr && host::holds(output);
  }

  /// In the format of its name.
  void write(const std::string& output, const written_table& table) const {
    if (!is_held(output)) return write_by_extension(output, table, given_.threads);
    held_output held{output, table.names, {}, {table.labels.begin(), table.labels.end()}};
    held.numbers.reserve(table.size * table.names.size());
    for (std::size_t first = 0; first < table.size; first += chunk_size) append(held.numbers, table.rows(first));
    given_.caller->written.push_back(std::move(held));
  }

  /// Writes --out and --report. `make` is told how the result came about.
  void finish(const std::function<document(const std::optional<provenance>&)>& make) {
    if (shard_ || !given_.processes.is_first()) return;
    say(notes_text(named_files::take_notes()));
    if (!out_ && given_.out.empty() && given_.report.empty())
      throw input_error("the summary cannot be written to the standard output");
    if (!inputs_.valid()) return;
    const document content = make(origin());
    if (given_.caller != nullptr) given_.caller->result = json_text(content);
    if (!given_.out.empty() && !given_.traits.writes_table) write_whole(given_.out, json_text(content));
    if (!given_.report.empty()) report(content);
  }

  /// Writes --report.
  void report(const document& content) {
    write_report(given_.report, page_of(content));
    say(fmt::format("\nWrote the report {}, with its plots and tables in {}\n", given_.report,
                    report_folder(given_.report).string()));
  }

  /// Throws unless it can be written, and is no input.
  void check(const std::string& output, const char* option) const {
    if (output.empty() || is_held(output)) return;
    std::error_code absent;
    auto inputs = given_.input_files();
    inputs.insert(inputs.end(), given_.shard_files.begin(), given_.shard_files.end());
    inputs.emplace_back(own_program());
    for (const auto& input : inputs) {
      if (std::filesystem::equivalent(input, output, absent))
        throw input_error(fmt::format("{} would overwrite the input {}", option, input));
      const bool among_the_plots =
          std::string_view(option) == "--report" &&
          std::filesystem::equivalent(std::filesystem::absolute(input).parent_path(), report_folder(output), absent);
      if (among_the_plots) throw input_error(fmt::format("--report writes into the folder of the input {}", input));
    }
    if (!std::filesystem::is_other(output, absent)) const output_file trial(output);
  }

  void check_report(const std::string& page) const {
    check(page, "--report");
    require_format(page, {".html", ".htm"}, "an HTML page");
    if (const auto folder = report_folder(page); !page.empty() && exists(folder) && !is_directory(folder)) {
      throw input_error("--report needs the folder " + folder.string() + ", and a file has that name");
    }
  }

 private:
  [[nodiscard]] std::string own_program() const {
    return given_.caller != nullptr ? given_.caller->program : "/proc/self/exe";
  }

  void check_formats() const {
    given_.traits.writes_table ? static_cast<void>(output_format::of(given_.out))
                               : require_format(given_.out, {".json"}, "JSON");
    output_format::of(given_.tag_out);
  }

  [[nodiscard]] provenance origin() const { return {given_.seed, inputs_.get(), given_.words}; }

  /// Its name holds a hash of the arguments, and of the size and time of the program and of each input. So no other
  /// run ever takes it up. There is none if an input is a pipe.
  [[nodiscard]] std::optional<std::filesystem::path> checkpoint_path() const {
    std::error_code fault;
    std::string identity = joined(given_.words, "\n");
    if (!given_.processes.is_alone())
      identity += fmt::format("\n{}/{}", given_.processes.rank(), given_.processes.size());
    if (shard_) identity += fmt::format("\nshard {}/{}", shard_->index, shard_->count);
    auto files = given_.input_files();
    files.emplace_back(own_program());
    for (const std::filesystem::path file : files) {
      if (!is_regular_file(file, fault)) return {};
      identity += fmt::format("\n{} {}", file_size(file), last_write_time(file).time_since_epoch().count());
    }
    std::filesystem::path beside = given_.out.empty() ? given_.report : given_.out;
    if (beside.empty() || is_held(beside) || is_other(beside, fault)) {
      beside = std::filesystem::temp_directory_path(fault) / fmt::format("amp-{}-{}", getuid(), given_.command);
      if (fault || access(beside.parent_path().c_str(), W_OK) != 0) return {};
    }
    return beside += fmt::format(".{:016x}.checkpoint", std::hash<std::string>{}(identity));
  }

  const arguments& given_;
  std::ostream& out_;
  std::optional<shard> shard_;
  std::shared_future<std::vector<input_record>> inputs_;
  std::optional<progress_bar> bar_;
  std::optional<void (*)(int)> on_broken_pipe_;
  std::shared_ptr<checkpoint_file> saved_;
};

}  // namespace amp::detail
