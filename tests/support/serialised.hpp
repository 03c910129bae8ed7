// Serialised models that are made without amp's writer.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <amp/exchange.hpp>

#include "support/catch.hpp"

namespace support {

/// X → a b c with one scalar in a b, whose lineshape "R" is 1/(2 − s − i).
inline nlohmann::json scalar_document() {
  return nlohmann::json::parse(R"json({
    "distributions": [{"name": "model", "type": "HadronicUnpolarizedIntensity",
      "variables": [{"node": [1, 2], "mass_phi_costheta": ["m", "phi", "cos"]},
                    {"node": [[1, 2], 3], "mass_phi_costheta": ["M", "Phi", "Cos"]}],
      "decay_description": {
        "kinematics": {"initial_state": {"index": 0, "name": "X", "spin": "0", "mass": 3},
                       "final_state": [{"index": 1, "name": "a", "spin": "0", "mass": 0.5},
                                       {"index": 2, "name": "b", "spin": "0", "mass": 0.3},
                                       {"index": 3, "name": "c", "spin": "0", "mass": 0.2}]},
        "reference_topology": [[1, 2], 3],
        "chains": [{"name": "R", "weight": "3.0 - 4.0i", "topology": [[1, 2], 3],
                    "propagators": [{"node": [1, 2], "spin": "0", "parametrization": "R"}],
                    "vertices": [{"node": [[1, 2], 3], "type": "ls", "l": 0, "s": "0", "formfactor": ""},
                                 {"node": [1, 2], "type": "ls", "l": 0, "s": "0", "formfactor": ""}]}]}}],
    "functions": [{"name": "R", "type": "generic_function", "expression": "1/(2 - σ - i)"}],
    "parameter_points": [
      {"name": "event", "parameters": [{"name": "m", "value": 2}, {"name": "phi", "value": 0}, {"name": "cos", "value": 0.5},
                                       {"name": "M", "value": 3}, {"name": "Phi", "value": 0}, {"name": "Cos", "value": 0}]},
      {"name": "mass", "parameters": [{"name": "σ", "value": 1}]}],
    "misc": {"amplitude_model_checksums": [{"distribution": "model", "point": "event", "value": 5},
                                           {"distribution": "R", "point": "mass", "value": "0.5 + 0.5i"}]}})json");
}

inline amp::event_table flat_events(const amp::amplitude_model& model, std::size_t count = 200) {
  return amp::generate(model, count, {.flat = true, .threads = 1});
}

inline std::vector<double> intensities(const amp::amplitude_model& model, const amp::event_table& events) {
  return amp::evaluate(model, events, 1).intensity;
}

/// The largest, as a share of the intensity or, beside one of its zeros, of a tenth of its mean.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  const double floor = 0.1 * std::accumulate(a.begin(), a.end(), 0.0) / static_cast<double>(a.size());
  double largest = 0;
  for (std::size_t e = 0; e < a.size(); ++e) {
    const double own = std::abs(a[e] - b[e]) / std::max(a[e], floor);
    largest = own > largest || std::isnan(own) ? own : largest;
  }
  return largest;
}

inline double round_trip_error(const amp::amplitude_model& model) {
  const amp::event_table events = flat_events(model);
  return largest_difference(intensities(model, events),
                            intensities(amp::read_serialised_text(amp::serialised_text(model)), events));
}

}  // namespace support
