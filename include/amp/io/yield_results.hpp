// The results of yield fits and of measurements as JSON. docs/yields.md lists the keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <amp/io/measurement_sheet.hpp>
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

AMP_INLINE std::string to_json(const yield_results& results);
AMP_INLINE std::string to_json(const measurement_sheet& sheet);

/// Gives the model the values of an earlier result, and what that run fixed, released or constrained. Returns a note
/// for each way in which the two models differ.
AMP_INLINE std::vector<std::string> restore(yield_model& model, const std::filesystem::path& result);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/io/yield_results.ipp>
#endif
