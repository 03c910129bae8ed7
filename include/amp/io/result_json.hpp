// The parts of a result file. docs/command-line.md lists the keys.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <amp/fit/gauge.hpp>
#include <amp/io/json_file.hpp>
#include <amp/io/result_parts.hpp>

namespace amp::detail {

inline std::string text_of(const json& value, int indent = 2) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace) + '\n';
}

/// An object of numbers.
inline json numbers_json(std::initializer_list<std::pair<const char*, double>> numbers) {
  json object = json::object();
  for (const auto& [key, number] : numbers) object[key] = number;
  return object;
}

/// Rows of `width` numbers.
inline json rows_json(std::span<const double> entries, std::size_t width) {
  json rows = json::array();
  for (std::size_t k = 0; k < entries.size(); k += width) rows.push_back(real_vector(&entries[k], &entries[k] + width));
  return rows;
}

inline void add_notes(json& out, const std::vector<std::string>& notes) {
  if (!out.contains("notes")) out["notes"] = json::array();
  for (const auto& note : notes) out["notes"].push_back(note);
}

inline json measurement_json(const measurement& x) {
  json entry = numbers_json({{"value", x.value}, {"error", x.statistical()}});
  if (x.systematic() > 0) entry["systematic"] = x.systematic();
  for (const std::string& source : x.systematic_sources()) entry["sources"][source] = x.error_from(source);
  return entry;
}

inline void add_histogram(json& out, const real_vector& edges, const real_vector& data,
                          const real_vector& data_variance, const real_vector& fit,
                          const std::vector<pull_cell>& pulls) {
  out["edges"] = edges;
  out["data"] = data;
  out["data_variance"] = data_variance;
  out["fit"] = fit;
  out["pulls"]["edges"].push_back(edges.front());
  for (const pull_cell& bin : pulls) {
    out["pulls"]["edges"].push_back(bin.x[1]);
    out["pulls"]["values"].push_back(bin.pull);
  }
}

inline void add_interval(json& entry, const interval& found) {
  entry["lower_error"] = found.lower;
  entry["upper_error"] = found.upper;
  if (found.lower_is_limit) entry["lower_is_limit"] = true;
  if (found.upper_is_limit) entry["upper_is_limit"] = true;
}

inline void add_intervals(json& all, const std::vector<interval>& intervals) {
  for (const interval& found : intervals) add_interval(all[found.parameter], found);
}

inline void add_parameter(json& all, const parameter& p, const fit_summary* fit) {
  json& entry = all[p.name];
  entry["value"] = p.role == parameter_role::phase ? wrapped(p.value) : p.value;
  entry["error"] = fit != nullptr ? fit->error(p.name) : 0.0;
  entry["total_error"] = fit != nullptr ? fit->total_error(p.name) : 0.0;
  entry["fixed"] = !p.is_floating;
  if (fit == nullptr) return;
  if (p.is_floating && fit->monte_carlo_covariance.rows() > 0) entry["mc_error"] = fit->monte_carlo_error(p.name);
  if (std::ranges::count(fit->on_bound, p.name) != 0) entry["on_bound"] = true;
  if (const interval* found = fit->interval_of(p.name)) add_interval(entry, *found);
}

inline void add_parameters(json& all, const amplitude_model& model, const result_parts& parts) {
  all = json::object();
  for (const std::size_t index : model.active_parameters())
    add_parameter(all, model.parameters()[index], parts.fit ? &*parts.fit : nullptr);
  add_intervals(all, parts.scan ? parts.scan->intervals : parts.intervals);
}

inline void add_json(json& out, const provenance& origin) {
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

inline void add_summary(json& out, const fit_summary& fit) {
  out["converged"] = fit.converged;
  out["verdict"] = fit.verdict;
  add_notes(out, fit.notes);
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

inline void add_json(json& out, const fit_result& fit) {
  add_summary(out, fit);
  for (const sample_summary& each : fit.samples) {
    json& entry = out["samples"].emplace_back(
        numbers_json({{"weight", each.weight},
                      {"purity", each.purity.is_floating ? fit.value(each.purity.name) : each.purity.value}}));
    entry["data"] = each.data;
    entry["mc"] = each.mc;
    entry["events"] = each.events;
    entry["mc_events"] = each.mc_events;
    entry["conjugate"] = each.conjugate;
    if (each.tag.empty()) continue;
    entry["tag"] = each.tag;
    entry["pair_state"] = each.pair_state == c_parity::odd ? "odd" : "even";
  }
}

/// Of one of the table's lists.
inline json fractions_json(const std::vector<fraction>& list, const fraction_table& table) {
  json all = json::object();
  for (const auto& f : list) {
    json& entry = all[f.name] = numbers_json({{"value", f.value},
                                              {"error", f.error},
                                              {"total_error", f.total_error},
                                              {"integration_error", f.integration_error}});
    if (table.total.monte_carlo_error > 0) entry["mc_error"] = f.monte_carlo_error;
    if (table.total.sampled_error > 0) entry["sampled_error"] = f.sampled_error;
    if (f.upper_error > 0) add_interval(entry, {f.name, f.value, f.lower_error, f.upper_error});
  }
  return all;
}

inline void add_json(json& out, const fraction_table& table) {
  add_notes(out, table.notes);
  out["fractions"] = fractions_json(table.terms, table);
  out["interference"] = fractions_json(table.interference, table);
  out["groups"] = fractions_json(table.groups, table);
  out["longitudinal"] = fractions_json(table.longitudinal, table);
  out["backgrounds"] = fractions_json(table.backgrounds, table);
}

inline void add_json(json& out, const cp_table& table) {
  const auto entry_for = [](const measurement& x) {
    return numbers_json({{"value", x.value}, {"error", x.statistical()}, {"total_error", x.statistical()}});
  };
  add_notes(out, table.notes);
  out["cp_asymmetry"] = entry_for(table.total);
  for (const auto& [name, x] : table.asymmetries) out["cp_asymmetries"][name] = entry_for(x);
  out["conjugate_fractions"] = fractions_json(table.conjugate_fractions.terms, table.conjugate_fractions);
  out["conjugate_groups"] = fractions_json(table.conjugate_fractions.groups, table.conjugate_fractions);
  for (const auto& [name, x] : table.averaged_fractions) out["cp_averaged_fractions"][name] = entry_for(x);
  out["production_asymmetry"] = entry_for(table.production_asymmetry);
  out["detection_asymmetry"] = entry_for(table.detection_asymmetry);
}

inline void add_json(json& out, const phase_table& phases) {
  const auto add = [](json& entry, const char* key, const measurement& x) {
    entry[key] = x.value;
    entry[std::string(key) + "_error"] = x.total_error();
  };
  add(out, "overlap_with_mirror", phases.overlap_with_mirror);
  add(out, "cp_even_fraction", phases.cp_even_fraction);
  json& bins = out[phases.has_equal_phase_bins ? "equal_phase_bins" : "phase_bins"];
  for (const phase_bin& bin : phases.bins) {
    json& entry = bins.emplace_back();
    entry["bin"] = bins.size();
    for (const auto& [key, x] : {std::pair{"F", &bin.F}, {"F_mirror", &bin.F_mirror}, {"c", &bin.c}, {"s", &bin.s}})
      add(entry, key, *x);
  }
  if (phases.overlap_with_mirror.statistical() == 0) return;
  const auto all = phases.by_name();
  for (const auto& [name, x] : all) {
    out["phase_covariance"]["names"].push_back(name);
    json& row = out["phase_covariance"]["matrix"].emplace_back();
    for (const auto& other : all) row.push_back(covariance(x, other.value));
  }
}

inline void add_json(json& out, const benchmark_result& times) {
  const json all = numbers_json({{"setup_seconds", times.setup_seconds},
                                 {"value_ns_per_event", times.value_ns_per_event},
                                 {"gradient_ns_per_event", times.gradient_ns_per_event},
                                 {"hessian_ns_per_event", times.hessian_ns_per_event}});
  out.update(all);
  out["bench"] = all;
}

inline void add_json(json& out, const goodness& found) {
  json& entry = out["goodness"] = numbers_json({{"chi2", found.chi2},
                                                {"chi2_p_value", found.chi2_p_value},
                                                {"energy", found.energy},
                                                {"energy_p_value", found.energy_p_value}});
  entry["bins"] = found.bins;
  entry["degrees_of_freedom"] = found.degrees_of_freedom;
}

inline void add_json(json& out, const significance_table& table) {
  add_notes(out, table.notes);
  out["significance"] = json::object();
  for (const auto& term : table.terms) out["significance"][term.name] = term.value;
  out["total_significance"] = json::object();
  for (const auto& term : table.terms) out["total_significance"][term.name] = term.total;
  for (const auto& term : table.terms) {
    json& entry = out["significance_fits"][term.name] =
        numbers_json({{"nll", term.nll}, {"delta_nll", term.delta_nll}});
    entry["in_model"] = term.in_model;
    entry["degrees_of_freedom"] = term.degrees_of_freedom;
    entry["converged"] = term.converged;
    entry["starts"] = term.starts;
    entry["hits"] = term.hits;
  }
}

inline void add_json(json& out, const search_step& step) {
  json& entry = out["search"].emplace_back(numbers_json({{"significance", step.significance}, {"nll", step.nll}}));
  entry[step.added ? "added" : "removed"] = step.term;
}

inline void add_json(json& out, const profile_scan& scanned) {
  add_notes(out, scanned.notes);
  if (scanned.values.empty()) return;
  json& entry = out["scan"];
  for (std::size_t a = 0; a < scanned.values.size(); ++a) {
    const interval& found = scanned.intervals[a];
    json& axis = entry["axes"].emplace_back();
    axis["parameter"] = found.parameter;
    axis["interval"] = real_vector{found.value - found.lower, found.value + found.upper};
    axis["values"] = scanned.values[a];
  }
  entry["delta_nll"] =
      scanned.values.size() == 1 ? json(scanned.delta_nll) : rows_json(scanned.delta_nll, scanned.values[1].size());
  entry["failed"] = scanned.failed;
}

inline void add_json(json& out, const pull_study& study) {
  add_notes(out, study.notes);
  json& all = out["toys"];
  all["count"] = study.count;
  all["events"] = study.events;
  all["converged"] = study.count - study.failed.size();
  all["failed"] = study.failed.size();
  all["failed_toys"] = study.failed;
  for (const auto& [key, list] :
       {std::pair{"parameters", &study.parameters}, {"fractions", &study.fractions}, {"derived", &study.derived}}) {
    all[key] = json::object();
    for (const pull_summary& p : *list) {
      json& entry = all[key][p.name] = numbers_json({{"truth", p.truth},
                                                     {"pull_mean", p.mean},
                                                     {"pull_mean_error", p.mean_error},
                                                     {"pull_width", p.width},
                                                     {"pull_width_error", p.width_error},
                                                     {"bias", p.bias},
                                                     {"spread", p.spread}});
      if (!std::isnan(p.coverage)) entry["coverage"] = p.coverage;
      entry["values"] = p.values;
      entry["errors"] = p.errors;
    }
  }
}

inline void add_json(json& out, const systematics_table& table) {
  add_notes(out, table.notes);
  json& all = out["systematics"];
  all["groups"] = table.groups;
  std::vector<std::pair<const char*, std::string>> rows;
  for (const auto& [key, list] : {std::pair{"parameters", &table.parameters}, {"fractions", &table.fractions}}) {
    all[key] = json::object();
    for (const systematic_row& row : *list) {
      json& entry = all[key][row.name] =
          numbers_json({{"value", row.value}, {"statistical", row.statistical}, {"total", row.total}});
      entry["groups"] = row.groups;
      rows.emplace_back(key, row.name);
    }
  }
  all["refits"] = json::array();
  for (const refit_outcome& refit : table.refits) {
    json& entry = all["refits"].emplace_back();
    entry["name"] = refit.name;
    entry["group"] = table.groups[refit.group];
    entry["applies"] = refit.applies;
    if (!refit.applies) continue;
    entry["converged"] = refit.converged;
    entry["nll"] = refit.nll;
    for (std::size_t r = 0; r < refit.shifts.size(); ++r)
      entry["shifts"][rows[r].first][rows[r].second] = refit.shifts[r];
  }
}

}  // namespace amp::detail
