// A yield model in a result file, and the way back from it.
#pragma once

#include <string>
#include <vector>

#include <amp/report/parameter_json.hpp>
#include <amp/yields/yield_model.hpp>

namespace amp::detail {

/// The shapes and their ranges, without any parameter's value.
inline json structure_json(const yield_model& model) {
  json all = json::object();
  for (const fitted_part& part : model.parts()) {
    json& entry = all[name_of(part)] = json::array();
    const auto* events = std::get_if<spectrum>(&part);
    for (const named_quantity& each : events == nullptr ? expected_of(part) : std::vector<named_quantity>{})
      entry.push_back(each.name);
    if (events == nullptr) continue;
    for (const observable& axis : events->axes())
      entry.push_back(fmt::format("{} from {} to {}", axis.name, axis.low, axis.high));
    for (const std::size_t bins : events->bins()) entry.push_back(fmt::format("{} bins", bins));
    for (const auto& [yield, form, name] : events->parts())
      entry.push_back(name + ": " + text_of(yield) + " × " + form.description());
  }
  return all;
}

/// Returns a note for each way in which the two models differ.
inline std::vector<std::string> restore_yields(yield_model& model, const json& saved) {
  std::vector<std::string> notes = restore_parameters(model, model.declared(), saved);
  if (saved.contains("model") && saved["model"].value("parts", json()) != structure_json(model))
    note_difference(notes, "it has other", {"parts, shapes or ranges"});
  return notes;
}

}  // namespace amp::detail
