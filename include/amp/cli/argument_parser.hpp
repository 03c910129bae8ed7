// The commands of an amplitude model and their options. docs/command-line.md describes them.
#pragma once

#include <string>
#include <string_view>

#include <amp/cli/command_parser.hpp>

namespace amp::detail {

class argument_parser : public command_parser {
 public:
  explicit argument_parser(const std::string& channel) : command_parser("Amplitude analysis of " + channel) {
    model_command("describe", "Print the model as resolved");
    auto* eval = model_command("eval", "Write each term and the intensity at each event, as a table");
    eval->add_option("EVENTS", parsed_.events, "An event file")->required();
    eval->get_option("--out")->required();
    add_reading(*eval);
    auto* read = model_command("read", "Check a file of events and say what it holds; --out converts it");
    read->add_option("EVENTS", parsed_.events, "An event file")->required();
    add_reading(*read);
    model_command("fractions", "Fit fractions and interference at the current parameters");
    auto* generate = model_command(
        "generate", "Write simulated, unweighted events, as .csv, .csv.gz, .npy, .npz, .parquet or .root");
    add_count(*generate, "N", parsed_.count, 1, 1e10, "The number of events")->required();
    generate->add_flag("--flat", parsed_.flat, "From flat phase space");
    generate->get_option("--out")->required();
    add_simulation(*generate);
    generate->add_option("--tag-out", parsed_.tag_out, "Where the events of a self-conjugate tag go")
        ->type_name("FILE");
    add_phase_commands();
    add_samples(*model_command("bench", "Time the likelihood"), true);
    add_fitting_commands();
    add_shards({"fit", "significance", "scan", "toys", "systematics", "analyse"});
    app_.get_subcommand("fit")->get_option("--shard")->needs("--starts");
    app_.get_subcommand("significance")->get_option("--shard")->excludes("--stepwise");
    for (const char* name : {"describe", "eval", "read", "fractions", "generate"}) {
      app_.get_subcommand(name)->add_flag("--conjugate", parsed_.conjugate, "Use the CP-conjugate model");
    }
  }

 private:
  CLI::App* model_command(const std::string& name, const std::string& help) {
    CLI::App* sub = command(name, help);
    repeatable(*sub, "Model", "--with", "TERM", "Switch a term on");
    repeatable(*sub, "Model", "--without", "TERM", "Switch a term off");
    repeatable(*sub, "Model", "--group", "NAME=TERM,TERM", "Give a sum of terms a fraction of its own");
    return sub;
  }

  void add_phase_commands() {
    auto* phases = model_command("phases", "F, c and s of a neutral D in bins, and its CP-even fraction");
    add_binning(*phases);
    add_acceptance(*phases);
    auto* count = model_command("count", "Count events, or pairs, in those bins, as a table for a binned fit");
    count->add_option("EVENTS", parsed_.events, "An event file")->required();
    repeatable(*count, "Samples", "--tag-data", "FILE", "The other decay of each pair")->expected(1);
    count->get_option("--out")->required();
    add_binning(*count);
    add_reading(*count);
    add_reading(*count, "--tag-", parsed_.tag_reading, "The same for --tag-data");
  }

  void add_binning(CLI::App& sub) {
    auto* bins = add_count(sub, "--bins", parsed_.bins, 1, 1000, "The pairs of equal-phase bins; by default 8");
    sub.add_option("--binning", parsed_.binning, "In place of those: a JSON map of the bins' numbers")
        ->type_name("FILE")
        ->excludes(bins);
  }

  void add_fitting_commands() {
    const auto fitting = [&](const char* name, const char* help, bool needs_data = true) {
      CLI::App* sub = model_command(name, help);
      add_samples(*sub, needs_data);
      add_starts_and_report(*sub);
      if (!needs_data) return sub;
      sub->add_flag("--goodness", parsed_.goodness, "Test the goodness of fit, as --report does");
      add_count(*sub, "--draws", parsed_.draws, 100, 1e7,
                "Also find the fractions' errors from this many draws from the covariance");
      sub->add_flag("--phases", parsed_.phases, "Also give the strong phases of a neutral D, with their errors");
      add_binning(*sub);
      for (const auto& [option, text] : {std::pair{"--production-asymmetry", &parsed_.production_asymmetry},
                                         {"--detection-asymmetry", &parsed_.detection_asymmetry}}) {
        sub->add_option(option, *text, "Is taken out of the CP asymmetries; by default 0")->type_name("A[:ERROR]");
      }
      if (std::string_view(name) != "scan") add_asymmetric(*sub);
      repeatable(*sub, "Samples", "--generated", "FILE", "The events that --mc were accepted from, for the efficiency");
      add_reading(*sub, "--generated-", parsed_.generated_reading, "The same for --generated");
      return sub;
    };
    fitting("fit", "Fit the floating parameters, and give fractions with errors");
    auto* significance = fitting("significance", "Refit without each term, and with each candidate");
    auto* stepwise = significance->add_flag("--stepwise", parsed_.stepwise,
                                            "Add and remove terms until just the significant ones are on");
    add_number(*significance, "--threshold", parsed_.threshold,
               "The standard deviations that count as significant; by default 5")
        ->needs(stepwise);
    add_scan(*fitting("scan", "The profile likelihood in one or two parameters"));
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
    repeatable(sub, "Samples", "--weights", "FILE", "A table with a weight for each event of --data, such as sWeights");
    sub.add_option("--weights-column", parsed_.weights_column, "Of --weights; by default 'signal'")->type_name("NAME");
    repeatable(sub, "Samples", "--tag-data", "FILE", "The events of a self-conjugate tag, row for row with --data");
    repeatable(sub, "Samples", "--tag-mc", "FILE", "Their accepted Monte Carlo events; for 'self' by default --mc");
    sub.add_flag("--conjugate")
        ->description("The sample just named is of the CP-conjugate decay")
        ->group("Samples")
        ->take_all();
    sub.add_flag("--plain-weights", parsed_.plain_weights,
                 "Give the likelihood of data with negative weights no floor");
    add_simulation(sub);
    add_reading(sub, "--mc-", parsed_.mc_reading, "The same for --mc");
    add_reading(sub, "--tag-", parsed_.tag_reading, "The same for --tag-data and --tag-mc");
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
    repeatable(sub, "Samples", "--tag", "NAME",
               "The other D of a correlated pair: cp_even, cp_odd, self, or the model's");
    repeatable(sub, "Samples", "--pair-state", "odd|even", "The charge parity of those pairs; by default odd");
    add_acceptance(sub);
    add_reading(sub);
    add_reading(sub, "--background-", parsed_.background_reading, "The same for --background-sample");
  }

  void add_acceptance(CLI::App& sub) {
    sub.add_option("--efficiency", parsed_.efficiency, "In place of --mc: a JSON map, or 'flat'")
        ->type_name("FILE|flat");
    sub.add_option("--veto", parsed_.vetoes,
                   "Leave out a range of a mass (m) or its square (s); particles count from 1")
        ->allow_extra_args(false)
        ->type_name("m23=LOW:HIGH");
  }

  static void add_reading(CLI::App& sub, const std::string& prefix, reading_options& target, const char* same_help) {
    add_list(sub, prefix + "particles", target.particles, "A,B,C",
             same_help != nullptr ? same_help : "The labels of the momentum columns, in the channel's order");
    add_table_reading(sub, prefix, target, same_help);
  }

  void add_reading(CLI::App& sub) {
    add_reading(sub, "--", parsed_.reading, nullptr);
    sub.add_flag("--mass-constraint", parsed_.mass_constraint, "Scale each event's momenta onto the parent's mass")
        ->group("Reading");
    sub.add_flag("--drop-bad-events", parsed_.drop_bad_events,
                 "Leave out events that fail the checks of their masses or charges")
        ->group("Reading");
    add_allow_repeats(sub);
  }
};

}  // namespace amp::detail
