// Each command is a few library calls.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <amp/analysis/evaluate.hpp>
#include <amp/analysis/generate.hpp>
#include <amp/cli/arguments.hpp>
#include <amp/io/event_file.hpp>
#include <amp/io/output_file.hpp>
#include <amp/io/result_file.hpp>
#include <amp/report/describe.hpp>
#include <amp/report/summary.hpp>

namespace amp::detail {

enum class exit_status { success = 0, not_converged = 1, bad_input = 2 };

class command_runner {
 public:
  command_runner(const amplitude_model& model, const arguments& given, std::ostream& out)
      : model_(model), given_(given), out_(out) {}

  [[nodiscard]] exit_status run() const {
    check_output();
    if (given_.command == "fit") return run_fit();
    if (given_.command == "describe") report(describe(model_), model_, {});
    if (given_.command == "eval") run_eval();
    if (given_.command == "generate") run_generate();
    if (given_.command == "fractions") {
      const auto table = fractions(model_, integration());
      report(summary(table), model_, {.fractions = &table});
    }
    if (given_.command == "bench") {
      const auto times = benchmark(model_, samples(), {.threads = given_.threads});
      report(summary(times), model_, {.benchmark = &times});
    }
    return exit_status::success;
  }

 private:
  /// Before any long work: the output can be written, and is none of the inputs.
  void check_output() const {
    if (given_.out.empty()) return;
    std::vector<std::string> inputs{given_.from, given_.events};
    for (const auto& files : given_.samples) inputs.insert(inputs.end(), {files.data, files.mc});
    std::error_code absent;
    for (const auto& input : inputs) {
      if (std::filesystem::equivalent(input, given_.out, absent))
        throw input_error("--out would overwrite the input " + input);
    }
    if (!std::filesystem::is_other(given_.out, absent)) const output_file trial(given_.out);
  }

  void report(const std::string& text, const amplitude_model& model, const result_parts& parts) const {
    out_ << text << std::flush;
    if (given_.out.empty()) return;
    output_file file(given_.out);
    file.write(to_json(model, parts));
    file.commit();
  }

  [[nodiscard]] integration_options integration() const { return {.seed = given_.seed, .threads = given_.threads}; }

  [[nodiscard]] std::vector<sample> samples() const {
    std::vector<sample> all;
    all.reserve(given_.samples.size());
    for (const auto& [data, mc, purity, conjugate] : given_.samples) {
      all.push_back({event_file(data, given_.particles), event_file(mc, given_.particles), purity,
                     given_.flat_background, conjugate});
    }
    return all;
  }

  [[nodiscard]] exit_status run_fit() const {
    const auto result =
        fit(model_, samples(), {.starts = given_.starts, .seed = given_.seed, .threads = given_.threads});
    if (!result.converged) {
      report(summary(result), result.model, {.fit = &result});
      return exit_status::not_converged;
    }
    const auto table = fractions(result, integration());
    const bool both_flavours = std::ranges::any_of(given_.samples, &sample_files::conjugate);
    const std::string whose =
        both_flavours ? "\nFor " + result.model.process().text() + " (`fractions --conjugate` gives its conjugate):\n"
                      : "\n";
    report(summary(result) + whose + summary(table), result.model, {.fit = &result, .fractions = &table});
    return exit_status::success;
  }

  void run_eval() const {
    output_file file(given_.out);
    for (const auto& term : model_.term_names())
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
    evaluate_in_parts(model_, event_file(given_.events, given_.particles), write, given_.threads);
    file.commit();
    out_ << fmt::format("Wrote {} terms at {} events to {}\n", model_.term_names().size(), events, given_.out);
  }

  void run_generate() const {
    const auto events =
        generate(model_, given_.count, {.flat = given_.flat, .seed = given_.seed, .threads = given_.threads});
    write_events(given_.out, events, model_.process(), given_.threads);
    out_ << fmt::format("Wrote {} simulated events of {} to {} (seed {})\n", events.size(),
                        given_.flat ? "flat phase space" : "the model", given_.out, given_.seed);
  }

  const amplitude_model& model_;
  const arguments& given_;
  std::ostream& out_;
};

}  // namespace amp::detail
