// The samples, efficiency and background that the command line and the model's file ask for together.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <amp/amplitude/map_file.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/run_amplitudes.hpp>
#include <amp/cli/reading_arguments.hpp>

namespace amp::detail {

inline void assign(sample_files& files, const std::string& option, const std::string& text) {
  static const std::map<std::string, std::string sample_files::*> members{
      {"--data", &sample_files::data},
      {"--mc", &sample_files::mc},
      {"--purity", &sample_files::purity},
      {"--weights", &sample_files::weights},
      {"--generated", &sample_files::generated},
      {"--tag", &sample_files::tag},
      {"--pair-state", &sample_files::pair_state},
      {"--tag-data", &sample_files::tag_data},
      {"--tag-mc", &sample_files::tag_mc},
      {"--background-sample", &sample_files::background_sample},
      {"--background-histogram", &sample_files::background_histogram}};
  if (option.ends_with("-cut")) {
    (option == "--cut" ? files.cut : files.mc_cut) = text;
  } else if (text.empty()) {
    throw input_error(option + " is empty");
  } else {
    files.*members.at(option) = text;
  }
}

/// Pairs the files in order. An option that is given for fewer than all samples belongs to the one that it follows. A
/// single cut holds for all.
inline std::vector<sample_files> pair_samples(std::vector<model_edit> given) {
  const auto count = [&](const std::string& option) { return std::ranges::count(given, option, &model_edit::option); };
  for (const std::string option : {"--cut", "--mc-cut"}) {
    if (count(option) == 1) std::erase_if(given, [&](const model_edit& each) { return each.option == option; });
  }
  if (count("--mc") > 0 && count("--data") > 0 && count("--data") != count("--mc"))
    throw input_error("each --data needs one --mc");
  std::vector<sample_files> samples(std::max({count("--data"), count("--mc"), std::ptrdiff_t{1}}));
  const bool interleaved = std::ranges::adjacent_find(given, {}, &model_edit::option) == given.end();
  std::map<std::string, std::size_t> reached;
  for (const auto& [option, text] : given) {
    const std::size_t begun = std::max(reached["--data"], reached["--mc"]);
    if (option == "--conjugate") {
      const bool has_one_file = count("--mc") == 0 || count("--data") == 0;
      if (begun == 0 || !(has_one_file || (interleaved && reached["--data"] == reached["--mc"])))
        throw input_error("put --conjugate right after the --data and --mc that it belongs to");
      samples[begun - 1].conjugate = true;
      continue;
    }
    const bool in_order = count(option) == std::ssize(samples);
    if (!in_order && (!interleaved || begun <= reached[option])) {
      throw input_error("give one " + option +
                        " for each sample, or put it right after the --data and --mc that it belongs to");
    }
    reached[option] = in_order ? reached[option] + 1 : begun;
    assign(samples[reached[option] - 1], option, text);
  }
  return samples;
}

/// "0.95", or "0.95:0.01" for a constraint.
inline parameter known_value_in(const std::string& text, const std::string& option) {
  if (text.find(':') == std::string::npos) return number_in(text, option);
  const auto [mean, sigma] = range_in(text, option + " " + text);
  return param(mean).constrained(mean, sigma);
}

/// That, or "free".
inline parameter purity_in(const std::string& text) {
  if (text.empty()) return 1;
  return text == "free" ? param(0.9).floating() : known_value_in(text, "--purity");
}

/// Without the samples' efficiencies.
inline cp_options cp_options_of(const arguments& given, const std::vector<sample>& samples) {
  const auto has_flavour = [&](bool conjugate) {
    return std::ranges::count(samples, conjugate, &sample::conjugate) != 0;
  };
  const auto asymmetry_in = [&](const std::string& text, const std::string& option) -> parameter {
    if (text.empty()) return 0;
    if (!has_flavour(false) || !has_flavour(true))
      throw input_error(option + " needs samples of both flavours, one of them with --conjugate");
    return known_value_in(text, option);
  };
  return {asymmetry_in(given.production_asymmetry, "--production-asymmetry"),
          asymmetry_in(given.detection_asymmetry, "--detection-asymmetry")};
}

inline event_function selection_of(const arguments& given, const analysis_setup& setup) {
  event_function selection = setup.selection;
  for (const observable& range : vetoes_of(given)) selection = selection * veto(range.name, range.low, range.high);
  return selection;
}

inline binned_map map_in(const std::string& file, const arguments& given) {
  const std::string* text = given.held_text(file);
  return text != nullptr ? json_map(file, text) : map_file(file);
}

inline event_function efficiency_of(const arguments& given, const analysis_setup& setup) {
  if (given.efficiency.empty()) return setup.efficiency;
  return given.efficiency == "flat" ? event_function(1) : map_in(given.efficiency, given);
}

/// A sample's own option comes first, then --flat-background, then the model's file.
inline background_shape background_of(const sample_files& files, const arguments& given, const analysis_setup& setup) {
  if (!files.background_sample.empty() && !files.background_histogram.empty())
    throw input_error("a sample takes --background-sample or --background-histogram, not both");
  if (!files.background_histogram.empty()) return background_histogram{map_in(files.background_histogram, given)};
  background_shape shape = given.flat_background ? event_function(1) : setup.background;
  if (!files.background_sample.empty())
    shape = kernel_estimate{events_in(files.background_sample, given, given.background_reading, files)};
  if (auto* estimate = std::get_if<kernel_estimate>(&shape)) {
    if (!given.kernel_variables.empty()) estimate->variables = given.kernel_variables;
    estimate->smoothing *= given.smoothing;
  }
  return shape;
}

inline c_parity pair_state_in(const std::string& text) {
  if (!text.empty() && text != "odd" && text != "even") throw unknown_name("--pair-state", text, {"odd", "even"});
  return text == "even" ? c_parity::even : c_parity::odd;
}

/// The command line overrides the model's file.
inline phase_binning binning_of(const arguments& given, const analysis_setup& setup) {
  if (given.binning.empty()) return given.bins > 0 ? phase_binning{given.bins} : setup.binning;
  const binned_map numbers = map_in(given.binning, given);
  return {static_cast<std::size_t>(std::clamp(std::ranges::max(numbers.values), 0.0, 1e6)), numbers};
}

inline sample sample_of(const sample_files& files, const arguments& given, const analysis_setup& setup) {
  sample group{.purity = purity_in(files.purity),
               .background = background_of(files, given, setup),
               .selection = selection_of(given, setup),
               .conjugate = files.conjugate,
               .plain_weights = given.plain_weights,
               .tag = files.tag,
               .pair_state = pair_state_in(files.pair_state)};
  if (!files.tag_data.empty()) group.tag_data = events_in(files.tag_data, given, given.tag_reading, files);
  if (!files.tag_mc.empty()) group.tag_mc = events_in(files.tag_mc, given, given.tag_reading, files);
  if (!files.data.empty()) group.data = events_in(files.data, given, given.reading, files);
  if (!files.weights.empty()) {
    if (files.data.empty()) throw input_error("--weights needs --data");
    const event_format format = format_of(given, given.reading, files);
    group.data = with_weights(
        group.data, table_file(files.weights, {.held = format.held}),
        given.weights_column.empty() ? "signal" : given.weights_column,
        [format, list = files.data](const reaction& process) { return uncut_rows(list, process, format); });
  }
  if (files.mc.empty()) {
    group.efficiency = efficiency_of(given, setup);
    if (!given.mc_reading.flat_in_square.empty()) throw input_error("--mc-square needs --mc");
    if (!files.data.empty() && !group.efficiency)
      throw input_error("each --data needs one --mc, or else an --efficiency (a map, or 'flat')");
  } else {
    if (!given.efficiency.empty())
      throw input_error("the events of --mc carry the efficiency already, so there can be no --efficiency");
    group.mc = events_in(files.mc, given, given.mc_reading, files);
  }
  const bool has_own_shape = !files.background_sample.empty() || !files.background_histogram.empty();
  if (has_own_shape && files.purity.empty() && !given.flat)
    throw input_error("a sample with a background needs its --purity");
  return group;
}

inline std::vector<sample> samples_of(const arguments& given, const analysis_setup& setup) {
  std::vector<sample> all;
  for (const auto& files : given.samples) all.push_back(sample_of(files, given, setup));
  if (given.flat_background && !given.flat &&
      std::ranges::all_of(given.samples, [](const sample_files& files) { return files.purity.empty(); }))
    throw input_error("--flat-background needs a --purity");
  if (!given.weights_column.empty() &&
      std::ranges::all_of(given.samples, [](const sample_files& files) { return files.weights.empty(); }))
    throw input_error(
        fmt::format("--weights-column needs --weights; a column of the events is taken with --rename {}=weight",
                    given.weights_column));
  const auto has_kernels = [](const sample& group) {
    return std::holds_alternative<kernel_estimate>(group.background);
  };
  if ((!given.kernel_variables.empty() || given.smoothing != 1) && std::ranges::none_of(all, has_kernels)) {
    throw input_error("--kernel-variables and --smoothing need a --background-sample");
  }
  return all;
}

}  // namespace amp::detail
