// What the command lines of all kinds of model have in common.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>

#include <amp/cli/arguments.hpp>
#include <amp/core/config.hpp>

namespace amp::detail {

class command_parser {
 public:
  /// None if the user only asked for help or the version, which then went to `out`.
  std::optional<arguments> parse(int argc, const char* const* argv, std::ostream& out,
                                 const std::string& default_command = "") {
    const std::string_view first = argc < 2 ? "--" : argv[1];
    if (!default_command.empty() && first.starts_with("--") && first != "--help" && first != "--version") {
      std::vector<const char*> longer{argv[0], default_command.c_str()};
      longer.insert(longer.end(), argv + 1, argv + argc);
      return parse(argc + 1, longer.data(), out);
    }
    if (argc < 2) throw input_error("a command is needed\n\n" + app_.help());
    if (argv[1][0] != '-' && std::ranges::count(commands_, argv[1]) == 0)
      throw unknown_name("command", argv[1], commands_);
    const std::vector<std::string> words = with_patterns_joined(argc, argv);
    if (!take(words, out)) return {};
    const CLI::App& chosen = *app_.get_subcommands().front();
    parsed_.command = chosen.get_name();
    parsed_.edits = in_order(chosen, "Model");
    parsed_.samples = pair_samples(in_order(chosen, "Samples", parsed_.tables.empty()));
    for (std::size_t k = 1; k < words.size(); ++k) {
      const std::string_view word = words[k];
      const std::string_view option = word.substr(0, word.find('='));
      const bool changes_nothing =
          option == "--threads" || option == "--out" || option == "--report" || option == "--shard";
      if (!changes_nothing) parsed_.words.emplace_back(word);
      if (changes_nothing && option == word) ++k;
    }
    if (parsed_.command == "analyse" && chosen.count("--toys") == 0) parsed_.count = 600;
    const CLI::Option* const draws = chosen.get_option_no_throw("--draws");
    if (parsed_.command == "analyse" && draws != nullptr && draws->empty()) parsed_.draws = 2000;
    return parsed_;
  }

  /// The same for a program that only has outputs.
  static std::optional<arguments> without_commands(int argc, const char* const* argv, std::ostream& out) {
    command_parser parser("Computes some measurements");
    parser.app_.require_subcommand(0);
    parser.add_out(parser.app_);
    parser.add_report(parser.app_);
    return parser.take({argv, argv + argc}, out) ? std::optional(parser.parsed_) : std::nullopt;
  }

 protected:
  explicit command_parser(const std::string& description) : app_(description) {
    app_.set_version_flag("--version", "amp " + std::string(version));
    app_.require_subcommand(1);
  }

  CLI::App* command(const std::string& name, const std::string& help) {
    commands_.push_back(name);
    CLI::App* sub = app_.add_subcommand(name, help);
    add_out(*sub);
    sub->add_option("--from", parsed_.from, "Take the parameters' values from an earlier result")->type_name("FILE");
    add_count(*sub, "--seed", parsed_.seed, 0, 0x1p53 - 1, "The same seed gives the same result");
    add_threads(*sub);
    repeatable(*sub, "Model", "--set", "NAME=VALUE", "Set a parameter");
    repeatable(*sub, "Model", "--fix", "NAME[=VALUE]", "Fix a parameter");
    repeatable(*sub, "Model", "--float", "NAME[=LOW:HIGH]", "Let a parameter float");
    repeatable(*sub, "Model", "--constrain", "NAME=MEAN:SIGMA", "Let a parameter float under a Gaussian constraint");
    return sub;
  }

  void add_starts_and_report(CLI::App& sub) {
    add_count(sub, "--starts", parsed_.starts, 1, 1e6, "The number of starts of each fit");
    add_report(sub);
  }

  /// These commands get --shard, and `merge` comes with it.
  void add_shards(std::initializer_list<const char*> divisible) {
    for (const char* name : divisible) {
      CLI::App& sub = *app_.get_subcommand(name);
      sub.add_option_function<std::string>(
             "--shard", [this](const std::string& text) { parsed_.own_shard = shard_in(text); },
             "Do one of N shares of the work, and write it to --out for `merge`")
          ->type_name("I/N")
          ->needs("--out")
          ->excludes("--report");
    }
    CLI::App& merge =
        *app_.add_subcommand(commands_.emplace_back("merge"), "Make the result of one run from all its shards");
    merge.add_option("SHARDS", parsed_.shard_files, "The files that --shard has written")->required();
    add_out(merge);
    add_report(merge);
    add_threads(merge);
  }

  void add_asymmetric(CLI::App& sub) {
    sub.add_flag("--asymmetric", parsed_.asymmetric, "Also find the errors from the profile likelihood");
  }

  void add_scan(CLI::App& sub) {
    sub.add_option("NAME", parsed_.scanned, "A parameter, or NAME=LOW:HIGH")->required()->expected(1, 2);
    add_count(sub, "--points", parsed_.points, 2, 1e3, "Along each parameter; by default 41, or 25 for two");
  }

  static void add_list(CLI::App& sub, const std::string& name, std::vector<std::string>& words, const char* form,
                       const char* help) {
    sub.add_option(name, words, help)->delimiter(',')->allow_extra_args(false)->type_name(form)->group("Reading");
  }

  static void add_table_reading(CLI::App& sub, const std::string& prefix, reading_options& target,
                                const char* same_help) {
    const auto help = [&](const char* own) { return same_help != nullptr ? same_help : own; };
    add_list(sub, prefix + "columns", target.columns, "A,B,_,...",
             help("A name for each column, in place of any header"));
    add_list(sub, prefix + "rename", target.renamed, "OLD=NEW", help("Another name for a column, as in sw=weight"));
    sub.add_option(prefix + "tree", target.tree, help("The tree of a ROOT file"))->type_name("NAME")->group("Reading");
    CLI::Option* cut =
        sub.add_option(prefix + "cut", target.cuts,
                       help("A condition on columns and invariants; one for all samples, or one for each"));
    cut->allow_extra_args(false)->type_name("EXPRESSION")->group("Reading");
    if (prefix != "--" && prefix != "--mc-") cut->expected(1);
  }

  void add_allow_repeats(CLI::App& sub) {
    sub.add_flag("--allow-repeats", parsed_.allow_repeats, "Take events that repeat, as for a bootstrap")
        ->group("Reading");
  }

  static CLI::Option* add_number(CLI::App& sub, const std::string& name, double& target, const std::string& help) {
    const auto store = [=, &target](const std::string& text) { target = number_in(text, name); };
    return sub.add_option_function<std::string>(name, store, help)->type_name("X");
  }

  static CLI::Option* add_count(CLI::App& sub, const std::string& name, std::size_t& target, double least, double most,
                                const std::string& help) {
    const auto store = [=, &target](const std::string& text) { target = count_in(text, name, least, most); };
    return sub.add_option_function<std::string>(name, store, help)->type_name("N");
  }

  static CLI::Option* repeatable(CLI::App& sub, const char* group, const char* name, const char* form,
                                 const std::string& help) {
    return sub.add_option(name)->description(help)->type_name(form)->group(group)->take_all()->allow_extra_args(false);
  }

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  CLI::App app_;
  arguments parsed_;
  // NOLINTEND(*-non-private-member-variables-in-classes)

 private:
  void add_out(CLI::App& sub) { sub.add_option("--out", parsed_.out, "Where the result goes")->type_name("FILE"); }
  void add_threads(CLI::App& sub) {
    add_count(sub, "--threads", parsed_.threads, 0, 4096, "By default every CPU that the process may use");
  }
  void add_report(CLI::App& sub) {
    sub.add_option("--report", parsed_.report, "Write an HTML page, and its plots and tables beside it")
        ->type_name("FILE");
  }

  bool take(const std::vector<std::string>& words, std::ostream& out) {
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), &std::string::c_str);
    try {
      app_.parse(static_cast<int>(pointers.size()), pointers.data());
    } catch (const CLI::Success& request) {
      app_.exit(request, out, out);
      return false;
    } catch (const CLI::ParseError& error) {
      throw input_error(std::string(error.what()) + " (--help lists the options)");
    }
    refuse_empty_names(app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front());
    return true;
  }

  /// As from a variable of the shell that is not set.
  static void refuse_empty_names(const CLI::App& sub) {
    for (const CLI::Option* option : sub.parse_order()) {
      const bool names_a_file = option->get_type_name().find("FILE") != std::string::npos || option->get_positional();
      if (names_a_file && std::ranges::count(option->results(), "") != 0)
        throw input_error(option->get_name() + " is empty");
    }
  }

  static std::vector<model_edit> in_order(const CLI::App& sub, const std::string& group, bool with_cuts = false) {
    std::vector<model_edit> given;
    for (const CLI::Option* option : sub.parse_order()) {
      const std::string name = option->get_name();
      if (option->get_group() != group && !(with_cuts && (name == "--cut" || name == "--mc-cut"))) continue;
      given.push_back({name, option->results().at(std::ranges::count(given, name, &model_edit::option))});
    }
    return given;
  }

  std::vector<std::string> commands_;
};

}  // namespace amp::detail
