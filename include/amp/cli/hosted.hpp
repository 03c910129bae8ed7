// A model's program as a caller in the same process sees it: the table of its commands, and calls of them. The Python
// package is built on this alone. Each model is a library with its own copy of amp, so all that is done is virtual.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include <amp/cli/host.hpp>
#include <amp/core/config.hpp>
#include <amp/inference/objective.hpp>

namespace amp::detail {

/// One command. One thread at a time may use it, but any may set `stop`.
class hosted_call {
 public:
  hosted_call() = default;
  hosted_call(const hosted_call&) = delete;
  hosted_call& operator=(const hosted_call&) = delete;
  virtual ~hosted_call() = default;

  host caller;
  std::atomic<bool> stop = false;  ///< Long work then throws `interrupted`.

  /// Once only, with the command and its options. Says whether every fit converged.
  virtual bool run(const std::vector<std::string>& words) = 0;
  /// What it would have printed so far.
  [[nodiscard]] virtual std::string text() const = 0;
  /// JSON: {title, sections: [{lead, is_failure, notes, tables: [HTML]}]}.
  virtual std::string tables() = 0;
  /// JSON: [{name, title, width, height, frames, marks, outline}], as in report/marks.hpp.
  virtual std::string figures() = 0;
  virtual void write_json(const std::string& path) = 0;
  virtual void write_report(const std::string& page) = 0;
  /// After the command "likelihood", and otherwise null.
  virtual objective* likelihood() = 0;
  /// Its parameters, in the order of x.
  [[nodiscard]] virtual std::vector<parameter> floating() const = 0;
};

class hosted_program {
 public:
  hosted_program() = default;
  hosted_program(const hosted_program&) = delete;
  hosted_program& operator=(const hosted_program&) = delete;
  virtual ~hosted_program() = default;

  /// JSON: {title, modes, files, notes, commands: {NAME: {help, writes_table, options: {NAME: {form, help, is_flag,
  /// is_required, is_of_sample}}}}}.
  [[nodiscard]] virtual std::string description() const = 0;
  /// It keeps the program alive.
  [[nodiscard]] virtual std::unique_ptr<hosted_call> call() const = 0;
};

/// The program of a `main` that calls `run`, started with these words. `file` holds its code.
AMP_INLINE std::shared_ptr<const hosted_program> host_main(int (*start)(int, char**),
                                                           const std::vector<std::string>& words,
                                                           const std::string& file);

/// In place of std::exit, which would end the caller too: host_main then throws. It returns if no `main` is starting.
AMP_INLINE void leave_hosted_main(int status);

/// What a model's library has under the name "amp_start_model": host_main of its own `main`.
using model_starter = void (*)(const std::vector<std::string>& words, const std::string& file,
                               std::shared_ptr<const hosted_program>& started);

}  // namespace amp::detail

#ifndef AMP_COMPILED
#include <amp/cli/hosted.ipp>
#endif
