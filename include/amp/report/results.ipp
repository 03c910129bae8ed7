#pragma once

#include <algorithm>

#include <amp/report/fit_sections.hpp>
#include <amp/report/hypotheses_section.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/results.hpp>
#include <amp/report/study_sections.hpp>
#include <amp/report/veil.hpp>

namespace amp {
namespace detail {

AMP_INLINE document with_studies(const document& own, const std::vector<parameter>& used,
                                 const study_results& results) {
  const fit_summary* fit = results.fit ? &*results.fit : nullptr;
  std::vector<section> all{verdict_section(used, fit), blind_section(used)};
  append(all, own.sections);
  if (fit != nullptr) append(all, {parameters_section(*fit), intervals_section(results.intervals, *fit)});
  if (results.significance) all.push_back(significance_section(*results.significance, results.search));
  if (results.hypotheses) all.push_back(hypotheses_section(*results.hypotheses));
  if (!results.limits.empty()) all.push_back(limits_section(results.limits));
  if (results.scan && fit != nullptr && !results.scan->values.empty()) all.push_back(scan_section(*results.scan, *fit));
  if (results.scan && results.scan->values.empty()) all.push_back({.notes = results.scan->notes});
  if (results.systematics) all.push_back(systematics_section(*results.systematics, fit != nullptr ? fit->nll : NAN));
  if (results.toys) all.push_back(toys_section(*results.toys));
  if (results.origin) all.push_back(origin_section(*results.origin));
  return {own.title, all};
}

AMP_INLINE document plain_document(const problem& model, const std::vector<derived_value>& derived,
                                   const study_results& results) {
  section values{.write = [derived](json& out) {
    for (const derived_value& each : derived) out[key_of(each.kind)][each.name]["value"] = each.value;
  }};
  if (results.fit) {
    std::vector<named_measurement> rows =
        results.fit->converged ? measurements_of(*results.fit, derived) : std::vector<named_measurement>{};
    if (results.systematics) results.systematics->add_to(rows);
    values = values_section(*results.fit, rows, with_close_points(derived, model, *results.fit));
  }
  return {"Fit", {values, {.title = "Model", .listing = [&model] { return model.description(); }}}};
}

AMP_INLINE document document_of(const measurement_sheet& sheet) {
  document all{sheet.title, {{.write = [&](json& out) { out["title"] = sheet.title; }}}};
  if (sheet.origin) all.sections.push_back(origin_section(*sheet.origin));
  for (const measurement_section& each : sheet.sections) {
    if (each.key.empty() || each.key.find_first_of("/.") != std::string::npos)
      throw input_error("the key '" + each.key + "' cannot name a file");
    all.sections.push_back({each.title,
                            [&each](json& out) { write_measurements(out, each); },
                            {values_table(each), sources_table(each), correlations_table(each)}});
  }
  return all;
}

/// Gives the whole document to `render`.
auto rendered(const problem& truth, const study_results& found, const auto& render) {
  const std::shared_ptr<const problem> model = shown_copy(truth);
  const study_results results = veil(truth)(found);
  const std::vector<derived_value> derived =
      shown_quantities(*model, {.threads = 0}, results.fit && results.fit->converged);
  return render(with_studies(plain_document(*model, derived, results), model->used_parameters(), results));
}

}  // namespace detail

AMP_INLINE bool study_results::converged() const {
  return (!fit || fit->converged) && std::ranges::all_of(intervals, &interval::converged) &&
         (!significance || significance->converged()) && std::ranges::all_of(limits, &upper_limit_result::converged) &&
         (!scan || scan->converged()) && (!systematics || systematics->converged()) &&
         (!toys || toys->mostly_converged()) && (!hypotheses || hypotheses->converged());
}

AMP_INLINE std::string to_json(const problem& model, const study_results& results) {
  return detail::rendered(model, results, detail::json_text);
}

AMP_INLINE report_files make_report(const problem& model, const study_results& results) {
  return detail::rendered(model, results, detail::page_of);
}

AMP_INLINE std::string summary(const problem& model, const study_results& results) {
  return detail::rendered(model, results,
                          [](const detail::document& all) { return detail::terminal_text(all.sections); });
}

AMP_INLINE std::string summary(const std::vector<interval>& intervals, const fit_summary& result) {
  const study_results shown = detail::veil(result.parameters)({.intervals = intervals});
  return detail::intervals_table(shown.intervals, result).text();
}

AMP_INLINE std::string summary(const significance_table& table) {
  return detail::terminal_text({detail::significance_section(table, {})});
}

AMP_INLINE std::string summary(const std::vector<search_step>& steps) {
  return steps.empty() ? "The stepwise search changed nothing.\n" : detail::search_table(steps).text();
}

AMP_INLINE std::string summary(const std::vector<upper_limit_result>& limits) {
  return detail::terminal_text({detail::limits_section(limits)});
}

AMP_INLINE std::string summary(const profile_scan& scanned, const fit_summary& fit) {
  const profile_scan shown = detail::veil(fit.parameters)({.scan = scanned}).scan.value_or(profile_scan{});
  return shown.values.empty() ? detail::notes_text(shown.notes)
                              : detail::terminal_text({detail::scan_section(shown, fit)});
}

AMP_INLINE std::string summary(const systematics_table& table) {
  return detail::terminal_text({detail::systematics_section(table, NAN)});
}

AMP_INLINE std::string summary(const hypothesis_comparison& found) {
  return detail::terminal_text({detail::hypotheses_section(found)});
}

AMP_INLINE std::string summary(const pull_study& study) { return detail::terminal_text({detail::toys_section(study)}); }

AMP_INLINE std::string summary(const measurement_section& section) {
  return detail::values_table(section).text() + detail::sources_table(section).text();
}

AMP_INLINE std::string summary(const measurement_sheet& sheet) {
  return sheet.title + '\n' + detail::terminal_text(detail::document_of(sheet).sections);
}

AMP_INLINE std::string to_json(const measurement_sheet& sheet) { return detail::json_text(detail::document_of(sheet)); }

AMP_INLINE report_files make_report(const measurement_sheet& sheet) {
  return detail::page_of(detail::document_of(sheet));
}

}  // namespace amp
