// The table of CP asymmetries.
#pragma once

#include <cstddef>
#include <string>

#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/report/fit_tables.hpp>

namespace amp::detail {

inline table cp_rows(const cp_table& found) {
  table result{"cp_asymmetries",
               "CP asymmetries and each flavour's fractions [%]",
               {"term", "asymmetry", "fraction", "in the conjugate", "CP average"},
               1,
               "An asymmetry is the conjugate's rate less the decay's, over their sum. The errors are statistical."};
  const auto cell = [](const measurement& x) { return with_error(100 * x.value, 100 * x.statistical(), 2); };
  for (std::size_t t = 0; const auto& [name, asymmetry] : found.asymmetries) {
    result.rows.push_back({name, cell(asymmetry), per_cent(found.fractions[name], 2),
                           per_cent(found.conjugate_fractions[name], 2), cell(found.averaged_fractions[t++].value)});
  }
  result.rows.push_back({"total", cell(found.total), "", "", ""});
  return result;
}

}  // namespace amp::detail
