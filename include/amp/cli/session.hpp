// One run of a command: its problem, what has been found so far, and where that goes.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include <amp/cli/frontend.hpp>
#include <amp/cli/outputs.hpp>
#include <amp/report/veil.hpp>

namespace amp::detail {

class session {
 public:
  session(const frontend& of, const arguments& parsed, outputs& to, std::unique_ptr<problem> edited)
      : kind(of),
        given(parsed),
        output(to),
        model(std::move(edited)),
        options{.starts = given.starts,
                .seed = given.seed,
                .threads = given.threads,
                .device = {given.device.empty() ? "cpu" : given.device, given.processes}} {
    if (given.traits.data != data_use::none) kind.add_data(*model, given);
    const auto is_blind = [](const parameter& p) { return p.blind.has_value(); };
    if (given.traits.fits) options.monitor = output.monitor(std::ranges::any_of(model->parameters(), is_blind));
    // Events that were simulated at the blinded values would show the offset in their own fit.
    if (!given.traits.fits && given.command != "generate" && has_secrets(model->parameters())) model->hide_values();
  }

  const frontend& kind;
  const arguments& given;
  outputs& output;
  std::unique_ptr<problem> model;
  fit_options options;
  solution best;
  study_results results;  ///< With the true values.
  veil blind;             ///< Of the problem that the results are of.

  /// The nominal fit. A plain one streams its events, and its processes share them. For any other the processes divide
  /// the starts, and each keeps all events.
  void find_minimum(const std::vector<std::string>& earlier_notes = {}) {
    const bool is_plain = given.command == "fit";
    const bool reads_again = given.goodness || given.asymmetric || !given.report.empty();
    if (!is_plain || (reads_again && given.processes.is_alone())) model->load(given.threads);
    fit_options own = options;
    if (is_plain) own.processes = given.processes;
    best = fit(*model, own);
    best.notes.insert(best.notes.begin(), earlier_notes.begin(), earlier_notes.end());
    blind = veil(*best.fitted, {.seed = given.seed, .threads = given.threads});
  }

  /// Shows the nominal fit and, if it has converged, goes on with `studies`. Then it writes the outputs.
  void after_fit(const std::function<void()>& studies) {
    results.fit = best;
    try {
      show();
      if (!given.own_shard) {
        own_sections_ = kind.examine(*best.fitted, given, options.monitor);
        // The tables of fractions quote these intervals, and so are shown after them.
        if (best.converged && given.asymmetric) results.intervals = asymmetric_errors(best, options);
        report(own_sections_, *best.fitted);
      }
      if (best.converged) studies();
    } catch (const std::runtime_error& error) {
      // What `analyse` had finished is still worth having. Another process's input_error is a process_failure here.
      if (given.command != "analyse") throw;
      results.fit->notes.push_back(std::string("the analysis is incomplete: ") + error.what());
      finish();
      throw;
    }
    finish();
  }

  /// The results are now those of this problem.
  void examine(const problem& reported) { report(kind.examine(reported, given, options.monitor), reported); }

  void report(reporter own, const problem& reported) {
    own_sections_ = std::move(own);
    blind = veil(reported, {.seed = given.seed, .threads = given.threads});
    used_ = shown_copy(reported)->used_parameters();
    show();
  }

  /// Prints each section that has not been printed as it stands now.
  void show() {
    for (const section& each : whole().sections) {
      if (each.takes_systematics && awaits_systematics_ && !results.systematics) continue;
      const std::string text = terminal_text({each});
      if (printed_.insert(text).second) output.say(text);
    }
  }

  void finish() {
    if (std::exchange(awaits_systematics_, false)) show();
    output.finish([&](const std::optional<provenance>& origin) {
      results.origin = origin;
      return whole();
    });
  }

  /// It refers to this session, until the next call.
  [[nodiscard]] document whole() {
    shown_ = blind(results);
    return with_studies(own_sections_ ? own_sections_(shown_) : document{}, used_, shown_);
  }

 private:
  bool awaits_systematics_ = kind.has_systematics && contains(given.traits.divided_stages, "variations");
  reporter own_sections_;
  study_results shown_;
  std::vector<parameter> used_;
  std::set<std::string> printed_;
};

}  // namespace amp::detail
