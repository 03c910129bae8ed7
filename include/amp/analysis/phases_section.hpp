// The section of strong phases.
#pragma once

#include <algorithm>
#include <string>

#include <amp/analysis/strong_phases.hpp>
#include <amp/report/section.hpp>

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

inline void write_phases(json& out, const phase_table& phases) {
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

inline section phases_section(const phase_table& found) {
  return {"", [&found](json& out) { write_phases(out, found); }, {phases_table(found)}};
}

}  // namespace amp::detail
