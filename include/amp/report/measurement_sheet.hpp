// Results that are computed from other results, such as branching fractions, with the same JSON and report as a fit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/core/input_record.hpp>
#include <amp/core/measurement.hpp>

namespace amp {

/// One table of measurements.
struct measurement_section {
  std::string key;  ///< In JSON, and of its tables' files.
  std::string title;
  std::vector<named_measurement> rows;
  bool in_per_cent = false;  ///< In tables only; JSON has the numbers as they are.
};

/// The results of a calculation that fits nothing, for the JSON and the report.
struct measurement_sheet {
  std::string title;
  std::vector<measurement_section> sections = {};
  std::vector<std::string> files = {};  ///< What it was computed from.
  std::optional<provenance> origin = {};
};

}  // namespace amp
