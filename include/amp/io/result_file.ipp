#pragma once

#include <algorithm>
#include <cerrno>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <amp/fit/gauge.hpp>
#include <amp/io/result_file.hpp>

namespace amp {
namespace detail {

using json = nlohmann::ordered_json;

inline json parameters_json(const amplitude_model& model, const fit_result* fit) {
  json all = json::object();
  for (const std::size_t index : model.active_parameters()) {
    const parameter& p = model.parameters()[index];
    json& entry = all[p.name];
    entry["value"] = p.role == parameter_role::phase ? wrapped(p.value) : p.value;
    entry["error"] = fit != nullptr ? fit->error(p.name) : 0.0;
    entry["fixed"] = !p.is_floating;
    if (fit != nullptr && std::ranges::count(fit->on_bound, p.name) != 0) entry["on_bound"] = true;
  }
  return all;
}

inline void add_fit(json& out, const fit_result& fit) {
  out["converged"] = fit.converged;
  out["verdict"] = fit.verdict;
  out["notes"] = fit.notes;
  out["nll"] = fit.nll;
  out["edm"] = fit.edm;
  out["evaluations"] = fit.evaluations;
  out["starts"] = fit.starts;
  out["minima"] = json::array();
  for (const auto& [nll, count] : fit.minima) out["minima"].push_back({{"nll", nll}, {"count", count}});
  out["covariance"]["names"] = fit.floating;
  out["covariance"]["matrix"] = json::array();
  for (std::size_t i = 0; i < fit.floating.size(); ++i) {
    const auto row = fit.covariance.col(i);
    out["covariance"]["matrix"].push_back(std::vector<double>(row.begin(), row.end()));
  }
}

inline json fractions_json(const std::vector<fraction>& list) {
  json all = json::object();
  for (const auto& f : list) {
    all[f.name] = {{"value", f.value}, {"error", f.error}, {"integration_error", f.integration_error}};
  }
  return all;
}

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
    if (std::ranges::count(model.parameters(), name, &parameter::name) == 0) {
      foreign.push_back(name);
    } else {
      model.set(name, entry.at("value").get<double>());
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
  if (parts.fit != nullptr) detail::add_fit(out, *parts.fit);
  if (parts.benchmark != nullptr) {
    const json times{{"setup_seconds", parts.benchmark->setup_seconds},
                     {"value_ns_per_event", parts.benchmark->value_ns_per_event},
                     {"gradient_ns_per_event", parts.benchmark->gradient_ns_per_event},
                     {"hessian_ns_per_event", parts.benchmark->hessian_ns_per_event}};
    out.update(times);
    out["bench"] = times;
  }
  for (const auto& term : model.term_names()) out["terms"][term]["on"] = model.is_on(term);
  out["parameters"] = detail::parameters_json(model, parts.fit);
  if (parts.fractions != nullptr) {
    out["fractions"] = detail::fractions_json(parts.fractions->terms);
    out["interference"] = detail::fractions_json(parts.fractions->interference);
    out["groups"] = detail::fractions_json(parts.fractions->groups);
    out["longitudinal"] = detail::fractions_json(parts.fractions->longitudinal);
  }
  return out.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result) {
  std::ifstream file(result);
  if (!file) throw input_error(result.string() + ": " + std::generic_category().message(errno));
  try {
    amplitude_model restored = model;
    auto notes = detail::restore_from(restored, detail::json::parse(file));
    model = restored;
    return notes;
  } catch (const input_error& error) {
    throw input_error(result.string() + ": " + error.what());
  } catch (const std::exception& error) {
    throw input_error(result.string() + ": this is not a result file of amp (" + error.what() + ")");
  }
}

}  // namespace amp
