// Pieces that the JSON of several sections has.
#pragma once

#include <string>
#include <vector>

#include <amp/core/json_file.hpp>
#include <amp/inference/fit_summary.hpp>
#include <amp/report/pull_cell.hpp>

namespace amp::detail {

inline std::string text_of(const json& value, int indent = 2) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace) + '\n';
}

/// An object of numbers.
inline json numbers_json(std::initializer_list<std::pair<const char*, double>> numbers) {
  json object = json::object();
  for (const auto& [key, number] : numbers) object[key] = number;
  return object;
}

/// Rows of `width` numbers.
inline json rows_json(std::span<const double> entries, std::size_t width) {
  json rows = json::array();
  for (std::size_t k = 0; k < entries.size(); k += width) rows.push_back(real_vector(&entries[k], &entries[k] + width));
  return rows;
}

inline json measurement_json(const measurement& x) {
  json entry = numbers_json({{"value", x.value}, {"error", x.statistical()}});
  if (x.systematic() > 0) entry["systematic"] = x.systematic();
  for (const std::string& source : x.systematic_sources()) entry["sources"][source] = x.error_from(source);
  return entry;
}

inline void add_histogram(json& out, const real_vector& edges, const real_vector& data,
                          const real_vector& data_variance, const real_vector& fit,
                          const std::vector<pull_cell>& pulls) {
  out["edges"] = edges;
  out["data"] = data;
  out["data_variance"] = data_variance;
  out["fit"] = fit;
  out["pulls"]["edges"].push_back(edges.front());
  for (const pull_cell& bin : pulls) {
    out["pulls"]["edges"].push_back(bin.x[1]);
    out["pulls"]["values"].push_back(bin.pull);
  }
}

inline void add_interval(json& entry, const interval& found) {
  entry["lower_error"] = found.lower;
  entry["upper_error"] = found.upper;
  if (found.lower_is_limit) entry["lower_is_limit"] = true;
  if (found.upper_is_limit) entry["upper_is_limit"] = true;
}

/// The key under which a result lists such quantities.
inline const char* key_of(quantity_kind kind) {
  return std::array{"parameters", "fractions", "groups", "derived", "derived"}.at(static_cast<std::size_t>(kind));
}

}  // namespace amp::detail
