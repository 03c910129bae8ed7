// Each command is a few library calls.
#pragma once

#include <string>

#include <fmt/core.h>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/cli/exit_status.hpp>
#include <amp/cli/fit_commands.hpp>
#include <amp/io/describe.hpp>

namespace amp::detail {

class command_runner {
 public:
  command_runner(const amplitude_model& model, const analysis_setup& setup, const arguments& given, outputs& output)
      : model_(model), setup_(setup), given_(given), output_(output) {}

  [[nodiscard]] exit_status run() const {
    if (given_.command == "describe") {
      output_.say(describe(model_));
      output_.finish(result_parts{}, model_);
    } else if (given_.command == "eval") {
      run_eval();
    } else if (given_.command == "read") {
      run_read();
    } else if (given_.command == "generate") {
      run_generate();
    } else if (given_.command == "fractions") {
      const auto table = fractions(model_, {.seed = given_.seed, .threads = given_.threads});
      output_.say(summary(table));
      output_.finish(result_parts{.fractions = table}, model_);
    } else if (given_.command == "bench") {
      const auto times = benchmark(model_, samples_of(given_, setup_), {.threads = given_.threads});
      output_.say(summary(times));
      output_.finish(result_parts{.benchmark = times}, model_);
    } else if (!fit_command(model_, setup_, given_, output_).run()) {
      return exit_status::not_converged;
    }
    return exit_status::success;
  }

 private:
  void run_eval() const {
    output_file file(given_.out);
    for (const auto& term : amplitude_names(model_))
      file.write(csv_field(term + "_re") + ',' + csv_field(term + "_im") + ',');
    file.write("intensity\n");
    std::size_t events = 0;
    const auto write = [&](const amplitude_table& part) {
      std::string text;
      auto amplitude = part.amplitudes.begin();
      for (const double intensity : part.intensity) {
        for (std::size_t t = 0; t < part.terms.size(); ++t, ++amplitude) {
          text += fmt::format("{:.17g},{:.17g},", amplitude->real(), amplitude->imag());
        }
        text += fmt::format("{:.17g}\n", intensity);
      }
      file.write(text);
      events += part.size();
    };
    output_.say_notes(
        evaluate_in_parts(model_, events_in(given_.events, given_, given_.reading), write, given_.threads));
    file.commit();
    output_.say(fmt::format("Wrote {} terms at {} events to {}\n", model_.term_names().size(), events, given_.out));
  }

  void run_read() const {
    std::vector<std::string> notes;
    const event_table events =
        read_events(events_in(given_.events, given_, given_.reading), model_.process(), &notes, given_.threads);
    output_.say_notes(notes);
    output_.say(summary(events, model_.process()));
    if (given_.out.empty()) return;
    write_events(given_.out, events, model_.process(), given_.threads);
    output_.say("Wrote them to " + given_.out + '\n');
  }

  void run_generate() const {
    const sample kind = samples_of(given_, setup_).front();
    if (kind.purity.is_floating) throw input_error("--purity is a plain number here");

    const auto events = generate(model_, given_.count,
                                 {given_.flat, given_.seed, given_.threads, kind.efficiency, kind.selection,
                                  kind.purity.value, kind.background, output_.on_progress()});
    write_events(given_.out, events, model_.process(), given_.threads);
    output_.say(fmt::format(
        "Wrote {} simulated events of {}{}{} to {} (seed {})\n", events.size(),
        given_.flat ? "flat phase space" : "the model", kind.has_background() ? " and its background" : "",
        kind.efficiency || kind.selection ? ", after the efficiency and vetoes," : "", given_.out, given_.seed));
  }

  const amplitude_model& model_;
  const analysis_setup& setup_;
  const arguments& given_;
  outputs& output_;
};

}  // namespace amp::detail
