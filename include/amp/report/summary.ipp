#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <amp/report/cp_tables.hpp>
#include <amp/report/event_census.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/phase_tables.hpp>
#include <amp/report/study_tables.hpp>
#include <amp/report/summary.hpp>

namespace amp {
namespace detail {

AMP_INLINE std::string notes_text(const std::vector<std::string>& notes) {
  std::string text;
  for (const auto& note : notes) text += "Note: " + note + ".\n";
  return text;
}

/// " (0.02)", in the decimals of the statistical error. Nothing for an error that does not exist.
inline std::string beside(double other_error, double error, int most_decimals = 10) {
  return other_error > 0 ? " (" + fixed_point(other_error, decimals_for(error, most_decimals)) + ")" : "";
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
  const auto cell = [&](const std::string& name) {
    return quoted(result, name) + beside(result.monte_carlo_error(name), result.total_error(name));
  };
  std::vector<std::string> couplings;
  text_table shapes;
  for (const auto& name : result.floating) {
    const std::string owner = name.substr(0, name.rfind('.'));
    const auto has = [&](const char* part) { return result.model.has_parameter(owner + part); };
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
  return (couplings.empty() ? "" : '\n' + table.text()) + (others.empty() ? "" : "\nOther parameters\n" + others) +
         (result.converged && result.monte_carlo_covariance.rows() > 0
              ? "The errors include that from the size of the Monte Carlo and background samples, which is in "
                "brackets.\n"
              : "");
}

AMP_INLINE std::string verdict_text(const fit_summary& result) {
  constexpr std::size_t most_minima = 5;
  std::string text = result.converged ? "Converged" : "NOT CONVERGED: " + result.verdict + ".\nStopped";
  text += fmt::format(" at NLL = {:.4f} (EDM {:.1e}, {} evaluations)\nMinima of {} start{}:", result.nll, result.edm,
                      result.evaluations, result.starts, result.starts == 1 ? "" : "s");
  std::size_t failed = result.starts;
  for (std::size_t k = 0; const auto& [nll, count, values] : result.minima) {
    if (k++ < most_minima) text += fmt::format("  {:.2f} ({}x)", nll, count);
    failed -= count;
  }
  if (result.minima.size() > most_minima) text += fmt::format("  and {} more", result.minima.size() - most_minima);
  text += failed > 0 ? fmt::format("  not converged ({}x)\n", failed) : "\n";
  return text + notes_text(result.notes);
}

}  // namespace detail

AMP_INLINE std::string summary(const fit_result& result) {
  return detail::verdict_text(result) + detail::samples_table(result).text() + detail::floating_text(result);
}

AMP_INLINE std::string summary(const fraction_table& table) {
  const auto section = [](const std::string& title, const std::vector<fraction>& list) {
    detail::text_table rows;
    for (const auto& f : list) {
      const std::string sampled =
          "by sampling ± " + detail::fixed_point(100 * f.sampled_error, detail::decimals_for(100 * f.total_error, 2));
      rows.add({"  " + f.name,
                detail::per_cent(f, 2) + detail::beside(100 * f.monte_carlo_error, 100 * f.total_error, 2),
                f.sampled_error > 0 ? sampled : ""});
    }
    return list.empty() ? "" : title + " (%)\n" + rows.text();
  };
  std::vector<fraction> with_total = table.terms;
  with_total.push_back(table.total);
  const double worst = std::ranges::max(with_total, {}, &fraction::integration_error).integration_error;
  return section("Fit fractions", with_total) + section("\nGroups", table.groups) +
         section("\nBackground terms, of all", table.backgrounds) +
         section("\nLongitudinal polarisation", table.longitudinal) + detail::interference_text(table) +
         (worst > 5e-5 ? fmt::format("\nThe integration's own error is up to {:.2g} points.\n", 100 * worst) : "") +
         detail::notes_text(table.notes);
}

AMP_INLINE std::string summary(const std::vector<interval>& intervals, const fit_summary& result) {
  return detail::intervals_table(intervals, result).text();
}

AMP_INLINE std::string summary(const cp_table& table) {
  return detail::cp_rows(table).text() + detail::notes_text(table.notes);
}

AMP_INLINE std::string summary(const goodness& found) { return detail::goodness_table(found).text(); }

AMP_INLINE std::string summary(const significance_table& table, const amplitude_model& model) {
  return detail::significance_rows(table, model, true).text() + detail::significance_rows(table, model, false).text() +
         detail::notes_text(table.notes);
}

AMP_INLINE std::string summary(const std::vector<search_step>& steps) {
  return steps.empty() ? "The stepwise search changed nothing.\n" : detail::search_table(steps).text();
}

AMP_INLINE std::string summary(const measurement_section& section) {
  return detail::values_table(section).text() + detail::sources_table(section).text();
}

AMP_INLINE std::string summary(const phase_table& phases) { return detail::phases_table(phases).text(); }

AMP_INLINE std::string summary(const profile_scan& scanned, const fit_summary& fit) {
  detail::table curve{"", "Profile", {}, 0};
  if (scanned.values.size() == 1) {
    curve.heading = {scanned.intervals[0].parameter, "ΔNLL"};
    const real_vector& values = scanned.values[0];
    const int decimals = detail::decimals_for(values[1] - values[0]);
    for (std::size_t k = 0; k < values.size(); k += (values.size() + 10) / 11) {
      curve.rows.push_back({detail::fixed_point(values[k], decimals), detail::fixed_point(scanned.delta_nll[k], 2)});
    }
  }
  return curve.text() + summary(scanned.intervals, fit) + detail::notes_text(scanned.notes);
}

AMP_INLINE std::string summary(const pull_study& study) {
  return detail::toys_table(study).text() + detail::notes_text(study.notes);
}

AMP_INLINE std::string summary(const systematics_table& table, const amplitude_model& model) {
  return detail::systematics_rows(table, model).text() + detail::notes_text(table.notes);
}

AMP_INLINE std::string summary(const event_table& events, const reaction& process) {
  return detail::event_census::of(events, process, 1).text();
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
