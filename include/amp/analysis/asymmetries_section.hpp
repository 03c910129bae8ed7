// The section of CP asymmetries.
#pragma once

#include <cstddef>
#include <string>

#include <amp/analysis/amplitude_tables.hpp>
#include <amp/analysis/cp_asymmetries.hpp>

namespace amp::detail {

inline table cp_rows(const cp_table& found) {
  table result{"cp_asymmetries",
               "CP asymmetries and each flavour's fractions [%]",
               {"term", "asymmetry", "fraction", "in the conjugate", "CP average"},
               1,
               "An asymmetry is the conjugate's rate less the decay's, over their sum. The errors are statistical."};
  const auto cell = [](const measurement& x) { return with_error(100 * x.value, 100 * x.statistical(), 2); };
  const auto asymmetry_cell = [&](const std::string& name, const measurement& x) {
    const auto own = std::ranges::find(found.intervals, name, &interval::parameter);
    return own == found.intervals.end() ? cell(x) : with_interval(100 * x.value, 100 * own->lower, 100 * own->upper, 3);
  };
  for (std::size_t t = 0; const auto& [name, asymmetry] : found.asymmetries) {
    result.rows.push_back({name, asymmetry_cell(name, asymmetry), per_cent(found.fractions[name], 2),
                           per_cent(found.conjugate_fractions[name], 2), cell(found.averaged_fractions[t++].value)});
  }
  result.rows.push_back({"total", asymmetry_cell("", found.total), "", "", ""});
  return result;
}

inline void write_asymmetries(json& out, const cp_table& table) {
  const auto entry_for = [](const measurement& x) {
    return numbers_json({{"value", x.value}, {"error", x.statistical()}, {"total_error", x.statistical()}});
  };
  out["cp_asymmetry"] = entry_for(table.total);
  for (const auto& [name, x] : table.asymmetries) out["cp_asymmetries"][name] = entry_for(x);
  for (const interval& found : table.intervals)
    add_interval(found.parameter.empty() ? out["cp_asymmetry"] : out["cp_asymmetries"][found.parameter], found);
  out["conjugate_fractions"] = fractions_json(table.conjugate_fractions.terms, table.conjugate_fractions);
  out["conjugate_groups"] = fractions_json(table.conjugate_fractions.groups, table.conjugate_fractions);
  for (const auto& [name, x] : table.averaged_fractions) out["cp_averaged_fractions"][name] = entry_for(x);
  out["production_asymmetry"] = entry_for(table.production_asymmetry);
  out["detection_asymmetry"] = entry_for(table.detection_asymmetry);
}

inline section asymmetries_section(const cp_table& found) {
  return {"", [&found](json& out) { write_asymmetries(out, found); }, {cp_rows(found)}, found.notes};
}

}  // namespace amp::detail
