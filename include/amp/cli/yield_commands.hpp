// Each command of a yield fit is a few library calls.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <amp/cli/inputs.hpp>
#include <amp/cli/outputs.hpp>
#include <amp/cli/program.hpp>
#include <amp/io/table_file.hpp>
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
      std::vector<table_source> data;
      for (const std::string& file : given_.tables) data.push_back(table_file(file, format_of(given_, given_.reading)));
      results_.fit = fit(results_.model, data, options_);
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
      if (tables.size() > 1) path.replace_filename(path.stem().string() + '-' + name + path.extension().string());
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
