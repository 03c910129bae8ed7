// The commands and their options. docs/command-line.md describes them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <amp/cli/arguments.hpp>
#include <amp/core/config.hpp>

namespace amp::detail {

class argument_parser {
 public:
  explicit argument_parser(const std::string& channel) : app_("Amplitude analysis of " + channel) {
    app_.set_version_flag("--version", "amp " + std::string(version));
    app_.require_subcommand(1);
    command("describe", "Print the model as resolved");
    auto* eval = command("eval", "Write each term and the intensity at each event, as CSV");
    eval->add_option("EVENTS", parsed_.events, "An event file")->required();
    eval->get_option("--out")->required();
    add_reading(*eval);
    auto* read =
        command("read", "Check a file of events and say what it holds; --out converts it to .csv, .npy or .root");
    read->add_option("EVENTS", parsed_.events, "An event file")->required();
    add_reading(*read);
    command("fractions", "Fit fractions and interference at the current parameters");
    auto* generate = command("generate", "Write simulated, unweighted events, as .csv, .npy or .root");
    add_count(*generate, "N", parsed_.count, 1, 1e10, "The number of events")->required();
    generate->add_flag("--flat", parsed_.flat, "From flat phase space");
    generate->get_option("--out")->required();
    add_simulation(*generate);
    add_samples(*command("bench", "Time the likelihood"), true);
    add_fitting_commands();
    for (const char* name : {"describe", "eval", "read", "fractions", "generate"}) {
      app_.get_subcommand(name)->add_flag("--conjugate", parsed_.conjugate, "Use the CP-conjugate model");
    }
  }

  /// None if the user only asked for help or the version, which then went to `out`.
  std::optional<arguments> parse(int argc, const char* const* argv, std::ostream& out) {
    if (argc < 2) throw input_error("a command is needed\n\n" + app_.help());
    if (argv[1][0] != '-' && std::ranges::count(commands_, argv[1]) == 0)
      throw unknown_name("command", argv[1], commands_);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request, out, out);
      return {};
    } catch (const CLI::ParseError& error) {
      throw input_error(std::string(error.what()) + " (--help lists the options)");
    }
    const CLI::App& chosen = *app_.get_subcommands().front();
    parsed_.command = chosen.get_name();
    parsed_.edits = in_order(chosen, "Model");
    parsed_.samples = pair_samples(in_order(chosen, "Samples"));
    for (int k = 1; k < argc; ++k) {
      const std::string_view word = argv[k];
      const std::string_view option = word.substr(0, word.find('='));
      const bool changes_nothing = option == "--threads" || option == "--out" || option == "--report";
      if (!changes_nothing) parsed_.words.emplace_back(word);
      if (changes_nothing && option == word) ++k;
    }
    if (parsed_.command == "analyse" && chosen.count("--toys") == 0) parsed_.count = 600;
    if (parsed_.command == "analyse" && chosen.count("--draws") == 0) parsed_.draws = 2000;
    return parsed_;
  }

 private:
  CLI::App* command(const std::string& name, const std::string& help) {
    commands_.push_back(name);
    CLI::App* sub = app_.add_subcommand(name, help);
    sub->add_option("--out", parsed_.out, "Where the result goes")->type_name("FILE");
    sub->add_option("--from", parsed_.from, "Take the parameters' values from an earlier result")->type_name("FILE");
    add_count(*sub, "--seed", parsed_.seed, 0, 0x1p53 - 1, "The same seed gives the same result");
    add_count(*sub, "--threads", parsed_.threads, 0, 4096, "By default every CPU that the process may use");
    repeatable(*sub, "Model", "--set", "NAME=VALUE", "Set a parameter");
    repeatable(*sub, "Model", "--fix", "NAME[=VALUE]", "Fix a parameter");
    repeatable(*sub, "Model", "--float", "NAME[=LOW:HIGH]", "Let a parameter float");
    repeatable(*sub, "Model", "--constrain", "NAME=MEAN:SIGMA", "Let a parameter float under a Gaussian constraint");
    repeatable(*sub, "Model", "--with", "TERM", "Switch a term on");
    repeatable(*sub, "Model", "--without", "TERM", "Switch a term off");
    repeatable(*sub, "Model", "--group", "NAME=TERM,TERM", "Give a sum of terms a fraction of its own");
    return sub;
  }

  void add_fitting_commands() {
    const auto fitting = [&](const char* name, const char* help, bool needs_data = true) {
      CLI::App* sub = command(name, help);
      add_samples(*sub, needs_data);
      add_count(*sub, "--starts", parsed_.starts, 1, 1e6, "The number of starts of each fit");
      sub->add_option("--report", parsed_.report, "Write an HTML page, and its plots and tables beside it")
          ->type_name("FILE");
      if (!needs_data) return sub;
      sub->add_flag("--goodness", parsed_.goodness, "Test the goodness of fit, as --report does");
      add_count(*sub, "--draws", parsed_.draws, 100, 1e7,
                "Also find the fractions' errors from this many draws from the covariance");
      if (std::string_view(name) != "scan")
        sub->add_flag("--asymmetric", parsed_.asymmetric, "Also find the errors from the profile likelihood");
      return sub;
    };
    fitting("fit", "Fit the floating parameters, and give fractions with errors");
    auto* significance = fitting("significance", "Refit without each term, and with each candidate");
    auto* stepwise = significance->add_flag("--stepwise", parsed_.stepwise,
                                            "Add and remove terms until just the significant ones are on");
    add_number(*significance, "--threshold", parsed_.threshold,
               "The standard deviations that count as significant; by default 5")
        ->needs(stepwise);
    auto* scan = fitting("scan", "The profile likelihood in one or two parameters");
    scan->add_option("NAME", parsed_.scanned, "A parameter, or NAME=LOW:HIGH")->required()->expected(1, 2);
    add_count(*scan, "--points", parsed_.points, 2, 1e3, "Along each parameter; by default 41, or 25 for two");
    auto* toys = fitting("toys", "Simulate and fit many samples, and give the pulls", false);
    add_count(*toys, "N", parsed_.count, 1, 1e7, "The number of toys")->required();
    add_count(*toys, "--events", parsed_.toy_events, 1, 1e9, "In each toy; by default as many as the data have");
    add_number(*toys, "--sideband", parsed_.sideband,
               "Subtract the background, with a sideband that has this many times as much");
    fitting("systematics", "Refit under the variations that the model's file declares");
    auto* analyse = fitting("analyse", "The fit, its goodness, significances, systematic errors and toys");
    add_count(*analyse, "--toys", parsed_.count, 0, 1e7, "By default 600");
  }

  void add_samples(CLI::App& sub, bool needs_data) {
    repeatable(sub, "Samples", "--data", "FILE", "Data events; repeat for a simultaneous fit")->required(needs_data);
    repeatable(sub, "Samples", "--mc", "FILE", "Accepted Monte Carlo events, one file for each --data");
    sub.add_flag("--conjugate")
        ->description("The sample just named is of the CP-conjugate decay")
        ->group("Samples")
        ->take_all();
    sub.add_flag("--plain-weights", parsed_.plain_weights,
                 "Give the likelihood of data with negative weights no floor");
    add_simulation(sub);
    add_reading(sub, "--mc-", parsed_.mc_reading, "The same for --mc");
  }

  /// What generated events and fitted samples have in common.
  void add_simulation(CLI::App& sub) {
    repeatable(sub, "Samples", "--purity", "P[:ERROR]|free",
               "The signal's share: fixed, constrained or free; by default 1");
    repeatable(sub, "Samples", "--background-sample", "FILE",
               "Background events, for a kernel estimate of their shape");
    repeatable(sub, "Samples", "--background-histogram", "FILE", "Observed counts of the background, as a JSON map");
    sub.add_flag("--flat-background", parsed_.flat_background, "The background is flat, but for the efficiency");
    sub.add_option("--kernel-variables", parsed_.kernel_variables,
                   "The invariants of the kernel estimate; by default all masses")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("s13,s23");
    add_number(sub, "--smoothing", parsed_.smoothing, "Multiplies the kernels' widths");
    sub.add_option("--efficiency", parsed_.efficiency, "In place of --mc: a JSON map, or 'flat'")
        ->type_name("FILE|flat");
    sub.add_option("--veto", parsed_.vetoes,
                   "Leave out a range of a mass (m) or its square (s); particles count from 1")
        ->allow_extra_args(false)
        ->type_name("m23=LOW:HIGH");
    add_reading(sub);
    add_reading(sub, "--background-", parsed_.background_reading, "The same for --background-sample");
  }

  static CLI::Option* add_number(CLI::App& sub, const std::string& name, double& target, const std::string& help) {
    const auto store = [=, &target](const std::string& text) { target = number_in(text, name); };
    return sub.add_option_function<std::string>(name, store, help)->type_name("X");
  }

  void add_reading(CLI::App& sub) {
    add_reading(sub, "--", parsed_.reading, nullptr);
    sub.add_flag("--mass-constraint", parsed_.mass_constraint, "Scale each event's momenta onto the parent's mass")
        ->group("Reading");
  }

  static void add_reading(CLI::App& sub, const std::string& prefix, reading_options& target, const char* same_help) {
    const auto help = [&](const char* own) { return same_help != nullptr ? same_help : own; };
    const auto add_list = [&](const char* name, std::vector<std::string>& words, const char* form, const char* own) {
      sub.add_option(prefix + name, words, help(own))
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name(form)
          ->group("Reading");
    };
    add_list("particles", target.particles, "A,B,C", "The labels of the momentum columns, in the channel's order");
    add_list("columns", target.columns, "A,B,_,...", "A name for each column, in place of any header");
    add_list("rename", target.renamed, "OLD=NEW", "Another name for a column, as in sw=weight");
    sub.add_option(prefix + "tree", target.tree, help("The tree of a ROOT file"))->type_name("NAME")->group("Reading");
    const auto set_cut = [&target](const std::string& cut) { target.cut = cut; };
    sub.add_option_function<std::string>(prefix + "cut", set_cut, help("A cut on a ROOT tree"))
        ->type_name("EXPRESSION")
        ->group("Reading");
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

  static std::vector<model_edit> in_order(const CLI::App& sub, const std::string& group) {
    std::vector<model_edit> given;
    for (const CLI::Option* option : sub.parse_order()) {
      if (option->get_group() != group) continue;
      const std::string name = option->get_name();
      given.push_back({name, option->results().at(std::ranges::count(given, name, &model_edit::option))});
    }
    return given;
  }

  CLI::App app_;
  std::vector<std::string> commands_;
  arguments parsed_;
};

}  // namespace amp::detail
