// What every program does around its command: processes, shards, errors and the exit status.
#pragma once

#include <algorithm>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <amp/cli/arguments.hpp>
#include <amp/core/cpu_shares.hpp>
#include <amp/io/named_files.hpp>

namespace amp::detail {

enum class exit_status { success = 0, not_converged = 1, bad_input = 2 };

/// Only the first process is heard. `work` gives an exit status, or throws for bad input.
inline int run_program(std::ostream& out, std::ostream& errors,
                       const std::function<exit_status(std::ostream& heard)>& work) {
  const process_group processes = all_processes();
  std::ostream unheard(nullptr);
  try {
    exit_status status = exit_status::success;
    processes.together([&] { status = work(processes.is_first() ? out : unheard); });
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    if (processes.is_first()) errors << "error: " << message_of(error) << '\n' << std::flush;
  }
  return static_cast<int>(exit_status::bad_input);
}

using argument_reader = std::function<std::optional<arguments>(int argc, const char* const* argv)>;

/// Those of the shards' own command, with the outputs of the merge.
inline arguments merge_arguments(const arguments& merge, const argument_reader& parse) {
  const auto all = std::make_shared<const shard>(merged_shards(merge.shard_files));
  std::vector<const char*> words{"amp"};
  for (const std::string& word : all->origin.arguments) words.push_back(word.c_str());
  arguments given = parse(static_cast<int>(words.size()), words.data()).value();
  given.out = merge.out;
  given.report = merge.report;
  given.threads = merge.threads;
  given.shard_files = merge.shard_files;
  given.merged = all;
  return given;
}

/// Those that the program's source has named, and that are there.
inline void add_model_files(arguments& given) {
  for (const std::string& list : named_files::lists()) {
    std::error_code absent;
    if (std::filesystem::exists(files_in(list).front().path, absent)) given.model_files.push_back(list);
  }
}

/// None if this process has nothing to do.
inline std::optional<arguments> arguments_of(int argc, const char* const* argv, const argument_reader& parse) {
  auto given = parse(argc, argv);
  if (!given) return {};
  if (given->command == "merge") given = merge_arguments(*given, parse);
  add_model_files(*given);
  const process_group processes = all_processes();
  if (processes.is_alone()) return given;
  const std::vector<std::string> common{"fit", "bench", "significance", "scan", "toys", "systematics", "analyse"};
  if (std::ranges::count(common, given->command) == 0) return processes.is_first() ? given : std::nullopt;
  given->processes = processes;
  for (const std::string& file : given->input_files()) {
    if (std::error_code absent; std::filesystem::is_other(file, absent))
      throw input_error(file + ": several processes cannot read one pipe; save it as a file");
  }
  if (given->threads == 0) given->threads = share_of_cpus(processes);
  return given;
}

}  // namespace amp::detail
