// The samples, efficiency and background that the command line and the model's file ask for together.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/profile_scan.hpp>
#include <amp/cli/arguments.hpp>
#include <amp/cli/run.hpp>
#include <amp/io/event_file.hpp>
#include <amp/io/map_file.hpp>
#include <amp/io/table_file.hpp>
#include <amp/spectrum/observable.hpp>

namespace amp::detail {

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

/// Each is "NAME" or "NAME=LOW:HIGH".
inline std::vector<scan_axis> scan_axes_of(const arguments& given) {
  std::vector<scan_axis> axes;
  for (const std::string& text : given.scanned) {
    const std::size_t equals = text.rfind('=');
    axes.push_back({text.substr(0, equals), {}, given.points});
    if (equals != std::string::npos) axes.back().range = range_in(text.substr(equals + 1), "scan " + text);
  }
  return axes;
}

/// `own` are the options for this kind of file, which take the place of the general ones. So do those of its sample.
inline event_format format_of(const arguments& given, const reading_options& own, const sample_files& files = {}) {
  const reading_options& general = given.reading;
  const auto either = [&](auto member) { return (own.*member).empty() ? general.*member : own.*member; };
  const auto for_all = [](const reading_options& options) {
    return options.cuts.size() == 1 ? std::optional(options.cuts[0]) : std::nullopt;
  };
  const std::string of_sample = files.cut.value_or(for_all(general).value_or(""));
  const auto of_kind = &own == &given.mc_reading && files.mc_cut ? files.mc_cut : for_all(own);
  event_format format{.particles = either(&reading_options::particles),
                      .columns = either(&reading_options::columns),
                      .renamed_may_be_absent = own.renamed.empty(),
                      .tree = either(&reading_options::tree),
                      .cut = of_kind.value_or(of_sample),
                      .mass_constraint = given.mass_constraint,
                      .drop_bad_events = given.drop_bad_events,
                      .allow_repeats = given.allow_repeats};
  for (const std::string& text : either(&reading_options::renamed)) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw input_error("--rename " + text + ": write it as OLD=NEW");
    format.renamed[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return format;
}

inline event_source events_in(const std::string& list, const arguments& given, const reading_options& own,
                              const sample_files& files = {}) {
  return event_file(list, format_of(given, own, files));
}

/// Each is "NAME=LOW:HIGH".
inline observables vetoes_of(const arguments& given) {
  observables ranges;
  for (const auto& text : given.vetoes) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw input_error("--veto " + text + ": write it as m23=LOW:HIGH");
    const auto [low, high] = range_in(text.substr(equals + 1), "--veto " + text);
    ranges.push_back({text.substr(0, equals), low, high});
  }
  return ranges;
}

inline event_function selection_of(const arguments& given, const analysis_setup& setup) {
  event_function selection = setup.selection;
  for (const observable& range : vetoes_of(given)) selection = selection * veto(range.name, range.low, range.high);
  return selection;
}

inline event_function efficiency_of(const arguments& given, const analysis_setup& setup) {
  if (given.efficiency.empty()) return setup.efficiency;
  return given.efficiency == "flat" ? event_function(1) : map_file(given.efficiency);
}

/// A sample's own option comes first, then --flat-background, then the model's file.
inline background_shape background_of(const sample_files& files, const arguments& given, const analysis_setup& setup) {
  if (!files.background_sample.empty() && !files.background_histogram.empty())
    throw input_error("a sample takes --background-sample or --background-histogram, not both");
  if (!files.background_histogram.empty()) return background_histogram{map_file(files.background_histogram)};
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
  const binned_map numbers = map_file(given.binning);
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
    group.data = with_weights(group.data, table_file(files.weights), given.weights_column);
  }
  if (files.mc.empty()) {
    group.efficiency = efficiency_of(given, setup);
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
  const auto has_kernels = [](const sample& group) {
    return std::holds_alternative<kernel_estimate>(group.background);
  };
  if ((!given.kernel_variables.empty() || given.smoothing != 1) && std::ranges::none_of(all, has_kernels)) {
    throw input_error("--kernel-variables and --smoothing need a --background-sample");
  }
  return all;
}

}  // namespace amp::detail
