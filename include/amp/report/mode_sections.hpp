// Puts the sections of one mode into the result of a joint fit, under its name.
#pragma once

#include <regex>
#include <string>
#include <vector>

#include <amp/report/fit_sections.hpp>
#include <amp/report/results.hpp>

namespace amp::detail {

/// The significances and systematic errors of a joint fit, under the mode's own names.
inline study_results results_of_mode(const std::string& mode, const problem& model, const study_results& whole) {
  study_results own{.significance = whole.significance, .systematics = whole.systematics};
  if (model.last_fit() != nullptr) own.fit = *model.last_fit();
  const auto rename = [&](auto& entries) {
    for (auto& entry : entries) {
      if (entry.name.starts_with(mode + '.')) entry.name.erase(0, mode.size() + 1);
    }
  };
  if (own.significance) rename(own.significance->terms);
  if (!own.systematics) return own;
  for (auto* list : {&own.systematics->parameters, &own.systematics->fractions, &own.systematics->derived})
    rename(*list);
  return own;
}

inline section under_mode(const std::string& mode, section own) {
  const auto nested = [&](std::function<void(json&)>& write) {
    if (!write) return;
    write = [mode, inner = write](json& out) {
      json entry = out.contains("modes") ? out["modes"].value(mode, json::object()) : json::object();
      inner(entry);
      if (!entry.empty()) out["modes"][mode] = entry;
    };
  };
  nested(own.write);
  nested(own.histograms);
  if (!own.title.empty()) own.title = mode + ": " + own.title;
  for (std::string& note : own.notes) note.insert(0, mode + ": ");
  for (table& each : own.tables) {
    each.file_name.insert(0, mode + '_');
    each.title.insert(0, mode + ": ");
  }
  if (!own.figures) return own;
  own.figures = [mode, inner = own.figures] {
    std::vector<figure> all = inner();
    for (figure& each : all) {
      each.file_name.insert(0, mode + '_');
      each.svg = std::regex_replace(each.svg, std::regex(R"~(<clipPath id="|clip-path="url\(#)~"), "$&" + mode + '_');
    }
    return all;
  };
  return own;
}

/// `own` is the mode's own document. Its JSON also gets the mode's parameters and its part of the fit.
inline std::vector<section> sections_of_mode(const std::string& mode, const problem& model, const document& own) {
  std::vector<section> all{{own.title, verdict_section(model.used_parameters(), model.last_fit()).write}};
  append(all, own.sections);
  return mapped(all, [&](const section& each) { return under_mode(mode, each); });
}

}  // namespace amp::detail
