// Values with their statistical and systematic errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <amp/core/linear_algebra.hpp>
#include <amp/inference/problem.hpp>
#include <amp/inference/significance.hpp>
#include <amp/report/measurement_sheet.hpp>
#include <amp/report/result_json.hpp>
#include <amp/report/section.hpp>

namespace amp::detail {

inline table values_table(const measurement_section& section) {
  table result{section.key,
               section.title + (section.in_per_cent ? " [%]" : ""),
               {"quantity", "value", "statistical", "systematic"}};
  const double unit = section.in_per_cent ? 100 : 1;
  for (const auto& [name, x] : section.rows) {
    const double larger = unit * std::max(x.statistical(), x.systematic());
    const int decimals = decimals_for(larger, 16);
    const auto error = [&](double size) { return size > 0 ? "± " + fixed_point(unit * size, decimals) : ""; };
    result.rows.push_back({name,
                           larger > 0 ? fixed_point(unit * x.value, decimals) : fmt::format("{:.6g}", unit * x.value),
                           error(x.statistical()), error(x.systematic())});
  }
  result.drop_empty_columns();
  return result;
}

inline std::vector<std::vector<std::string>> turned_over(const std::vector<std::vector<std::string>>& cells) {
  std::vector<std::vector<std::string>> columns(cells[0].size());
  for (const auto& row : cells) {
    for (std::size_t c = 0; c < row.size(); ++c) columns[c].push_back(row[c]);
  }
  return columns;
}

/// Of those rows that have any. A quantity that may be 0, such as an asymmetry, has no relative error.
inline table sources_table(const measurement_section& section) {
  std::set<std::string> sources;
  std::vector<named_measurement> rows;
  for (const named_measurement& row : section.rows) {
    for (const std::string& source : row.value.systematic_sources()) sources.insert(source);
    if (row.value.systematic() > 0) rows.push_back(row);
  }
  const auto is_relative = [](const named_measurement& row) {
    return std::abs(row.value.value) > 3 * row.value.total_error();
  };
  std::vector<std::vector<std::string>> cells{{"source"}};
  for (const std::string& source : sources) cells.push_back({source});
  cells.push_back({"total"});
  for (const named_measurement& row : rows) {
    const double absolute_unit = section.in_per_cent ? 100 : 1;
    const double unit = is_relative(row) ? 100 / std::abs(row.value.value) : absolute_unit;
    const int decimals = is_relative(row) ? 2 : decimals_for(unit * row.value.systematic(), 16);
    cells[0].push_back(row.name + (is_relative(row) ? "" : " (absolute)"));
    for (std::size_t s = 1; s <= sources.size(); ++s) {
      const double error = row.value.error_from(cells[s][0]);
      cells[s].push_back(error > 0 ? fixed_point(unit * error, decimals) : "");
    }
    cells.back().push_back(fixed_point(unit * row.value.systematic(), decimals));
  }
  const bool has_relative = std::ranges::any_of(rows, is_relative);
  table result{section.key + "_systematics",
               has_relative ? "Systematic errors, in per cent of the value" : "Systematic errors",
               {}};
  if (rows.empty()) return result;
  // The longer list goes down the page.
  if (rows.size() > sources.size()) {
    cells = turned_over(cells);
    cells[0][0] = "quantity";
  }
  result.heading = cells[0];
  result.rows.assign(cells.begin() + 1, cells.end());
  return result;
}

/// Of the total errors. Empty if there are none.
inline table correlations_table(const measurement_section& section) {
  table result{section.key + "_correlations", "Correlations of the total errors", {""}};
  bool has_any = false;
  for (std::size_t i = 0; i < section.rows.size(); ++i) {
    result.heading.push_back(std::to_string(i + 1));
    auto& row = result.rows.emplace_back(1, result.heading.back() + "  " + section.rows[i].name);
    for (std::size_t j = 0; j < section.rows.size(); ++j) {
      const double found = correlation(section.rows[i].value, section.rows[j].value);
      row.push_back(j >= i ? fixed_point(found, 2) : "");
      has_any = has_any || (i != j && found != 0);
    }
  }
  if (!has_any) result.rows.clear();
  result.where = shown::on_the_page;
  return result;
}

inline void write_measurements(json& out, const measurement_section& section) {
  if (out.contains(section.key) || section.key == "covariances")
    throw input_error("a section cannot have the key '" + section.key + "', which is taken");
  out[section.key] = json::object();
  for (const auto& [name, value] : section.rows) {
    if (out[section.key].contains(name))
      throw input_error("two rows of '" + section.key + "' are called '" + name + "'");
    out[section.key][name] = measurement_json(value);
    out[section.key][name]["total_error"] = value.statistical();
    json& entry = out["covariances"][section.key];
    entry["names"].push_back(name);
    json& row = entry["total"].emplace_back();
    for (const named_measurement& other : section.rows) row.push_back(covariance(value, other.value));
  }
}

/// A parameter's value with the error to quote: the total one, or the profile's interval.
inline std::string quoted(const fit_summary& fit, const std::string& name) {
  const interval* found = fit.interval_of(name);
  if (found == nullptr) return with_error(fit.value(name), fit.total_error(name));
  return with_interval(found->value, found->lower, found->upper) +
         (found->lower_is_limit || found->upper_is_limit ? " (limit)" : "") +
         (found->converged ? "" : " (not converged)");
}

inline std::string interval_text(const interval& found) {
  const int decimals =
      decimals_for(std::max(std::min(found.lower, found.upper), 0.1 * std::max(found.lower, found.upper)));
  return fmt::format("-{}{} +{}{}{}", fixed_point(found.lower, decimals), found.lower_is_limit ? " (limit)" : "",
                     fixed_point(found.upper, decimals), found.upper_is_limit ? " (limit)" : "",
                     found.converged ? "" : " (not converged)");
}

inline std::string significance_text(const term_significance& entry) {
  return fixed_point(entry.total, 1) + (entry.converged ? "" : " (not converged)");
}

/// That of a derived quantity with this error, if a close minimum widens it.
inline std::optional<interval> widened_interval(const derived_value& quantity, double error) {
  std::optional<std::pair<double, double>> sides;
  for (const auto& [offset, reach] : quantity.elsewhere) {
    if (const auto wider = covering(sides.value_or(std::pair(error, error)), offset, {reach, reach})) sides = wider;
  }
  if (!sides) return {};
  return interval{quantity.name, quantity.value, sides->first, sides->second};
}

/// The keys of values_section.
inline void write_values(json& out, const fit_summary& fit, const std::vector<named_measurement>& rows,
                         const std::vector<derived_value>& derived) {
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const derived_value* own = r < fit.floating.size() ? nullptr : &derived[r - fit.floating.size()];
    json& entry = out[own != nullptr ? key_of(own->kind) : "parameters"][rows[r].name];
    entry.update(measurement_json(rows[r].value));
    const double total = rows[r].value.statistical();
    const double of_data = own != nullptr
                               ? std::sqrt(std::abs(inner(own->gradient, times(fit.covariance, own->gradient))) +
                                           fit.variance_on_bounds(own->gradient))
                               : fit.error(rows[r].name);
    entry.update(numbers_json({{"error", of_data}, {"total_error", total}}));
    if (const auto found = own != nullptr ? widened_interval(*own, total) : std::nullopt) add_interval(entry, *found);
    if (fit.monte_carlo_covariance.rows() > 0)
      entry["mc_error"] = std::sqrt(std::max(total * total - of_data * of_data, 0.0));
  }
}

/// The floating parameters and the `derived` quantities of a fit, which `rows` has in that order. For a fit that did
/// not converge it shows where it stopped. Fractions are left to the tables of their own model.
inline section values_section(const fit_summary& fit, const std::vector<named_measurement>& rows,
                              const std::vector<derived_value>& derived) {
  measurement_section listed{"results", fit.converged ? "Results" : "Where it stopped", {}};
  for (std::size_t r = 0; r < std::max(rows.size(), fit.floating.size()); ++r) {
    if (r < fit.floating.size() || !derived[r - fit.floating.size()].is_square())
      listed.rows.push_back(r < rows.size() ? rows[r] : named_measurement{fit.floating[r], fit.value(fit.floating[r])});
  }
  section result{.tables = {values_table(listed), sources_table(listed)}, .takes_systematics = fit.converged};
  for (std::size_t i = 0; i < fit.floating.size(); ++i) {
    if (const interval* found = fit.interval_of(fit.floating[i])) result.tables[0].rows[i][2] = interval_text(*found);
  }
  for (std::size_t r = fit.floating.size(); r < listed.rows.size(); ++r) {
    const auto& [name, value] = listed.rows[r];
    if (const auto found =
            widened_interval(derived[index_in(derived, name, &derived_value::name)], value.statistical()))
      result.tables[0].rows[r][2] = interval_text(*found);
  }
  if (!result.tables[1].rows.empty()) result.tables.push_back(correlations_table(listed));
  result.write = [&fit, rows, derived](json& out) { write_values(out, fit, rows, derived); };
  return result;
}

}  // namespace amp::detail
