#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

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

/// An error too small to show is left out.
inline std::string per_cent(const fraction& f, int most_decimals) {
  const auto shown = [&](double x) { return std::abs(100 * x) < 0.5 * std::pow(10.0, -most_decimals) ? 0 : 100 * x; };
  return with_error(shown(f.value), shown(f.error), most_decimals);
}

/// The upper triangle, as in a paper, while that fits a terminal; else the largest entries.
inline std::string interference_text(const fraction_table& table) {
  constexpr std::size_t widest = 10;
  constexpr std::size_t longest = 20;
  const std::size_t count = table.terms.size();
  text_table rows;
  if (count > widest) {
    auto sorted = table.interference;
    std::ranges::sort(sorted, std::greater{}, [](const fraction& f) { return std::abs(f.value); });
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

/// A row for each coupling, then one for each shape parameter.
inline std::string floating_text(const fit_result& result) {
  const auto cell = [&](const std::string& name) { return with_error(result.value(name), result.error(name)); };
  std::vector<std::string> couplings;
  text_table shapes;
  for (const auto& name : result.floating) {
    const std::string owner = name.substr(0, name.rfind('.'));
    const auto has = [&](const char* part) {
      return std::ranges::count(result.model.parameters(), owner + part, &parameter::name) != 0;
    };
    if (result.model[name].role != parameter_role::shape && has(".magnitude") && has(".phase")) {
      place_in(couplings, owner);
    } else {
      shapes.add({"  " + name, cell(name)});
    }
  }
  text_table table;
  table.add({"Couplings", "magnitude", "phase"});
  for (const auto& owner : couplings) table.add({"  " + owner, cell(owner + ".magnitude"), cell(owner + ".phase")});
  const std::string others = shapes.text();
  return (couplings.empty() ? "" : '\n' + table.text()) + (others.empty() ? "" : "\nOther parameters\n" + others);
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

  return text + detail::floating_text(result);
}

AMP_INLINE std::string summary(const fraction_table& table) {
  const auto section = [](const std::string& title, const std::vector<fraction>& list) {
    detail::text_table rows;
    for (const auto& f : list) rows.add({"  " + f.name, detail::per_cent(f, 2)});
    return list.empty() ? "" : title + " (%)\n" + rows.text();
  };
  std::vector<fraction> with_total = table.terms;
  with_total.push_back(table.total);
  const double worst = std::ranges::max(with_total, {}, &fraction::integration_error).integration_error;
  return section("Fit fractions", with_total) + section("\nGroups", table.groups) +
         section("\nLongitudinal polarisation", table.longitudinal) + detail::interference_text(table) +
         (worst > 5e-5 ? fmt::format("\nThe integration's own error is up to {:.2g} points.\n", 100 * worst) : "");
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
