#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <amp/report/summary.hpp>
#include <amp/report/text_table.hpp>

namespace amp {
namespace detail {

/// With two digits of the error, and at most `most_decimals`.
inline std::string with_error(double value, double error, int most_decimals = 10) {
  if (!(error > 0 && error < HUGE_VAL)) return fmt::format("{:.{}f}", value, std::min(most_decimals, 4));
  const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 0, most_decimals);
  return fmt::format("{:.{}f} ± {:.{}f}", value, decimals, error, decimals);
}

inline std::string per_cent(const fraction& f, int most_decimals) {
  const bool rounds_to_zero = std::abs(100 * f.value) < 0.5 * std::pow(10.0, -most_decimals);
  return with_error(rounds_to_zero ? 0 : 100 * f.value, 100 * f.error, most_decimals);
}

/// The upper triangle, as in a paper, while that fits a terminal; else the largest entries.
inline std::string interference_text(const fraction_table& table) {
  constexpr std::size_t widest = 10;
  constexpr std::size_t longest = 20;
  const std::size_t count = table.terms.size();
  text_table rows;
  if (count > widest) {
    auto sorted = table.interference;
    std::ranges::stable_sort(sorted, std::greater{}, [](const fraction& f) { return std::abs(f.value); });
    for (std::size_t k = 0; k < longest; ++k) rows.add({"  " + sorted[k].name, per_cent(sorted[k], 2)});
    return fmt::format("\nInterference (%), the {} largest of {}\n{}", longest, sorted.size(), rows.text());
  }
  std::vector<std::string> heading{""};
  for (std::size_t u = 1; u < count; ++u) heading.push_back(table.terms[u].name);
  rows.add(heading);
  auto entry = table.interference.begin();
  for (std::size_t t = 0; t + 1 < count; ++t) {
    std::vector<std::string> row(t + 1);
    row[0] = "  " + table.terms[t].name;
    while (row.size() < count) row.push_back(per_cent(*entry++, 1));
    rows.add(row);
  }
  return count > 1 ? "\nInterference (%)\n" + rows.text() : "";
}

}  // namespace detail

AMP_INLINE std::string summary(const fit_result& result) {
  constexpr std::size_t most_minima = 5;
  std::string text = result.converged ? "Converged" : "NOT CONVERGED: " + result.verdict + ".\nStopped";
  text += fmt::format(" at NLL = {:.4f} (EDM {:.1e}, {} evaluations)\nMinima of {} start{}:", result.nll, result.edm,
                      result.evaluations, result.starts, result.starts == 1 ? "" : "s");
  std::size_t failed = result.starts;
  for (std::size_t k = 0; const auto& [nll, count] : result.minima) {
    if (k++ < most_minima) text += fmt::format("  {:.2f} ({}x)", nll, count);
    failed -= count;
  }
  if (result.minima.size() > most_minima) text += fmt::format("  and {} more", result.minima.size() - most_minima);
  text += failed > 0 ? fmt::format("  not converged ({}x)\n", failed) : "\n";
  for (const auto& note : result.notes) text += "Note: " + note + ".\n";

  // A row for each term or resonance, and a column for each kind of parameter.
  std::vector<std::string> owners{"Parameters"};
  std::vector<std::string> kinds;
  for (const auto& name : result.floating) detail::place_in(kinds, name.substr(name.rfind('.') + 1));
  kinds.resize(std::min<std::size_t>(kinds.size(), 4));
  std::vector<std::vector<std::string>> rows{{owners[0]}};
  rows[0].insert(rows[0].end(), kinds.begin(), kinds.end());
  detail::text_table others;
  for (const auto& name : result.floating) {
    const std::string cell = detail::with_error(result.value(name), result.error(name));
    const std::size_t kind = std::ranges::find(kinds, name.substr(name.rfind('.') + 1)) - kinds.begin();
    if (kind == kinds.size()) {
      others.add({"  " + name, cell});
      continue;
    }
    const std::size_t row = detail::place_in(owners, "  " + name.substr(0, name.rfind('.')));
    rows.resize(owners.size(), std::vector<std::string>(kinds.size() + 1));
    rows[row][0] = owners[row];
    rows[row][kind + 1] = cell;
  }
  detail::text_table table;
  for (const auto& row : rows) table.add(row);
  return result.floating.empty() ? text : text + '\n' + table.text() + others.text();
}

AMP_INLINE std::string summary(const fraction_table& table) {
  detail::text_table rows;
  for (const auto& f : table.terms) rows.add({"  " + f.name, detail::per_cent(f, 3)});
  rows.add({"  total", detail::per_cent(table.total, 3)});
  return "Fit fractions (%)\n" + rows.text() + detail::interference_text(table);
}

AMP_INLINE std::string summary(const benchmark_result& times) {
  detail::text_table rows;
  rows.add({"  set-up", fmt::format("{:.3f}", times.setup_seconds), "s"});
  rows.add({"  value", fmt::format("{:.2f}", times.value_ns_per_event), "ns an event"});
  rows.add({"  with the gradient", fmt::format("{:.2f}", times.gradient_ns_per_event), "ns an event"});
  rows.add({"  with the Hessian", fmt::format("{:.2f}", times.hessian_ns_per_event), "ns an event"});
  return fmt::format("{} data events, {} floating parameters, {} thread{}, {} doubles a vector\n{}", times.data_events,
                     times.floating_parameters, times.threads, times.threads == 1 ? "" : "s", pack::size, rows.text());
}

}  // namespace amp
