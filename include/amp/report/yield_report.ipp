#pragma once

#include <algorithm>

#include <amp/report/common_sections.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/summary.hpp>
#include <amp/report/yield_plots.hpp>
#include <amp/report/yield_report.hpp>

namespace amp {
namespace detail {

inline table parts_table(const yield_fit& fit) {
  table result{"data", "Data", {"part", "source", "events or rows", "sum of weights", "outside the range"}, 2};
  for (const auto& [name, source, events, weight, left_out] : fit.likelihood.summaries()) {
    result.rows.push_back({name, source, fixed_point(events, 0), weight != events ? fmt::format("{:.6g}", weight) : "",
                           left_out > 0 ? fixed_point(left_out, 0) : ""});
  }
  result.drop_empty_columns();
  if (fit.degrees_of_freedom > 0)
    result.caption = fmt::format("The projections have χ² = {:.1f} for about {:.0f} degrees of freedom (p = {:.2g}).",
                                 fit.chi2, fit.degrees_of_freedom, fit.p_value);
  return result;
}

/// Where a fit that did not converge stopped, or else its results.
inline measurement_section results_of(const yield_fit& fit) {
  measurement_section section{"results", fit.converged ? "Results" : "Where it stopped", fit.values};
  for (std::size_t i = section.rows.size(); i < fit.floating.size(); ++i)
    section.rows.push_back({fit.floating[i], fit.value(fit.floating[i])});
  return section;
}

/// With the profile's interval in place of an error that does not hold.
inline table results_table(const yield_fit& fit) {
  table result = values_table(results_of(fit));
  for (std::size_t i = 0; i < fit.floating.size(); ++i) {
    if (const interval* found = fit.interval_of(fit.floating[i])) result.rows[i][2] = interval_text(*found);
  }
  return result;
}

inline table significances_table(const std::vector<yield_significance>& all) {
  table result{"significance",
               "Significance, by refitting without it",
               {"quantity", "ΔNLL", "degrees of freedom", "significance [σ]"}};
  for (const auto& [name, value, delta_nll, degrees, converged, total] : all)
    result.rows.push_back({name, fixed_point(delta_nll, 2), std::to_string(degrees),
                           fixed_point(total, 1) + (converged ? "" : " (not converged)")});
  if (std::ranges::any_of(
          all, [](const yield_significance& each) { return std::abs(each.value - each.total_value) > 0.01; }))
    result.caption = "The significance allows for any templates' size and for looking elsewhere, and ΔNLL does not.";
  return result;
}

inline table limits_table(const std::vector<upper_limit_result>& all) {
  table result{
      "limits", "Upper limits", {"quantity", "confidence [%]", "statistical alone", "systematic error [%]", "limit"}};
  for (const upper_limit_result& each : all) {
    result.rows.push_back({each.name, fmt::format("{:.4g}", 100 * each.options.confidence),
                           fmt::format("{:.4g}", each.statistical_value),
                           fmt::format("{:.3g}", 100 * each.options.relative_error),
                           fmt::format("{:.4g}{}", each.value, each.converged ? "" : " (not converged)")});
  }
  return result;
}

inline void add_yield_fit(report_page& page, const yield_results& results) {
  const yield_fit& fit = *results.fit;
  add_verdict(page, fit);
  page.add(parts_table(fit));
  page.add(results_table(fit));
  page.add(sources_table(results_of(fit)));
  page.add(intervals_table(results.intervals, fit));
  page.add(significances_table(results.significances));
  if (!std::isfinite(fit.nll)) return;
  page.section("Projections");
  std::vector<figure> figures;
  json histograms{{"format", 1}};
  for (const yield_projection& view : project(fit.likelihood)) {
    figures.push_back(yield_figure(view, figures.size() + 1));
    histograms["projections"].push_back(projection_json(view));
  }
  for (std::size_t k = 0; k < fit.model().parts().size(); ++k) {
    const auto* events = std::get_if<spectrum>(&fit.model().parts()[k]);
    const data_table& data = fit.likelihood.tables()[k];
    if (events != nullptr && events->axes().size() > 1 && !data.has("count") && !data.has("weight"))
      figures.push_back(scatter_figure(*events, data, k + 1));
  }
  page.add(figures);
  const auto has_events = [](const fitted_part& part) { return !std::holds_alternative<gaussian_values>(part); };
  if (std::ranges::any_of(fit.model().parts(), has_events))
    page.paragraph("For the pulls, bins are merged until they expect five events.", "caption");
  page.attach("histograms.json", text_of(histograms, -1));
  if (!fit.converged || fit.floating.size() < 2) return;
  page.section("Correlations");
  page.add({correlation_figure(fit)});
  if (std::ranges::any_of(fit.values, [](const named_measurement& each) { return each.value.systematic() > 0; }))
    page.add(correlations_table(results_of(fit)));
}

}  // namespace detail

AMP_INLINE std::string summary(const yield_results& results) {
  using namespace detail;
  std::string text;
  if (const auto& fit = results.fit) {
    text = verdict_text(*fit) + parts_table(*fit).text() + results_table(*fit).text() +
           sources_table(results_of(*fit)).text() + intervals_table(results.intervals, *fit).text() +
           significances_table(results.significances).text() + limits_table(results.limits).text();
    if (results.scan) text += summary(*results.scan, *fit);
  }
  return results.toys ? text + summary(*results.toys) : text;
}

AMP_INLINE std::string summary(const measurement_sheet& sheet) {
  std::string text = sheet.title + '\n';
  for (const measurement_section& section : sheet.sections) text += summary(section);
  return text;
}

AMP_INLINE report_files make_report(const yield_results& results) {
  using namespace detail;
  report_page page;
  if (results.fit) add_yield_fit(page, results);
  if (!results.limits.empty()) {
    page.section("Upper limits");
    page.add(limits_table(results.limits));
    std::vector<figure> figures;
    for (const upper_limit_result& each : results.limits) figures.push_back(limit_figure(each, figures.size() + 1));
    page.add(figures);
  }
  if (results.scan && results.fit) add_scan(page, *results.scan, *results.fit);
  if (results.toys) add_toys(page, *results.toys);
  page.section("Model");
  page.listing(describe(results.final_model()));
  if (results.origin) add_origin(page, *results.origin);
  const std::vector<std::string> names = part_names(results.model);
  return std::move(page).finish("Fit of " +
                                (names.size() > 4 ? std::to_string(names.size()) + " parts" : joined(names, ", ")));
}

AMP_INLINE report_files make_report(const measurement_sheet& sheet) {
  using namespace detail;
  report_page page;
  for (const measurement_section& section : sheet.sections) {
    if (section.key.empty() || section.key.find_first_of("/.") != std::string::npos)
      throw input_error("the key '" + section.key + "' cannot name a file");
    page.section(section.title);
    for (const table& each : {values_table(section), sources_table(section), correlations_table(section)})
      page.add(each);
  }
  if (sheet.origin) {
    page.section("Inputs");
    add_origin(page, *sheet.origin);
  }
  return std::move(page).finish(sheet.title);
}

}  // namespace amp
