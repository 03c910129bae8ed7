// Values with their statistical and systematic errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include <amp/io/measurement_sheet.hpp>
#include <amp/report/table.hpp>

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
  table result{section.key + "_systematics", "Systematic errors, in per cent of the value", {}};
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
  return result;
}

}  // namespace amp::detail
