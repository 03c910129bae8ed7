// The options by which an amplitude model gets its events. docs/command-line.md describes them.
#pragma once

#include <string>

#include <amp/cli/option_list.hpp>

namespace amp::detail {

/// With a `prefix` other than "--" they are for one kind of file, and `same_help` says which.
inline void add_reading(const option_list& add, const std::string& prefix, reading_options& target,
                        const char* same_help) {
  add.texts(prefix + "particles", target.particles, "A,B,C",
            same_help != nullptr ? same_help : "The labels of the momentum columns, in the channel's order")
      ->delimiter(',')
      ->group("Reading");
  add.table_reading(prefix, target, same_help);
}

inline void add_general_reading(const option_list& add) {
  add_reading(add, "--", add.to.reading, nullptr);
  add.flag("--mass-constraint", add.to.mass_constraint, "Scale each event's momenta onto the parent's mass")
      ->group("Reading");
  add.flag("--drop-bad-events", add.to.drop_bad_events,
           "Leave out events that fail the checks of their masses or charges")
      ->group("Reading");
}

/// For the commands that take one file of events.
inline void add_event_file(const option_list& add) {
  add.text("EVENTS", add.to.events, "FILE", "An event file")->required();
  add_general_reading(add);
}

/// An option whose value, the pair of a square Dalitz plot, may be left out.
inline CLI::Option* add_square(const option_list& add, const char* name, std::string& pair, const char* help) {
  return add.text(name, pair, "[PAIR]", help)->expected(0, 1)->default_str("12");
}

inline void add_acceptance(const option_list& add) {
  add.text("--efficiency", add.to.efficiency, "FILE|flat",
           "In place of --mc: a map, in JSON or as FILE.root:NAME, or 'flat'");
  add.texts("--veto", add.to.vetoes, "m23=LOW:HIGH",
            "Leave out a range of a mass (m) or its square (s); particles count from 1");
}

inline void add_binning(const option_list& add) {
  CLI::Option* bins = add.count("--bins", add.to.bins, 1, 1000, "The pairs of equal-phase bins; by default 8");
  add.text("--binning", add.to.binning, "FILE", "In place of those: a JSON map of the bins' numbers")->excludes(bins);
}

/// What generated events and fitted samples have in common.
inline void add_simulation(const option_list& add) {
  add.ordered("Samples", "--purity", "P[:ERROR]|free", "The signal's share: fixed, constrained or free; by default 1");
  add.ordered("Samples", "--background-sample", "FILE", "Background events, for a kernel estimate of their shape");
  add.ordered("Samples", "--background-histogram", "FILE", "Observed counts of the background, as a map");
  add.flag("--flat-background", add.to.flat_background, "The background is flat, but for the efficiency");
  add.texts("--kernel-variables", add.to.kernel_variables, "s13,s23",
            "The invariants of the kernel estimate; by default all masses")
      ->delimiter(',');
  add.number("--smoothing", add.to.smoothing, "Multiplies the kernels' widths");
  add.ordered("Samples", "--tag", "NAME", "The other D of a pair, or a B decay: cp_even, cp_odd, self, or the model's");
  add.ordered("Samples", "--pair-state", "odd|even", "The charge parity of those pairs; by default odd");
  add_acceptance(add);
  add_general_reading(add);
  add_reading(add, "--background-", add.to.background_reading, "The same for --background-sample");
}

inline void add_sample_options(const option_list& add, bool needs_data) {
  add.ordered("Samples", "--data", "FILE", "Data events; repeat for a simultaneous fit")->required(needs_data);
  add.ordered("Samples", "--mc", "FILE", "Accepted Monte Carlo events, one file for each --data");
  add.ordered("Samples", "--weights", "FILE", "A table with a weight for each event of --data, such as sWeights");
  add.text("--weights-column", add.to.weights_column, "NAME", "Of --weights; by default 'signal'");
  add.ordered("Samples", "--tag-data", "FILE", "The events of a self-conjugate tag, row for row with --data");
  add.ordered("Samples", "--tag-mc", "FILE", "Their accepted Monte Carlo events; for 'self' by default --mc");
  add.app.add_flag("--conjugate")
      ->description("The sample just named is of the CP-conjugate decay")
      ->group("Samples")
      ->take_all();
  add.flag("--plain-weights", add.to.plain_weights, "Give the likelihood of data with negative weights no floor");
  add_simulation(add);
  add_square(add, "--mc-square", add.to.mc_reading.flat_in_square,
             "The events of --mc were generated flat in the square Dalitz plot of this pair")
      ->group("Reading");
  add_reading(add, "--mc-", add.to.mc_reading, "The same for --mc");
  add_reading(add, "--tag-", add.to.tag_reading, "The same for --tag-data and --tag-mc");
}

/// What a fit gives beside its fractions.
inline void add_result_options(const option_list& add) {
  add.count("--draws", add.to.draws, 100, 1e7,
            "Also find the fractions' errors from this many draws from the covariance");
  add.flag("--phases", add.to.phases, "Also give the strong phases of a neutral D, with their errors");
  add_binning(add);
  add.text("--production-asymmetry", add.to.production_asymmetry, "A[:ERROR]",
           "Is taken out of the CP asymmetries; by default 0");
  add.text("--detection-asymmetry", add.to.detection_asymmetry, "A[:ERROR]", "Likewise");
  add.ordered("Samples", "--generated", "FILE", "The events that --mc were accepted from, for the efficiency");
  add_reading(add, "--generated-", add.to.generated_reading, "The same for --generated");
}

}  // namespace amp::detail
