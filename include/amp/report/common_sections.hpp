// The sections that the reports of all kinds of fit have.
#pragma once

#include <string>

#include <amp/report/page.hpp>
#include <amp/report/parameter_plots.hpp>
#include <amp/report/study_plots.hpp>
#include <amp/report/study_tables.hpp>

namespace amp::detail {

inline void add_verdict(report_page& page, const fit_summary& fit) {
  page.section("Fit");
  const std::string where = printed_number(
      fmt::format("NLL = {:.4f}, with an estimated distance to the minimum of {:.1e}.", fit.nll, fit.edm));
  fit.converged ? page.paragraph("Converged at " + where)
                : page.paragraph("Not converged: " + fit.verdict + ". It stopped at " + where, "failure");
  page.notes(fit.notes);
}

inline void add_scan(report_page& page, const profile_scan& scanned, const fit_summary& fit) {
  if (scanned.values.empty()) return;
  page.section("Scan");
  page.notes(scanned.notes);
  table intervals = intervals_table(scanned.intervals, fit);
  intervals.file_name = "scan";
  page.add(intervals);
  page.add({scanned.values.size() == 1 ? profile_figure(scanned, fit) : contour_figure(scanned)});
}

inline void add_toys(report_page& page, const pull_study& study) {
  page.section("Toys");
  page.notes(study.notes);
  page.add(toys_table(study));
  const auto pulls = pull_histogram::all_of(study);
  page.add({pull_overview_figure(pulls), pull_histograms_figure(pulls)});
}

inline void add_origin(report_page& page, const provenance& origin) {
  std::string text = fmt::format("{}\nseed {}\n", joined(origin.arguments, " "), origin.seed);
  for (const auto& input : origin.inputs) text += fmt::format("xxh64 {:16}  {}\n", input.xxh64, input.path);
  page.listing(text);
}

}  // namespace amp::detail
