// Each command of a yield fit is a few library calls.
#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <amp/cli/inputs.hpp>
#include <amp/cli/outputs.hpp>
#include <amp/cli/program.hpp>
#include <amp/io/table_file.hpp>
#include <amp/kinematics/repeat_watch.hpp>
#include <amp/report/yield_report.hpp>
#include <amp/yields/simulation.hpp>

namespace amp::detail {

/// Puts the files of --data in the order of the parts.
inline std::vector<std::string> files_by_part(const yield_model& model, const std::vector<std::string>& given) {
  const std::vector<std::string> names = part_names(model);
  std::vector<std::string> files(names.size());
  std::size_t named = 0;
  for (const std::string& text : given) {
    const std::size_t equals = text.find('=');
    std::error_code ignored;
    if (equals == std::string::npos || std::filesystem::exists(text, ignored)) continue;
    const auto part = std::ranges::find(names, text.substr(0, equals));
    if (part == names.end()) throw unknown_name("part", text.substr(0, equals), names);
    files[part - names.begin()] = text.substr(equals + 1);
    ++named;
  }
  if (named == 0) return given;
  if (named != given.size() || named != files.size() || std::ranges::count(files, "") != 0)
    throw input_error("give --data PART=FILE once for each of " + joined(names, ", ") + ", or all files in that order");
  return files;
}

/// Each of --veto holds for every spectrum that has its observable.
inline yield_terms vetoed(yield_terms terms, const arguments& given) {
  for (const observable& range : vetoes_of(given)) {
    std::vector<std::string> known;
    for (fitted_part& part : terms.parts) {
      auto* events = std::get_if<spectrum>(&part);
      for (const observable& axis : events != nullptr ? observables(events->axes()) : observables{}) {
        if (known.emplace_back(axis.name) == range.name) *events = events->vetoed(range);
      }
    }
    if (std::ranges::count(known, range.name) == 0) throw unknown_name("observable", range.name, known);
  }
  return terms;
}

/// One for each part. The same events in two would count twice.
inline std::vector<table_source> tables_of(const yield_model& model, const arguments& given) {
  const std::vector<std::string>& cuts = given.reading.cuts;
  if (cuts.size() > 1 && cuts.size() != given.tables.size())
    throw input_error("give one --cut for all parts, or one for each in their order");
  std::vector<table_source> data;
  std::set<std::vector<std::string>> seen;
  for (const std::string& list : given.tables) {
    sample_files own;
    if (cuts.size() > 1) own.cut = cuts[data.size()];
    const event_format format = format_of(given, given.reading, own);
    const auto* events =
        data.size() < model.parts().size() ? std::get_if<spectrum>(&model.parts()[data.size()]) : nullptr;
    for (const auto& [path, tree] :
         events != nullptr && !given.allow_repeats ? files_in(list) : std::vector<listed_file>{}) {
      std::vector<std::string> rows{std::filesystem::weakly_canonical(path).string(), tree, format.cut};
      for (const observable& axis : events->axes())
        rows.push_back(fmt::format("{} {} {}", axis.name, axis.low, axis.high));
      if (!seen.insert(rows).second) throw repeats_fault(path, 1, "are in two parts of the fit");
    }
    data.push_back(table_file(list, format));
  }
  return data;
}

class yield_command {
 public:
  yield_command(const yield_model& model, const std::vector<yield_variation>& variations, const arguments& given,
                outputs& output)
      : variations_(variations),
        given_(given),
        output_(output),
        options_{.starts = given.starts, .seed = given.seed, .threads = given.threads},
        results_{model} {}

  [[nodiscard]] exit_status run() {
    if (given_.command == "generate") return write_simulated();
    if (given_.command == "describe") output_.say(describe(results_.model));
    if (given_.command == "systematics" && variations_.empty() && results_.model.sources().empty())
      throw input_error("the model's file declares no variations; give them as run(model, variations, argc, argv)");
    options_.monitor = output_.monitor();
    if (!given_.tables.empty()) {
      results_.fit = fit(results_.model, tables_of(results_.model, given_), options_);
      if (results_.fit->converged) study(*results_.fit);
    } else if (given_.command == "toys") {
      results_.toys = toys(results_.model, given_.count, options_);
    }
    output_.say(summary(results_));
    if (given_.command == "sweights" && results_.fit->converged) {
      write_table(given_.out, sweights(*results_.fit, given_.part));
      output_.say("\nWrote the sWeights to " + given_.out + '\n');
    }
    output_.finish(results_);
    return has_converged() ? exit_status::success : exit_status::not_converged;
  }

 private:
  [[nodiscard]] bool wants(const char* study) const { return given_.command == study || given_.command == "analyse"; }

  void study(yield_fit& best) {
    if (given_.asymmetric || given_.command == "analyse") results_.intervals = asymmetric_errors(best, options_);
    if (wants("significance")) {
      auto names = given_.scanned.empty() ? best.model().yield_parameters() : given_.scanned;
      if (given_.scanned.empty())
        std::erase_if(names, [&](const std::string& name) { return best.model()[name].low > 0; });
      for (const std::string& name : names) results_.significances.push_back(significance(best, name));
    }
    for (const std::string& name : given_.command == "limit" ? given_.scanned : std::vector<std::string>{})
      results_.limits.push_back(upper_limit(best, name, {given_.confidence, given_.relative_error}));
    if (given_.command == "scan") results_.scan = scan(best, scan_axes_of(given_), options_);
    if (wants("systematics")) best = systematics(best, variations_, options_);
    if (wants("toys") && given_.count > 0 && !best.floating.empty()) results_.toys = toys(best, given_.count, options_);
  }

  [[nodiscard]] bool has_converged() const {
    return (!results_.fit || results_.fit->converged) && (!results_.scan || results_.scan->converged()) &&
           (!results_.toys || results_.toys->mostly_converged()) &&
           std::ranges::all_of(results_.intervals, &interval::converged) &&
           std::ranges::all_of(results_.significances, &yield_significance::converged) &&
           std::ranges::all_of(results_.limits, &upper_limit_result::converged);
  }

  exit_status write_simulated() {
    const std::vector<data_table> tables = generate(results_.model, given_.seed);
    std::vector<std::string> paths;
    for (const fitted_part& part : results_.model.parts()) {
      std::filesystem::path path = given_.out;
      std::string name = name_of(part);
      std::ranges::replace(name, '/', '_');
      if (tables.size() > 1) {
        const std::filesystem::path inner = path.extension() == ".gz" ? path.stem() : path.filename();
        path.replace_filename(path.filename().string().insert(inner.stem().string().size(), '-' + name));
      }
      output_.check(paths.emplace_back(path.string()), "--out");
    }
    for (std::size_t k = 0; k < tables.size(); ++k) {
      write_table(paths[k], tables[k]);
      output_.say(fmt::format("Wrote {} rows of {} to {} (seed {})\n", tables[k].size(), tables[k].source, paths[k],
                              given_.seed));
    }
    return exit_status::success;
  }

  const std::vector<yield_variation>& variations_;
  const arguments& given_;
  outputs& output_;
  fit_options options_;
  yield_results results_;
};

}  // namespace amp::detail
