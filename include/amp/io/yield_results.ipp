#pragma once

#include <algorithm>
#include <cmath>

#include <amp/io/parameter_json.hpp>
#include <amp/io/result_json.hpp>
#include <amp/io/yield_results.hpp>

namespace amp {
namespace detail {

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

inline void add_json(json& out, const yield_fit& fit) {
  add_summary(out, fit);
  for (const auto& [name, source, events, weight, left_out] : fit.likelihood.summaries()) {
    out["parts"][name] = numbers_json({{"events", events}, {"weight", weight}, {"left_out", left_out}});
    out["parts"][name]["data"] = source;
  }
  out["goodness"] =
      numbers_json({{"chi2", fit.chi2}, {"degrees_of_freedom", fit.degrees_of_freedom}, {"chi2_p_value", fit.p_value}});
  for (const auto& [name, value] : fit.values)
    out[fit.model().has_parameter(name) ? "parameters" : "derived"][name].update(measurement_json(value));
  if (!fit.converged) return;
  const auto split_errors = [&](json& entry, const std::string& name, double of_data) {
    const double total = fit[name].statistical();
    entry["error"] = of_data;
    entry["total_error"] = total;
    if (fit.monte_carlo_covariance.rows() > 0)
      entry["mc_error"] = std::sqrt(std::max(total * total - of_data * of_data, 0.0));
  };
  for (const std::string& name : fit.floating) split_errors(out["parameters"][name], name, fit.error(name));
  for (const auto& [name, value] : fit.model().results())
    split_errors(out["derived"][name], name, fit.data_error(value));
}

}  // namespace detail

AMP_INLINE std::string to_json(const yield_results& results) {
  using namespace detail;
  const yield_model& model = results.final_model();
  json out = result_head();
  if (results.origin) add_json(out, *results.origin);
  for (const parameter& p : model.parameters())
    add_parameter(out["parameters"], p, results.fit ? &*results.fit : nullptr);
  for (const auto& [name, value] : model.results()) out["derived"][name]["value"] = model.value_of(value);
  if (results.fit) add_json(out, *results.fit);
  add_intervals(out["parameters"], results.scan ? results.scan->intervals : results.intervals);
  for (const yield_significance& each : results.significances) {
    out["significance"][each.name] = each.value;
    out["total_significance"][each.name] = each.total_value;
    json& entry = out["significance_fits"][each.name] = numbers_json({{"delta_nll", each.delta_nll}});
    entry["degrees_of_freedom"] = each.degrees_of_freedom;
    entry["converged"] = each.converged;
  }
  for (const upper_limit_result& each : results.limits) {
    json& entry = out["upper_limits"][each.name] = numbers_json({{"value", each.value},
                                                                 {"statistical_value", each.statistical_value},
                                                                 {"confidence", each.options.confidence},
                                                                 {"relative_error", each.options.relative_error}});
    entry["converged"] = each.converged;
    entry["points"] = each.points;
    entry["likelihood"] = each.likelihood;
    entry["smeared"] = each.smeared;
  }
  if (results.scan) add_json(out, *results.scan);
  if (results.toys) add_json(out, *results.toys);
  out["model"]["parts"] = structure_json(model);
  out["model"]["parameters"] = states_json(model, model.declared());
  return text_of(out);
}

AMP_INLINE std::string to_json(const measurement_sheet& sheet) {
  using namespace detail;
  json out = result_head();
  out["title"] = sheet.title;
  if (sheet.origin) add_json(out, *sheet.origin);
  for (const measurement_section& section : sheet.sections) {
    if (out.contains(section.key) || section.key == "covariances")
      throw input_error("a section cannot have the key '" + section.key + "', which is taken");
    json& rows = out[section.key] = json::object();
    for (const auto& [name, value] : section.rows) {
      if (rows.contains(name)) throw input_error("two rows of '" + section.key + "' are called '" + name + "'");
      rows[name] = measurement_json(value);
      rows[name]["total_error"] = rows[name]["error"];
    }
  }
  for (const auto& [key, title, rows, in_per_cent] : sheet.sections) {
    json& entry = out["covariances"][key];
    for (const auto& [name, value] : rows) {
      entry["names"].push_back(name);
      json& row = entry["total"].emplace_back();
      for (const named_measurement& other : rows) row.push_back(covariance(value, other.value));
    }
  }
  return text_of(out);
}

AMP_INLINE std::vector<std::string> restore(yield_model& model, const std::filesystem::path& result) {
  using namespace detail;
  yield_model restored = model;
  std::vector<std::string> notes;
  read_result(result, [&](const json& saved) {
    if (!saved.value("converged", true)) notes.emplace_back("the earlier result is of a fit that did not converge");
    std::vector<std::string> foreign;
    for (const auto& [name, entry] : saved.at("parameters").items())
      restored.has_parameter(name) ? static_cast<void>(restored.set(name, entry.at("value").get<double>()))
                                   : foreign.push_back(name);
    if (foreign.size() == saved["parameters"].size()) throw input_error("none of its parameters belongs to this model");
    note_difference(notes, "it lacks the parameters", foreign);
    std::vector<std::string> kept;
    for (const parameter& p : model.parameters()) {
      if (!saved["parameters"].contains(p.name)) kept.push_back(p.name);
    }
    note_difference(notes, "the result has no value for", kept);
    if (!saved.contains("model")) return;
    restore_states(restored, model.declared(), saved["model"].at("parameters"), notes);
    if (saved["model"].value("parts", json()) != structure_json(model))
      note_difference(notes, "it has other", {"parts, shapes or ranges"});
  });
  model = restored;
  return notes;
}

}  // namespace amp
