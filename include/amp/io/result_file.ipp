#pragma once

#include <amp/io/model_json.hpp>
#include <amp/io/result_file.hpp>
#include <amp/io/result_json.hpp>

namespace amp {

AMP_INLINE std::string to_json(const amplitude_model& model, const result_parts& parts) {
  using detail::json;
  json out = detail::result_head();
  out["channel"] = model.process().text();
  const auto add = [&](const auto& part) {
    if (part) detail::add_json(out, *part);
  };
  add(parts.origin);
  add(parts.fit);
  add(parts.benchmark);
  for (const auto& term : model.term_names()) out["terms"][term]["on"] = model.is_on(term);
  detail::add_parameters(out["parameters"], model, parts);
  add(parts.fractions);
  add(parts.cp_asymmetries);
  for (const auto& [name, value] : parts.efficiencies) out["efficiencies"][name] = detail::measurement_json(value);
  add(parts.phases);
  add(parts.goodness_of_fit);
  add(parts.significance);
  for (const auto& step : parts.search) detail::add_json(out, step);
  add(parts.scan);
  add(parts.systematics);
  add(parts.toys);
  out["model"] = detail::model_json(model);
  return detail::text_of(out);
}

AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result) {
  amplitude_model restored = model;
  std::vector<std::string> notes;
  detail::read_result(result, [&](const detail::json& saved) { notes = detail::restoration(restored, saved).run(); });
  model = restored;
  return notes;
}

}  // namespace amp
