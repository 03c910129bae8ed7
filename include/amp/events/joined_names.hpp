#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <amp/events/column_meanings.hpp>

namespace amp::detail {

/// The names of a row that joins a line for each particle: px_1, py_1, … What belongs to the whole event is taken from
/// its first line.
inline std::vector<std::string> joined_names(const std::vector<std::string>& line, std::size_t particles) {
  std::vector<std::string> names;
  for (std::size_t k = 0; k < particles; ++k) {
    for (const std::string& name : line) {
      const std::string folded = lower_case(name);
      const bool is_the_events =
          folded == "weight" || folded == "background" || folded == "genpdf" || folded.starts_with("flavo");
      if (is_the_events || name.empty() || name == "_") {
        names.push_back(is_the_events && k > 0 ? "_" : name);
      } else {
        names.push_back(std::string(without_unit(name)) + "_" + std::to_string(k + 1));
      }
    }
  }
  return names;
}

/// A header may repeat E, px, py and pz for each particle. They get the particles' numbers.
inline void number_repeated_names(std::vector<std::string>& names, std::size_t particles) {
  std::map<std::string, std::vector<std::size_t>> indices;
  for (std::size_t c = 0; c < names.size(); ++c) indices[names[c]].push_back(c);
  for (const auto& [name, columns] : indices) {
    if (name.empty() || columns.size() != particles || may_name_a_weight(name)) continue;
    for (std::size_t k = 0; k < particles; ++k)
      names[columns[k]] = std::string(without_unit(name)) + "_" + std::to_string(k + 1);
  }
}

}  // namespace amp::detail
