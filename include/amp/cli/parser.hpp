// From the words of a command line to `arguments`, by a table of commands.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include <amp/cli/frontend.hpp>

namespace amp::detail {

/// A pattern that the shell has expanded becomes one list again: files that follow a file of events join it.
inline std::vector<std::string> with_patterns_joined(const std::vector<std::string>& given) {
  static const std::set<std::string> before_events{
      "read",        "eval",      "count",      "--data",  "--mc", "--background-sample",
      "--generated", "--weights", "--tag-data", "--tag-mc"};
  std::vector<std::string> words{given[0]};
  bool takes_more = false;
  for (std::size_t k = 1; k < given.size(); ++k) {
    const std::string& word = given[k];
    if (std::error_code absent;
        takes_more && !word.starts_with('-') && std::filesystem::is_regular_file(word, absent)) {
      words.back() += ',' + word;
      continue;
    }
    const bool is_positional = k > 2 && !given[1].starts_with('-') && before_events.contains(given[1]) &&
                               words.size() > 2 && !words.back().starts_with("--") && !word.starts_with('-');
    takes_more = (word.starts_with("--")
                      ? word.find('=') != std::string::npos && before_events.contains(word.substr(0, word.find('=')))
                      : k > 1 && before_events.contains(words.back())) ||
                 is_positional;
    words.push_back(word);
  }
  return words;
}

/// False if the user only asked for help or the version, which then went to `out`. words[0] is the program.
inline bool parse_words(CLI::App& app, const std::vector<std::string>& words, std::ostream& out) {
  const std::vector<const char*> pointers = mapped(words, [](const std::string& word) { return word.c_str(); });
  try {
    app.parse(static_cast<int>(pointers.size()), pointers.data());
  } catch (const CLI::Success& request) {
    app.exit(request, out, out);
    return false;
  } catch (const CLI::ParseError& error) {
    throw input_error(std::string(error.what()) + " (--help lists the options)");
  }
  return true;
}

inline void add_outputs(const option_list& add, bool with_report) {
  add.text("--out", add.to.out, "FILE", "Where the result goes");
  add.count("--threads", add.to.threads, 0, 4096, "By default every CPU that the process may use");
  if (with_report)
    add.text("--report", add.to.report, "FILE", "Write an HTML page, and its plots and tables beside it");
}

inline void add_phrase(const option_list& add) {
  add.ordered("Model", "--phrase", "TEXT", "Decides the offsets of --blind, and opens a blind result for --from");
  add.app.add_flag("--unblind")
      ->description("Show the true values of all blind parameters")
      ->group("Model")
      ->disable_flag_override();
}

inline void add_device(const option_list& add) {
  add.text("--device", add.to.device, "cpu|opencl[:N]", "Where the sums over events are made; see `devices`");
}

/// Those that follow from a command's traits.
inline void add_common_options(const option_list& add, const command_traits& traits) {
  add_outputs(add, traits.fits);
  add.text("--from", add.to.from, "FILE", "Take the parameters' values from an earlier result");
  add.count("--seed", add.to.seed, 0, 0x1p53 - 1, "The same seed gives the same result");
  add.ordered("Model", "--set", "NAME=VALUE", "Set a parameter");
  add.ordered("Model", "--fix", "NAME[=VALUE]", "Fix a parameter");
  add.ordered("Model", "--float", "NAME[=LOW:HIGH]", "Let a parameter float");
  add.ordered("Model", "--constrain", "NAME=MEAN:SIGMA", "Let a parameter float under a Gaussian constraint");
  add.ordered("Model", "--with", "TERM", "Switch a term or a group on");
  add.ordered("Model", "--without", "TERM", "Switch a term or a group off");
  add.ordered("Model", "--blind", "NAME=SCALE", "Hide a parameter by an offset of about this size");
  add_phrase(add);
  if (traits.data != data_use::none) add_device(add);
  if (traits.fits) add.count("--starts", add.to.starts, 1, 1e6, "The number of starts of each fit");
  if (traits.fits && traits.data == data_use::required) {
    add.flag("--asymmetric", add.to.asymmetric,
             "Also find the errors of parameters and fractions from the profile likelihood");
    add.flag("--goodness", add.to.goodness, "Test the goodness of fit, as --report does");
  }
  if (traits.divided_stages.empty()) return;
  const auto take_shard = [&given = add.to](const std::string& text) { given.own_shard = shard_in(text); };
  add.app
      .add_option_function<std::string>("--shard", take_shard,
                                        "Do one of N shares of the work, and write it to --out for `merge`")
      ->type_name("I/N")
      ->needs("--out")
      ->excludes("--report");
}

inline CLI::App* add_merge(CLI::App& app, arguments& given) {
  const option_list merge{*app.add_subcommand("merge", "Make the result of one run from all its shards"), given};
  merge.app.add_option("SHARDS", given.shard_files, "The files that --shard has written")->required();
  add_outputs(merge, true);
  add_phrase(merge);
  add_device(merge);
  return &merge.app;
}

/// Those that a result depends on, without the phrase, which no output holds.
inline std::vector<std::string> significant_words(const std::vector<std::string>& words) {
  std::vector<std::string> kept;
  for (std::size_t k = 1; k < words.size(); ++k) {
    const std::string option = words[k].substr(0, words[k].find('='));
    const bool changes_nothing = option == "--threads" || option == "--out" || option == "--report" ||
                                 option == "--shard" || option == "--phrase";
    if (!changes_nothing) kept.push_back(words[k]);
    if (changes_nothing && option == words[k]) ++k;
  }
  return kept;
}

/// None if the user only asked for help or the version.
inline std::optional<arguments> parse_command_line(const frontend& kind, const std::vector<command>& commands,
                                                   std::vector<std::string> words, std::ostream& out) {
  const std::string first = words.size() < 2 ? "--" : words[1];
  if (!kind.default_command.empty() && first.starts_with("--") && first != "--help" && first != "--version")
    words.insert(words.begin() + 1, kind.default_command);
  arguments given;
  CLI::App app(kind.title);
  app.set_version_flag("--version", "amp " + std::string(version));
  app.require_subcommand(1);
  const command* chosen = nullptr;
  for (const command& each : commands) {
    const option_list add{*app.add_subcommand(each.name, each.help), given};
    if (words.size() < 2 || words[1] != each.name) continue;
    chosen = &each;
    add_common_options(add, each.traits);
    kind.add_options(add, each);
    if (each.add_options) each.add_options(add);
  }
  add_merge(app, given);
  if (words.size() < 2) throw input_error("a command is needed\n\n" + app.help());
  if (chosen == nullptr && words[1] != "merge" && !words[1].starts_with('-'))
    throw unknown_name("command", words[1], mapped(commands, &command::name));

  words = with_patterns_joined(words);
  if (!parse_words(app, chosen != nullptr ? kind.common_words(words, *chosen) : words, out)) return {};
  option_list{*app.get_subcommands().front(), given}.collect();
  given.command = words[1];
  given.words = significant_words(words);
  if (chosen == nullptr) return given;
  given.traits = chosen->traits;
  kind.complete(given, words, *chosen);
  return given;
}

}  // namespace amp::detail
