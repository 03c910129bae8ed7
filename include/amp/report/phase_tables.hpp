// Strong phases as tables.
#pragma once

#include <algorithm>
#include <string>

#include <amp/phases/strong_phases.hpp>
#include <amp/report/table.hpp>

namespace amp::detail {

inline table phases_table(const phase_table& phases) {
  const auto cell = [](const measurement& x) { return with_error(x.value, x.statistical(), 4); };
  double largest = phases.cp_even_fraction.systematic();
  for (const auto& [name, x] : phases.by_name()) largest = std::max(largest, x.systematic());
  table result{"strong_phases",
               phases.has_equal_phase_bins ? "Strong phases in equal-phase bins" : "Strong phases in the given bins",
               {"bin", "F", "F of the mirror image", "c", "s"}};
  result.caption = fmt::format("The CP-even fraction is {}. The integration's errors are at most {:.4f}.",
                               cell(phases.cp_even_fraction), largest);
  for (const phase_bin& bin : phases.bins) {
    result.rows.push_back(
        {std::to_string(result.rows.size() + 1), cell(bin.F), cell(bin.F_mirror), cell(bin.c), cell(bin.s)});
  }
  return result;
}

}  // namespace amp::detail
