// The command line, parsed. docs/command-line.md describes it.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <amp/core/config.hpp>
#include <amp/core/error.hpp>
#include <amp/io/fields.hpp>

namespace amp::detail {

/// An option such as --set or --without. They apply in the order given.
struct model_edit {
  std::string option;
  std::string text;
};

struct sample_files {
  std::string data;
  std::string mc;
  double purity = 1;
  bool conjugate = false;
};

struct arguments {
  std::string command;
  std::string out;
  std::string from;
  std::vector<model_edit> edits;
  std::size_t seed = 1;
  std::size_t threads = 0;
  std::string events;
  std::vector<std::string> particles;
  std::size_t count = 0;
  bool flat = false;
  bool conjugate = false;
  std::vector<sample_files> samples;
  bool flat_background = false;
  std::size_t starts = 0;
};

inline double number_in(const std::string& text, const std::string& context) {
  const auto value = parse_number(text);
  if (!value || std::isnan(*value)) throw input_error(context + ": '" + text + "' is not a number");
  return *value;
}

/// It may be written as 1e6.
inline std::size_t count_in(const std::string& text, const std::string& context, double least, double most) {
  const double value = number_in(text, context);
  if (value != std::floor(value) || value < least || value > most) {
    throw input_error(context + ": '" + text + "' is not a whole number from " + std::to_string(std::lround(least)) +
                      " to " + std::to_string(std::lround(most)));
  }
  return static_cast<std::size_t>(value);
}

/// Pairs the files in order. With fewer purities than samples, each belongs to the sample that it follows.
inline std::vector<sample_files> pair_samples(const std::vector<model_edit>& given) {
  const auto count = [&](const char* option) { return std::ranges::count(given, option, &model_edit::option); };
  if (count("--data") != count("--mc")) throw input_error("each --data needs one --mc");
  std::vector<sample_files> samples(count("--data"));
  const bool in_order = count("--purity") == count("--data");
  const bool interleaved = std::ranges::adjacent_find(given, {}, &model_edit::option) == given.end();
  std::size_t data = 0;
  std::size_t mc = 0;
  std::size_t next_purity = 0;
  for (const auto& [option, text] : given) {
    if (option == "--data") samples[data++].data = text;
    if (option == "--mc") samples[mc++].mc = text;
    if (option == "--conjugate") {
      if (data == 0 || data != mc || !interleaved)
        throw input_error("put --conjugate right after the --data and --mc that it belongs to");
      samples[data - 1].conjugate = true;
    }
    if (option != "--purity") continue;

    if (!in_order && (!interleaved || data <= next_purity)) {
      throw input_error(
          "give one --purity for each sample, or put it right after the --data and --mc that it belongs to");
    }
    next_purity = in_order ? next_purity + 1 : data;
    samples[next_purity - 1].purity = number_in(text, "--purity");
  }
  return samples;
}

class argument_parser {
 public:
  explicit argument_parser(const std::string& channel) : app_("Amplitude analysis of " + channel) {
    app_.set_version_flag("--version", "amp " + std::string(version));
    app_.require_subcommand(1);
    command("describe", "Print the model as resolved");
    auto* eval = command("eval", "Write each term and the intensity at each event, as CSV");
    eval->add_option("EVENTS", parsed_.events, "An event file")->required();
    eval->get_option("--out")->required();
    add_particles(*eval);
    command("fractions", "Fit fractions and interference at the current parameters");
    auto* generate = command("generate", "Write simulated, unweighted events, as CSV");
    add_count(*generate, "N", parsed_.count, 1, 1e10, "The number of events")->required();
    generate->add_flag("--flat", parsed_.flat, "From flat phase space");
    generate->get_option("--out")->required();
    auto* fit = command("fit", "Fit the floating parameters, and give fractions with errors");
    add_samples(*fit);
    add_count(*fit, "--starts", parsed_.starts, 1, 1e6, "The number of starts; by default 20 to 100");
    add_samples(*command("bench", "Time the likelihood"));
    for (const char* name : {"describe", "eval", "fractions", "generate"}) {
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

  void add_samples(CLI::App& sub) {
    repeatable(sub, "Samples", "--data", "FILE", "Data events; repeat for a simultaneous fit")->required();
    repeatable(sub, "Samples", "--mc", "FILE", "Accepted Monte Carlo events, one file for each --data")->required();
    repeatable(sub, "Samples", "--purity", "P", "The signal's share of the data; by default 1");
    sub.add_flag("--conjugate")
        ->description("The sample just named is of the CP-conjugate decay")
        ->group("Samples")
        ->take_all();
    sub.add_flag("--flat-background", parsed_.flat_background, "Take the column 'background' as 1");
    add_particles(sub);
  }

  void add_particles(CLI::App& sub) {
    sub.add_option("--particles", parsed_.particles, "The labels of the momentum columns, in the channel's order")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B,C");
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
