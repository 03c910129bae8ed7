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
    const double unit = is_relative(row) ? 100 / std::abs(row.value.value) : (section.in_per_cent ? 100 : 1);
    const int decimals = is_relative(row) ? 2 : decimals_for(unit * row.value.systematic(), 16);
    cells[0].push_back(row.name + (is_relative(row) ? "" : " (absolute)"));
    for (std::size_t s = 1; s <= sources.size(); ++s) {
      const double error = row.value.error_from(cells[s][0]);
      cells[s].push_back(error > 0 ? fixed_point(unit * error, decimals) : "");
    }
    cells.back().push_back(fixed_point(unit * row.value.systematic(), decimals));
  }
  // The longer list goes down the page.
  const bool by_quantity = rows.size() > sources.size();
  table result{section.key + "_systematics", "Systematic errors, in per cent of the value", {}};
  for (std::size_t r = 0; !rows.empty() && r < (by_quantity ? cells[0].size() : cells.size()); ++r) {
    std::vector<std::string>& line = r == 0 ? result.heading : result.rows.emplace_back();
    for (std::size_t c = 0; c < (by_quantity ? cells.size() : cells[0].size()); ++c)
      line.push_back(by_quantity ? cells[c][r] : cells[r][c]);
  }
  if (by_quantity) result.heading[0] = "quantity";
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
