// One command line, from its words to its outputs. What it has found stays at hand afterwards.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>

#include <amp/cli/commands.hpp>
#include <amp/cli/model_edits.hpp>
#include <amp/cli/parser.hpp>
#include <amp/core/cpu_shares.hpp>

namespace amp::detail {

/// Those of the shards' own command, with the outputs of the merge.
inline arguments merge_arguments(const frontend& kind, const std::vector<command>& commands, const arguments& merge,
                                 std::ostream& out) {
  const auto all = std::make_shared<const shard>(merged_shards(merge.shard_files));
  std::vector<std::string> words{"amp"};
  append(words, all->origin.arguments);
  arguments given = parse_command_line(kind, commands, words, out).value();
  given.shard_files = merge.shard_files;
  given.merged = all;
  append(given.edits, merge.edits);
  if (!merge.device.empty()) given.device = merge.device;
  std::tie(given.out, given.report, given.threads) = std::tie(merge.out, merge.report, merge.threads);
  return given;
}

/// Those that the program's source has named, and that are there.
inline void add_model_files(arguments& given) {
  for (const std::string& list : given.caller != nullptr ? given.caller->model_files : named_files::lists()) {
    std::error_code absent;
    if (std::filesystem::exists(files_in(list).front().path, absent)) given.model_files.push_back(list);
  }
}

/// False if this process has nothing to do.
inline bool add_processes(arguments& given) {
  const process_group processes = all_processes();
  if (processes.is_alone() || !given.traits.uses_all_processes) return processes.is_first();
  given.processes = processes;
  for (const std::string& file : given.input_files()) {
    if (std::error_code absent; std::filesystem::is_other(file, absent))
      throw input_error(file + ": several processes cannot read one pipe; save it as a file");
  }
  if (given.threads == 0) given.threads = share_of_cpus(processes);
  return true;
}

class invocation {
 public:
  /// `caller` is null for a program of its own.
  invocation(std::ostream& out, std::ostream& errors, host* caller = nullptr)
      : out_(out), errors_(errors), caller_(caller) {}

  /// Says whether every fit converged. `more` are commands beside those of the frontend.
  bool run(const frontend& whole, const std::vector<std::string>& words, const std::vector<command>& more = {}) {
    const frontend::delegation own = whole.delegated(words);
    const frontend& kind = *own.kind;
    std::vector<command> commands = commands_of(kind);
    append(commands, more);
    if (!parse(kind, commands, own.words)) return true;
    std::unique_ptr<problem> model = edited_problem(kind, own.mode);
    const std::vector<std::string> secrets = hidden_names(model->parameters());
    const named_files::pause pause;
    output_.emplace(given_, out_, errors_);
    try {
      return output_->of([&] {
        session& current = session_.emplace(kind, given_, *output_, std::move(model));
        entry_named(given_.command, "command", {&commands}).run(current);
        return current.results.converged();
      });
    } catch (const input_error& error) {
      if (!betrays(error.what(), secrets)) throw;
      throw input_error("the blind value of " + joined(secrets, " or ") +
                        " does not suit this command or these bounds");
    }
  }

  /// A program without commands.
  void run(const std::function<measurement_sheet()>& calculate, const std::vector<std::string>& words) {
    CLI::App app("Computes some measurements");
    app.set_version_flag("--version", "amp " + std::string(version));
    add_outputs({app, given_}, true);
    if (!parse_words(app, words, out_) || !add_processes(given_)) return;
    option_list{app, given_}.collect();
    measurement_sheet& sheet = sheet_.emplace(calculate());
    given_.caller = caller_;
    given_.model_files = sheet.files;
    add_model_files(given_);
    output_.emplace(given_, out_, errors_);
    output_->say(summary(sheet));
    output_->finish([&](const std::optional<provenance>& origin) {
      sheet.origin = origin;
      return document_of(sheet);
    });
  }

  /// The results, for as long as this lives and is not asked again. The plots that compare a fit with its data take
  /// time, and are there only after --report or `with_plots`.
  [[nodiscard]] document results(bool with_plots) {
    if (sheet_) return document_of(*sheet_);
    if (!session_) return {};
    if (with_plots && given_.report.empty()) examine_for("<report>");
    return session_->whole();
  }

  /// As --report would have.
  void write_report(const std::string& page) {
    outputs& output = output_.value();
    output.check_report(page);
    given_.report.empty() || host::holds(given_.report) ? examine_for(page) : report_to(page);
    output.report(results(false));
  }

  /// As --out would have, with this JSON.
  void write_json(const std::string& path, const std::string& text) const {
    require_format(path, {".json"}, "JSON");
    output_.value().check(path, "--out");
    write_whole(path, text);
  }

 private:
  /// False if this process has nothing to do.
  bool parse(const frontend& kind, const std::vector<command>& commands, const std::vector<std::string>& words) {
    const std::optional<arguments> parsed = parse_command_line(kind, commands, words, out_);
    if (!parsed) return false;
    given_ = parsed->command == "merge" ? merge_arguments(kind, commands, *parsed, out_) : *parsed;
    // The refits of a significance are little work beside its toys, which need them.
    if (given_.command == "significance" && given_.count > 0) given_.traits.divided_stages = {"background toys"};
    given_.caller = caller_;
    add_model_files(given_);
    if (!add_processes(given_)) return false;
    for (arguments& each : given_.modes)
      std::tie(each.caller, each.threads, each.processes) = std::tie(caller_, given_.threads, given_.processes);
    report_to(given_.report);
    return true;
  }

  void report_to(const std::string& page) {
    given_.report = page;
    for (arguments& each : given_.modes) each.report = page;
  }

  /// Works out what a report needs. If that is interrupted, it is still to be done.
  void examine_for(const std::string& page) {
    const std::string earlier = given_.report;
    const named_files::pause pause;
    report_to(page);
    try {
      if (session_ && session_->best.fitted) session_->examine(*session_->best.fitted);
    } catch (...) {
      report_to(earlier);
      throw;
    }
  }

  /// After --from and the options that edit it. `mode` names the part of a joint result that --from takes.
  [[nodiscard]] std::unique_ptr<problem> edited_problem(const frontend& kind, const std::string& mode) const {
    std::unique_ptr<problem> model = kind.declared(given_);
    const auto restore = [&](const json& saved) {
      const json& own = !mode.empty() && saved.contains("modes") ? saved["modes"].at(mode) : saved;
      blind_as_saved(*model, own, phrase_in(given_.edits));
      out_ << notes_text(kind.restore(*model, own));
    };
    if (!given_.from.empty()) read_result(given_.from, restore, given_.held_text(given_.from));
    apply_edits(*model, given_.edits);
    return model;
  }

  std::ostream& out_;
  std::ostream& errors_;
  host* caller_;
  arguments given_;
  std::optional<outputs> output_;
  std::optional<session> session_;
  std::optional<measurement_sheet> sheet_;
};

}  // namespace amp::detail
