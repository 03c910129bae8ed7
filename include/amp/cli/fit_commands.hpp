// The commands that fit: fit, significance, scan, toys, systematics and analyse.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include <amp/branching/efficiency.hpp>
#include <amp/cli/inputs.hpp>
#include <amp/cli/outputs.hpp>
#include <amp/model/flavours.hpp>
#include <amp/report/summary.hpp>

namespace amp::detail {

class fit_command {
 public:
  fit_command(const amplitude_model& model, const analysis_setup& setup, const arguments& given, outputs& output)
      : model_(model),
        setup_(setup),
        given_(given),
        output_(output),
        samples_(by_flavour(model, samples_of(given, setup), given.threads)),
        cp_options_(cp_options_of(given, samples_)),
        options_{.starts = given.starts, .seed = given.seed, .threads = given.threads, .monitor = output.monitor()} {}

  /// Whether every fit converged. Toys only count theirs, unless most failed.
  bool run() {
    const std::string& command = given_.command;
    if (command == "systematics" && setup_.systematics.empty()) {
      throw input_error(
          "the model's file declares no variations; give them as run(model, {.systematics = ...}, argc, argv)");
    }
    if (samples_.size() > given_.samples.size() &&
        std::ranges::any_of(given_.samples, [](const sample_files& files) { return !files.generated.empty(); }))
      throw input_error("--generated needs a sample for each flavour; give the files twice, each with a --cut");
    if (wants_phases()) require_self_conjugate(model_);
    if (command == "toys") {
      run_toys(model_, given_.count, given_.starts);
      output_.finish(parts_, parts_.toys->truth);
      return parts_.toys->mostly_converged();
    }
    // A plain fit streams its events.
    if (command != "fit" && command != "scan") samples_ = load(model_, samples_, given_.threads);
    bool good = false;
    try {
      good = command == "scan" ? run_scan() : run_fit();
    } catch (const std::runtime_error& error) {
      // What `analyse` had finished is still worth having. Another process's input_error is a process_failure here.
      if (command != "analyse" || !parts_.fit) throw;
      parts_.fit->notes.push_back(std::string("the analysis is incomplete: ") + error.what());
      output_.finish(parts_, parts_.fit->model);
      throw;
    }
    output_.finish(parts_, parts_.fit->model);
    return good;
  }

 private:
  [[nodiscard]] bool wants_plots() const { return !given_.report.empty(); }
  [[nodiscard]] bool wants_goodness() const { return wants_plots() || given_.goodness || given_.command == "analyse"; }
  [[nodiscard]] bool wants_phases() const { return given_.phases || given_.bins > 0 || !given_.binning.empty(); }
  [[nodiscard]] bool wants(const char* study) const { return given_.command == study || given_.command == "analyse"; }

  bool run_fit() {
    if (given_.command == "fit" && !given_.processes.is_alone()) {
      parts_.fit = fit_on_shares();
    } else {
      if (wants_goodness() || given_.asymmetric) samples_ = load(model_, samples_, given_.threads);
      parts_.fit = fit(model_, samples_, options_);
    }
    if (parts_.fit->converged && given_.stepwise) {
      auto found = stepwise_search(*parts_.fit, samples_, given_.threshold, options_);
      parts_.fit = std::move(found.fit);
      parts_.significance = std::move(found.significance);
      parts_.search = std::move(found.steps);
      output_.say(summary(parts_.search) + '\n');
    }
    if (!describe_fit()) return false;
    const fit_result& nominal = *parts_.fit;
    if (given_.asymmetric && !given_.own_shard) {
      parts_.intervals = asymmetric_errors(nominal, samples_, options_);
      output_.say(summary(parts_.intervals, nominal));
    }
    const auto more_toys = [&] {
      if (given_.command == "analyse" && !nominal.floating.empty()) run_toys(nominal.model, given_.count, 0);
    };
    run_independent({[&] { run_significance(nominal); }, [&] { run_systematics(nominal); }, more_toys});
    return std::ranges::all_of(parts_.intervals, &interval::converged) &&
           (!parts_.significance || parts_.significance->converged()) &&
           (!parts_.systematics || parts_.systematics->converged()) &&
           (!parts_.toys || parts_.toys->mostly_converged());
  }

  /// The processes divide the events, and so not the starts.
  [[nodiscard]] fit_result fit_on_shares() const {
    fit_options options = options_;
    options.processes = given_.processes;
    options.monitor.divisions.pop_back();
    return fit(model_, samples_, options);
  }

  void run_significance(const fit_result& nominal) {
    if (!wants("significance")) return;
    if (!parts_.significance) parts_.significance = significance(nominal, samples_, options_);
    output_.say(summary(*parts_.significance, nominal.model));
  }

  void run_systematics(const fit_result& nominal) {
    if (!wants("systematics") || setup_.systematics.empty()) return;
    parts_.systematics = systematics(nominal, samples_, setup_.systematics, options_);
    parts_.toys = parts_.systematics->toys;
    output_.say(summary(*parts_.systematics, nominal.model));
  }

  bool run_scan() {
    const std::vector<scan_axis> axes = scan_axes_of(given_);
    for (std::size_t k = 0; k < samples_.size(); ++k) {
      if (std::ranges::count(axes, purity_name(samples_[k], k), &scan_axis::parameter) != 0)
        samples_[k].purity.is_floating = true;
    }
    samples_ = load(model_, samples_, given_.threads);
    parts_.scan = scan(model_, samples_, axes, options_);
    parts_.fit = parts_.scan->fit;
    if (describe_fit()) output_.say(summary(*parts_.scan));
    return parts_.scan->converged();
  }

  /// The toys of a variation are not made again.
  void run_toys(const amplitude_model& truth, std::size_t count, std::size_t starts) {
    toy_options options{given_.toy_events, given_.sideband, options_};
    options.fit.starts = starts;
    if (count > 0 && !(parts_.toys && parts_.toys->count == count)) parts_.toys = toys(truth, samples_, count, options);
    if (parts_.toys) output_.say(summary(*parts_.toys));
  }

  /// Adds what comes with every fit. False if it did not converge.
  bool describe_fit() {
    const fit_result& result = *parts_.fit;
    output_.say(summary(result));
    if (given_.own_shard) return result.converged;
    const bool writes = given_.processes.is_first();
    if (writes && wants_plots() && std::isfinite(result.nll))
      parts_.projections = project(result.model, samples_, given_.threads);
    if (!result.converged) return false;
    parts_.fractions = fractions(
        result, {.seed = given_.seed, .threads = given_.threads, .draws = given_.draws, .monitor = options_.monitor});
    const bool both_flavours = std::ranges::any_of(samples_, &sample::conjugate);
    output_.say(both_flavours ? "\nFor " + result.model.process().text() + ":\n" : "\n");
    output_.say(summary(*parts_.fractions));
    if (!writes) return true;
    add_efficiencies(result);
    if (!result.rates.empty()) add_cp_asymmetries(result);
    if (wants_phases()) {
      parts_.phases = strong_phases(
          result, {.binning = binning_of(given_, setup_), .seed = given_.seed, .threads = given_.threads});
      output_.say(summary(*parts_.phases));
    }
    if (wants_goodness()) {
      parts_.goodness_of_fit = goodness_of_fit(result, samples_, given_.threads);
      output_.say(summary(*parts_.goodness_of_fit));
    }
    return true;
  }

  void add_cp_asymmetries(const fit_result& result) {
    if (!cp_options_.mean_efficiencies.empty() && cp_options_.mean_efficiencies.size() != samples_.size())
      throw input_error("CP asymmetries need --generated for every sample, or for none");
    cp_options_.integration = {.seed = given_.seed, .threads = given_.threads};
    parts_.cp_asymmetries = cp_asymmetries(result, cp_options_);
    output_.say(summary(*parts_.cp_asymmetries));
  }

  /// Of the samples that have generated events. Data without a background in the fit give CLEO's estimate too.
  void add_efficiencies(const fit_result& result) {
    for (std::size_t k = 0; k < given_.samples.size(); ++k) {
      const sample_files& files = given_.samples[k];
      if (files.generated.empty()) continue;
      if (files.mc.empty()) throw input_error("--generated needs the accepted events of --mc");
      if (!files.tag.empty()) throw input_error("--generated gives the efficiency of a sample without a tag");
      const sample group = load(model_, {samples_[k]}, given_.threads)[0];
      const reaction process = (group.conjugate ? model_.conjugate() : model_).process();
      const efficiency_samples simulated{group.mc, events_in(files.generated, given_, given_.generated_reading, files),
                                         group.conjugate};
      const std::string name = fmt::format("sample{}", k + 1);
      parts_.efficiencies.push_back({name, efficiency(result, simulated, given_.threads)});
      if (!result.rates.empty())
        cp_options_.mean_efficiencies.push_back(flat_efficiency(process, simulated, given_.threads));
      if (group.has_background()) continue;
      const event_function learnt = learnt_efficiency(process, simulated, given_.threads);
      parts_.efficiencies.push_back(
          {name + ".from_data", mean_efficiency(learnt, process, group.data, given_.threads)});
    }
    output_.say(summary(measurement_section{"", "Efficiencies", parts_.efficiencies, true}));
  }

  const amplitude_model& model_;
  const analysis_setup& setup_;
  const arguments& given_;
  outputs& output_;
  std::vector<sample> samples_;
  cp_options cp_options_;
  fit_options options_;
  result_parts parts_;
};

}  // namespace amp::detail
