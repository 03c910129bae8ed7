#pragma once

#include <fstream>
#include <sstream>

#include <amp/io/describe.hpp>
#include <amp/io/output_file.hpp>
#include <amp/report/common_sections.hpp>
#include <amp/report/cp_tables.hpp>
#include <amp/report/histogram_json.hpp>
#include <amp/report/measurement_tables.hpp>
#include <amp/report/phase_tables.hpp>
#include <amp/report/report.hpp>

namespace amp {
namespace detail {

inline void add_fit(report_page& page, const amplitude_model& model, const result_parts& parts) {
  const fit_result& fit = *parts.fit;
  add_verdict(page, fit);
  page.add(samples_table(fit));
  if (parts.fractions) {
    page.add(terms_table(model, parts));
    page.add(interference_table(*parts.fractions));
  }
  if (parts.cp_asymmetries) {
    page.add(cp_rows(*parts.cp_asymmetries));
    page.notes(parts.cp_asymmetries->notes);
  }
  const measurement_section efficiencies{"efficiencies", "Efficiencies", parts.efficiencies, true};
  page.add(values_table(efficiencies));
  page.add(sources_table(efficiencies));
  if (parts.phases) page.add(phases_table(*parts.phases));
  if (parts.goodness_of_fit) page.add(goodness_table(*parts.goodness_of_fit));
}

inline void add_projections(report_page& page, const amplitude_model& model, const fit_projections& projections) {
  page.section("Projections");
  std::vector<figure> masses;
  for (const auto& mass : projections.masses) masses.push_back(mass_figure(mass, model));
  page.add(masses);
  page.paragraph(
      "The terms interfere, so they need not sum to the fit. For the pulls, bins are merged until they hold ten "
      "events.",
      "caption");
  page.add(dalitz_figures(projections.plane, model.process()));
}

inline void add_parameters(report_page& page, const result_parts& parts) {
  const fit_result& fit = *parts.fit;
  page.section("Parameters");
  page.add(errors_table(fit, parts.fractions.value_or(fraction_table{})));
  page.add(intervals_table(parts.intervals.empty() ? fit.intervals : parts.intervals, fit));
  page.add(minima_table(fit));
  if (!fit.converged) return;
  std::vector<figure> figures = argand_figures(fit);
  if (fit.floating.size() > 1) figures.push_back(correlation_figure(fit));
  page.add(figures);
}

inline void add_studies(report_page& page, const amplitude_model& model, const result_parts& parts) {
  if (parts.significance) {
    page.section("Significance");
    page.notes(parts.significance->notes);
    page.add(search_table(parts.search));
    for (const bool in_model : {true, false}) page.add(significance_rows(*parts.significance, model, in_model));
  }
  if (parts.scan) add_scan(page, *parts.scan, parts.scan->fit);
  if (parts.systematics) {
    page.section("Systematic errors");
    page.notes(parts.systematics->notes);
    page.add(systematics_rows(*parts.systematics, model));
    page.add(refits_table(*parts.systematics, model, parts.fit ? parts.fit->nll : NAN));
  }
  if (parts.toys) add_toys(page, *parts.toys);
}

/// Those that the page of this name lists, if there is one.
inline std::vector<std::string> extras_of(const std::filesystem::path& page) {
  std::vector<std::string> names;
  if (std::error_code absent; !is_regular_file(page, absent)) return names;
  std::ifstream text(page);
  for (std::string line; std::getline(text, line) && line != "</head>";) {
    std::istringstream list(line.starts_with(file_list_start) ? line.substr(file_list_start.size()) : "");
    for (std::string name; std::getline(list, name, '/') && !list.eof();) names.push_back(name);
  }
  return names;
}

}  // namespace detail

AMP_INLINE report_files make_report(const amplitude_model& model, const result_parts& parts) {
  using namespace detail;
  report_page page;
  if (parts.fit) add_fit(page, model, parts);
  if (parts.projections) add_projections(page, model, *parts.projections);
  if (parts.fit) add_parameters(page, parts);
  add_studies(page, model, parts);
  page.section("Model");
  page.listing(describe(model));
  if (parts.origin) add_origin(page, *parts.origin);
  page.attach("histograms.json", histograms_text(model, parts.projections ? &*parts.projections : nullptr,
                                                 parts.toys ? &*parts.toys : nullptr));
  return std::move(page).finish(reaction_label(model.process()));
}

AMP_INLINE void write_report(const std::filesystem::path& page, const report_files& files) {
  const auto folder = report_folder(page);
  std::error_code fault;
  for (const std::string& name : detail::extras_of(page)) {
    if (!files.extras.contains(name) && is_regular_file(folder / name, fault)) remove(folder / name);
  }
  detail::write_whole(page, files.page);
  if (!is_regular_file(page)) return;
  create_directory(folder, fault);
  if (fault) throw input_error("cannot make " + folder.string() + ": " + fault.message());
  for (const auto& [name, content] : files.extras) detail::write_whole(folder / name, content);
}

}  // namespace amp
