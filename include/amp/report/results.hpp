// The results of any problem as JSON, as text for a terminal, and as a report. docs/command-line.md lists the keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/inference/hypotheses.hpp>
#include <amp/inference/profile_scan.hpp>
#include <amp/inference/significance.hpp>
#include <amp/inference/systematics.hpp>
#include <amp/inference/upper_limit.hpp>
#include <amp/report/measurement_sheet.hpp>
#include <amp/report/report.hpp>

namespace amp {

/// What the studies of a problem have found. A part that is missing is left out of every output.
struct study_results {
  std::optional<fit_summary> fit = {};
  std::vector<interval> intervals = {};
  std::optional<significance_table> significance = {};
  std::vector<search_step> search = {};
  std::vector<upper_limit_result> limits = {};
  std::optional<profile_scan> scan = {};
  std::optional<systematics_table> systematics = {};
  std::optional<pull_study> toys = {};
  std::optional<provenance> origin = {};
  std::optional<hypothesis_comparison> hypotheses = {};

  /// Every fit and refit. Toys only count theirs, unless most failed.
  [[nodiscard]] AMP_INLINE bool converged() const;
};

/// The result file. After a fit, `model` is the solution's `fitted`.
AMP_INLINE std::string to_json(const problem& model, const study_results& results = {});
/// The page, for write_report.
AMP_INLINE report_files make_report(const problem& model, const study_results& results);
/// As the command line prints them.
AMP_INLINE std::string summary(const problem& model, const study_results& results);
/// The verdict, the parameters and the derived quantities.
inline std::string summary(const solution& best) { return summary(*best.fitted, {best}); }

/// A table of the intervals.
AMP_INLINE std::string summary(const std::vector<interval>& intervals, const fit_summary& result);
/// A table of the signals that are in the model, and one of the candidates.
AMP_INLINE std::string summary(const significance_table& table);
/// A table of the steps.
AMP_INLINE std::string summary(const std::vector<search_step>& steps);
/// A table of the limits.
AMP_INLINE std::string summary(const std::vector<upper_limit_result>& limits);
/// Some points of the profile, and its intervals.
AMP_INLINE std::string summary(const profile_scan& scanned, const fit_summary& fit);
/// A table of the errors, in units of the statistical ones.
AMP_INLINE std::string summary(const systematics_table& table);
/// A table of the alternatives.
AMP_INLINE std::string summary(const hypothesis_comparison& found);
/// A table of the pulls.
AMP_INLINE std::string summary(const pull_study& study);

/// A table of the values, and one of their systematic errors.
AMP_INLINE std::string summary(const measurement_section& section);
/// The same for each section.
AMP_INLINE std::string summary(const measurement_sheet& sheet);
/// docs/yields.md lists the keys.
AMP_INLINE std::string to_json(const measurement_sheet& sheet);
/// The page, for write_report.
AMP_INLINE report_files make_report(const measurement_sheet& sheet);

namespace detail {

struct document;

/// What one kind of problem has to say, between the verdict and the studies that every problem has. `used` are its
/// parameters in use. `results` must outlive the document.
AMP_INLINE document with_studies(const document& own, const std::vector<parameter>& used, const study_results& results);
/// The own part of a problem that is of no particular kind: its values, and its description.
AMP_INLINE document plain_document(const problem& model, const std::vector<derived_value>& derived,
                                   const study_results& results);
AMP_INLINE document document_of(const measurement_sheet& sheet);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/report/results.ipp>
#endif
