// The results of a yield fit as JSON, as text for a terminal, and as a report. docs/yields.md lists the keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <amp/report/results.hpp>
#include <amp/yields/yield_studies.hpp>

namespace amp {

/// What a result file or a report holds. A part that is missing is left out.
struct yield_results {
  yield_model model;  ///< A fit's own takes its place.
  std::optional<yield_fit> fit = {};
  std::vector<interval> intervals = {};
  std::vector<yield_significance> significances = {};
  std::vector<upper_limit_result> limits = {};
  std::optional<profile_scan> scan = {};
  std::optional<pull_study> toys = {};
  std::optional<provenance> origin = {};

  [[nodiscard]] const yield_model& final_model() const { return fit ? fit->model() : model; }
};

/// The result file.
AMP_INLINE std::string to_json(const yield_results& results);
/// The page, for write_report.
AMP_INLINE report_files make_report(const yield_results& results);
/// As the command line prints them.
AMP_INLINE std::string summary(const yield_results& results);
/// The verdict, the data, the parameters and the derived quantities.
inline std::string summary(const yield_fit& fit) { return summary(yield_results{fit.model(), fit}); }

/// Gives the model the values of an earlier result, and what that run fixed, released or constrained. Returns a note
/// for each way in which the two models differ.
AMP_INLINE std::vector<std::string> restore(yield_model& model, const std::filesystem::path& result);

namespace detail {

/// The part that only a yield model has. Both must outlive it, and `fit` may be null.
AMP_INLINE document yield_document(const yield_model& model, const yield_fit* fit, const study_results& studies);

}  // namespace detail
}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/yields/yield_results.ipp>
#endif
