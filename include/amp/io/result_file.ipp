#pragma once

#include <algorithm>

#include <fmt/core.h>

#include <amp/io/result_file.hpp>
#include <amp/io/result_json.hpp>

namespace amp {
namespace detail {

inline std::vector<std::string> restore_from(amplitude_model& model, const json& saved) {
  if (saved.value("format", result_format) > result_format)
    throw input_error("it was written by a later version of amp");
  std::vector<std::string> foreign;
  std::vector<std::string> kept;
  const auto terms = model.term_names();
  const json switches = saved.value("terms", json::object());
  for (const auto& [name, term] : switches.items()) {
    if (std::ranges::count(terms, name) == 0) continue;
    term.at("on").get<bool>() ? model.switch_on(name) : model.switch_off(name);
  }
  const json& parameters = saved.at("parameters");
  for (const auto& [name, entry] : parameters.items()) {
    if (model.has_parameter(name)) {
      model.set(name, entry.at("value").get<double>());
    } else if (!name.ends_with(".purity")) {  // that is the samples' to say
      foreign.push_back(name);
    }
  }
  if (foreign.size() == parameters.size()) throw input_error("none of its parameters belongs to this model");
  for (const std::size_t p : model.active_parameters()) {
    if (!parameters.contains(model.parameters()[p].name)) kept.push_back(model.parameters()[p].name);
  }
  std::vector<std::string> notes;
  if (!foreign.empty())
    notes.push_back(fmt::format("the earlier result has parameters that this model lacks: {}", joined(foreign, ", ")));
  if (!kept.empty()) notes.push_back(fmt::format("the earlier result has no value for {}", joined(kept, ", ")));
  return notes;
}

}  // namespace detail

AMP_INLINE std::string to_json(const amplitude_model& model, const result_parts& parts) {
  using detail::json;
  json out;
  out["format"] = result_format;
  out["amp_version"] = version;
  out["channel"] = model.process().text();
  const auto add = [&](const auto& part) {
    if (part) detail::add_json(out, *part);
  };
  add(parts.fit);
  add(parts.benchmark);
  for (const auto& term : model.term_names()) out["terms"][term]["on"] = model.is_on(term);
  detail::add_parameters(out["parameters"], model, parts);
  add(parts.fractions);
  add(parts.goodness_of_fit);
  add(parts.significance);
  for (const auto& step : parts.search) detail::add_json(out, step);
  add(parts.scan);
  add(parts.systematics);
  add(parts.toys);
  return detail::text_of(out);
}

AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result) {
  amplitude_model restored = model;
  std::vector<std::string> notes;
  detail::read_json(result, "a result file of amp",
                    [&](const detail::json& saved) { notes = detail::restore_from(restored, saved); });
  model = restored;
  return notes;
}

}  // namespace amp
