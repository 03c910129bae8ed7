// What every program does around its command: processes, shards, errors and the exit status.
#pragma once

#include <exception>
#include <filesystem>
#include <optional>

#include <amp/cli/commands.hpp>
#include <amp/cli/joint_frontend.hpp>
#include <amp/cli/model_edits.hpp>
#include <amp/cli/run.hpp>
#include <amp/cli/table_frontend.hpp>
#include <amp/core/cpu_shares.hpp>
#include <amp/core/heap_policy.hpp>

namespace amp {
namespace detail {

/// Gives the exit status. Only the first process is heard. `work` says whether every fit converged, or throws for bad
/// input.
inline int run_program(std::ostream& out, std::ostream& errors, const std::function<bool(std::ostream& heard)>& work) {
  keep_freed_memory();
  const process_group processes = all_processes();
  std::ostream unheard(nullptr);
  try {
    bool converged = true;
    processes.together([&] { converged = work(processes.is_first() ? out : unheard); });
    return converged ? 0 : 1;
  } catch (const std::exception& error) {
    if (processes.is_first()) errors << "error: " << message_of(error) << '\n' << std::flush;
  }
  return 2;
}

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
  std::tie(given.out, given.report, given.threads) = std::tie(merge.out, merge.report, merge.threads);
  return given;
}

/// Those that the program's source has named, and that are there.
inline void add_model_files(arguments& given) {
  for (const std::string& list : named_files::lists()) {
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

/// `mode` names the part of a joint result that --from takes.
inline bool run_command(const frontend& kind, const std::vector<std::string>& words, const std::string& mode,
                        std::ostream& out, std::ostream& errors) {
  const std::vector<command> commands = commands_of(kind);
  std::optional<arguments> given = parse_command_line(kind, commands, words, out);
  if (!given) return true;
  if (given->command == "merge") given = merge_arguments(kind, commands, *given, out);
  // The refits of a significance are little work beside its toys, which need them.
  if (given->command == "significance" && given->count > 0) given->traits.divided_stages = {"background toys"};
  add_model_files(*given);
  if (!add_processes(*given)) return true;
  for (arguments& each : given->modes)
    std::tie(each.report, each.threads, each.processes) = std::tie(given->report, given->threads, given->processes);

  std::unique_ptr<problem> model = kind.declared(*given);
  const auto restore = [&](const json& saved) {
    const json& own = !mode.empty() && saved.contains("modes") ? saved["modes"].at(mode) : saved;
    blind_as_saved(*model, own, phrase_in(given->edits));
    out << notes_text(kind.restore(*model, own));
  };
  if (!given->from.empty()) read_result(given->from, restore);
  apply_edits(*model, given->edits);
  const std::vector<std::string> secrets = hidden_names(model->parameters());
  outputs output(*given, out, errors);
  try {
    return output.of([&] {
      session run(kind, *given, output, std::move(model));
      entry_named(given->command, "command", {&commands}).run(run);
      return run.results.converged();
    });
  } catch (const input_error& error) {
    if (!betrays(error.what(), secrets)) throw;
    throw input_error("the blind value of " + joined(secrets, " or ") + " does not suit this command or these bounds");
  }
}

AMP_INLINE int run_frontend(const frontend_maker& make, int argc, const char* const* argv, std::ostream& out,
                            std::ostream& errors) {
  return run_program(out, errors,
                     [&](std::ostream& heard) { return run_command(*make(), {argv, argv + argc}, "", heard, errors); });
}

AMP_INLINE frontend_maker frontend_of(const problem& model, std::vector<systematic_group> systematics) {
  return [kept = std::shared_ptr(model.clone()), groups = std::move(systematics)] {
    return std::make_shared<const table_frontend>(*kept, groups);
  };
}

}  // namespace detail

AMP_INLINE int run(const joint_model& model, const std::vector<systematic_group>& systematics, int argc,
                   const char* const* argv, std::ostream& out, std::ostream& errors) {
  using namespace detail;
  return run_program(out, errors, [&](std::ostream& heard) {
    const joint_frontend whole(model, systematics);
    const auto own = whole.delegated({argv, argv + argc});
    return own ? run_command(*own->kind, own->words, own->mode, heard, errors)
               : run_command(whole, {argv, argv + argc}, "", heard, errors);
  });
}

AMP_INLINE int run(const std::function<measurement_sheet()>& calculate, int argc, const char* const* argv,
                   std::ostream& out, std::ostream& errors) {
  using namespace detail;
  return run_program(out, errors, [&](std::ostream& heard) {
    arguments given;
    CLI::App app("Computes some measurements");
    app.set_version_flag("--version", "amp " + std::string(version));
    add_outputs({app, given}, true);
    if (!parse_words(app, {argv, argv + argc}, heard) || !add_processes(given)) return true;
    option_list{app, given}.collect();
    measurement_sheet sheet = calculate();
    given.model_files = sheet.files;
    add_model_files(given);
    outputs output(given, heard, errors);
    output.say(summary(sheet));
    output.finish([&](const std::optional<provenance>& origin) {
      sheet.origin = origin;
      return document_of(sheet);
    });
    return true;
  });
}

}  // namespace amp
