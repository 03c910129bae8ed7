// The sections of significances, limits, scans, systematic errors and toys.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <amp/inference/significance.hpp>
#include <amp/inference/systematics.hpp>
#include <amp/report/fit_sections.hpp>

namespace amp::detail {

/// Of the signals that are in the model, or of the candidates, as in Table 7 of BESIII, JHEP 08 (2022) 196.
inline table significance_rows(const significance_table& found, bool in_model) {
  table result{
      in_model ? "significance" : "candidates",
      in_model ? "Significance, by refitting without each" : "Candidates, by adding each",
      {"name", "decay", "ΔNLL", "degrees of freedom", "significance [σ]", "local [σ]", "starts at the minimum"},
      2};
  for (const auto& entry : found.terms) {
    if (entry.in_model != in_model) continue;
    result.rows.push_back({entry.name, entry.description, fixed_point(entry.delta_nll, 2),
                           std::to_string(entry.degrees_of_freedom), significance_text(entry),
                           entry.searched.empty() ? "" : fixed_point(entry.local, 1),
                           entry.starts > 0 ? fmt::format("{} of {}", entry.hits, entry.starts) : ""});
    if (std::abs(entry.value - entry.total) > 0.01)
      result.caption =
          "The significance allows for the size of simulated samples and for looking elsewhere, and ΔNLL does not.";
  }
  result.drop_empty_columns();
  return result;
}

inline table search_table(const std::vector<search_step>& steps) {
  table result{"search", "Stepwise search", {"step", "significance [σ]", "NLL after it"}};
  for (const auto& step : steps)
    result.rows.push_back(
        {(step.added ? "add " : "remove ") + step.term, fixed_point(step.significance, 1), fixed_point(step.nll, 2)});
  return result;
}

inline void write_significance(json& out, const term_significance& term) {
  out["significance"][term.name] = term.value;
  out["total_significance"][term.name] = term.total;
  json& entry = out["significance_fits"][term.name] = numbers_json({{"nll", term.nll}, {"delta_nll", term.delta_nll}});
  entry.update(json{{"in_model", term.in_model},
                    {"degrees_of_freedom", term.degrees_of_freedom},
                    {"converged", term.converged},
                    {"starts", term.starts},
                    {"hits", term.hits},
                    {"is_local", !term.searched.empty()}});
  if (term.searched.empty()) return;
  entry["searched"] = term.searched;
  out["local_significance"][term.name] = term.local;
  if (const auto& toys = term.global)
    out["global_significance"][term.name] = {{"value", toys->value},
                                             {"p_value", toys->p_value},
                                             {"toys", toys->toys},
                                             {"exceeding", toys->exceeding},
                                             {"is_lower_bound", toys->exceeding == 0}};
}

inline section significance_section(const significance_table& found, const std::vector<search_step>& steps) {
  const auto write = [&found, steps](json& out) {
    for (const char* key : {"significance", "total_significance"}) out[key] = json::object();
    for (const term_significance& term : found.terms) write_significance(out, term);
    for (const search_step& step : steps)
      out["search"].push_back(
          {{"significance", step.significance}, {"nll", step.nll}, {step.added ? "added" : "removed", step.term}});
  };
  return {"Significance",
          write,
          {search_table(steps), significance_rows(found, true), significance_rows(found, false)},
          found.notes};
}

inline section limits_section(const std::vector<upper_limit_result>& all) {
  section result{"Upper limits"};
  table& rows = result.tables.emplace_back(table{
      "limits", "Upper limits", {"quantity", "confidence [%]", "statistical alone", "systematic error [%]", "limit"}});
  for (const upper_limit_result& each : all) {
    const std::string label = quantity_label(each.name, each.kind);
    const double unit = label == each.name ? 1 : 100;
    rows.rows.push_back({label + (unit == 1 ? "" : " [%]"), fmt::format("{:.4g}", 100 * each.options.confidence),
                         fmt::format("{:.4g}", unit * each.statistical_value),
                         fmt::format("{:.3g}", 100 * each.options.relative_error),
                         fmt::format("{:.4g}{}", unit * each.value, each.converged ? "" : " (not converged)")});
    append(result.notes, each.notes);
  }
  result.write = [&all](json& out) {
    for (const upper_limit_result& each : all) {
      out["upper_limits"][each.name] = {{"value", each.value},
                                        {"statistical_value", each.statistical_value},
                                        {"confidence", each.options.confidence},
                                        {"relative_error", each.options.relative_error},
                                        {"converged", each.converged},
                                        {"points", each.points},
                                        {"likelihood", each.likelihood},
                                        {"smeared", each.smeared}};
    }
  };
  result.figures = [&all] {
    return mapped(all, [&](const upper_limit_result& each) { return limit_figure(each, &each - all.data() + 1); });
  };
  return result;
}

inline void write_scan(json& out, const profile_scan& scanned) {
  write_intervals(out, scanned.intervals);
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

inline section scan_section(const profile_scan& scanned, const fit_summary& fit) {
  table curve{.title = "Profile", .text_columns = 0, .where = shown::on_the_terminal};
  if (scanned.values.size() == 1) {
    curve.heading = {quantity_label(scanned.intervals[0].parameter, scanned.intervals[0].kind), "ΔNLL"};
    const real_vector& values = scanned.values[0];
    const int decimals = decimals_for(values[1] - values[0]);
    for (std::size_t k = 0; k < values.size(); k += (values.size() + 10) / 11)
      curve.rows.push_back({fixed_point(values[k], decimals), fixed_point(scanned.delta_nll[k], 2)});
  }
  table intervals = intervals_table(scanned.intervals, fit);
  intervals.file_name = "scan";
  return {
      "Scan",
      [&scanned](json& out) { write_scan(out, scanned); },
      {curve, intervals},
      scanned.notes,
      [&] { return std::vector{scanned.values.size() == 1 ? profile_figure(scanned, fit) : contour_figure(scanned)}; }};
}

/// Calls use(name, row, index among a refit's shifts). The magnitudes are left out: another lineshape or radius changes
/// their unit, and the fractions say what they mean.
inline void for_each_quoted_row(
    const systematics_table& found,
    const std::function<void(const std::string&, const systematic_row&, std::size_t)>& use) {
  std::vector<bool> done(found.parameters.size());
  const auto use_parameter = [&](std::size_t p) {
    if (!done[p] && !scales_a_term(found.parameters[p].role)) use(found.parameters[p].name, found.parameters[p], p);
    done[p] = true;
  };
  for (std::size_t f = 0; f < found.fractions.size(); ++f) {
    const std::size_t phase =
        std::ranges::find(found.parameters, found.fractions[f].name + ".phase", &systematic_row::name) -
        found.parameters.begin();
    if (phase < done.size()) use_parameter(phase);
    use("fraction of " + found.fractions[f].name, found.fractions[f], done.size() + f);
  }
  for (std::size_t p = 0; p < done.size(); ++p) use_parameter(p);
  for (std::size_t d = 0; d < found.derived.size(); ++d)
    use(found.derived[d].name, found.derived[d], done.size() + found.fractions.size() + d);
}

/// As Table 8.
inline table systematics_rows(const systematics_table& found) {
  table result{"systematics", "Systematic errors, in units of the statistical error", {"quantity"}};
  result.heading.insert(result.heading.end(), found.groups.begin(), found.groups.end());
  result.heading.emplace_back("total");
  for_each_quoted_row(found, [&](const std::string& name, const systematic_row& row, std::size_t /*index*/) {
    if (!(row.statistical > 0)) return;
    auto& cells = result.rows.emplace_back(1, name);
    for (const double error : row.groups) cells.push_back(fixed_point(error / row.statistical, 2));
    cells.push_back(fixed_point(row.total / row.statistical, 2));
  });
  return result;
}

inline table refits_table(const systematics_table& found, double nominal_nll) {
  table result{"variations",
               "The refits",
               {"group", "variation", "largest shift in", "shift / statistical error", "change of the NLL"},
               3};
  for (const auto& refit : found.refits) {
    auto& cells = result.rows.emplace_back(std::vector<std::string>{
        found.groups[refit.group], refit.name, refit.applies ? "did not converge" : "does not apply", "", ""});
    if (!refit.converged) continue;
    double largest = 0;
    cells[2].clear();
    for_each_quoted_row(found, [&](const std::string& name, const systematic_row& row, std::size_t index) {
      if (!(row.statistical > 0 && std::abs(refit.shifts[index]) > std::abs(largest) * row.statistical)) return;
      largest = refit.shifts[index] / row.statistical;
      cells[2] = name;
    });
    cells[3] = fixed_point(largest, 2);
    if (!std::isnan(refit.nll)) cells[4] = fixed_point(refit.nll - nominal_nll, 2);
  }
  result.where = shown::on_the_page;
  return result;
}

inline void write_systematics(json& out, const systematics_table& table) {
  json& all = out["systematics"];
  all["groups"] = table.groups;
  std::vector<std::pair<const char*, std::string>> rows;
  for (const auto& [key, list] :
       {std::pair{"parameters", &table.parameters}, {"fractions", &table.fractions}, {"derived", &table.derived}}) {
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

inline section systematics_section(const systematics_table& found, double nominal_nll) {
  return {"Systematic errors",
          [&found](json& out) { write_systematics(out, found); },
          {systematics_rows(found), refits_table(found, nominal_nll)},
          found.notes};
}

inline table toys_table(const pull_study& study) {
  const std::string size = study.events > 0 ? fmt::format(" of {} simulated events", study.events) : "";
  table result{"toys",
               fmt::format("Pulls in {} toys{}; {} failed", study.count, size, study.failed.size()),
               {"quantity", "truth", "bias", "spread", "mean of the pulls", "their width", "coverage [%]"}};
  const auto add = [&](const std::string& name, const pull_summary& p, double unit) {
    const int decimals = decimals_for(unit * p.spread);
    result.rows.push_back({name, fixed_point(unit * p.truth, decimals), fixed_point(unit * p.bias, decimals),
                           fixed_point(unit * p.spread, decimals), with_error(p.mean, p.mean_error, 2),
                           with_error(p.width, p.width_error, 2),
                           std::isnan(p.coverage) ? "" : fixed_point(100 * p.coverage, 1)});
  };
  for (const auto& p : study.parameters) add(p.name, p, 1);
  for (const auto& p : study.fractions) add("fraction of " + p.name + " [%]", p, 100);
  for (const auto& p : study.groups) add("fraction of " + p.name + " [%]", p, 100);
  for (const auto& p : study.derived) add(p.name, p, 1);
  result.drop_empty_columns();
  return result;
}

inline void write_toys(json& out, const pull_study& study) {
  json& all = out["toys"];
  all["count"] = study.count;
  all["events"] = study.events;
  all["converged"] = study.count - study.failed.size();
  all["failed"] = study.failed.size();
  all["failed_toys"] = study.failed;
  for (const auto& [key, list] : {std::pair{"parameters", &study.parameters},
                                  {"fractions", &study.fractions},
                                  {"groups", &study.groups},
                                  {"derived", &study.derived}}) {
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

inline section toys_section(const pull_study& study) {
  section result{"Toys", [&study](json& out) { write_toys(out, study); }, {toys_table(study)}, study.notes};
  result.figures = [&study] {
    const auto pulls = pull_histogram::all_of(study);
    return std::vector{pull_overview_figure(pulls), pull_histograms_figure(pulls)};
  };
  result.histograms = [&study](json& out) {
    for (const pull_histogram& each : pull_histogram::all_of(study))
      out["toy_pulls"][each.name] = {{"edges", each.edges}, {"counts", each.counts}};
  };
  return result;
}

}  // namespace amp::detail
