// How the command line says that files are to be read.
#pragma once

#include <string>

#include <amp/cli/arguments.hpp>
#include <amp/core/observable.hpp>
#include <amp/events/event_file.hpp>
#include <amp/events/table_file.hpp>

namespace amp::detail {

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
  if (given.caller != nullptr) format.held = given.caller->tables;
  // The accepted events are among the generated ones.
  if (&own == &given.mc_reading || &own == &given.generated_reading)
    format.flat_in_square = given.mc_reading.flat_in_square;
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

}  // namespace amp::detail
