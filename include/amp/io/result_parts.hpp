#pragma once

#include <optional>
#include <vector>

#include <amp/analysis/benchmark.hpp>
#include <amp/analysis/cp_asymmetries.hpp>
#include <amp/analysis/goodness.hpp>
#include <amp/analysis/projections.hpp>
#include <amp/analysis/scan.hpp>
#include <amp/analysis/significance.hpp>
#include <amp/analysis/systematics.hpp>
#include <amp/io/input_record.hpp>
#include <amp/phases/strong_phases.hpp>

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
};

}  // namespace amp
