// A ROOT histogram as a map: "FILE.root:NAME", and after further colons any of the axes' variables, "steps" and an
// order of identical particles.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <amp/amplitude/binned_map.hpp>
#include <amp/events/file_list.hpp>
#include <amp/events/helper_process.hpp>
#include <amp/events/particle_names.hpp>

namespace amp::detail {

/// For a title such as "m_{13}^{2} [GeV^{2}]", "s13", "m'" or "#theta'_{23}". Empty for any other.
inline std::string variable_titled(const std::string& title) {
  const std::string folded = lower_case(title);
  const std::size_t unit = folded.find("gev");
  const bool is_squared = folded.find('^') < unit || folded.find("sq") != std::string::npos;
  std::string word;
  for (std::size_t k = 0; k < std::min(unit, folded.size()); ++k) {
    const bool is_power =
        folded[k] == '2' && k > 0 && folded[folded.find_last_not_of('{', k - 1) % folded.size()] == '^';
    if (folded[k] == '\'' || (std::isalnum(static_cast<unsigned char>(folded[k])) != 0 && !is_power)) word += folded[k];
  }
  if (std::string name = square_variable_spelt(word); !name.empty()) return name;
  if (word.ends_with("sq")) word.resize(word.size() - 2);
  if (word.size() != 3 || word.find_first_of("sm") != 0 || word.find_first_not_of("123456789", 1) != std::string::npos)
    return {};
  return is_squared ? 's' + word.substr(1) : word;
}

/// The second axis may be folded.
inline bool spans_the_square(const std::vector<map_axis>& axes) {
  const auto ends_at = [](const map_axis& axis, double end) {
    return std::abs(axis.edges.front()) < 1e-6 && std::abs(axis.edges.back() - end) < 1e-6;
  };
  return axes.size() == 2 && ends_at(axes[0], 1) && (ends_at(axes[1], 1) || ends_at(axes[1], 0.5));
}

/// The axes come with their titles. Those that the user names come first, then the titles, and then the square plot.
inline void name_axes(std::vector<map_axis>& axes, std::vector<std::string> variables, const std::string& source) {
  const std::vector<std::string> titles = mapped(axes, &map_axis::variable);
  if (variables.empty()) {
    variables = mapped(titles, variable_titled);
    const auto may_be = [&](std::size_t a, const char* name) { return variables[a].empty() || variables[a] == name; };
    if (spans_the_square(axes) && may_be(0, "mprime") && may_be(1, "thetaprime")) variables = {"mprime", "thetaprime"};
  }
  if (variables.size() != axes.size() || contains(variables, ""))
    throw input_error(
        fmt::format("{}: its {} axes have the titles '{}'; name a variable for each after the histogram, as in "
                    "FILE.root:NAME:s13:s23",
                    source, axes.size(), joined(titles, "', '")));
  for (std::size_t a = 0; a < axes.size(); ++a) axes[a].variable = variables[a];
}

inline binned_map root_map(const listed_file& file) {
  std::istringstream words(file.tree);
  std::string name;
  std::getline(words, name, ':');
  binned_map map;
  std::vector<std::string> variables;
  for (std::string word; std::getline(words, word, ':');) {
    if (word == "steps") {
      map.interpolate = false;
    } else if (word == "none" || word.find_first_of("<>") != std::string::npos) {
      map.order += (map.order.empty() ? "" : ",") + word;
    } else {
      variables.push_back(word);
    }
  }
  const helper_process reader(root_helper, file.path, {"histogram", file.path, name});
  for (const std::string& title : reader.receive().names()) map.axes.push_back({title, reader.receive().numbers()});
  map.values = reader.receive().numbers();
  map.variances = reader.receive().numbers();
  name_axes(map.axes, variables, name.empty() ? file.path : file.path + ':' + name);
  return map;
}

}  // namespace amp::detail
