// Results that are computed from other results, such as branching fractions, with the same JSON and report as a fit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <amp/core/measurement.hpp>
#include <amp/io/input_record.hpp>

namespace amp {

struct measurement_section {
  std::string key;  ///< In JSON, and of its tables' files.
  std::string title;
  std::vector<named_measurement> rows;
  bool in_per_cent = false;  ///< In tables only; JSON has the numbers as they are.
};

struct measurement_sheet {
  std::string title;
  std::vector<measurement_section> sections = {};
  std::vector<std::string> files = {};  ///< What it was computed from.
  std::optional<provenance> origin = {};
};

}  // namespace amp
