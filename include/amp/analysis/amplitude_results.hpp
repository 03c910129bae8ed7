// The results of an amplitude model as JSON, as text for a terminal, and as a report.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/column_projection.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/projections.hpp>
#include <amp/analysis/strong_phases.hpp>
#include <amp/analysis/studies.hpp>
#include <amp/report/results.hpp>

namespace amp {

/// What a result file or a report holds beside its model. A part that is missing is left out.
struct result_parts {
  std::optional<fit_result> fit = {};
  std::optional<fraction_table> fractions = {};
  std::vector<interval> intervals = {};
  std::optional<goodness> goodness_of_fit = {};
  std::optional<fit_projections> projections = {};
  std::optional<significance_table> significance = {};
  std::vector<search_step> search = {};
  std::optional<scan_result> scan = {};
  std::optional<toy_study> toys = {};
  std::optional<systematics_table> systematics = {};
  std::optional<benchmark_result> benchmark = {};
  std::vector<named_measurement> efficiencies = {};
  std::optional<phase_table> phases = {};
  std::optional<provenance> origin = {};
  std::optional<cp_table> cp_asymmetries = {};
  std::vector<upper_limit_result> limits = {};
  std::vector<column_projection> columns = {};
};

/// The result file. docs/command-line.md lists the keys.
AMP_INLINE std::string to_json(const amplitude_model& model, const result_parts& parts = {});

/// Gives the model the values of an earlier result, its terms that were on, its groups, and what that run fixed,
/// released or constrained against the model's file. Returns a note for each way in which the two models differ.
AMP_INLINE std::vector<std::string> restore(amplitude_model& model, const std::filesystem::path& result);

/// The page, and its plots and tables.
AMP_INLINE report_files make_report(const amplitude_model& model, const result_parts& parts);

/// Makes the report and writes it.
inline void write_report(const std::filesystem::path& page, const amplitude_model& model, const result_parts& parts) {
  write_report(page, make_report(model, parts));
}

/// The verdict, the minima and the floating parameters.
AMP_INLINE std::string summary(const fit_result& result);
/// The fractions and the interference, in per cent.
AMP_INLINE std::string summary(const fraction_table& table);
/// The asymmetries and each flavour's fractions, in per cent.
AMP_INLINE std::string summary(const cp_table& table);
/// Both tests.
AMP_INLINE std::string summary(const goodness& found);
/// F, c and s of each bin.
AMP_INLINE std::string summary(const phase_table& phases);
/// The times for an event.
AMP_INLINE std::string summary(const benchmark_result& times);
/// Their number, weights and masses.
AMP_INLINE std::string summary(const event_table& events, const reaction& process);
/// Some points of the profile, and its intervals.
inline std::string summary(const scan_result& scanned) { return summary(scanned, scanned.fit); }
/// As without the model.
inline std::string summary(const significance_table& table, const amplitude_model& /*model*/) { return summary(table); }
/// As without the model.
inline std::string summary(const systematics_table& table, const amplitude_model& /*model*/) { return summary(table); }

namespace detail {

/// Takes out the plots, which are made at the true values, in which a blind parameter would show.
AMP_INLINE void withhold_plots(result_parts& parts, const amplitude_model& model);
/// Of a fit that outputs show. None if its blinded values are unphysical.
AMP_INLINE std::optional<fraction_table> shown_fractions(const fit_result& shown, const integration_options& options);

/// From those of the parts that only an amplitude model has. The first two arguments must outlive it.
AMP_INLINE document amplitude_document(const amplitude_model& model, const result_parts& parts,
                                       const study_results& studies);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/analysis/amplitude_results.ipp>
#endif
