// The sections that every fit has.
#pragma once

#include <string>
#include <vector>

#include <amp/inference/rival_minimum.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/parameter_json.hpp>
#include <amp/report/parameter_plots.hpp>
#include <amp/report/study_plots.hpp>

namespace amp::detail {

inline void write_parameter(json& all, const parameter& p, const fit_summary* fit) {
  json& entry = all[p.name];
  entry["value"] = p.role == parameter_role::phase ? wrapped(p.value) : p.value;
  entry["error"] = fit != nullptr ? fit->error(p.name) : 0.0;
  entry["total_error"] = fit != nullptr ? fit->total_error(p.name) : 0.0;
  entry["fixed"] = !p.is_floating;
  mark_if_blind(entry, p);
  if (fit == nullptr) return;
  if (p.is_floating && fit->monte_carlo_covariance.rows() > 0) entry["mc_error"] = fit->monte_carlo_error(p.name);
  if (std::ranges::count(fit->on_bound, p.name) != 0) entry["on_bound"] = true;
  if (const interval* found = fit->interval_of(p.name)) add_interval(entry, *found);
}

inline void write_fit(json& out, const fit_summary& fit) {
  out["converged"] = fit.converged;
  out["verdict"] = fit.verdict;
  out["nll"] = fit.nll;
  out["edm"] = fit.edm;
  out["evaluations"] = fit.evaluations;
  out["starts"] = fit.starts;
  out["minima"] = json::array();
  for (const auto& minimum : fit.minima) {
    json& entry = out["minima"].emplace_back(numbers_json({{"nll", minimum.nll}}));
    entry["count"] = minimum.count;
  }
  out["covariance"]["names"] = fit.floating;
  out["covariance"]["matrix"] = rows_json(fit.covariance.entries(), fit.floating.size());
  out["covariance"]["mc_matrix"] = rows_json(fit.monte_carlo_covariance.entries(), fit.floating.size());
}

inline std::string verdict_text(const fit_summary& result) {
  constexpr std::size_t most_minima = 5;
  std::string text = result.converged ? "Converged" : "NOT CONVERGED: " + result.verdict + ".\nStopped";
  text += fmt::format(" at NLL = {:.4f} (EDM {:.1e}, {} evaluations)\nMinima of {} start{}:", result.nll, result.edm,
                      result.evaluations, result.starts, result.starts == 1 ? "" : "s");
  std::size_t failed = result.starts;
  for (std::size_t k = 0; const auto& [nll, count, values] : result.minima) {
    const bool is_rough = nll > result.nll + rival_minimum::far * result.unit;
    if (k++ < most_minima) text += fmt::format("  {:.{}f} ({}x)", nll, is_rough ? 0 : 2, count);
    failed -= count;
  }
  if (result.minima.size() > most_minima) text += fmt::format("  and {} more", result.minima.size() - most_minima);
  text += failed > 0 ? fmt::format("  not converged ({}x)\n", failed) : "\n";
  return text;
}

/// Without a fit it only lists the parameters.
inline section verdict_section(const std::vector<parameter>& used, const fit_summary* fit) {
  const auto write = [used, fit](json& out) {
    if (fit != nullptr) write_fit(out, *fit);
    out["parameters"] = json::object();
    for (const parameter& p : used) write_parameter(out["parameters"], p, fit);
  };
  if (fit == nullptr) return {.write = write};
  return {
      .title = "Fit", .write = write, .notes = fit->notes, .lead = verdict_text(*fit), .is_failure = !fit->converged};
}

/// Empty if no value is blind.
inline section blind_section(const std::vector<parameter>& used) {
  const std::vector<std::string> names = hidden_names(used);
  if (names.empty()) return {};
  return {
      .write = [names](json& out) { out["blind"] = names; },
      .lead = "BLIND: a hidden offset is added to " + joined(names, ", ") +
              ".\nWhat is derived follows the blinded values. Plots, counts and notes that would give them away are "
              "withheld.\n"};
}

inline table minima_table(const fit_summary& fit) {
  constexpr std::size_t most_minima = 8;
  table result{"minima", "Minima", {"NLL", "above the lowest", "starts"}, 0};
  std::size_t failed = fit.starts;
  for (const auto& minimum : fit.minima) {
    if (result.rows.size() < most_minima)
      result.rows.push_back({fixed_point(minimum.nll, 3), fixed_point(minimum.nll - fit.minima[0].nll, 3),
                             std::to_string(minimum.count)});
    failed -= minimum.count;
  }
  result.caption =
      fmt::format("{} starts found {} minima, and {} did not converge.", fit.starts, fit.minima.size(), failed);
  result.where = shown::on_the_page;
  return result;
}

inline section parameters_section(const fit_summary& fit) {
  section result{.title = "Parameters", .tables = {minima_table(fit)}};
  if (fit.converged && fit.floating.size() > 1)
    result.figures = [&fit] { return std::vector{correlation_figure(fit)}; };
  return result;
}

inline table intervals_table(const std::vector<interval>& intervals, const fit_summary& fit) {
  table result{"intervals", "Profile intervals", {"quantity", "value", "ΔNLL = 1/2"}};
  for (interval found : intervals) {
    const std::string label = quantity_label(found.parameter, found.kind);
    const double unit = label == found.parameter ? 1 : 100;
    found.lower *= unit;
    found.upper *= unit;
    result.rows.push_back({label + (unit == 1 ? "" : " [%]"),
                           with_error(unit * found.value, unit * error_of(found, fit)), interval_text(found)});
  }
  return result;
}

/// An asymmetry has its place in the table of a fit of both flavours, if that is there.
inline json& entry_in(json& out, const interval& found) {
  if (found.kind != quantity_kind::asymmetry || !out.contains("cp_asymmetry"))
    return out[key_of(found.kind)][found.parameter];
  const std::string term = term_of_asymmetry(found.parameter);
  return term.empty() ? out["cp_asymmetry"] : out["cp_asymmetries"][term];
}

inline void write_intervals(json& out, const std::vector<interval>& intervals) {
  for (const interval& found : intervals) {
    json& entry = entry_in(out, found);
    if (!entry.contains("value")) entry["value"] = found.value;
    add_interval(entry, found);
  }
}

/// Those that were asked for. Without any, the page has those of the fit itself.
inline section intervals_section(const std::vector<interval>& intervals, const fit_summary& fit) {
  table rows = intervals_table(intervals.empty() ? fit.intervals : intervals, fit);
  if (intervals.empty()) rows.where = shown::on_the_page;
  return {.write = [&intervals](json& out) { write_intervals(out, intervals); }, .tables = {rows}};
}

inline void write_origin(json& out, const provenance& origin) {
  out["seed"] = origin.seed;
  out["arguments"] = origin.arguments;
  out["inputs"] = json::array();
  for (const auto& [path, bytes, xxh64] : origin.inputs) {
    json& entry = out["inputs"].emplace_back();
    entry["path"] = path;
    entry["bytes"] = xxh64.empty() ? json() : json(bytes);
    entry["checksum"] = xxh64.empty() ? json() : json("xxh64:" + xxh64);
  }
}

inline section origin_section(const provenance& origin) {
  const auto listing = [&origin] {
    std::string text = fmt::format("{}\nseed {}\n", joined(origin.arguments, " "), origin.seed);
    for (const auto& input : origin.inputs) text += fmt::format("xxh64 {:16}  {}\n", input.xxh64, input.path);
    return text;
  };
  return {.title = "Inputs", .write = [&origin](json& out) { write_origin(out, origin); }, .listing = listing};
}

}  // namespace amp::detail
